"""Find the form that a column's labels have, and read each row's: a value, a list, or a dict from aspect to label."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from functools import lru_cache
from itertools import pairwise
from statistics import mode
from typing import Any

from whyword.errors import InputError
from whyword.io.tables.labels import BLANK, NULLS, is_missing, label_key
from whyword.io.tables.names import is_number, listed, plain_name, unrepeated
from whyword.io.tables.read_options import ReadOptions
from whyword.io.tables.span_cells import literal

_WORDS = "yes/no y/n ja/nein oui/non sí/no"  # which may be the classes of an aspect too
_MARKS = "true/false t/f wahr/falsch vrai/faux checked/unchecked ticked/unticked selected/not_selected x/0 ✓/☐ ✔/☐ ☑/☐"
_TICKS = {word: 1.0 - no for pair in f"{_WORDS} {_MARKS}".split() for no, word in enumerate(pair.split("/"))}
_BRACKETED = re.compile(r"\[[^][]*\]|\{[^{}:]*\}|\([^()]*\)")
_TAGS = re.compile(r"(?:<[^<>]+>)+")  # as Stack Exchange writes them
_NAMING = ("label", "name", "value", "uri", "code", "id")  # the keys of a label's object, the best first
_DESCRIBING = {*_NAMING, "url", "node_id", "color", "default", "description", "notation"}
_OPINIONS = {"good", "bad", "positive", "negative", "pos", "neg"}
_ODD = 0.2  # Up to this share of the cells, those that are no ticks are mistakes. More are the classes of aspects.


class Unclear(InputError):
    """Its arguments are what was found, and the options that settle it."""

    def __str__(self) -> str:
        return " ".join(self.args)


class Across(dict[Any, Any]):
    """A row's cells in several label columns."""


def is_filled(label: Any) -> bool:
    return not all(map(is_missing, label.values() if isinstance(label, Across) else [label]))


