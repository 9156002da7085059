"""The caller's rows, with a teacher's answers where no person gave a label."""

from dataclasses import replace
from typing import Any

import numpy as np

from whyword.data import checks
from whyword.data.dataset import Dataset, prepare, soft
from whyword.errors import InputError
from whyword.io.labelling.label_cells import Unclear
from whyword.io.labelling.several import check_doubts
from whyword.io.tables.labels import is_missing, match_labels
from whyword.io.tables.names import counted, listed
from whyword.io.tables.read_options import ReadOptions
from whyword.model.targets import Classes
from whyword.progress import Reporter
from whyword.settings import Settings
from whyword.tasks import task_of
from whyword.teaching.answers import Answers
from whyword.teaching.teacher import Teacher


def prepare_taught(
    texts: Any,
    labels: Any,
    teacher: Teacher,
    *,
    settings: Settings,
    progress: Reporter | None,
    dev: Any = None,
    unlabelled: Any = None,
    **options: Any,
) -> Dataset:
    """`dev` are texts, with or without labels. The other options are `prepare`'s."""
    rows, given = _with_labels(texts, labels)
    more, _ = _with_labels([] if unlabelled is None else unlabelled, None)
    for name, usual in (("groups", None), ("rationales", None), ("sample_weight", 1)):
        if more and options.get(name) is not None:
            options[name] = checks.as_column(options[name], name, len(rows)) + [usual] * len(more)
    rows, given, task = rows + more, given + [None] * len(more), task_of(rows + more)
    pair = isinstance(dev, tuple) and not isinstance(dev[0], str)
    dev_rows, dev_given = _with_labels(*dev) if pair else _with_labels([] if dev is None else dev, None)
    task.check(rows)
    task.check(dev_rows)
    vouched = {row: own for row, own in zip(dev_rows + rows, dev_given + given, strict=True) if own is not None}
    options["kind"].check_labels(list(vouched.values()))

    def open_rows(rows: list[Any]) -> list[Any]:
        return [row for row in rows if row not in vouched and any(map(str.strip, task.texts(row)))]

    exact = options.get("exact_labels", False) if teacher.exact_labels is None else teacher.exact_labels
    notices, asked = list[str](), open_rows(rows)
    answers = _asked(teacher, asked, notices, progress, exact=exact) if asked else None
    said = {} if answers is None else dict(zip(asked, answers.labels, strict=True))
    if others := open_rows(dev_rows):
        said |= zip(others, teacher.ask(others, "asking the teacher", progress).labels, strict=True)
    known = list(dict.fromkeys([*(answers.classes if answers else ()), *said.values()]))
    if vouched and known and not teacher.regression:
        given, dev_given = (_matched(own, known, exact=exact) for own in (given, dev_given))
        vouched = dict(zip(vouched, _matched(list(vouched.values()), known, exact=exact), strict=True))
        if len(set(vouched.values())) > 1 and set(vouched.values()).isdisjoint(known):
            raise InputError(
                f"The labels are {listed(dict.fromkeys(vouched.values()))}, but the teacher answers {listed(known)}. "
                "A person's label wins over the teacher's, so give them the same names, or leave the labels out."
            )
    if not vouched.keys().isdisjoint(rows):
        notices.append(
            f"The teacher labelled {counted(len(asked), 'row')}. The others keep the labels that they have."
            if asked
            else "Every row has a label, so the teacher is not used. To stand in for it, leave the labels out."
        )
    elif answers and len(set(answers.labels)) == 1 and options.get("descriptions") is None:
        raise InputError(
            f"The teacher answers {answers.labels[0]!r:.40} for every text, so there is nothing to learn. "
            "Add texts of its other classes."
        )

    def filled(rows: list[Any], given: list[Any]) -> list[Any]:
        return [vouched.get(row, said.get(row)) if own is None else own for row, own in zip(rows, given, strict=True)]

    if answers and settings.class_weight == "auto":  # The teacher has weighed its classes already.
        settings = settings.model_copy(update={"class_weight": None})
    classes, dev = answers.classes if answers else [], None if dev is None else (dev_rows, filled(dev_rows, dev_given))
    options["exact_labels"] = exact or bool(answers)
    data = prepare(rows, filled(rows, given), dev=dev, settings=settings, classes=classes, **options)
    data = replace(data, notices=notices + data.notices, vouched=frozenset(vouched))
    if answers is None or data.needs_guesses or not soft(classes, settings) or vouched.keys() >= set(data.rows):
        return data
    classes = sorted({*classes, *(data.target.choices or ())})
    chances, place = np.pad(answers.over(classes), ((0, 1), (0, 0))), {row: at for at, row in enumerate(asked)}
    target = Classes(classes, [1] * len(classes), balanced=False)  # The chances hold the teacher's priors already.
    return replace(data, target=target, chances=chances[[place.get(rows[n], -1) for n in data.trained + data.held_out]])


def _with_labels(texts: Any, labels: Any) -> tuple[list[Any], list[Any]]:
    rows = checks.as_rows(texts)
    given = [None] * len(rows) if labels is None else checks.as_label_column(labels, len(rows))
    return rows, [None if is_missing(label) else label for label in given]


def _matched(labels: list[Any], known: list[Any], *, exact: bool) -> list[Any]:
    return labels if exact and all(isinstance(own, str) for own in known) else match_labels(labels, known, strict=False)


def _asked(teacher: Teacher, rows: list[Any], notices: list[str], progress: Reporter | None, *, exact: bool) -> Answers:
    notices += filter(None, [teacher.too_long(rows)])
    said = teacher.says(rows, "asking the teacher", progress)
    if not teacher.regression:
        teacher.habits.learn(said, notices, exact=exact)
    answers = teacher.read(said)
    if not (teacher.regression or exact):
        _check_doubts(answers.labels, rows, notices)
    return answers


def _check_doubts(labels: list[Any], rows: list[Any], notices: list[str]) -> None:
    """Those of any labels, such as "late;broken" beside "late"."""
    places = [f"The teacher's answer for text {number + 1:,}" for number in range(len(rows))]
    try:
        check_doubts(labels, rows, places, ReadOptions(), notices)
    except Unclear as error:
        raise InputError(
            f"{error.args[0]} Train on several labels a text as on any labels, without a teacher. To take each answer "
            "as one class, use --exact-labels (exact_labels=True in Python)."
        ) from None
