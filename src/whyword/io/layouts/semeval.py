"""SemEval 2010 Task 8: a numbered sentence in quotes, then its relation, then a comment."""

import re
from collections.abc import Iterator

from whyword.errors import InputError
from whyword.io.tables.decoding import filled_lines
from whyword.io.tables.names import listed
from whyword.io.tables.read_options import ReadOptions
from whyword.io.tables.records import Record
from whyword.io.tables.source import Source
from whyword.text.tokens import ENTITY_MARKS

_RELATIONS = (
    *("Cause-Effect", "Component-Whole", "Content-Container", "Entity-Destination", "Entity-Origin"),
    *("Instrument-Agency", "Member-Collection", "Message-Topic", "Product-Producer"),
)
SEMEVAL_LABELS = (*(f"{name}({order})" for name in _RELATIONS for order in ("e1,e2", "e2,e1")), "Other")
_SENTENCE = re.compile(r'(\d+)\s+"(.*)"')


def read_semeval(source: Source, wanted: ReadOptions, notices: list[str]) -> Iterator[Record]:
    """Sentences with their entity marks. The test file without answers gives records without labels."""
    record = None
    for where, line in filled_lines(source, wanted.encoding, notices):
        if line.startswith("Comment"):
            continue
        if sentence := _SENTENCE.fullmatch(line):
            if record:
                yield record
            if any(sentence[2].count(mark) != 1 for mark in ENTITY_MARKS):
                raise InputError(f"{where}: the sentence needs one <e1>..</e1> and one <e2>..</e2>. Add the marks.")
            record = Record(sentence[2], columns={"id": sentence[1]}, where=where)
        elif record is None or record.label is not None:
            raise InputError(
                f"{where}: expected SemEval's number, tab and sentence in quotes. "
                "For an ordinary table, leave out --format."
            )
        elif (label := line.replace(" ", "")) in SEMEVAL_LABELS:
            record.label = label
        else:
            raise InputError(
                f"{where}: {listed([line])} is not one of SemEval's 19 labels, such as Cause-Effect(e1,e2) or Other. "
                "For other labels, use an ordinary table."
            )
    if record:
        yield record
