"""A line about each class, as rows to learn from."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import regex

from whyword.data.checks import plain
from whyword.errors import InputError
from whyword.io.tables.labels import is_missing, label_key, match_labels
from whyword.io.tables.names import listed
from whyword.model.targets import Aspects, Classes, Labels, Target
from whyword.tasks.single import Task

_BETWEEN_WORDS = regex.compile(r"_+|(?<=\p{Ll})(?=\p{Lu})")  # card_lost, CardLost


class Described(NamedTuple):
    texts: list[str]
    labels: list[Any]


def described_rows(descriptions: Any, kind: type[Target], labels: list[Any], task: Task, *, exact: bool) -> Described:
    """Each description with its name and without it, as a name may say much or be a code. `labels` are the known."""
    if descriptions is None:
        return Described([], [])
    if not kind.scored or task.name != "text":
        raise InputError("Descriptions are for the classes of single texts. Numbers, pairs and relations need labels.")
    if not isinstance(descriptions, Mapping) or not descriptions:
        raise InputError('descriptions must be a dict from each class to a line about it, such as {"late": "a delay"}.')
    names, lines = list(map(plain, descriptions)), ["" if is_missing(own) else own for own in descriptions.values()]
    if odd := [name for name, line in zip(names, lines, strict=True) if is_missing(name) or not isinstance(line, str)]:
        raise InputError(f"descriptions[{odd[0]!r:.40}] cannot be used. Each needs a name, and a string or None.")
    if not exact and len(set(map(label_key, names))) < len(names):
        raise InputError(f"The descriptions name a class twice, in different spellings: {listed(names)}.")
    known = [name for label in labels for name in (label if isinstance(label, list | dict) else [label])]
    names = names if exact else match_labels(names, dict.fromkeys(known), strict=False)
    Classes.check_labels([*names, *dict.fromkeys(known)])
    rows = [
        (text, label)
        for name, line in zip(names, lines, strict=True)
        for title, label in _meanings(name, kind, labels)
        for text in ([f"{title}: {line}", line] if line.strip() else [title])
    ]
    return Described([text for text, _ in rows], [label for _, label in rows])


def _meanings(name: Any, kind: type[Target], labels: list[Any]) -> list[tuple[str, Any]]:
    """The name in words, with the label of a row that it fits. An aspect's description fits each of its classes."""
    title = _BETWEEN_WORDS.sub(" ", str(name))
    if kind is not Aspects:
        return [(title, [name] if kind is Labels else name)]
    pairs = list(dict.fromkeys(pair for label in labels for pair in label.items()))
    if answers := [answer for aspect, answer in pairs if aspect == name]:
        return [(f"{title}, {answer}", {name: answer}) for answer in answers]
    aspect, _, answer = map(str.strip, str(name).rpartition(":"))
    if not (aspect and answer):
        raise InputError(f"No row has the aspect {name!r:.40}. Describe its classes, with names like '{name}: good'.")
    (aspect,) = match_labels([aspect], dict(pairs), strict=False)
    return [(title, {aspect: match_labels([answer], [own for _, own in pairs], strict=False)[0]})]
