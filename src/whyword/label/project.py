"""DATA's rows with the folder's answers laid over them, and every change that a person can make."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from whyword.errors import InputError
from whyword.io.tables import Table
from whyword.io.tables.labels import label_key
from whyword.label import answers
from whyword.label.answers import KINDS, Choice, Line, Quotes, choices_of, key_of, label_in, title
from whyword.label.store import IGNORE, LABELS, SETUP, Changes, Store

RESERVE_SHARE, RESERVE_ROWS = 0.2, 500  # the head of the random order, which is kept back for measuring


class Project:
    """Rows are distinct texts, and stand in the random order of their keys."""

    def __init__(self, table: Table, folder: Path) -> None:
        self.table, self.store = table, Store(folder)
        texts, self.given = dict[str, Any](), dict[str, Line]()  # The second holds DATA's own labels.
        self.record_keys = [key_of(record.text) for record in table.records]
        for key, record in zip(self.record_keys, table.records, strict=True):
            texts.setdefault(key, record.text)
            if record.label is not None and key not in self.given:
                spans = {name: getattr(record, name) for name in ("rationale", "rationale_pair", "rationales")}
                self.given[key] = {"label": record.label} | (spans if texts[key] == record.text else {})
        texts |= {key: answers.text_of(line) for key, line in self.answers.items()}  # also those gone from DATA
        self.keys = sorted(texts)
        self.texts, self.rows = [texts[key] for key in self.keys], {key: row for row, key in enumerate(self.keys)}
        self.reserve = min(int(RESERVE_SHARE * len(texts)), RESERVE_ROWS)
        self.clock = 1  # counts the changes
        self.version = 1  # the clock of the last change that there is something to learn from
        self.epoch = 1  # the clock of the last change to the classes, the ignored phrases or the aim
        self.changed_at, self.labelled = np.zeros(len(texts), int), np.zeros(len(texts), bool)
        self.choices: list[list[Choice]] = [[] for _ in texts]
        self.counts = Counter[Choice]()
        self.note(self.keys)

    def settle(self, kind: str | None = None, classes: Any = (), phrases: Any = (), **setup: Any) -> None:
        """Bring the folder in line with DATA, and with the kind, classes and ignored phrases of a starting model."""
        kinds = {answers.kind_of(label_in(line)) for line in (*self.given.values(), *self.answers.values())}
        kinds |= {kind} if kind else set()
        if "aspects" in kinds and len(kinds) > 1:
            raise InputError("DATA, --model and the answers in --out must all have aspects, or none. Use a new folder.")
        kinds |= {self.kind} if not kinds or self.kind == "labels" else set()  # One label is also a list of one.
        self.apply({SETUP: setup | {"kind": max(kinds, key=list(KINDS).index)}})
        self.apply({LABELS: self._carried(self.renames)})
        known = dict.fromkeys((self.renames.get(choice, choice) for choice in classes), "") | self.classes
        self.apply({SETUP: {"classes": _listed(self.classes | known)}, IGNORE: dict.fromkeys(phrases, True)})

    @property
    def answers(self) -> dict[str, Line]:
        return self.store.files[LABELS]

    @property
    def setup(self) -> dict[str, Any]:
        return self.store.files[SETUP]

    @property
    def kind(self) -> str:
        return self.setup.get("kind", "label")

    @property
    def settled(self) -> bool:
        """Whether it is too late to choose another kind."""
        return bool(self.labelled.any()) or "model" in self.setup

    @property
    def classes(self) -> dict[Choice, str]:
        """With their descriptions."""
        listed = {(aspect, name): line for aspect, name, line in self.setup.get("classes", ())}
        return listed | {choice: "" for choice in sorted(+self.counts) if choice not in listed}

    @property
    def aim(self) -> float:
        return self.setup.get("aim", 0.9)

    @property
    def learnable(self) -> bool:
        return len(self.classes) > (self.kind == "label")

    @property
    def renames(self) -> dict[Choice, Choice]:
        """What has become of the classes of DATA and of the starting model."""
        return {tuple(old): tuple(new) for old, new in self.setup.get("renamed", ())}

    @property
    def skipped(self) -> list[int]:
        return [self.rows[key] for key in self.setup if key in self.rows]

    def line(self, row: int) -> Line:
        return self.answers.get(self.keys[row]) or self.given.get(self.keys[row], {})

    def answered(self) -> list[int]:
        """On the page, oldest first."""
        return [self.rows[key] for key, line in self.answers.items() if line.get("how") != "renamed"]

    def drawn(self) -> list[int]:
        """The rows that measure. DATA's own labels count only as far as the random order has no unanswered row."""
        found = [self.rows[key] for key, line in self.answers.items() if line.get("how") == "random"]
        for row, key in enumerate(self.keys[: self.reserve]):
            if not self.labelled[row] and key not in self.setup:
                break
            if key in self.given and self.line(row).get("how") in (None, "renamed"):
                found.append(row)
        return sorted(found)

    def apply(self, changes: Changes) -> Changes:
        """Gives the changes that take these back."""
        files = self.store.files
        changes = {
            name: {k: new for k, new in own.items() if files[name].get(k) != new} for name, own in changes.items()
        }
        if not (changes := {name: own for name, own in changes.items() if own}):
            return {}
        before = self.store.commit(changes)
        self.note([key for own in changes.values() for key in own if key in self.rows])
        if IGNORE in changes or changes.get(SETUP, {}).keys() - self.rows.keys():
            self.epoch = self.clock
        self.version = self.clock if LABELS in changes else max(self.version, self.epoch)
        return before

    def answer(self, row: int, choices: list[Choice], quotes: Quotes, removed: Quotes, how: str) -> Changes:
        if unknown := set(choices) - self.classes.keys():
            raise InputError(f"There is no class {title(min(unknown))!r} now. Choose again.")
        text, sides = self.texts[row], answers.sides(self.texts[row])
        texts = sides if self.kind == "label" else dict.fromkeys(map(answers.question, choices), sides["text"])
        quotes, removed = (_checked(own, texts) for own in (quotes, removed))
        more = {"removed": removed, "how": how, "checked": bool(self.labelled[row])}
        line = answers.new_line(self.kind, text, choices, quotes, **more)
        return {LABELS: {self.keys[row]: line}, SETUP: {self.keys[row]: None}}

    def choose_kind(self, kind: str) -> Changes:
        if self.settled:
            raise InputError(f"There are labels already, so this stays a job of {KINDS[self.kind]}.")
        if self.classes and (kind == "aspects") != (self.kind == "aspects"):
            raise InputError("Remove the classes first: only with aspects does each class belong to an aspect.")
        return {SETUP: {"kind": kind}}

    def remove_class(self, old: Choice) -> Changes:
        if self.counts[old]:
            raise InputError(f"Some texts have the class {title(old)!r}. Merge it into another instead.")
        return {SETUP: {"classes": _listed({own: line for own, line in self.classes.items() if own != old})}}

    def set_class(self, old: Choice | None, new: Choice, description: str, *, merge: bool = False) -> Changes:
        """Add a class, or describe, rename or merge `old`. Renaming its aspect does so for all the aspect's classes."""
        classes, new = self.classes, (" ".join(new[0].split()), " ".join(new[1].split()))
        if not new[1] or bool(new[0]) != (self.kind == "aspects"):
            raise InputError(f"Give the class a name{' and an aspect' * (self.kind == 'aspects')}.")
        if old is not None and old not in classes:
            raise InputError(f"There is no class {title(old)!r} now.")
        others = [own for own in classes if own != old]
        aspects = {label_key(aspect): aspect for aspect, _ in others if not old or aspect != old[0]}
        new = aspects.get(label_key(new[0]), new[0]), new[1]
        same = [own for own in others if own[0] == new[0] and label_key(own[1]) == label_key(new[1])]
        if bool(same) != merge and (merge or new != old):
            raise InputError(f"There is already a class {title(new)!r}." if same else "Choose a class to merge into.")
        new = same[0] if merge else new
        names = {own: (new[0], own[1]) for own in others if old and own[0] == old[0] and not merge}
        names |= {old: new} if old else {}
        kept = {names.get(own, own): line for own, line in classes.items() if not (merge and own == old)}
        kept[new] = (kept[new] or classes[old]) if merge and old else description.strip()
        renames = names | {first: names.get(now, now) for first, now in self.renames.items()}
        renames = {first: now for first, now in renames.items() if first != now}
        lines = {key: answers.renamed(line, self.kind, names) for key, line in self.answers.items()}
        setup = {"classes": _listed(kept), "renamed": [list(map(list, pair)) for pair in renames.items()] or None}
        return {LABELS: lines | self._carried(renames), SETUP: setup}

    def _carried(self, renames: Mapping[Choice, Choice]) -> dict[str, Line | None]:
        """DATA is never written, so each of its labels that was renamed gets a line."""
        lines: dict[str, Line | None] = {k: None for k, line in self.answers.items() if line.get("how") == "renamed"}
        for key, given in self.given.items() if renames else ():
            choices = choices_of(given["label"])
            if (key in lines or key not in self.answers) and not renames.keys().isdisjoint(choices):
                line = answers.new_line(self.kind, self.texts[self.rows[key]], choices, answers.quotes_in(given))
                lines[key] = answers.renamed(line, self.kind, renames) | {"how": "renamed"}
        return lines

    def note(self, keys: list[str]) -> None:
        """Bring these rows up to date, and mark them as dealt with now."""
        self.clock += 1
        for row in map(self.rows.__getitem__, keys):
            label = label_in(self.line(row))
            self.counts.subtract(self.choices[row])
            self.choices[row], self.labelled[row] = choices_of(label), label is not None
            self.changed_at[row] = self.clock
            self.counts.update(self.choices[row])


def _listed(classes: Mapping[Choice, str]) -> list[list[str]]:
    return [[*choice, line] for choice, line in classes.items()]


def _checked(quotes: Quotes, texts: Mapping[str, str]) -> Quotes:
    """Those of the labels that were chosen."""
    kept = {name: sorted(map(list, spans)) for name, spans in quotes.items() if spans and name in texts}
    if not all(0 <= start < end <= len(texts[name]) for name, spans in kept.items() for start, end in spans):
        raise InputError("A quote lies outside its text.")
    return kept
