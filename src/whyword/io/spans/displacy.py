"""One line for each text, ready for `displacy.render(lines, manual=True)`: the style "ent", or "span" for several."""

from collections.abc import Iterable, Iterator, Mapping
from html import escape
from itertools import chain
from typing import IO, Any

from whyword.io.decisions import found, name_of
from whyword.io.output import write_jsonl
from whyword.io.spans.sides import named_spans, sides, span_label, tokenised
from whyword.report.marks import UNFAMILIAR, marks_of
from whyword.report.wording import REVIEW, decision_title, predicts_number


def write_displacy(records: Iterable[Mapping[str, Any]], stream: IO[str]) -> None:
    """displaCy escapes the text, but puts labels and titles into its page as they are."""
    documents = ([_overlapping(record)] if "decisions" in record else _documents(record) for record in records)
    write_jsonl(chain.from_iterable(documents), stream)


def _documents(record: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    label = escape(span_label(record))
    heading = _heading(
        record, decision_title(record) + ("" if predicts_number(record) else f" ({record['score']:.0%})")
    )
    for side, text, spans in sides(record):
        ents = [{"start": span["start"], "end": span["end"], "label": label} for span in spans]
        yield {"text": text, "ents": ents} | heading | ({"title": None} if side else {})


def _overlapping(record: Mapping[str, Any]) -> dict[str, Any]:
    quotes, titles = named_spans(record), {name_of(own): escape(decision_title(own)) for own in found(record)}
    tokens, edges = tokenised(record["text"], quotes)
    spans = [
        {"start_token": first, "end_token": last + 1, "label": titles[quote["label"]]}
        for quote, (first, last) in zip(quotes, edges, strict=True)
    ]
    said = ", ".join(f"{decision_title(own)} ({own['score']:.0%})" for own in found(record)) or "nothing found"
    return {"text": record["text"], "tokens": [own["text"] for own in tokens], "spans": spans} | _heading(record, said)


def _heading(record: Mapping[str, Any], said: str) -> dict[str, Any]:
    marks = marks_of(record)
    tags = f"[{REVIEW}] " * bool(marks.get("review")) + f"[{UNFAMILIAR}] " * bool(marks.get("unfamiliar"))
    return {"title": escape(tags + said)} | marks
