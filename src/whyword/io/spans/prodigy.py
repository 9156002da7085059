"""One Prodigy task for each text, with the tokens that its manual interfaces select by."""

from collections.abc import Iterable, Iterator, Mapping
from typing import IO, Any

from whyword.io.decisions import Questions, found, lowest_score
from whyword.io.labelling.own_output import TRUTHS
from whyword.io.output import write_jsonl
from whyword.io.spans.sides import named_spans, own_columns, sides, span_label, tokenised
from whyword.report.wording import decision_title


def write_prodigy(records: Iterable[Mapping[str, Any]], stream: IO[str], questions: Questions | None = None) -> None:
    if questions is None:
        write_jsonl((task for record in records for task in _tasks(record)), stream)
    else:
        options = [{"id": decision_title(own), "text": decision_title(own)} | own for own in questions.headings]
        write_jsonl((_choice_task(record, options) for record in records), stream)


def _tasks(record: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    for side, text, spans in sides(record):
        marked = _marked(text, [span | {"label": span_label(record)} for span in spans])
        part = {"part": f"text{side}"} if "rationale_pair" in record else {}
        yield marked | {"label": str(record["label"]), "meta": _meta(record, record["score"]) | part}


def _choice_task(record: Mapping[str, Any], options: list[dict[str, Any]]) -> dict[str, Any]:
    choices = {
        "options": options,
        "accept": list(map(decision_title, found(record))),
        "config": {"choice_style": "multiple"},
    }
    return _marked(record["text"], named_spans(record)) | choices | {"meta": _meta(record, lowest_score(record))}


def _meta(record: Mapping[str, Any], score: float | None) -> dict[str, Any]:
    return own_columns(record) | {"score": score} | {name: record[name] for name in TRUTHS if name in record}


def _marked(text: str, spans: list[dict[str, Any]]) -> dict[str, Any]:
    """`token_end` is inclusive."""
    tokens, edges = tokenised(text, spans)
    marked = [
        {"start": span["start"], "end": span["end"], "token_start": first, "token_end": last, "label": span["label"]}
        for span, (first, last) in zip(spans, edges, strict=True)
    ]
    return {"text": text, "tokens": tokens, "spans": marked}
