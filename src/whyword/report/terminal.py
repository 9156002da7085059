"""Explanations and figures in a terminal. Users' text is never markup, and its control characters are only shown."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rich.console import Group
from rich.table import Table
from rich.text import Text

from whyword.report import wording
from whyword.report.cases import Decision, case_of
from whyword.report.wording import figure

QUOTE_STYLE = "bold underline black on yellow"
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_VERDICT_STYLES = {"sound": "bold cyan", "suspect": "bold yellow", "degenerate": "bold red", None: "bold"}
_PLAIN_NUMBERS = ("words", "pieces", "mse", "mae", "r2", "p_value", "decisions")


def visible(text: object) -> str:
    """Escape codes and direction overrides as backslash escapes."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], str(text).replace("\r\n", "\n"))


def highlighted(record: Mapping[str, Any], *, brackets: bool = False, context: int | None = None) -> Text:
    """`brackets` marks quotes where there is no colour; `context` shortens the stretches between them."""
    case, view = case_of(record), Text()
    if case.decisions and not case.several:
        view.append_text(_heading(case.decisions[0]))
    if case.empty or case.nothing:
        view.append(f"({wording.EMPTY if case.empty else wording.NOTHING})  ", "dim")
    for _, words in case.marks:
        view.append(f"[{visible(words)}]  ", "bold magenta")
    each = case.decisions if case.several else []
    for side, passage in enumerate(case.texts):
        quotes = passage.quotes or wording.joined(span for own in each for span in own.quotes)
        view.append("\n  with  " * side, "dim").append_text(_marked(passage.text, quotes, brackets, context))
    for own in each:
        view.append("\n  ").append_text(_heading(own)).append(_quoted(own.quotes))
    for own in case.closest:
        said = f"{_heading(own).plain}({wording.UNFOUND})" if case.several else "Closest evidence, and no finding:"
        view.append(f"\n  {said}  {_quoted(own.quotes)}", "dim")
    if second := case.runner_up:
        view.append("".join(f"\n  {_quoted([span])}" for span in case.decisions[0].quotes))
        closest = f"Closest evidence, {wording.UNUSED}: {_quoted(second.quotes)}"
        view.append(f"\n  Runner-up: {_heading(second).plain}{closest if second.quotes else wording.NONE_LEFT}", "dim")
    return view


def figure_table(figures: Mapping[str, Any]) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column()
    table.add_column(justify="right")
    for name, value in figures.items():
        if isinstance(value, int):
            table.add_row(name, f"{value:,}")
        elif value is not None and not isinstance(value, Mapping):
            table.add_row(name, f"{value:.4g}" if name.endswith(_PLAIN_NUMBERS) else f"{value:.1%}")
    return table


def table_of(titles: Sequence[str], rows: Iterable[Sequence[Any]]) -> Table:
    """Names in the first column, and figures in the others."""
    table = _columns(*titles)
    for cells in rows:
        table.add_row(*(Text(visible(cell)) for cell in cells))
    return table


def class_table(by_class: Mapping[Any, Mapping[str, Any]]) -> Table:
    """`by_class` gives each label's precision, recall, f1 and count."""
    rows = (
        (label, *(wording.percent(own[key]) for key in wording.CLASS_FIGURES), f"{own['count']:,}")
        for label, own in by_class.items()
    )
    return table_of(("Class", *wording.CLASS_FIGURES.values(), "Count"), rows)


def trade_off_table(points: Sequence[wording.Point]) -> Table:
    """How many rows the model can decide alone, and how well. `points` is its `held_out["trade_off"]`."""
    return table_of(wording.TRADE_OFF_TITLES, wording.trade_off_rows(points))


def recall_plot(held_out: Mapping[str, Any]) -> Group:
    """Recall against rows read: a plot for the rarest class, and a table for the few rarest. Empty without curves."""
    from numpy import interp

    if not (curves := wording.rarest_curves(held_out)):
        return Group()
    name, points = next(iter(curves.items()))
    read, recall = ([0.0, *(point[key] for point in points)] for key in ("read", "recall"))
    heights = (10 * interp([column / 50 for column in range(51)], read, recall) + 1e-9).astype(int).tolist()
    lines = [
        f"{level / 10:4.0%} |"
        + "".join("*" if height == level else "." * (height > level) or " " for height in heights)
        for level in range(10, 0, -1)
    ]
    lines += ["     +" + "-" * 51, "      " + "".join(f"{step / 5:<10.0%}" for step in range(6)).rstrip() + " read"]
    title = f"\nRecall of “{visible(name)}” against the share of rows read, likeliest first (explain --recall):"
    table = table_of(wording.RECALL_TITLES, wording.recall_rows(held_out))
    return Group(Text(title, "bold"), Text("\n".join(lines), no_wrap=True), "", table)


