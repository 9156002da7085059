"""What a record says about trusting its decision. Our marks stand just before the quotes, and a user's after."""

from collections.abc import Iterable, Mapping
from typing import Any

MARKS = ("unfamiliar", "accuracy_aim", "review_reason", "review")  # in the order of a record
UNSURE, UNFAMILIAR, NO_WORD, SPOT_CHECK = "unsure", "unfamiliar", "empty", "spot check"  # the reasons for review


def placed_marks(names: Iterable[str]) -> tuple[str, ...]:
    """The marks among these columns that stand where we write them."""
    run: tuple[str, ...] = ()
    for name in names:
        if run and name in ("rationale", "decisions"):
            return run
        run = (*run, name) if name in MARKS else ()
    return ()


def marks_of(record: Mapping[str, Any]) -> dict[str, Any]:
    """Those that we wrote."""
    return {name: record[name] for name in placed_marks(record)}
