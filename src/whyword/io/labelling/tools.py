"""Turn the rows that annotation tools export into plain ones."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from whyword.errors import InputError
from whyword.io.labelling.own_output import is_own_prodigy_task
from whyword.io.spans.label_studio_export import annotated_rows, is_export
from whyword.io.tables.names import note
from whyword.io.tables.records import Row

_UNACCEPTED = "Rows that were rejected or ignored in Prodigy have no label. To learn that verdict, use --label answer"
_UNANSWERED = "Prodigy tasks that whyword wrote hold predictions, so they have no label until someone answers them"


def tool_rows(rows: Iterator[Row], notices: list[str]) -> Iterator[Row]:
    """The rows of other files pass unchanged."""
    first = list(islice(rows, 1))
    return (annotated_rows if first and is_export(first[0].values) else _accepted)(chain(first, rows), notices)


def _accepted(rows: Iterable[Row], notices: list[str]) -> Iterator[Row]:
    """Prodigy keeps the label that it offered beside the person's `answer`, and the choices made in `accept`."""
    for row in rows:
        values = row.values
        if is_own_prodigy_task(values):
            note(notices, _UNANSWERED, row.where)
            row = row._replace(values=values | {"label": None, "offered_label": values.get("label")})
        elif values.get("answer") in ("accept", "reject", "ignore") and values.keys() & {"label", "accept"}:
            values = dict(values)
            if isinstance(values.get("accept"), list):
                values["label"] = _chosen(row.where, values.pop("accept"), values.get("options"))
            if values["answer"] != "accept":
                note(notices, _UNACCEPTED, row.where)
                values |= {"label": None, "offered_label": values.get("label")}
            row = row._replace(values=values)
        yield row


def _chosen(where: str, accepted: list[Any], options: Any) -> Any:
    """A list of labels or, where each option names its `aspect` and `label` as ours do, a dict."""
    options = options if isinstance(options, list) else []
    if not options or not all(isinstance(own, dict) and own.keys() >= {"id", "aspect", "label"} for own in options):
        return accepted
    chosen: dict[str, Any] = {}
    for own in (own for own in options if own["id"] in accepted):
        if chosen.setdefault(str(own["aspect"]), own["label"]) != own["label"]:
            raise InputError(f"{where}: two classes are ticked for {own['aspect']!r:.40}. Keep one of them.")
    return chosen
