"""Dev labels that no training row has. Nothing can be tuned on them, and the figures count them as missed."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from whyword.io.tables.names import counted, listed
from whyword.model.targets import Several, Target


class Graded(NamedTuple):
    rows: list[Any]
    labels: list[Any]
    missed: int  # how many of those labels are unknown


def split_unknown(
    target: Target, rows: list[Any], labels: list[Any], taught: Sequence[Any], notices: list[str]
) -> tuple[list[Any], list[Any], Graded]:
    """The rows and labels that the target knows, and then all. `taught` are more classes, which a teacher gives.

    If most labels are unknown, they are of another job, and are refused.
    """
    several = target if isinstance(target, Several) else None
    known = {*(several.questions if several else target.choices or ()), *taught}
    names = [list(several.answers(label)) if several else [label] for label in labels]
    unknown = [[name for name in own if target.scored and not _is_among(name, known)] for own in names]
    graded = Graded(rows, labels, sum(map(len, unknown)))
    if graded.missed and 2 * graded.missed <= sum(map(len, names)):
        notices.append(
            f"No training row has the labels {listed(dict.fromkeys(str(name) for own in unknown for name in own))}. "
            f"They count as misses in the held-out figures, in {counted(sum(map(bool, unknown)), 'dev row')}."
        )
        if several:
            answers = map(several.answers, labels)
            labels = [several.label_of({name: own[name] for name in own if name in known}) for own in answers]
        else:
            rows, labels = ([own for own, odd in zip(all, unknown, strict=True) if not odd] for all in (rows, labels))
    target.check_known([label for label in labels if label not in taught])
    return rows, labels, graded


def _is_among(name: Any, known: set[Any]) -> bool:
    """What is no label at all, such as a list in place of a class, is left for the target to refuse."""
    return not isinstance(name, str | int | float) or name in known
