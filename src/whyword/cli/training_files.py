"""Read the files that `whyword train` is given, as the arguments of `fit`."""

from contextlib import suppress
from typing import Any, NamedTuple

from whyword.cli import options
from whyword.errors import InputError
from whyword.io.tables import Table, match_labels, read_table


class TrainingFiles(NamedTuple):
    texts: list[Any]
    labels: list[Any] | None  # None where a teacher gives them
    extras: dict[str, Any]  # the keywords of `fit`
    notices: list[str]

    def class_named(self, name: str) -> Any:
        """The class that the user means. If there is none, `fit` says what the classes are."""
        if self.labels and not isinstance(self.labels[0], list | dict):
            with suppress(InputError):
                return match_labels([name], dict.fromkeys(self.labels))[0]
        return name


def read_training_files(
    data: str, dev: str | None, unlabelled: str | None, reading: options.Reading, *, taught: bool, spans: bool
) -> TrainingFiles:
    table = read_table(data, **reading, labelled=not taught)
    extras: dict[str, Any] = {"groups": table.groups, "rationales": options.human_spans(table) if spans else None}
    extras["exact_labels"] = True  # Reading the table has already merged those that were to be merged.
    notices = list(table.notices)
    reading = reading | {"group": None, "balance": False, "pairs": bool(table) and len(table.records[0].parts) == 2}
    if taught and any(label is not None for label in table.labels):
        notices.append("The teacher's answers are learned, and no other labels.")
    if table.unlabelled or unlabelled:
        extras["unlabelled"] = list(table.unlabelled)
    if unlabelled is not None:
        more = read_table(unlabelled, **reading | {"label": None}, labelled=False)
        extras["unlabelled"] += more.texts
        notices += more.notices
    if dev is not None:
        reading |= {"split": "val" if "split" in reading else None}
        held, labels = (read_table(dev, **reading, labelled=False), None) if taught else _dev(dev, table, reading)
        extras["dev"] = held.texts, labels
        notices += held.notices
    return TrainingFiles(table.texts, None if taught else table.labels, extras, notices)


def _dev(dev: str, table: Table, reading: options.Reading) -> tuple[Table, list[Any]]:
    several = isinstance(table.labels[0], list | dict)
    held = read_table(dev, **reading | {"several": several, "by_aspect": isinstance(table.labels[0], dict)})
    as_they_are = several or reading["regression"]
    return held, held.labels if as_they_are else match_labels(held.labels, dict.fromkeys(table.labels), strict=False)
