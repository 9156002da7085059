"""The caller's rows, with a teacher's answers in place of labels."""

from dataclasses import replace
from typing import Any

from whyword.data import checks
from whyword.data.dataset import Dataset, prepare, soft
from whyword.errors import InputError
from whyword.io.labelling.label_cells import Unclear
from whyword.io.labelling.several import check_doubts
from whyword.io.tables.read_options import ReadOptions
from whyword.model.targets import Classes
from whyword.progress import Reporter
from whyword.settings import Settings
from whyword.tasks import task_of
from whyword.teaching.teacher import Teacher


def prepare_taught(
    texts: Any,
    teacher: Teacher,
    *,
    labelled: bool,
    settings: Settings,
    progress: Reporter | None,
    dev: Any = None,
    unlabelled: Any = None,
    **options: Any,
) -> Dataset:
    """`dev` are texts, with or without labels. The other options are `prepare`'s."""
    if unlabelled is not None:
        raise InputError("A teacher labels every row, so give the unlabelled texts among the others.")
    rows = checks.as_rows(texts)
    task = task_of(rows)
    task.check(rows)

    def has_text(row: Any) -> bool:
        return any(map(str.strip, task.texts(row)))

    if dev is not None:
        dev = checks.as_rows(dev[0] if isinstance(dev, tuple) and not isinstance(dev[0], str) else dev)
        task.check(dev)
        dev = list(filter(has_text, dev)) or dev
    notices = ["The teacher's answers are learned, so the labels are not used."] * labelled
    notices += filter(None, [teacher.too_long(rows)] if rows else [])
    usual = next(filter(has_text, rows), None)  # It is asked about in place of blank rows, which `prepare` leaves out.
    said = teacher.says([row if has_text(row) else usual or row for row in rows], "asking the teacher", progress)
    exact = options.get("exact_labels", False) if teacher.exact_labels is None else teacher.exact_labels
    if not teacher.regression:
        teacher.habits.learn(said, notices, exact=exact)
    answers = teacher.read(said)
    if not (teacher.regression or exact):
        _check_doubts(answers.labels, rows, notices)
    if len(set(answers.labels)) == 1:
        raise InputError(
            f"The teacher answers {answers.labels[0]!r:.40} for every text, so there is nothing to learn. "
            "Add texts of its other classes."
        )
    if settings.class_weight == "auto":  # The teacher has weighed its classes already.
        settings = settings.model_copy(update={"class_weight": None})
    dev = dev and (dev, teacher.ask(dev, "asking the teacher", progress).labels)
    options["exact_labels"] = True
    data = prepare(rows, answers.labels, dev=dev, settings=settings, classes=answers.classes, **options)
    data = replace(data, notices=notices + data.notices)
    if not soft(answers.classes, settings):
        return data
    even = [1] * len(answers.classes)  # The chances hold the teacher's priors already.
    target = Classes(answers.classes, even, balanced=False)
    return replace(data, target=target, chances=answers.chances[data.trained + data.held_out])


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
