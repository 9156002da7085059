"""A stand-in for another model, and LIME and SHAP beside it: python -m benchmarks.teacher [--peers ROWS]"""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.attributions import heaviest, lime_scores, shap_scores, word_spans
from benchmarks.runs import Result, arguments, mean, print_table, recorded, spread
from benchmarks.scoring import marked
from benchmarks.sets import read_set
from whyword import RationaleClassifier, load
from whyword.io.tables import Table
from whyword.io.tables.records import Spans
from whyword.judge.metrics import overlap_scores
from whyword.teaching.sources import teacher_of
from whyword.teaching.teacher import Teacher

TEACHERS = {
    "cfpb": "TF-IDF and logistic regression",
    "yelp_hat": "distilbert/distilbert-base-uncased-finetuned-sst-2-english",
}
CALLS = {
    "cfpb": {"LIME": 5000, "SHAP": 500},
    "yelp_hat": {"LIME": 100, "SHAP": 100},
}  # their defaults, where affordable
FIGURES = {"agreement": "Agreement", "keeps": "Keeps", "loses": "Loses", "share": "Share", "f1": "Word F1"}


def teacher_for(name: str, train: Table) -> Teacher:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    given: Any = TEACHERS[name]
    if "/" not in given:
        steps = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True), LogisticRegression(C=10, max_iter=500)
        given = make_pipeline(*steps).fit(train.texts, train.labels)
    return teacher_of(given, regression=False, device="cpu")


def stand_in(name: str, seed: int, data: Path, folder: Path) -> Result:
    parts = read_set(data, name)
    teacher, started = teacher_for(name, parts.train), time.process_time()
    model = RationaleClassifier(random_state=seed).fit(parts.train.texts, teacher=teacher)
    seconds = time.process_time() - started
    model.save(folder / f"{name}-taught-{seed}")
    found, taught = model.explain(parts.test.texts), teacher.ask(parts.test.texts).labels
    quotes = [[(span.start, span.end) for span in own.rationale] for own in found]
    agreement = float(np.mean([own.label == label for own, label in zip(found, taught, strict=True)]))
    return judged(teacher, parts.test, taught, quotes) | {"agreement": agreement, "cpu_seconds": seconds}


def side_by_side(name: str, rows: int, data: Path, folder: Path) -> Result:
    """Each text gets as many words from LIME and SHAP as whyword quotes of it."""
    parts = read_set(data, name)
    teacher, test = teacher_for(name, parts.train), parts.test
    texts = [test.texts[row] for row in np.random.default_rng(0).permutation(len(test))[:rows]]
    model, whole = load(folder / f"{name}-taught-0"), teacher.ask(texts)
    model.explain(parts.train.texts[:100])  # Compiling is off the clock.

    def timed(explain: Callable[[], list[Spans]]) -> tuple[list[Spans], Result]:
        started = time.process_time()
        quotes = explain()
        speed = {"texts_per_second": len(texts) / (time.process_time() - started)}
        return quotes, speed | judged(teacher, test, whole.labels, quotes, texts)

    def by_scores(method: Any, calls: int) -> list[Spans]:
        def predict(shown: list[str]) -> Any:
            return teacher.ask(shown).over(whole.classes)

        scores = (
            method(predict, text, int(own.argmax()), calls=calls)
            for text, own in zip(texts, whole.chances, strict=True)
        )
        return [
            heaviest(text, own, marked(text, size).mean()) for text, own, size in zip(texts, scores, ours, strict=True)
        ]

    ours, figures = timed(lambda: [[(q.start, q.end) for q in own.rationale] for own in model.explain(texts)])
    found = {"whyword": figures | {"agreement": float(np.mean(model.predict(texts) == np.array(whole.labels)))}}
    for title, method in (("LIME", lime_scores), ("SHAP", shap_scores)):
        found[title] = timed(lambda: by_scores(method, CALLS[name][title]))[1]  # noqa: B023
    return {"methods": found}


def judged(
    teacher: Teacher, test: Table, taught: list[Any], quotes: list[Spans], texts: list[str] | None = None
) -> Result:
    """The teacher is given the quoted words in their order, and then the others."""
    texts, human = texts or test.texts, dict(zip(test.texts, test.rationales, strict=True))
    masks = [marked(text, own) for text, own in zip(texts, quotes, strict=True)]

    def same(side: bool) -> float:
        shown = [
            " ".join(
                text[start:end] for (start, end), quoted in zip(word_spans(text), mask, strict=True) if quoted == side
            )
            for text, mask in zip(texts, masks, strict=True)
        ]
        return float(np.mean(np.array(teacher.ask(shown).labels) == np.array(taught)))

    figures = {"keeps": same(True), "loses": 1 - same(False), "share": float(np.concatenate(masks).mean())}
    if pairs := [(mask, marked(text, human[text])) for text, mask in zip(texts, masks, strict=True) if human[text]]:
        figures |= overlap_scores(*map(np.concatenate, zip(*pairs, strict=True)))
    return figures


def main() -> None:
    parser = arguments(__doc__, seeds=3)
    parser.add_argument("--sets", nargs="+", choices=TEACHERS, default=list(TEACHERS))
    parser.add_argument("--peers", type=int, metavar="ROWS", help="also run LIME and SHAP on so many test rows")
    options = parser.parse_args()
    places = options.data, options.models or options.results.parent / "models"

    def row(name: str) -> list[object]:
        runs = ({"teacher": name, "set": name, "seed": seed} for seed in range(options.seeds))
        found = [recorded(run, options, stand_in, name, run["seed"], *places) for run in runs]
        figures = (spread(found, figure) for figure in FIGURES)
        return [name, TEACHERS[name], *figures, mean(found, "cpu_seconds", scale=1, digits=0)]

    print_table(["Set", "Teacher", *FIGURES.values(), "CPU seconds"], map(row, options.sets))
    if options.peers:
        print()
        runs = {name: {"teacher": name, "set": name, "peers": options.peers} for name in options.sets}
        print_table(
            ["Set", "Method", *FIGURES.values(), "Texts a second"],
            (
                [name, method, *(mean([own], figure) for figure in FIGURES), f"{own['texts_per_second']:.3g}"]
                for name, run in runs.items()
                for method, own in recorded(run, options, side_by_side, name, options.peers, *places)["methods"].items()
            ),
        )


if __name__ == "__main__":
    main()