class LabelCells:
    """Where a row has a cell for each of `names`, `form` says what those are: ticks, slots or aspects."""

    def __init__(self, cells: Sequence[Any], column: str, wanted: ReadOptions) -> None:
        self._wanted, self._column = wanted, plain_name(column)
        self._missing = None if wanted.missing_label is None else label_key(wanted.missing_label)
        typed = {cell.strip() for cell in cells if isinstance(cell, str)} - {""}
        self._bracketed = all(map(_BRACKETED.fullmatch, typed)) and any("," in cell for cell in typed)
        tags = list(filter(_TAGS.fullmatch, typed)) if wanted.several is not False else []
        all_tags = wanted.several and not wanted.label_separator and len(tags) == len(typed)
        self._tagged = all_tags or any("><" in cell for cell in tags)
        self.cells = list(map(self._unpacked, cells))
        lists = [cell for cell in self.cells if isinstance(cell, list)]
        rows = [cell for cell in self.cells if isinstance(cell, dict)]
        self._blank = BLANK if (wanted.several or wanted.label_separator) and not (lists or rows) else None
        self._together = _together(typed) if wanted.label_separator == "," else set()
        self.width = _vector_width(lists + list(map(self._split, typed if wanted.label_separator else ())))
        self._by_aspect = wanted.by_aspect or self._column.endswith("aspects")
        self._objects = not self._by_aspect and all(row.keys() <= _DESCRIBING and type(row) is dict for row in rows)
        self.names = list(range(self.width) or dict.fromkeys(name for row in rows for name in row))
        values = Counter(str(value) for row in rows for value in row.values() if self._filled(value))
        self._amount: Callable[[str], float | None] = _amount
        if wanted.tick is not None:  # Its opposite is the commonest other value.
            keys = dict.fromkeys([label_key(wanted.tick), *(label_key(value) for value, _ in values.most_common())])
            amounts = dict(zip(keys, (1.0, 0.0), strict=False))
            self._amount = lru_cache(lambda cell: amounts.get(label_key(cell)))
        self._writes_no = bool(self.width) or any(self._amount(value) == 0 for value in values)
        self._listing = len(lists) > len(typed) / 2
        self.doubt: tuple[str, str] | None = None  # about the whole column: what was found, and the advice
        self.form = self._form(rows, values)
        self.unanswered: list[str] = []  # the rows that tick some labels and leave others empty

    def _form(self, rows: list[dict[Any, Any]], values: Counter[str]) -> str:
        across = bool(rows) and isinstance(rows[0], Across)
        repeated = across and set(map(unrepeated, self.names)) == {unrepeated(self.names[0])}
        if self._by_aspect:
            return "aspects"
        told = self._column == "cats" or self._wanted.label_threshold or self._wanted.tick is not None
        if told or self.width or (_ticks(values) and not repeated):
            return "ticks"
        if not across:
            return "aspects"
        filled = [[str(cell) for cell in row.values() if self._filled(cell)] for row in rows]
        many = [cells for cells in filled if len(cells) > 1]
        varied = sum(len(set(cells)) < len(cells) for cells in many) <= len(many) / 10  # as aspects seldom are
        full = len(values) == 1 or all(len(cells) in (0, len(self.names)) for cells in filled)
        if full and len(values) < 3 and not repeated and len(many) > 4 and _OPINIONS.isdisjoint(map(label_key, values)):
            self.doubt = (
                f"The columns {listed(self.names)} hold only {listed(values)}.",
                "If one value says that the label applies, name it with --tick. If they are aspects, use --by-aspect.",
            )
            return "aspects"
        if self._wanted.several or (repeated and varied):
            return "slots" if varied or repeated else "aspects"
        moves = not {cells[0] for cells in filled if cells}.isdisjoint(cells[1] for cells in many)
        if repeated or (varied and moves and len(many) > 4):
            columns = f"{len(self.names)} columns called {self.names[0]!r}" if repeated else listed(self.names)
            self.doubt = (
                f"The labels stand in {columns}, which hold values such as {listed(many[0], 2)}.",
                "If each cell is one of the row's labels, use --several. If each column is an aspect, use --by-aspect."
                " Or give --label the number of one column.",
            )
        return "slots" if repeated else "aspects"

    def read(self, where: str, cell: Any) -> Any:
        """None is a row without a label. BLANK is one that may as well be a row to which no label applies."""
        cell = self._unpacked(cell)
        if not isinstance(cell, list | dict):
            if not self._filled(cell):
                return cell if cell is BLANK else self._blank if is_missing(cell) and isinstance(cell, str) else None
            if self._listing and str(cell).startswith("["):
                raise InputError(f"{where}: {listed([cell])} is not a whole list, as other rows have. Correct it.")
            if self._wanted.label_separator is None:
                return cell
            cell = self._split(cell)
        if isinstance(cell, list):
            if self.width and len(cell) != self.width:
                raise InputError(f"{where}: the label has {len(cell)} values, and other rows have {self.width}.")
            return self._ticked(where, dict(enumerate(cell))) if self.width else self._listed(where, cell)
        if self._objects and cell:
            return self._name(where, cell)
        if self.form == "ticks":
            return self._ticked(where, cell)
        filled = {name: self._name(where, own) for name, own in cell.items() if self._filled(own)}
        if isinstance(cell, Across) and not filled:
            return BLANK
        return filled if self.form == "aspects" else [part for own in filled.values() for part in self._split(own)]

    def _filled(self, cell: Any) -> bool:
        return not is_missing(cell) and (self._missing is None or label_key(cell) != self._missing)

    def _unpacked(self, cell: Any) -> Any:
        cell = literal(cell)
        if self._tagged and isinstance(cell, str) and _TAGS.fullmatch(cell.strip()):
            return re.findall(r"<([^<>]+)>", cell)
        if self._bracketed and isinstance(cell, str) and _BRACKETED.fullmatch(cell.strip()):
            return [part.strip().strip("\"'") for part in cell.strip()[1:-1].split(",")]
        return list(cell) if isinstance(cell, tuple) else cell

    def _split(self, cell: Any) -> list[Any]:
        if (mark := self._wanted.label_separator) is None:
            return [cell]
        parts = [part.strip() for part in str(cell).split(mark.replace("\\n", "\n")) if part.strip()]
        for at in range(len(parts) - 1, 0, -1):
            if (parts[at - 1], parts[at].partition(",")[0]) in self._together:
                parts[at - 1 : at + 1] = [f"{parts[at - 1]}, {parts[at]}"]
        return parts

    def _listed(self, where: str, items: list[Any]) -> Any:
        nested = items and isinstance(items[0], list) and set(map(type, items[0])) <= {str}
        if items and (nested or self._column.endswith(".responses")):  # an answer from each annotator
            if len({str(sorted(item, key=str) if isinstance(item, list) else item) for item in items}) > 1:
                raise InputError(f"{where}: the label holds answers that differ, {listed(items, 2)}. Keep one of them.")
            items = items[0] if isinstance(items[0], list) else items[:1]
        elif self._column.endswith(".responses"):
            return None
        return [item if type(item) is str else self._name(where, item) for item in items if self._filled(item)]

    def _name(self, where: str, value: Any) -> Any:
        if (
            isinstance(value, dict)
            and value.keys() <= _DESCRIBING
            and not any(type(own) is bool for own in map(value.get, _NAMING))
        ):
            value = next((value[key] for key in _NAMING if not is_missing(value.get(key))), value)
        if isinstance(value, list | tuple | dict | set):
            raise Unclear(
                f"{where}: the label holds {listed([value])}, where a label or a list of labels belongs.",
                "Write the labels by name, or name another column with --label.",
            )
        return value

    def _ticked(self, where: str, cells: dict[Any, Any]) -> Any:
        given = {name: str(cell) for name, cell in cells.items() if self._filled(cell)}
        amounts = {name: self._amount(cell) for name, cell in given.items() if cell.strip().casefold() not in NULLS}
        if not amounts:
            return None if self._writes_no else BLANK if isinstance(cells, Across) else []
        bar = self._wanted.label_threshold
        for name, amount in amounts.items():
            if amount is None or (bar is None and amount not in (0, 1)):
                shares = "" if amount is None else " If these are shares or votes, use --label-threshold 0.5 or so."
                raise Unclear(
                    f"{where}: the label {name!r} has {listed([cells[name]])} in place of 0 or 1.",
                    f"Correct it.{shares} If the cells are the classes of aspects, use --by-aspect.",
                )
        if self._writes_no and len(amounts) < len(self.names):
            self.unanswered.append(where)
        return [name for name, amount in amounts.items() if amount and amount >= (bar or 1)]


