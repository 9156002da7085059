"""The caller's rows, checked and divided into a training part and a held-out part."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from whyword.arrays import Floats, Ints, Mask
from whyword.batches.reader import HumanSpans
from whyword.data import checks
from whyword.data.copies import near_copies
from whyword.data.descriptions import Described, described_rows
from whyword.data.holdout import held_out
from whyword.data.label_forms import Given, given_labels, more_labels, spans_for
from whyword.data.unknown_labels import Graded, split_unknown
from whyword.errors import InputError
from whyword.io.tables.labels import is_missing, label_key, merge_labels, merge_within
from whyword.io.tables.names import counted, listed
from whyword.model.targets import Classes, Question, Several, Target
from whyword.model.targets.base import MIN_ROWS
from whyword.model.targets.classes import MAX_CLASSES
from whyword.report.understood import understood
from whyword.scorers.architecture import architecture_of
from whyword.settings import Settings
from whyword.tasks import task_of
from whyword.tasks.single import Task


@dataclass(frozen=True)
class Dataset:
    task: Task
    target: Target
    rows: list[Any]
    labels: list[Any]
    weights: Floats | None  # [rows] each above 0, on the caller's scale
    spans: list[HumanSpans] | None  # for each text or question of each row, and only under `supervise`
    dev_rows: list[Any]
    dev_labels: list[Any]
    held_out: list[int]  # where the dev rows stood in the input; empty when they are the caller's
    counted_dev: list[int]  # where they stood in the caller's dev set; empty when they were held out
    notices: list[str]
    trained: list[int]  # where `rows` stood in the input
    groups: list[Any] | None  # of `rows`, and then of the rows that were held out
    dev_weights: Floats | None  # of the rows that were held out
    unlabelled: list[Any]
    described: Described
    graded: Graded  # the dev rows as they count in the figures, with the labels that training lacks
    copies: Ints = field(compare=False)  # [rows] one number for a text and its near-copies
    chances: Floats | None = None  # a teacher's, [rows and then held-out rows, classes], and 0 where vouched
    vouched: frozenset[Any] = frozenset()  # with a teacher, the rows that people labelled
    needs_guesses: bool = False  # whether the labels are too few to train on, so that guesses must join `rows`
    guessed: int = 0  # how many have, at their end

    @property
    def dev_groups(self) -> list[Any] | None:
        return self.groups[len(self.rows) :] if self.groups and self.held_out else None

    def fingerprint(self) -> str:
        """Of everything that training reads."""
        digest = hashlib.sha256()
        weights = [] if self.weights is None else self.weights.tolist()
        taught = *self.described, self.unlabelled, [] if self.chances is None else self.chances.round(3).tolist()
        for column in (self.rows, self.labels, weights, self.spans or [], self.dev_rows, self.dev_labels, *taught):
            for value in column:
                digest.update(ascii(value).encode() + b"\n")
        return digest.hexdigest()


def prepare(
    texts: Any,
    labels: Any,
    *,
    settings: Settings,
    kind: type[Target],
    seed: int,
    dev: Any = None,
    groups: Any = None,
    rationales: Any = None,
    sample_weight: Any = None,
    exact_labels: bool = False,
    unlabelled: Any = None,
    descriptions: Any = None,
    classes: Sequence[Any] = (),
) -> Dataset:
    """`exact_labels` keeps apart the labels that differ only in case or spacing, and doubts none.

    `classes` are a teacher's, which a dev row may have even where no training row does.
    """
    notices: list[str] = []
    rows = checks.as_rows(texts)
    task, more = task_of(rows), [] if unlabelled is None else checks.as_rows(unlabelled)
    if labels is None:
        given = Given(kind, [None] * len(rows))
    elif kind is Classes and not classes:
        given = given_labels(labels, rows, notices, exact=exact_labels)
    else:
        given = Given(kind, checks.as_label_column(labels, len(rows)))
    labels, kind = given.labels, _kind(given.kind, settings, task)
    blank = list(map(is_missing, labels))
    labelled = [number for number, missing in enumerate(blank) if not missing]
    if labelled:  # Blanks are filled, so that an error gives the row's own number.
        kind.check_labels([labels[labelled[0]] if missing else own for own, missing in zip(labels, blank, strict=True)])
    elif labels and descriptions is None:
        raise InputError(
            "No row has a label. Give labels, as in fit(texts, labels), a line about each class with descriptions=, "
            "or a model to learn from with teacher=."
        )
    _refuse_labels_as_text(_take(rows, labelled), _take(labels, labelled))
    task.check(rows)
    task.check(more)
    labels = [None if missing else label for label, missing in zip(labels, blank, strict=True)]
    labels = merge_within(labels, lambda names: names if exact_labels else _merged(names, notices))
    weights = None if sample_weight is None else checks.as_weights(sample_weight, len(rows))
    with_text = _usable(rows, task, weights, notices)
    usable = [number for number in with_text if not blank[number]]
    more = [rows[number] for number in with_text if blank[number]] + _take(more, _usable(more, task, None, []))
    described = described_rows(descriptions, given.kind, _take(labels, usable), task, exact=exact_labels)
    more = list(dict.fromkeys(more))
    needs_guesses = _needs_guesses(kind, _take(labels, usable), described, len(more), notices)
    checks.log.info(understood(_take(labels, usable), len(more), described.labels, scored=kind.scored))

    # The rows that tune and measure the model: the caller's dev set, or else a held-out part.
    held: list[int] = []
    groups = None if groups is None else checks.as_column(groups, "groups", len(rows))
    dev_rows, dev_labels = ([], []) if dev is None else _given_dev(dev, task, given, exact_labels, notices)
    copies, dev_copies = np.split(near_copies(_take(rows, usable) + dev_rows), [len(usable)])
    counted_dev = _unseen(~np.isin(dev_copies, copies), notices) if dev_rows else []
    counted_dev = [number for number in counted_dev if not is_missing(dev_labels[number])]
    if counted_dev:
        dev_rows, dev_labels = _take(dev_rows, counted_dev), _take(dev_labels, counted_dev)
    elif needs_guesses:
        dev_rows, dev_labels = [], []
    else:
        linked = None if groups is None else _take(groups, usable)
        chosen = held_out(_take(rows, usable), copies, linked, kind.strata(_take(labels, usable)), seed, notices)
        held = np.array(usable)[chosen].tolist()
        dev_rows, dev_labels = _take(rows, held), _take(labels, held)
    train = sorted(set(usable) - set(held))

    # The target, from the training rows and the descriptions.
    if not issubclass(given.kind, Several):
        counts = Counter(_take(labels, train))  # A class that only has a description counts as the rarest does.
        unseen = [name for name in dict.fromkeys(described.labels) if name not in counts]
        target = kind.fit(_take(labels, train) + described.labels + unseen * min(counts.values(), default=0), settings)
        dev_labels = dev_labels if exact_labels else checks.respelled(dev_labels, target, notices)
    else:
        names = dict.fromkeys([*given.questions, *(name for own in described.labels for name in own)])
        questions = list(names) if given.questions else ()
        target = replace(given.kind.fit(_take(labels, train) + described.labels, settings, questions), form=given.form)
        target.check_labels(dev_labels)
        dev_labels = target.truths(dev_labels)
    taught = classes if soft(classes, settings) else ()
    dev_rows, dev_labels, graded = split_unknown(target, dev_rows, dev_labels, taught, notices)

    spans = None
    if settings.supervise:
        marked = [] if rationales is None else spans_for(target, rationales, rows, task)
        spans = [side for number in train for side in marked[number]] if marked else []
        if not any(spans):
            raise InputError("supervise needs human spans (a rationale column), and no training row has any.")
    return Dataset(
        task=task,
        target=target,
        rows=_take(rows, train),
        labels=_take(labels, train),
        weights=None if weights is None else weights[train],
        spans=spans,
        dev_rows=dev_rows,
        dev_labels=dev_labels,
        held_out=held,
        counted_dev=counted_dev,
        notices=notices,
        trained=train,
        groups=None if groups is None else _take(groups, train + held),
        dev_weights=None if weights is None else weights[held],
        unlabelled=more,
        described=described,
        needs_guesses=needs_guesses,
        graded=graded,
        copies=copies[np.searchsorted(usable, train)],
    )


def _needs_guesses(kind: type[Target], labels: list[Any], described: Described, more: int, notices: list[str]) -> bool:
    """Refuses what cannot be learned. True if the labels are too few, but descriptions and `more` rows stand in."""
    if not described.texts:
        notices += kind.check_learnable(labels)
    elif issubclass(kind, Several):
        if len(labels) < MIN_ROWS:
            raise InputError(
                f"With several labels a text, descriptions cannot show how many a text has. Label {MIN_ROWS} rows or "
                f"more, and not {len(labels)}."
            )
        kind.check_learnable(labels)
    elif (classes := len({*labels, *described.labels})) > MAX_CLASSES:
        raise InputError(f"There are {classes:,} classes; the limit is {MAX_CLASSES:,}.")
    elif classes < 2:
        raise InputError(f"There is only the class {described.labels[0]!r:.40}. Describe what the other texts are too.")
    elif len(labels) < MIN_ROWS or len(set(labels)) in (1, len(labels)):
        if more >= MIN_ROWS:
            return True
        raise InputError(f"Too few rows: descriptions need {MIN_ROWS} or more unlabelled texts, and there are {more}.")
    return False


def soft(classes: Sequence[Any], settings: Settings) -> bool:
    """Whether a teacher's probabilities of these classes are learned, and not just its decisions."""
    return bool(classes) and settings.background is None and settings.class_weight is None


