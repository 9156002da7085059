"""What the tools' formats all need of a record."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

from whyword.explanation import SIDES
from whyword.io.decisions import found, name_of
from whyword.io.tables.names import our_columns
from whyword.report.marks import MARKS
from whyword.report.wording import predicts_number
from whyword.text.words import split_words

EVIDENCE = "evidence"


def sides(record: Mapping[str, Any]) -> Iterator[tuple[str, str, list[dict[str, Any]]]]:
    """("" or "_pair", text, spans) for the one text, or the two of a pair. The closest evidence is no finding."""
    for side in SIDES:
        if f"rationale{side}" in record:
            yield side, record[f"text{side}"], [] if record.get("closest") else record[f"rationale{side}"]


def named_spans(record: Mapping[str, Any]) -> list[dict[str, Any]]:
    """The quotes of all that was found, in order, each with its label or aspect as `label`. They may overlap."""
    spans = (span | {"label": name_of(own)} for own in found(record) for span in own["rationale"])
    return sorted(spans, key=lambda span: (span["start"], span["end"]))


def span_label(record: Mapping[str, Any]) -> str:
    """The class that the quotes speak for. A regressor's numbers would make a new label of each."""
    return EVIDENCE if predicts_number(record) else str(record["label"])


def own_columns(record: Mapping[str, Any]) -> dict[str, Any]:
    """The user's other columns, and our marks, by which a tool can filter its tasks."""
    ours = set(our_columns(record)) - set(MARKS)
    return {name: value for name, value in record.items() if name not in ours}


def tokenised(text: str, spans: list[dict[str, Any]]) -> tuple[list[dict[str, Any]], list[tuple[int, int]]]:
    """The tokens, and each span's first and last one.

    As in spaCy, `ws` stands for one space after a token, and any other white space is a token itself.
    """
    words = split_words([text])
    cuts = {0, len(text), *words.starts.tolist(), *words.ends.tolist()}
    cuts |= {span[edge] for span in spans for edge in ("start", "end")}
    tokens: list[dict[str, Any]] = []
    for start, end in pairwise(sorted(cuts)):
        if tokens and text[start] == " ":
            tokens[-1]["ws"] = True
            start += 1
        if start < end:
            tokens.append({"text": text[start:end], "start": start, "end": end, "id": len(tokens), "ws": False})
    starting, ending = ({token[edge]: token["id"] for token in tokens} for edge in ("start", "end"))
    return tokens, [(starting[span["start"]], ending[span["end"]]) for span in spans]
