"""What reading a file gives."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from whyword.errors import InputError
from whyword.io.tables.labels import is_missing, label_key

Spans = list[tuple[int, int]]


class NoLabels(InputError):
    """A table that needs labels shows none. Some commands can do without."""


def joined_text(where: str, cells: Sequence[Any]) -> str:
    """A row's text from its cells. Where several are filled, a blank line stands between them."""
    if len(cells) == 1 and isinstance(cells[0], str):
        return cells[0]
    for cell in cells:
        if isinstance(cell, list | dict | bytes):
            kind = {list: "a list", dict: "an object"}.get(type(cell), "binary data")
            raise InputError(f"{where}: the text is {kind}. Make it a string, or name another column with --text.")
    return "\n\n".join(str(cell) for cell in cells if not is_missing(cell))


class JoinedTexts(list[Any]):
    """Texts that know which columns they were joined from, so that a model that learns from them can remember."""

    def __init__(self, texts: Iterable[Any] = (), joined_from: Sequence[str] = ()) -> None:
        super().__init__(texts)
        self.joined_from = tuple(joined_from)


class Cells(NamedTuple):
    """A row of a text table or a sheet."""

    line: int  # on which it starts
    row: int  # as a spreadsheet numbers it
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)


class Row(NamedTuple):
    """Where a row stands in its file, and its values by column name."""

    where: str
    values: dict[str, Any]
    number: int | None = None


@dataclass
class Record:
    """One input row. `columns` holds the user's other columns, and `where` is a place such as "a.csv, line 7".

    `row` is the row's number in a spreadsheet, counting titles, the header and empty rows, or its line in JSON Lines
    and plain text. It is None where the source has no such number.

    In a table with several labels a text, `label` is a list of labels or a dict from aspect to label, and `rationales`
    holds the human spans by label or aspect.
    """

    text: str | tuple[str, str]
    label: Any = None
    rationale: Spans | None = None
    rationale_pair: Spans | None = None
    group: str | None = None
    columns: dict[str, Any] = field(default_factory=dict)
    where: str = ""
    row: int | None = None
    rationales: dict[str, Spans] | None = None
    evidence: dict[str, Spans] | None = None  # ERASER's token spans by document, just as its scorer takes them

    @property
    def has_text(self) -> bool:
        """A pair needs both."""
        return all(map(str.strip, self.parts))

    @property
    def parts(self) -> tuple[str, ...]:
        """The one text, or the two of a pair."""
        return (self.text,) if isinstance(self.text, str) else self.text

    def shaped(self, *, several: bool) -> "Record":
        """With `several`, a lone label becomes a list of one, and its spans go by its name. Without, the reverse.

        Then an empty list is no label, and a longer one stays.
        """
        labels = self.label if isinstance(self.label, list | dict) else [] if self.label is None else [self.label]
        if several:
            if len(labels) == 1 and self.rationales is None and self.rationale:
                return replace(self, label=labels, rationale=None, rationales={str(next(iter(labels))): self.rationale})
            return self if labels is self.label or self.label is None else replace(self, label=labels)
        if len(labels) > 1 or isinstance(labels, dict) or (labels is not self.label and not self.rationales):
            return self
        label = labels[0] if labels else None
        named = {label_key(name): spans for name, spans in (self.rationales or {}).items()}
        own = named.pop(label_key(label), None)
        rationale = own if self.rationale is None else self.rationale
        return replace(self, label=label, rationale=rationale, rationales=self.rationales if named else None)


@dataclass
class RecordStream:
    """Records in file order, read once, as they are asked for.

    `notices` says how the file was understood. It is filled on opening, and what only a later row shows is added then.
    """

    records: Iterator[Record]
    notices: list[str]
    label_column: str | None = None
    text_columns: Sequence[str] = ()

    def __iter__(self) -> Iterator[Record]:
        return self

    def __next__(self) -> Record:
        return next(self.records)


@dataclass(frozen=True, repr=False)
class Table:
    """A whole file in memory. Every list up to `records` has one entry per record."""

    texts: list[Any]
    labels: list[Any]
    groups: list[str] | None
    rationales: list[Any]  # spans or None, and with several labels a text, dicts of spans
    records: list[Record]
    notices: list[str]
    set_aside: list[Record] = field(default_factory=list)  # the rows that were left out for lack of a label
    label_columns: list[Any] = field(default_factory=list)  # where each label or aspect has its own

    def __len__(self) -> int:
        return len(self.records)

    @property
    def unlabelled(self) -> list[Any]:
        return [record.text for record in self.set_aside]

    def take(self, rows: list[int]) -> "Table":
        """The records at these positions."""
        names = "texts", "labels", "groups", "rationales", "records"
        columns: dict[str, Any] = {name: getattr(self, name) for name in names}
        columns = {name: column and [column[row] for row in rows] for name, column in columns.items()}
        if isinstance(self.texts, JoinedTexts):
            columns["texts"] = JoinedTexts(columns["texts"], self.texts.joined_from)
        return replace(self, **columns)

    def __repr__(self) -> str:
        return f"Table({len(self):,} rows, notices={self.notices})"
