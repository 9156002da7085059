"""A line of labels.jsonl. One label, several labels and aspects are all handled as lists of (aspect, name)."""

import hashlib
from collections.abc import Iterable, Mapping
from typing import Any

from whyword.errors import InputError
from whyword.explanation import SIDES

Choice = tuple[str, str]  # (aspect, name). Only aspects have the first.
Line = dict[str, Any]
Quotes = dict[str, list[Any]]  # spans by label or aspect. With one label a text, by "text" and "text_pair".
KINDS = {"label": "one label a text", "labels": "several labels", "aspects": "aspects"}  # and a line's key for each


def sides(text: Any) -> dict[str, str]:
    """A text or a pair, under a line's keys."""
    return dict(zip(("text", "text_pair"), [text] if isinstance(text, str) else text, strict=False))


def key_of(text: Any) -> str:
    """White space does not count, as in `train`. Sorting by the key puts texts in a random order that lasts."""
    plain = "\n".join(" ".join(part.split()) for part in sides(text).values())
    return hashlib.blake2b(plain.encode(errors="surrogatepass"), digest_size=12).hexdigest()


def text_of(line: Line) -> Any:
    return (line["text"], line["text_pair"]) if "text_pair" in line else line["text"]


def label_in(line: Line) -> Any:
    return next((line[kind] for kind in KINDS if line.get(kind) is not None), None)


def kind_of(label: Any) -> str:
    return "aspects" if isinstance(label, dict) else "labels" if isinstance(label, list) else "label"


def choices_of(label: Any) -> list[Choice]:
    if isinstance(label, dict):
        return [(str(aspect), str(name)) for aspect, name in label.items()]
    return [("", str(name)) for name in (label if isinstance(label, list) else [label]) if name is not None]


def label_of(kind: str, choices: Iterable[Choice]) -> Any:
    choices = list(dict.fromkeys(choices))
    if kind == "labels":
        return [name for _, name in choices]
    if len(dict(choices)) < len(choices) or not (choices or kind == "aspects"):
        raise InputError(f"A text takes one class{' for each aspect' * (kind == 'aspects')}, and not {len(choices)}.")
    return dict(choices) if kind == "aspects" else choices[0][1]


def title(choice: Choice) -> str:
    """As a model's `choices` spell it."""
    return ": ".join(filter(None, choice))


def question(choice: Choice) -> str:
    """The label or aspect by which quotes go."""
    return choice[0] or choice[1]


def quotes_in(line: Line) -> Quotes:
    by_side = {f"text{side}": line[f"rationale{side}"] for side in SIDES if line.get(f"rationale{side}")}
    return line.get("rationales") or by_side


def new_line(kind: str, text: Any, choices: Iterable[Choice], quotes: Quotes, **more: Any) -> Line:
    spans = {name.replace("text", "rationale"): own for name, own in quotes.items()}
    more = (spans if kind == "label" else {"rationales": quotes}) | more
    return {**sides(text), kind: label_of(kind, choices)} | {key: own for key, own in more.items() if own}


def renamed(line: Line, kind: str, names: Mapping[Choice, Choice]) -> Line:
    """The quotes of merged labels are joined."""
    old = choices_of(label_in(line))
    new = [names.get(choice, choice) for choice in old]
    if new == old:
        return line
    moved, line = dict(zip(map(question, old), map(question, new), strict=True)), line | {kind: label_of(kind, new)}
    for key in line.keys() & {"rationales", "removed"} if kind != "label" else ():
        quotes: Quotes = {}
        for name, spans in line[key].items():
            quotes.setdefault(moved.get(name, name), []).extend(spans)
        line[key] = quotes
    return line
