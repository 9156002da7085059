"""One Prodigy task for each text, with the tokens that its manual interfaces select by."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from typing import IO, Any

from whyword.io.output import write_jsonl
from whyword.io.spans.sides import own_columns, sides, span_label
from whyword.text.words import split_words


def write_prodigy(records: Iterable[Mapping[str, Any]], stream: IO[str]) -> None:
    write_jsonl((task for record in records for task in _tasks(record)), stream)


def _tasks(record: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    meta = own_columns(record) | {name: record[name] for name in ("score", "true_label") if name in record}
    for side, text, spans in sides(record):
        tokens = _tokens(text, spans)
        starting, ending = ({token[edge]: token["id"] for token in tokens} for edge in ("start", "end"))
        marked = [
            {
                "start": span["start"],
                "end": span["end"],
                "token_start": starting[span["start"]],
                "token_end": ending[span["end"]],  # inclusive
                "label": span_label(record),
            }
            for span in spans
        ]
        part = {"part": f"text{side}"} if "rationale_pair" in record else {}
        yield {"text": text, "tokens": tokens, "spans": marked, "label": str(record["label"]), "meta": meta | part}


def _tokens(text: str, spans: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """As in spaCy, `ws` stands for one space after a token, and any other white space is a token itself."""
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
    return tokens