def verdict_view(audit: Mapping[str, Any], *, title: str = "Verdict") -> Text:
    """`audit` is what `whyword audit --json` prints."""
    verdict = audit["verdict"]
    view = Text.assemble((f"{title}: {verdict or 'no verdict'}. ", _VERDICT_STYLES[verdict]), visible(audit["summary"]))
    for reason in audit["reasons"]:
        view.append(f"\n- {visible(reason['reason'])} ").append(visible(reason["advice"]), "italic")
    for caution in audit.get("cautions", ()):
        view.append(f"\n- {visible(caution)}", "bold yellow")
    for note in audit["notes"]:
        view.append(f"\n{visible(note)}", "dim")
    return view


def audit_view(audit: Mapping[str, Any]) -> Group:
    """The findings, the top phrases and, where the eye ends up, the verdict."""
    table = _columns("", "figure", "95% interval", "random")
    for key, finding in audit["findings"].items():
        shown = [figure(value, key) for value in finding["interval"] or ()]
        random = "" if finding["random"] is None else figure(finding["random"], key)
        said = Text.assemble((finding["question"], "bold"), "\n", finding["sentence"])
        if finding["passed"] is not None:
            said.append(f"\nYes. {finding['why']}" if finding["passed"] else "\nNo. The verdict says why.", "italic")
        table.add_row(said, figure(finding["value"], key), " to ".join(shown), random)
    lines = [
        Text.assemble((visible(name), "bold"), ": ", ", ".join(visible(entry["phrase"]) for entry in phrases))
        for name, phrases in audit["top_phrases"].items()
        if phrases
    ]
    heading = [Text("\nTop phrases", "bold")] if lines else []
    tables = [table] if audit["findings"] else []
    tables += [_label_table(audit["by_label"])] if audit.get("by_label") else []
    return Group(*tables, *heading, *lines, "", verdict_view(audit))


def _label_table(by_label: Mapping[Any, Mapping[str, Any]]) -> Table:
    table = _columns("Label")
    table.add_column("Verdict", no_wrap=True)
    table.add_column("Why", overflow="fold")
    for name, own in wording.worst_first(by_label):
        why = "\n".join(reason["reason"] for reason in own["reasons"]) or ("" if own["verdict"] else own["summary"])
        verdict = Text(own["verdict"] or "no verdict", _VERDICT_STYLES[own["verdict"]])
        table.add_row(Text(visible(name)), verdict, Text(visible(why)))
    return table


def _columns(first: str, *others: str) -> Table:
    table = Table(box=None, pad_edge=False)
    table.add_column(first, overflow="fold")
    for title in others:
        table.add_column(title, justify="right", no_wrap=True)
    return table


def _quoted(spans: Sequence[Mapping[str, Any]]) -> str:
    def shown(span: Mapping[str, Any]) -> str:
        speaks = "" if span.get("speaks_for") is None else f" speaks for {visible(span['speaks_for'])}"
        return f"“{' '.join(visible(span['text']).split())}”{speaks}"

    return " … ".join(map(shown, spans))


def _heading(decision: Decision) -> Text:
    score = "" if decision.score is None else f" {wording.score_percent(decision.score):.0f}%"
    return Text.assemble((visible(decision.title), "bold"), (f"{score}  ", "dim"))


def _marked(text: str, spans: Sequence[Mapping[str, Any]], brackets: bool, context: int | None) -> Text:
    def between(stretch: str) -> str:
        if context is not None and len(stretch) > 2 * context + 10:
            stretch = f"{stretch[:context]} … {stretch[-context:]}"
        return visible(stretch)

    marked, done = Text(), 0
    for span in spans:
        marked.append(between(text[done : span["start"]]))
        quote = visible(text[span["start"] : span["end"]])
        marked.append(f"[[{quote}]]" if brackets else quote, QUOTE_STYLE)
        done = span["end"]
    return marked.append(between(text[done:]))
