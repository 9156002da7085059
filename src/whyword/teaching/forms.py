"""What a teacher said about one text, in any of the forms that models and tables give it."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple

from whyword.data.checks import as_list, column_names, plain
from whyword.errors import InputError
from whyword.io.tables.names import LABEL_NAMES, plain_name
from whyword.io.tables.span_cells import literal

BY_CLASS = "probabilities"  # a JSON object from class to probability, as `explain --scores` writes it
SHAPES = "Give for each text a label, a label with its confidence, or a probability for each class."
SEVERAL = "The teacher gives several labels a text. Save its decisions, and train on those as on any labels."
_PREDICTIONS = frozenset({"prediction", "predicted", "pred", "decision"})
_TRUTHS = frozenset({"true", "gold", "human"})
_CONFIDENCES = frozenset({"score", "scores", "confidence", "conf", "certainty", "probability", "prob", "proba"})


class Said(NamedTuple):
    decision: Any  # a label or a number. None where the likeliest class is the decision.
    chances: dict[Any, Any]  # of all classes, of some, or of none


def confidence_names(names: Iterable[Any]) -> list[Any]:
    """Such as `score` and `llm_confidence`."""
    return [name for name in names if _words(name)[-1] in _CONFIDENCES]


def decision_names(names: Iterable[Any], *, predicted: bool = False) -> list[Any]:
    """Those that are most plainly the teacher's decision. With `predicted`, only such as `prediction`."""
    words = {name: _words(name) for name in names if not confidence_names([name]) and _words(name)[0] not in _TRUTHS}
    found = [name for name, own in words.items() if _PREDICTIONS.intersection(own)]
    for endings in () if predicted else ({"label", "labels", "answer"}, LABEL_NAMES):
        found = found or [name for name, own in words.items() if own[-1] in endings]
    return found


def all_said(given: Any, rows: int, classes: Sequence[Any] = ()) -> list[Said]:
    """`classes` names an array's columns."""
    names = column_names(given) or list(classes)
    entries = as_list(given.toarray() if hasattr(given, "toarray") else given, "The teacher's answers")
    if len(entries) != rows:
        raise InputError(f"The teacher gave {len(entries):,} answers for {rows:,} texts. {SHAPES}")
    return [_said(entry, names) for entry in entries]


def _said(entry: Any, names: Sequence[Any] = ()) -> Said:
    if isinstance(entry, Said):
        return entry
    entry = literal(plain(entry))
    if isinstance(entry, Mapping):
        return _from_fields({plain(name): literal(plain(value)) for name, value in entry.items()})
    if not isinstance(entry, list | tuple | set):
        return Said(entry, {})
    items = list(map(plain, entry))
    if items and all(isinstance(item, Mapping | list | tuple) for item in items):  # each class with its score
        parts = list(map(_said, items))
        if all(len(part.chances) == 1 for part in parts):
            return parts[0] if len(parts) == 1 else Said(None, dict(part.chances.popitem() for part in parts))
    if len(items) == 1:
        return _said(items[0])
    if len(items) == 2 and isinstance(items[0], str) and isinstance(items[1], Real) and not decision_names(names):
        return Said(items[0], {items[0]: items[1]})
    if len(names) != len(items) and all(isinstance(item, str) for item in items):
        raise InputError(SEVERAL)
    if names and len(names) != len(items):
        raise InputError(f"The teacher has {len(names)} classes, but gave {len(items)} numbers for a text. {SHAPES}")
    return _said(dict(zip(names or range(len(items)), items, strict=True)))


def _from_fields(fields: dict[Any, Any]) -> Said:
    """A label with what is said about it, or else a probability for each class, whatever those are called."""
    if all(isinstance(own, float) for own in fields.values()) and "label" not in fields:
        return Said(None, fields)
    labels, scores = decision_names(fields), confidence_names(fields)
    label, score = (fields[names[0]] if len(names) == 1 else None for names in (labels, scores))
    if isinstance(by_class := fields.get(BY_CLASS), Mapping):
        return Said(label, dict(by_class))
    numbers = len(fields) > 1 and all(isinstance(own, Real) for own in fields.values())
    if label is None or (numbers and not scores):
        return Said(None, fields)
    if isinstance(label, list | tuple):
        if isinstance(score, list | tuple) and len(score) == len(label):  # as a zero-shot pipeline gives them
            return Said(None, dict(zip(map(_label, label), score, strict=True)))
        if len(label) != 1:
            raise InputError(SEVERAL)
        label = label[0]
    return Said(_label(label), {} if score is None else {label: score})


def _label(label: Any) -> Any:
    if isinstance(label, Mapping | list | set):
        raise InputError(f"The teacher gave {label!r:.60} as a label. {SHAPES}")
    return label


def _words(name: Any) -> list[str]:
    return plain_name(str(name)).replace(".", "_").split("_")
