"""Decide which column is the text, which the label, and so on, from the names and the first rows."""

import re
from typing import Any

from whyword.errors import InputError
from whyword.io.labelling.own_output import TRUTHS, is_own_output
from whyword.io.tables.labels import is_missing
from whyword.io.tables.names import (
    LABEL_NAMES,
    TEXT_NAMES,
    count_words,
    like_labels,
    like_texts,
    listed,
    plain_name,
    text_roles,
    unrepeated,
)
from whyword.io.tables.read_options import ReadOptions
from whyword.io.tables.records import NoLabels
from whyword.io.tables.span_cells import literal, span_items

_ROLES = ("text_pair", "label", "group", "rationale", "rationale_pair")
_ID = re.compile(r"(?:.*_)?(?:id|index|idx|uuid|group|split|file|date)|unnamed:_\d+")
_SLOT = re.compile(r"(label|tag|code|topic|category)s?_?\d+")
_CIRCUMSTANCE = re.compile(  # of a text. Their values repeat as labels do.
    r"(?:.*_)?(?:lang|language|locale|country|region|state|city|source|site|channel|platform|device|browser|version|author"
    r"|user|username|annotator|agent|gender|sex|year|month|week|day|currency)(?:_code|_name)?"
)


class Columns:
    """The columns of a table. `roles` maps text, text_pair, label, rationale and rationale_pair to their names.

    Further columns of the text have the roles text+1, text+2 and so on.
    Several label columns are in `label_columns` instead, and `rationales` is the column of spans by name.
    """

    def __init__(
        self, name: str, head: list[dict[str, Any]], wanted: ReadOptions, notices: list[str], ours: bool = False
    ) -> None:
        self._name, self._wanted, self._notices = name, wanted, notices
        self._rows = len(head)
        self._values: dict[str, list[Any]] = {}
        for row in head:
            for column, value in row.items():
                self._values.setdefault(column, []).extend([] if is_missing(value) else [value])
        self.is_our_output = ours or is_own_output(head)
        self.roles: dict[str, str] = {}
        self.group = None if wanted.group is None else self._given(wanted.group, "group")
        labels = list(dict.fromkeys(name for column in wanted.columns("label") for name in self._labels(column)))
        self.label_columns = labels if len(labels) > 1 else []
        if len(labels) == 1:
            self.roles["label"] = labels[0]
        texts = list(dict.fromkeys(self._given(column, "text") for column in wanted.columns("text"))) or self._usual()
        for role, column in text_roles(texts).items():
            self._assign(role, column)
        if wanted.text_pair is not None and wanted.pairs is not False:
            self._assign("text_pair", self._given(wanted.text_pair, "text_pair"))
        self.rationales = self._called("human_rationales") or self._called("rationales") or "rationales"
        if not all(isinstance(literal(value), dict) for value in self._values.get(self.rationales, [])[:1]):
            self.rationales = "human_rationales"  # the user's column holds something else
        self._find_spans("rationale")
        self._find_by_name()
        self._find_by_content()
        if "label" in self.roles and not any(map(str.isdecimal, wanted.columns("label"))):
            self.label_columns = self._repeats(self.roles["label"])
            self.roles = {role: name for role, name in self.roles.items() if name not in self.label_columns}
        if "text_pair" in self.roles:
            self._find_spans("rationale_pair")
        with_text = [row for row in head if not is_missing(row.get(self.roles["text"]))]
        self._beside_text = {column for row in with_text for column, value in row.items() if not is_missing(value)}
        self.role_of = {self.rationales: "rationales"} | {column: role for role, column in self.roles.items()}
        self.texts = text_roles(texts or [self.roles["text"]])
        chosen = self.roles | {"group": self.group}
        used = [f"text from {' and '.join(map(repr, self.texts.values()))}"]
        used += [f"{role} from {chosen[role]!r}" for role in _ROLES if chosen.get(role) in self._values]
        used += [f"labels from {listed(self.label_columns)}"] if self.label_columns else []
        if list(self._values) != ["text"]:
            notices.append(f"Columns: {', '.join(used)}.")

    def late_role(self, column: str) -> str | None:
        """The role of a key that only some JSON records have, such as "Text" among "text", or a late "label"."""
        name = plain_name(column)
        for role, known in self.roles.items():
            if name == plain_name(known):
                return role
        is_label = name in TRUTHS or (name in ("label", "labels", "aspects") and not self.is_our_output)
        return "label" if is_label and not self._has_label and column not in self._values else None

    def other_text(self, row: dict[str, Any]) -> str | None:
        """For a row without a text, the column that seems to have taken its place."""
        absent = self.roles["text"] not in row
        for column, value in row.items():
            if column in self._beside_text or not isinstance(value, str) or self.late_role(column):
                continue
            named = plain_name(column) in TEXT_NAMES and (absent or self._wanted.text is None)
            if value.strip() and (named or (absent and count_words(value) > 1)):
                return column
        return None

    @property
    def _has_label(self) -> bool:
        return "label" in self.roles or bool(self.label_columns)

    def _called(self, name: str) -> str | None:
        return name if name in self._values else next((c for c in self._values if plain_name(c) == name), None)

    def _usual(self) -> list[str]:
        """The columns that a model's texts were joined from, if all are here. Our output has them joined already."""
        usual = [] if self.is_our_output else self._wanted.usual_text
        found = [column for name in usual if (column := self._called(name) or self._called(plain_name(name)))]
        if 0 < len(found) < len(usual):
            self._notices.append(f"The model's texts join {listed(usual)}, but this table has only {listed(found)}.")
        return found if len(found) == len(usual) else []

    def _assign(self, role: str, column: str) -> None:
        if column in (*self.roles.values(), *self.label_columns):
            raise InputError(f"The column {column!r} cannot be used twice. Give {_flag(role)} another column.")
        self.roles[role] = column

    def _repeats(self, column: str) -> list[str]:
        """All the columns of this name, if the header repeats it. JSON keys that differ from row to row are one."""
        same = [other for other in self._values if unrepeated(other) == plain_name(column)]
        filled = sum(len(self._values[other]) for other in same)
        return same if len(set(map(plain_name, same))) > 1 or filled > self._rows else []

    def _labels(self, given: str) -> list[str]:
        """One column, or a range such as late:wet or 3-9."""
        ends = re.fullmatch(r"(\d+)-(\d+)", given) or re.fullmatch(r"(.+?)(?::|\.\.)(.+)", given)
        names = list(self._values)
        if ends and not self._column(given) and all(found := [self._column(end) or "" for end in ends.groups()]):
            first, last = sorted(map(names.index, found))
            return names[first : last + 1]
        return [self._given(given, "label")]

    def _column(self, given: str) -> str | None:
        names = list(self._values)
        found = given if given in names else self._called(plain_name(given))
        if found is None and given.isdecimal():
            found = self._called(f"column_{given}") or (names[int(given) - 1] if 0 < int(given) <= len(names) else None)
        return found

    def _given(self, column: str | int, role: str) -> str:
        found = self._column(str(column))
        decisions = map(self._called, ("label", "score", "decisions"))
        if self.is_our_output and role == "label" and found in (None, *decisions):
            found = next(filter(None, map(self._called, TRUTHS)), None)  # explain moved the user's column there
            if found is None:
                raise self._no_truth()
        if self.is_our_output and (found is None or (role.startswith("text") and not self._values[found])):
            found = self._called(role)
        if found is None:
            raise self._choose(f"has no column {str(column)!r}", role)
        return found

    def _find_spans(self, role: str) -> None:
        column = self._called(f"human_{role}") or (None if self.is_our_output else self._called(role))
        if column is None:  # later records may have it
            self.roles[role] = f"human_{role}" if self.is_our_output else role
        elif column not in self.roles.values():
            values = self._values[column]
            if not values or any(span_items(value) is not None for value in values):
                self.roles[role] = column
            else:
                self._notices.append(f"The column {column!r} holds no [start, end] spans, so it is only passed on.")

    def _find_by_name(self) -> None:
        labels = [] if self.label_columns else [*TRUTHS] if self.is_our_output else [*TRUTHS, "label"]
        pairs = [] if self._wanted.pairs is False else ["text_pair"]
        for role, names in (("text", ["text"]), ("text_pair", pairs), ("label", labels)):
            column = next((c for c in map(self._called, names) if c and c not in self.roles.values()), None)
            if column and role not in self.roles:
                if role != "label" and sum(len(self._values[c]) for c in self._repeats(column)) > self._rows:
                    raise self._choose(f"has {len(self._repeats(column))} columns called {column!r}", role)
                self.roles[role] = column

    def _find_by_content(self) -> None:
        text_is_guessed = False
        if "text" not in self.roles:
            found = self._text_candidates()
            if self._wanted.pairs and "text_pair" not in self.roles and len(found) == 2:
                self.roles["text_pair"] = found.pop()
            if len(found) != 1:
                raise self._choose("has no one column that is clearly the text", "text")
            self.roles["text"] = found[0]
            text_is_guessed = plain_name(found[0]) not in TEXT_NAMES
        if self._wanted.pairs and "text_pair" not in self.roles:
            raise self._choose("needs a second text column for pairs", "text_pair")
        if self._has_label:
            return
        if self.is_our_output:
            if self._wanted.labelled:
                raise self._no_truth()
            return
        free = self._free()
        found = [column for column in free if plain_name(column) in LABEL_NAMES]
        slots = [column for column in free if _SLOT.fullmatch(plain_name(column))]
        if not found and slots[1:] and self._wanted.several:
            self.label_columns = slots
            return
        if not found and (self._wanted.labelled or text_is_guessed):
            repeating = [column for column in free if like_labels(self._cells(column))]
            varied = [column for column in repeating if len(set(self._cells(column))) > 1]
            found = varied or repeating or (free if self._wanted.labelled and len(free) == 1 else [])
            coded = [self._cells(c) for c in self._values if plain_name(c).endswith("_id") and c != self.group]
            if any(like_labels(cells) and len(set(cells)) > 1 for cells in coded):
                found = []  # Such a column may as well be the label.
            found = [] if any(_CIRCUMSTANCE.fullmatch(plain_name(column)) for column in found) else found
        if len(found) == 1:
            self.roles["label"] = found[0]
        elif self._wanted.labelled and len(self._values) == 1:
            raise NoLabels(
                f"{self._name} has texts but no labels. Add a label column, after a comma, semicolon, tab or |."
            )
        elif self._wanted.labelled:
            raise self._choose("has no one column that is clearly the label", "label", NoLabels)

    def _text_candidates(self) -> list[str]:
        free = [column for column in self._free() if all(isinstance(value, str) for value in self._values[column])]
        free = [column for column in free if plain_name(column) not in LABEL_NAMES]
        prose = [column for column in free if like_texts(self._cells(column))]
        named = [column for column in free if plain_name(column) in TEXT_NAMES]
        if len(prose) > 1:  # labels may be phrases too, but they repeat
            prose = [column for column in prose if not like_labels(self._cells(column))] or prose
        if len(prose) == 1 and prose[0] not in named and self._words(prose[0]) < 6:  # such as names of products
            label_is_named = self._has_label or any(plain_name(column) in LABEL_NAMES for column in self._values)
            # Of a name for texts, a label elsewhere and values of several words, it takes two to be a rival.
            rivals = [column for column in free if (column in named) + label_is_named + (self._words(column) > 1.5) > 1]
            return list(dict.fromkeys(prose + rivals))
        if prose or named:
            return prose or named
        worded = [c for c in free if sum(count_words(cell) > 0 for cell in self._cells(c)) > len(self._values[c]) / 2]
        if len(worded) > 1:
            varied = [column for column in worded if not like_labels(self._cells(column))]
            return varied or [column for column in worded if min(map(count_words, self._cells(column))) >= 2]
        return free if len(self._values) == 1 else worded

    def _free(self) -> list[str]:
        """Columns with no role yet, leaving out ids and those that are nearly empty."""
        taken = {*self.roles.values(), *self.label_columns, self.group, self.rationales}
        fullest = max(map(len, self._values.values()), default=0)
        return [
            column
            for column, values in self._values.items()
            if column not in taken
            and not _ID.fullmatch(plain_name(column))
            and (len(values) > 0.05 * fullest or plain_name(column) in LABEL_NAMES)
        ]

    def _cells(self, column: str) -> list[str]:
        return [str(value) for value in self._values[column]]

    def _words(self, column: str) -> float:
        return sum(map(count_words, self._cells(column))) / max(len(self._values[column]), 1)

    def _choose(self, problem: str, role: str, kind: type[InputError] = InputError) -> InputError:
        shown = [
            f"{listed([column])} (such as {listed(values[:1])})" if values else f"{listed([column])} (empty)"
            for column, values in self._values.items()
        ]
        more = f" and {len(shown) - 30} more" if len(shown) > 30 else ""
        return kind(
            f"{self._name} {problem}. Its columns are {', '.join(shown[:30]) or 'missing'}{more}. "
            f"Name one with {_flag(role)}{', or several as in --label 3:9' if role == 'label' else ''}."
        )

    def _no_truth(self) -> InputError:
        return NoLabels(
            f"{self._name} is whyword's own output, so its labels are predictions, and it has no 'true_label'. "
            "Use a labelled file or, if you have checked these labels, rename the column to true_label."
        )


def _flag(role: str) -> str:
    return "--" + role.partition("+")[0].replace("_", "-")
