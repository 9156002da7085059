"""The table with the saved model's decisions, and that model's audit."""

import csv
import io
import re
from dataclasses import replace
from typing import Any

from whyword.errors import InputError
from whyword.io.labelling.own_output import restore
from whyword.io.output import output_record, write_csv
from whyword.label import answers
from whyword.label.learner import review_for
from whyword.label.session import Session
from whyword.label.store import MODEL

_NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def table(session: Session) -> bytes:
    """As `explain` writes CSV. The person's labels are in `true_label`."""
    model, project = _saved_model(session), session.project
    with session.lock:
        aim, records = project.aim, []
        for key, record in zip(project.record_keys, project.table.records, strict=True):
            if line := project.answers.get(key):
                spans = line if answers.text_of(line) == record.text else {}
                own: Any = {name: spans.get(name) for name in ("rationale", "rationale_pair", "rationales")}
                record = replace(record, label=answers.label_in(line), **own)
            records.append(record)
    found: list[Any] = [answers.sides(record.text) for record in records]
    if model is not None:
        explained = model.explain([record.text for record in records])[0]
        found = [own.to_dict() for own in review_for(model, aim).mark(explained)]
        for own in found if project.kind == "label" else ():
            own["quotes"] = " … ".join(span["text"] for span in own["rationale"] + own.get("rationale_pair", []))
    stream = io.StringIO(newline="")
    write_csv(map(output_record, found, records), stream, model and model.questions)
    return stream.getvalue().encode()


def workbook(session: Session) -> bytes:
    """Each cell but a score is typed as text, so none needs the apostrophe that guards it in CSV."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book, file = Workbook(write_only=True), io.BytesIO()
    rows = list(csv.reader(io.StringIO(table(session).decode("utf-8-sig"), newline="")))
    sheet = book.create_sheet("labels")
    sheet.freeze_panes = "A2"

    def cell(name: str, value: str) -> Any:
        if not value or (re.fullmatch(r"(.*: )?score", name) and re.fullmatch(r"[01]\.\d+(e-\d+)?", value)):
            return float(value) if value else None
        made = WriteOnlyCell(sheet, _NOT_IN_XML.sub(lambda match: f"_x{ord(match[0]):04X}_", restore(value)))
        made.data_type = "s"
        return made

    for row in rows:
        sheet.append(list(map(cell, rows[0], row)))
    book.save(file)
    return file.getvalue()


def audit_page(session: Session) -> bytes:
    from whyword.judge.auditing import audit

    model = _saved_model(session)
    with session.lock:
        lesson, _ = session.lesson()
    if model is None or not lesson.drawn:
        raise InputError("The audit needs a model, and answers for some of the random rows. Label more, and try again.")
    return audit(model, *lesson.labelled(lesson.drawn)).to_html().encode(errors="replace")


def _saved_model(session: Session) -> Any:
    """It waits only for a model that has today's classes and ignored phrases, and only if one is on its way."""
    from whyword.saving.folder import load_model

    def ready() -> bool:
        return session.report.get("version", -1) >= session.project.epoch

    def failed() -> bool:
        return session.problems.get("careful", (0,))[0] == session.project.version

    with session.lock:
        session.lock.wait_for(lambda: ready() or failed() or not session.project.learnable)
        if not ready():
            return None
    return load_model(session.project.store.folder / MODEL, "cpu")[0]
