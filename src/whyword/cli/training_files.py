"""Read the files that `whyword train` is given, as the arguments of `fit`."""

from pathlib import Path
from typing import Any, NamedTuple

from whyword.cli import options
from whyword.io.descriptions import read_descriptions
from whyword.io.tables import match_labels, read_table
from whyword.io.tables.combining import read_tables
from whyword.io.tables.records import NoLabels


class TrainingFiles(NamedTuple):
    texts: list[Any]
    labels: list[Any] | None  # None where a teacher or the descriptions give them all
    extras: dict[str, Any]  # the keywords of `fit`
    notices: list[str]

    def class_named(self, name: str) -> Any:
        """The class that the user means. If there is none, `fit` says what the classes are."""
        classes = [own for own in self.labels or () if not isinstance(own, list | dict | None)]
        return match_labels([name], dict.fromkeys([*classes, *self.extras.get("descriptions", ())]), strict=False)[0]


def read_training_files(
    data: list[str],
    reading: options.Reading,
    *,
    dev: str | None,
    unlabelled: str | None,
    descriptions: str | None,
    teacher: str | None,
    spans: bool,
) -> TrainingFiles:
    """In the teacher's own table, only a column that --label names holds people's labels."""

    def has_labels(file: str) -> bool:
        return teacher is None or "label" in reading or Path(teacher).resolve() != Path(file).resolve()

    needed = True if teacher is None and descriptions is None else None
    try:
        table = read_tables(data, first_has_labels=has_labels(data[0]), **reading, labelled=needed)
    except NoLabels as error:
        raise NoLabels(f"{error} With no labels yet, use --descriptions FILE, or `whyword label`.") from None
    notices, more = list(table.notices), list(table.unlabelled)
    given = [label for label in table.labels if label is not None]
    if given and teacher is None and len(given) < len(table):
        more = [record.text for record in table.records if record.label is None]
        table = table.take([row for row, label in enumerate(table.labels) if label is not None])
    extras: dict[str, Any] = {"groups": table.groups, "rationales": options.human_spans(table) if spans else None}
    extras["exact_labels"] = True  # Reading the table has already merged those that were to be merged.
    classes = dict.fromkeys(name for own in given for name in (own if isinstance(own, list | dict) else [own]))
    if descriptions is not None:
        extras["descriptions"] = read_descriptions(descriptions, classes, notices)
        classes |= extras["descriptions"]

    reading = reading | {"group": None, "balance": False, "pairs": bool(table) and len(table.records[0].parts) == 2}
    if unlabelled is not None:
        others = read_table(unlabelled, **reading | {"label": None}, labelled=False)
        more, notices = more + others.texts, notices + others.notices
    if more:
        extras["unlabelled"] = more
    if dev is not None:
        own = reading | {"split": "val" if "split" in reading else None, "labelled": None if teacher else True}
        own |= {"several": isinstance(given[0], list | dict), "by_aspect": isinstance(given[0], dict)} if given else {}
        held = read_tables([dev], first_has_labels=has_labels(dev), **own)
        as_they_are = reading["regression"] or not classes or any(isinstance(x, list | dict) for x in held.labels)
        labels = held.labels if as_they_are else match_labels(held.labels, classes, strict=False)
        extras["dev"] = held.texts, labels if any(label is not None for label in labels) else None
        notices += held.notices
    return TrainingFiles(table.texts, table.labels if given else None, extras, notices)
