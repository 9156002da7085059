"""Explanations and figures in a terminal. Users' text is never markup, and its control characters are only shown."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from rich.table import Table
from rich.text import Text

from whyword.explanation import Explanation, Span

QUOTE_STYLE = "bold underline black on yellow"
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_PLAIN_NUMBERS = ("words", "pieces", "mse", "mae", "r2")


def visible(text: object) -> str:
    """Escape codes and direction overrides as backslash escapes."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], str(text).replace("\r\n", "\n"))


def highlighted(found: Explanation, *, brackets: bool = False, context: int | None = None) -> Text:
    """`brackets` marks quotes where there is no colour; `context` shortens the stretches between them."""
    if found.score is None:
        line = Text(f"{found.label:.4g}  ", style="")
    else:
        line = Text.assemble((visible(found.label), "bold"), (f" {found.score:.0%}  ", "dim"))
    line.append_text(_marked(found.text, found.rationale, brackets, context))
    if found.text_pair is not None:
        line.append("\n  with  ", "dim").append_text(
            _marked(found.text_pair, found.rationale_pair or [], brackets, context)
        )
    return line


def figure_table(figures: Mapping[str, Any]) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column()
    table.add_column(justify="right")
    for name, value in figures.items():
        if isinstance(value, int):
            table.add_row(name, f"{value:,}")
        elif value is not None:
            table.add_row(name, f"{value:.4g}" if name.endswith(_PLAIN_NUMBERS) else f"{value:.1%}")
    return table


def _marked(text: str, spans: Sequence[Span], brackets: bool, context: int | None) -> Text:
    def between(stretch: str) -> str:
        if context is not None and len(stretch) > 2 * context + 10:
            stretch = f"{stretch[:context]} … {stretch[-context:]}"
        return visible(stretch)

    marked, done = Text(), 0
    for span in spans:
        marked.append(between(text[done : span.start]))
        marked.append(f"[[{visible(span.text)}]]" if brackets else visible(span.text), QUOTE_STYLE)
        done = span.end
    return marked.append(between(text[done:]))
