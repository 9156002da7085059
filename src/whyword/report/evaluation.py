"""What `evaluate` says of spot checks, of recall targets, and of an old model against a new one."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from rich.console import Group
from rich.text import Text

from whyword.report.cases import case_of
from whyword.report.rendering import render_page
from whyword.report.terminal import table_of, visible
from whyword.report.wording import percent, title_of

Figures = Mapping[str, Any]
_STYLES = {"holds": "bold cyan", "better": "bold cyan", "fails": "bold red", "worse": "bold red"}
_AIM = {
    "holds": "The aim of {} still holds.",
    "fails": "The aim of {} no longer holds. Add the checked rows to the training, or review more.",
    "unclear": "These rows cannot tell whether the aim of {} still holds. Check more of them.",
}
_HEADLINES = {
    "better": "The new model is clearly better",
    "worse": "The new model is clearly worse",
    "unclear": "Neither model is clearly better",
    None: "There are no labels to tell which model is better",
}
_MEASURES = {"accuracy": "Accuracy", "micro_f1": "Micro-F1", "mae": "The mean error"}
_MOVES = 10  # that are listed


def spot_check_view(own: Figures) -> Text:
    view = Text.assemble(("\nSpot checks: ", "bold"))
    if not own["rows"]:
        return view.append("none has a true label yet. Fill those in, and evaluate the file again.")
    view.append(
        f"{own['right']:,} of {own['rows']:,} were right ({percent(own['accuracy'])}). So the rows that the model "
        f"decided alone are probably {percent(own['at_least'])} to {percent(own['at_most'])} right. "
        "Rows that were reviewed for being doubtful are not counted.\n"
    )
    if own["verdict"] is None:
        return view.append("Give --accuracy to see whether an aim still holds.")
    return view.append(_AIM[own["verdict"]].format(f"{100 * own['aim']:g}%"), _STYLES.get(own["verdict"], "bold"))


def recall_view(targets: Mapping[str, Figures]) -> Group:
    rows = (
        (name, *(percent(own[key]) for key in ("aim", "recall", "read")), f"{own['count']:,}")
        for name, own in targets.items()
    )
    title = Text("\nReading the rows that were decided as a class, and those for review:", "bold")
    return Group(title, table_of(("Class", "Aim", "Recall", "Rows read", "Count"), rows))


def comparison_view(against: Figures) -> Group:
    verdict = against.get("verdict")
    tables = [part for table in (_classes(against), _moves(against)) if table[1] for part in ("", table_of(*table))]
    said = Text.assemble((f"\n{_HEADLINES[verdict]}. ", _STYLES.get(verdict or "", "bold")), visible(_summary(against)))
    return Group(Text("\nAgainst the old model:", "bold"), *tables, said)


def comparison_page(against: Figures, *, new: str, old: str, file: str) -> str:
    """One HTML file, with both models' quotes side by side for each text whose decision changed."""
    changes = [
        change | {"sides": [case_of(change["old"]), case_of(change["new"])], "true": _spelled(change.get("truth"))}
        for change in against["changes"]
    ]
    decided = (own.title for change in changes for case in change["sides"] for own in case.decisions)
    titles = dict.fromkeys([*against["by_class"], *decided])
    tiles = [(f"{against['rows']:,}", "texts"), (f"{against['changed']:,}", "decided differently")]
    tiles += [(f"{against[key]:,}", key) for key in ("fixed", "broken") if against.get(key) is not None]
    return render_page(
        "comparison.html",
        ["comparison.js"],
        title="Old against new",
        kind="comparison",
        about={"Old model": old, "New model": new},
        file=file,
        tiles=tiles,
        verdict=against.get("verdict"),
        headline=_HEADLINES[against.get("verdict")],
        summary=_summary(against),
        classes=_classes(against),
        moves=_moves(against),
        changes=changes,
        outcomes=Counter(change["outcome"] for change in changes if change.get("outcome")),
        codes={title: code for code, title in enumerate(titles)},
    )


def _summary(against: Figures) -> str:
    said = f"The decision changed on {against['changed']:,} of {against['rows']:,} rows"
    if against.get("verdict") is None:
        return f"{said}."
    errors = against["measure"] == "mae"
    old, new = (f"{against[key]:.4g}" if errors else percent(against[key]) for key in ("old", "new"))
    changes = against["difference"], *against["interval"]
    change, low, high = (f"{own:+.3g}" if errors else f"{100 * own:+.1f}" for own in changes)
    return (
        f"{said}: {against['fixed']:,} are now right, and {against['broken']:,} are now wrong. "
        f"{_MEASURES[against['measure']]} went from {old} to {new}, a change of {change}{'' if errors else ' points'} "
        f"(95% interval, paired by row: {low} to {high})."
    )


def _classes(against: Figures) -> tuple[list[str], list[list[str]]]:
    """Titles and rows: the greatest loss first or, without labels, the greatest change."""
    by_class, labelled = against["by_class"], against.get("verdict") is not None

    def rank(name: str) -> int:
        own = by_class[name]
        return own["gained"] - own["lost"] if labelled else -abs(own["new_rows"] - own["old_rows"])

    counts = {"Old rows": "old_rows", "New rows": "new_rows"} | (
        {"Gained": "gained", "Lost": "lost"} if labelled else {}
    )
    scores = {"Old F1": "old", "New F1": "new"} if labelled else {}
    rows = [
        [name, *(f"{by_class[name][key]:,}" for key in counts.values())]
        + [percent(by_class[name][key]["f1"]) for key in scores.values()]
        for name in sorted(by_class, key=rank)
    ]
    return ["Class", *counts, *scores], rows


def _moves(against: Figures) -> tuple[list[str], list[list[str]]]:
    rows = [
        [" → ".join("(not found)" if move[key] is None else move[key] for key in ("old", "new")), f"{move['count']:,}"]
        for move in against["moves"][:_MOVES]
    ]
    return ["Commonest changes", "Rows"], rows


def _spelled(truth: Any) -> str | None:
    if isinstance(truth, dict):
        truth = [title_of(*answer) for answer in truth.items()]
    if isinstance(truth, list):
        return ", ".join(map(str, truth)) or "none"
    return None if truth is None else str(truth)
