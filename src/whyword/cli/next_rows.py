"""`whyword explain --next`: pass over the rows of a table that have a label, and pick among the others."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

from whyword.cli import options
from whyword.cli.console import say

if TYPE_CHECKING:
    from whyword.io.tables import Record, RecordStream
    from whyword.model.trained import Model


def rows_to_label(model: "Model", stream: "RecordStream", count: int) -> list["Record"]:
    """Rows that have a label are passed over, unless all do."""
    from whyword.io.tables.limits import HEAD_ROWS
    from whyword.io.tables.names import counted
    from whyword.model.next_rows import next_rows

    head = list(islice(stream, HEAD_ROWS))
    labelled_elsewhere = _finder(model, head)
    unread: list[Any] = [None, [], {}] if stream.label_column == "label" else [None]  # as annotation tools leave it

    def candidates() -> Iterator[tuple["Record", Any]]:
        labelled: list[Record] | None = []
        for record in chain(head, stream):
            options.check_record(model, record)
            if record.label in unread and (stream.label_column or not labelled_elsewhere(record)):
                labelled = None
                yield replace(record, label=None), record.text
            elif labelled is not None:
                labelled.append(record)
        if labelled:
            say("Every row has a label already, so these are picked from those that the model was not trained on.")
            yield from ((record, record.text) for record in labelled)

    picked = next_rows(model, candidates(), count)
    if len(picked) < count:
        say(f"Found only {counted(len(picked), 'row')} to label: the others are labelled, blank, copies or trained on.")
    say("Write each row's right label in a column called true_label. The label column holds only the model's guess.")
    return picked


def _finder(model: "Model", head: list["Record"]) -> Callable[["Record"], bool]:
    """Where no column is named as the label's: any that holds the model's labels, or is called after one of them."""
    from whyword.io.tables.labels import is_missing, label_key

    questions = model.questions
    known = set(map(label_key, questions.names if questions else model.decider.target.choices or ()))

    def filled(record: "Record") -> Iterator[tuple[str, bool]]:
        for column, cell in record.columns.items():
            if not is_missing(cell):
                words = [column, *re.split(r"""[][;,|#'"]""", str(cell))] if questions else []
                yield column, not known.isdisjoint(map(label_key, [str(cell)[:500], *words]))

    others = {column for record in head for column, is_label in filled(record) if not is_label}
    return lambda record: any(is_label and column not in others for column, is_label in filled(record))
