"""Carry what a user wrote in a model's README over to the next card.

A card ends with a comment that holds a checksum of each of its pieces. Any other piece, or one that was edited, is the
user's. A piece is a line, a code block, a table's heading or an entry of the YAML header.
"""

import json
import re
import zlib
from collections.abc import Callable
from typing import Any

import yaml

_HEADER = re.compile(r"\A---\n(.*?\n)---(?:\n|\Z)", re.DOTALL)
_ENTRY = re.compile(r"^.+(?:\n+[ \t-].*)*", re.MULTILINE)
_PIECE = re.compile(r"^```.*\n(?:.*\n)*?```$|^\|.*\n\|[-|: ]+$|^.*\S.*$", re.MULTILINE)
_STAMP = "<!-- whyword rewrites its own lines at each save, and keeps yours. Its own: {} -->"
_STAMPED = re.compile(re.escape(_STAMP).replace(r"\{\}", "([0-9a-f ]*)"))
_FIGURES = "model-index"
_KEY_ORDER = ("type", "name", "value", "results", "task", "dataset", "metrics")  # as the card has them

# The cards of formats 1 and 2 have no checksums. These are the pieces that they can have.
_MEASURE, _PLAIN = "(Accuracy|Variance explained)", r"[\w ./&#;,-]*"
_ADVICE = r"Run `whyword audit` on labelled texts of your own before you rely on the quotes\."
_OLD_FIGURES = (
    *(f"{_MEASURE} from the {view}" for view in ("rationale", "full text", "complement")),
    f"{_MEASURE} from the quotes' positions and lengths alone",
    f"{_MEASURE} of an independent reader of the quotes",
    "Drop when the generator is told the wrong label",
    "Share of words quoted",
    "Share of decisions that unquoted text can change",
    "Share of quoted words that are punctuation or fillers",
)
_OLD_SETTINGS = (
    "keep|max_words|pieces|adversary|introspect|class_weight|vectors|encoder|preset|supervise|selection|reward|"
    "corpus_vectors|hidden|steps|batch_size|learning_rate|policy_rate"
)
_OLD_PROSE = (
    rf"It quotes a few phrases of a text and, from those alone, predicts (a number|one of these labels: {_PLAIN})\. "
    r"Choosing the quotes does use the whole text\.",
    r"Trained on [\d,]+ rows\. The [\d,]+ held-out rows also chose the checkpoint, so these figures lean a little "
    r"high\.",
    rf"No checks were saved with this model\. {_ADVICE}",
    r"The verdict of the quick checks on [\d,]+ held-out rows: "
    rf"(\*\*{_PLAIN}\*\*|none, as these rows cannot support one)\. {_ADVICE}",
)
_OLD_PIECES = (
    'library_name: "whyword"',
    'pipeline_tag: "text-classification"',
    r'tags: \["whyword", "rationales", "explainability"(, "onnx")?\]',
    r'metrics: \["(accuracy|r_squared)"\]',
    r'model-index: \[\{"name": "whyword", "results": \[\{"task": \{[^{}]*\}, "dataset": \{[^{}]*\}, '
    r'"metrics": \[[^][]*\]\}\]\}\]',
    *("# A whyword model", "## Held-out figures", "## Audit", "## Settings"),
    r'```python\nimport whyword\n\nmodel = whyword\.load\("hf://OWNER/NAME"\)  # or the path of this folder\n'
    r"found = model\.explain\(texts\)\n```",
    *_OLD_PROSE,
    *(rf"\| {heading} \| Value \|\n\|---\|---\|" for heading in ("Figure", "Check", "Setting")),
    *(rf"\| {title} \| -?[\d.]+ \|" for title in _OLD_FIGURES),
    *(rf"\| {name} \| {_PLAIN} \|" for name in _OLD_SETTINGS.split("|")),
)


def with_notes(card: str, earlier: str) -> str:
    """The new `card` with the user's part of the `earlier` README: above it if it stood on top, and else below."""
    entries, body = _split(card)
    checksums = [_checksum(piece) for piece in (*entries, *_PIECE.findall(body))]
    generated = _generated(earlier)
    old_entries, old_body = _split(_STAMPED.sub("", earlier))

    header = {_key(entry): entry for entry in entries}
    set_aside = []
    for entry in old_entries:
        if generated(entry) or generated(_as_generated(entry)):
            continue
        if _key(entry) == _FIGURES:  # The hub would show them as the new model's.
            set_aside.append(f"The edited figures of an earlier model:\n\n```yaml\n{entry}\n```")
        else:
            header[_key(entry)] = entry

    notes, start = [], 0
    for piece in _PIECE.finditer(old_body):
        if generated(piece[0]):
            notes.append(old_body[start : piece.start()])
            start = piece.end()
    above, *below = [*notes, old_body[start:]]
    blocks = ["\n".join(["---", *header.values(), "---"]), above, body, _STAMP.format(" ".join(checksums))]
    return "\n\n".join(block.strip("\n") for block in (*blocks, *below, *set_aside) if block.strip()) + "\n"


def _generated(readme: str) -> Callable[[str], bool]:
    """Tells whether whyword wrote a piece. It says so once for each, since a user may write the same line again."""
    form: Callable[[str], str]
    if stamp := _STAMPED.search(readme):
        patterns, form = stamp[1].split(), _checksum
    else:
        was_a_card = any(re.search(sentence, readme) for sentence in _OLD_PROSE)
        patterns, form = [*_OLD_PIECES] if was_a_card else [], str.rstrip

    def generated(piece: str) -> bool:
        formed = form(piece)
        pattern = next((pattern for pattern in patterns if re.fullmatch(pattern, formed)), None)
        if pattern is not None:
            patterns.remove(pattern)
        return pattern is not None

    return generated


def _split(readme: str) -> tuple[list[str], str]:
    """The entries of the YAML header, and the rest."""
    header = _HEADER.match(readme)
    if header is None or not re.search(r"^[\w-]+:", header[1], re.MULTILINE):
        return [], readme
    return _ENTRY.findall(header[1]), readme[header.end() :]


def _as_generated(entry: str) -> str:
    """An entry of the header as whyword would write it. The hub's tools write the same values in another style."""

    def ordered(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: ordered(value[key]) for key in sorted(value, key=_KEY_ORDER.index)}
        return list(map(ordered, value)) if isinstance(value, list) else value

    try:
        return f"{_key(entry)}: {json.dumps(ordered(yaml.safe_load(entry)[_key(entry)]))}"
    except (yaml.YAMLError, ValueError, LookupError, TypeError, RecursionError):  # Then it is not one of whyword's.
        return entry


def _key(entry: str) -> str:
    return entry.partition(":")[0]


def _checksum(piece: str) -> str:
    return f"{zlib.crc32(piece.rstrip().encode(errors='surrogateescape')):08x}"