def _kind(kind: type[Target], settings: Settings, task: Task) -> type[Target]:
    if settings.background is not None and kind is not Classes:
        raise InputError(
            "background is for one class a row. With several labels, a row that has none is the background."
        )
    kind = kind if settings.background is None else Question
    paper = architecture_of(settings.encoder).sees_positions or settings.selection != "exact"
    if kind.by_presence and (paper or task.parts > 1):
        cause = "pairs of texts" if task.parts > 1 else "the paper's encoders and policies (preset, encoder, selection)"
        raise InputError(f"Several labels a row, and a background, do not work with {cause}. Give each row one class.")
    return kind


def _take(column: list[Any], numbers: list[int]) -> list[Any]:
    return [column[number] for number in numbers]


def _refuse_labels_as_text(rows: list[Any], labels: list[Any]) -> None:
    """A table of texts and labels looks like pairs. The labels may have been renamed or numbered since."""
    if not rows or not all(isinstance(row, tuple) and len(row) == 2 for row in rows):
        return
    names = list(map(str, labels))
    for place, side in zip(("first", "second"), zip(*rows, strict=True), strict=False):
        values = list(map(str, side))
        kinds = len(set(values))
        one_to_one = kinds == len(set(names)) == len(set(zip(values, names, strict=True)))
        if values == names or (one_to_one and 1 < kinds <= len(rows) / 2):
            raise InputError(
                f"The texts have two columns, and the {place} gives the label away ({listed(dict.fromkeys(side), 3)}). "
                "Give the column of texts alone, as in fit(frame['text'], frame['label'])."
            )


