"""What a caller can say about how to read a source. `read_table` describes each keyword."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from whyword.errors import InputError
from whyword.io.tables.names import LABEL_NAMES, TEXT_NAMES, plain_name

FORMATS = ("semeval", "askubuntu", "beer", "beer-single", "eraser", "lines")
Column = str | int | None  # a name, or a number from 1
Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    text: Column | Sequence[str | int] = None
    usual_text: Sequence[str] = ()
    text_pair: Column = None
    label: Column | Sequence[str | int] = None
    group: Column = None
    label_separator: str | None = None
    several: bool | None = None
    by_aspect: bool = False
    blank: str | None = None
    missing_label: str | int | None = None
    tick: str | int | None = None
    label_threshold: float | None = None
    exact_labels: bool = False
    encoding: str | None = None
    separator: str | None = None
    quote: str | None = None
    header: int | None = None
    decimal: str | None = None
    sheet: str | int | None = None
    format: str | None = None
    aspect: str | int | None = None
    labelled: bool | None = True
    pairs: bool | None = None
    regression: bool = False
    balance: bool = False
    split: str | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        mark, formats = self.separator_mark, ", ".join(FORMATS)
        for fine, problem in (
            (self.format in (None, *FORMATS), f"Unknown format {self.format!r}. Use {formats}, or omit it."),
            (self.aspect is None or self.format in ("beer", "beer-single"), "--aspect needs --format beer."),
            (mark is None or (len(mark) == 1 and mark not in "\"'\r\n"), "--separator takes one character, or tab."),
            (self.quote_mark in ('"', "'", ""), "--quote takes \", ' or none."),
            (self.decimal in (None, ".", ","), "--decimal takes a point or a comma."),
            (self.label_separator != "", "--label-separator needs a character, such as ; or #."),
            (self.blank in (None, "none", "unlabelled"), "--blank takes none or unlabelled."),
            (self.label_threshold is None or self.label_threshold > 0, "--label-threshold must be above 0."),
        ):
            if not fine:
                raise InputError(problem)

    @property
    def separator_mark(self) -> str | None:
        return "\t" if self.separator in ("tab", "\\t") else self.separator

    @property
    def quote_mark(self) -> str:
        return '"' if self.quote is None else "" if self.quote.lower() == "none" else self.quote

    def columns(self, role: str) -> list[str]:
        """The names or numbers that were given for text, text_pair, label or group."""
        given = getattr(self, role)
        return [] if given is None else list(map(str, [given] if isinstance(given, str | int) else given))

    @cached_property
    def named(self) -> list[str]:
        return [plain_name(column) for role in ("text", "text_pair", "label", "group") for column in self.columns(role)]

    @property
    def may_be_prose(self) -> bool:
        """Whether one text a line would satisfy the caller."""
        return not (self.labelled or self.pairs or self.named or self.separator or self.header)

    def knows(self, cell: str, *, surely: bool = False) -> bool:
        """Whether a cell is a name of a column. `surely` leaves out those that may be values too, as "question" is."""
        name = plain_name(cell[:500].strip().strip("\"'"))
        common = name in ("text", "label") if surely else name in TEXT_NAMES or name in LABEL_NAMES
        return common or (name in (*self.named, *map(plain_name, self.usual_text)) and not name.isdecimal())


def takes_read_options(function: Function) -> Function:
    """Make `help()` list the keywords and defaults that a function passes from `**options` to `ReadOptions`."""
    own = inspect.signature(function)
    parameters = [*list(own.parameters.values())[:-1], *inspect.signature(ReadOptions).parameters.values()]
    function.__signature__ = own.replace(parameters=parameters)  # type: ignore[attr-defined]
    return function
