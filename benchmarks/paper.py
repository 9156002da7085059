"""The tables of Yu et al. 2019, ours beside theirs: python -m benchmarks.paper TABLE --data FOLDER

For the beer tables, FOLDER holds your own copy of the reviews.
"""

from argparse import Namespace
from typing import Any

from benchmarks.runs import Result, arguments, mean, print_table, seeded, spread

_COOPERATIVE = {"adversary": False, "introspect": False}
ROWS: dict[str, dict[str, Any]] = {
    "Full text": _COOPERATIVE | {"selection": "random", "keep": 1.0, "pieces": None},
    "Random": _COOPERATIVE | {"selection": "random", "pieces": None},
    "Lei et al.": _COOPERATIVE,
    "Lei et al. + minimax": {"introspect": False},
    "Introspective": {"adversary": False},
    "Introspective + minimax": {},
}
# The paper's figures, row by row.
TABLE_3 = ["87.59", "65.70 / 17.75 / 72.31 / 19.84", "82.05 / 86.14 / 83.88 / 79.98", "83.45 / 86.54 / 84.25 / 85.16"]
TABLE_3 += ["87.10 / 68.37 / 87.50 / 59.63", "86.16 / 85.67 / 86.86 / 79.40"]
TABLE_4_BEER = ["87.1 / 51.3", "74.3 / 83.1", "81.4 / 74.6", "82.9 / 73.2", "87.0 / 85.8", "85.3 / 73.6"]
TABLE_4_RELATION = ["77.8 / 4.9", "51.8 / 64.9", "73.5 / 36.8", "75.0 / 30.9", "75.2 / 56.6", "76.2 / 29.1"]
OVERRIDES = ("preset", "encoder", "reward", "steps", "policy_rate", "vectors")


def _row_results(name: str, row: str, size: dict[str, Any], options: Namespace) -> list[Result]:
    settings = {key: value for key, value in (size | ROWS[row]).items() if value is not None}
    if name == "semeval2010_task8":  # The paper reports plain accuracy, under the data's own priors.
        settings["class_weight"] = None
    settings |= {key: getattr(options, key) for key in OVERRIDES if getattr(options, key) is not None}
    if options.preset == "paper" and settings.get("selection") == "random":
        settings["pieces"] = 10**6  # lifts the preset's limit
    return seeded(name, settings, options)


def table_3(name: str, options: Namespace) -> None:
    def row(title: str, theirs: str) -> list[object]:
        tenth, fifth = (_row_results(name, title, {"keep": keep}, options) for keep in (0.1, 0.2))
        precision, recall = ("", "") if title == "Full text" else (spread(tenth, "precision"), spread(fifth, "recall"))
        return [title, mean(tenth, "accuracy"), precision, mean(fifth, "accuracy"), recall, theirs, _seconds(tenth)]

    header = ["Model", "Accuracy at 10%", "Precision at 10%", "Accuracy at 20%", "Recall at 20%", "Paper, on beer"]
    print_table([*header, "CPU seconds"], (row(*both) for both in _chosen(TABLE_3, options)))


def table_4(name: str, size: dict[str, Any], paper: list[str], options: Namespace) -> None:
    """The paper's second figure is the adversary's accuracy, or a fresh predictor's where there is none."""

    def row(title: str, theirs: str) -> list[object]:
        found = results[title] = _row_results(name, title, size, options)
        sizes = f"{mean(found, 'words', scale=1)} / {mean(found, 'pieces', scale=1)}"
        left = (mean(found, f"{view}_accuracy") for view in ("complement", "adversary"))
        return [
            title,
            spread(found, "accuracy"),
            mean(found, "semeval_macro_f1"),
            *left,
            mean(found, "flip_drop"),
            sizes,
            theirs,
            _seconds(found),
        ]

    results: dict[str, list[Result]] = {}
    header = ["Model", "Accuracy", "Macro-F1", "Complement", "Adversary", "Flip drop", "Words / pieces", "Paper"]
    print_table([*header, "CPU seconds"], (row(*both) for both in _chosen(paper, options)))
    if options.preset == "paper":
        _print_curves({title: found[0] for title, found in results.items()})


def _chosen(paper: list[str], options: Namespace) -> list[tuple[str, str]]:
    return [(title, theirs) for title, theirs in zip(ROWS, paper, strict=True) if title in options.rows]


def _print_curves(results: dict[str, Result]) -> None:
    """Held-out accuracy after each round of the game. The round that was kept is in bold."""

    def cells(result: Result) -> dict[int, str]:
        played = {entry["step"]: entry["accuracy"] for entry in result["history"] if entry["stage"] == "game"}
        kept = result["held_out"]["step"]
        return {step: ("**{:.1f}**" if step == kept else "{:.1f}").format(100 * own) for step, own in played.items()}

    curves = {title: cells(result) for title, result in results.items()}
    steps = [f"{step:,}" for step in next(iter(curves.values()))]
    print()
    print_table(["Step", *steps], ([title, *curve.values()] for title, curve in curves.items()))


def duplicates(options: Namespace) -> None:
    from benchmarks.sets import read_set
    from whyword.judge.metrics import ranking_scores

    test = read_set(options.data, "duplicates").test
    assert test.groups is not None
    bm25 = ranking_scores(test.groups, test.labels, [float(record.columns["bm25"]) for record in test.records])
    rows = {"BM25": [bm25], "whyword": _row_results("duplicates", "Introspective + minimax", {"keep": 0.3}, options)}
    figures = ("map", "mrr", "p_at_1", "share")
    print_table(
        ["Model", "MAP", "MRR", "P@1", "Share"], ([t, *(spread(r, f) for f in figures)] for t, r in rows.items())
    )


def regression(options: Namespace) -> None:
    found = _row_results("cebab", "Introspective + minimax", {"keep": 0.3}, options)
    figures = ("mse", "full_text_mse", "complement_mse", "r2")
    header = ["Squared error", "From the full text", "From the complement", "R²"]
    print_table(header, [[spread(found, figure, scale=1, digits=2) for figure in figures]])


def _seconds(found: list[Result]) -> str:
    return mean(found, "cpu_seconds", scale=1, digits=0)


TABLES = {
    "3-aspects": lambda options: table_3("aspects", options),
    "3-beer": lambda options: table_3("beer", options),
    "4-relation": lambda options: table_4("semeval2010_task8", {"keep": 6, "pieces": 3}, TABLE_4_RELATION, options),
    "4-beer": lambda options: table_4("beer-single", {"keep": 8, "pieces": 4}, TABLE_4_BEER, options),
    "duplicates": duplicates,
    "regression": regression,
}

if __name__ == "__main__":
    parser = arguments(__doc__, seeds=3)
    parser.add_argument("table", choices=TABLES)
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS), help="of Tables 3 and 4")
    parser.add_argument("--preset", choices=["paper"], help="the paper's architecture and training")
    parser.add_argument("--encoder", choices=["lstm", "gru"], help="with --preset; the authors' code has a GRU")
    parser.add_argument("--reward", choices=["accuracy", "authors"], help="with --preset: the text's, or their code's")
    parser.add_argument("--steps", type=int, help="the preset takes the authors' 40,000")
    parser.add_argument("--policy-rate", type=float)
    parser.add_argument("--vectors", help="for example a GloVe file")
    chosen = parser.parse_args()
    TABLES[chosen.table](chosen)