@lru_cache(maxsize=4096)
def _amount(cell: str) -> float | None:
    """1 for a tick and 0 for its opposite, or the number that a cell spells."""
    key = label_key(cell).replace(",", ".")
    if is_number(key.removesuffix("%")) and key.count(".") < 2:
        return float(key.removesuffix("%")) / (100 if key.endswith("%") else 1)
    return _TICKS.get(key.replace(" ", "_"))


def _ticks(values: Counter[str]) -> bool:
    """Whether these are ticks, shares or counts of votes, but for a few mistakes."""
    values = Counter({value: count for value, count in values.items() if value.strip().casefold() not in NULLS})
    amounts = [_amount(value) for value in values.elements()]
    odd = len(amounts) - amounts.count(0) - amounts.count(1)
    numbers = [amount for amount in amounts if amount is not None and amount >= 0]
    votes = max(numbers, default=0) > 2 and mode(numbers) == 0  # Ratings start at 1, and classes are seldom so many.
    if len(numbers) == len(amounts) and (votes or any(n % 1 for n in numbers) or numbers.count(0) > len(numbers) / 2):
        return True
    answers = set(map(label_key, values)).intersection(re.split("[ /]", _WORDS))
    others = [label_key(value) for value, count in values.items() if count > 1 and _amount(value) is None]
    third = answers and not all(_is_typo(other, answers) for other in others)  # yes, no, partly
    return not odd or (odd < len(amounts) and odd <= max(1, _ODD * len(amounts)) and not third)


def _is_typo(cell: str, words: set[str]) -> bool:
    return any(abs(len(word) - len(cell)) < 2 for word in get_close_matches(cell, words, cutoff=0.5))


def _vector_width(lists: list[list[Any]]) -> int:
    """The length of rows such as [0, 1, 0], which tick each label at its position. 0 for lists of names."""
    widths = Counter(map(len, lists))
    width, count = widths.most_common(1)[0] if lists else (0, 0)
    if width < 2 or count < len(lists) * (1 if width == 2 else 0.9):
        return 0
    amounts = [_amount(str(item)) for own in lists for item in own]
    return width * (sum(amount is not None and 0 <= amount <= 1 for amount in amounts) > 0.9 * len(amounts))


def _together(cells: set[str]) -> set[tuple[str, str]]:
    """The neighbours that are one label with a comma, such as "Lost, stolen", where all labels start with a capital."""
    rows = [[part.strip() for part in cell.split(",")] for cell in cells]
    counts, pairs = Counter(label_key(p) for row in rows for p in row), Counter(p for r in rows for p in pairwise(r))
    always = {pair for pair, count in pairs.items() if all(counts[label_key(part)] == count for part in pair)}
    return set() if any(cell[0].islower() for cell in cells) else {pair for pair in always if pair[1][:1].islower()}