def _merged(labels: list[Any], notices: list[str]) -> list[Any]:
    """A class that has one spelling keeps it to the letter, so that predictions compare equal to the labels."""
    if not all(isinstance(label, str) for label in labels):
        return labels
    keys = {label: label_key(label) for label in set(labels)}
    spellings = Counter(keys.values())
    if len(spellings) == len(keys):
        return labels
    merged = merge_labels(labels, notices)
    notices.append("In Python, fit(..., exact_labels=True) keeps such labels apart.")
    return [one if spellings[keys[typed]] > 1 else typed for typed, one in zip(labels, merged, strict=True)]


def _usable(rows: list[Any], task: Task, weights: Floats | None, notices: list[str]) -> list[int]:
    usable = [number for number, row in enumerate(rows) if any(text.strip() for text in task.texts(row))]
    if len(usable) < len(rows):
        notices.append(f"Left out {counted(len(rows) - len(usable), 'row')} without text.")
    return [number for number in usable if weights is None or weights[number] > 0]


def _given_dev(dev: Any, task: Task, given: Given, exact: bool, notices: list[str]) -> tuple[list[Any], list[Any]]:
    if not isinstance(dev, tuple | list) or len(dev) != 2:
        raise InputError("dev must be (texts, labels).")
    rows = checks.as_rows(dev[0])
    task.check(rows)
    if not any(text.strip() for row in rows for text in task.texts(row)):
        raise InputError("The dev set has no text. Leave it out, and a part of the training rows is held out instead.")
    if issubclass(given.kind, Several):
        questions = given.questions or sorted({name for label in given.labels for name in label or ()})
        labels = more_labels(given.kind, questions, dev[1], len(rows))
    else:
        labels = checks.as_label_column(dev[1], len(rows))
        labels = labels if exact else given_labels(labels, rows, [], exact=True, several=False).labels
    if missing := sum(map(is_missing, labels)):
        notices.append(f"Left out {counted(missing, 'dev row')} without a label.")
    return rows, labels


def _unseen(new: Mask, notices: list[str]) -> list[int]:
    """The dev rows that can be counted. None, if the copies of training rows leave too few."""
    unseen = np.flatnonzero(new).tolist()
    if len(unseen) == len(new):
        return unseen
    enough = len(unseen) >= min(MIN_ROWS, len(new) / 2)
    notices.append(
        f"Of the {counted(len(new), 'dev row')}, {len(new) - len(unseen):,} are also training rows, or "
        "near-copies of them. "
        + ("They are not counted." if enough else "A part of the training rows is held out instead of the dev set.")
    )
    return unseen if enough else []
