"""`whyword evaluate`."""

import io
import json
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Exit, Option

from whyword.cli import options, teachers
from whyword.cli.audit import FAILED
from whyword.cli.console import results, say
from whyword.errors import InputError
from whyword.report.marks import SPOT_CHECK
from whyword.report.terminal import class_table, figure_table

if TYPE_CHECKING:
    from whyword.io.tables import Table
    from whyword.model.trained import Model

_WORSE = f"With --against: exit with {FAILED} if MODEL is clearly worse."
_SPOT_CHECK = "The share that `explain` was given. Needed only where DATA has lost its review_reason column."


@options.reads_table(group="For pairs, the query that each is ranked for.")
def evaluate(
    model: options.ModelFolder,
    data: options.Data,
    as_json: options.Json = False,
    full: Annotated[bool, Option("--full", help="Work out the erasure metrics on every row, however many.")] = False,
    *,
    accuracy: options.Accuracy = None,
    recall: options.Recall = None,
    spot_check: Annotated[float | None, Option(metavar="SHARE", help=_SPOT_CHECK)] = None,
    against: Annotated[Path | None, Option(metavar="OLD", help="A model to compare with. Labels are optional.")] = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="With --against: an HTML report of the changes.")] = None,
    fail_if_worse: Annotated[bool, Option("--fail-if-worse", help=_WORSE)] = False,
    force: options.Force = False,
    teacher: teachers.Name = None,
    teacher_column: teachers.Columns = None,
    reading: options.Reading,
    device: options.Device = "cpu",
) -> None:
    """Score a model on labelled rows or spot checks, or compare it with an older one."""
    from whyword import load
    from whyword.io.earlier_output import check_replaceable, output_file
    from whyword.model.questions import questions_of
    from whyword.report.evaluation import comparison_page

    if against is None and (out or fail_if_worse):
        raise InputError("--out and --fail-if-worse are about a comparison. Name the old model with --against.")
    if out is not None and against is not None:
        if out.suffix.lower() not in (".html", ".htm"):
            raise InputError("The report is a web page, so end the name of --out in .html. For figures, use --json.")
        check_replaceable(out, inputs=[data, model, against], force=force)
    estimator, aims = load(model, device=device), options.aims(accuracy, recall, spot_check)
    old, loaded = None if against is None else load(against, device=device), estimator.model_
    regression, reading["usual_text"] = not loaded.decider.target.scored, loaded.columns
    taught = teachers.open_teacher(teacher, teacher_column, data, reading, regression=regression, device=device)
    table, labels = _read(loaded, data, reading, taught=taught is not None, comparing=old is not None)
    if fail_if_worse and labels is None and taught is None:
        raise InputError("Without labels, nothing shows which model is worse. Name their column with --label.")
    given: dict[str, Any] = {"rationales": options.human_spans(table), "groups": table.groups}
    given |= _with_spot_checks(table, aims) if labels else aims
    figures = estimator.evaluate(table.texts, labels, teacher=taught, full=full, against=old, **given)
    if reading.get("format") == "eraser" and not questions_of(loaded):
        from whyword.judge.evaluation import eraser_figures

        figures |= eraser_figures(loaded, table.records)
    compared = figures.get("against", {})
    for change in compared.get("changes", ()):
        row = table.records[change["row"]].row
        change["place"] = f"#{change['row'] + 1}" if row is None else f"row {row}"
    if as_json:
        print(json.dumps(figures, indent=1))
    else:
        _show(figures)
    if out is not None and against is not None:
        with output_file(out, force=force) as file:
            names = {"new": model.resolve().name, "old": against.resolve().name, "file": Path(data).name}
            file.write(comparison_page(compared, **names))
        say(f"Wrote {out}.")
    if fail_if_worse and compared["verdict"] == "worse":
        raise Exit(FAILED)


def _read(
    model: "Model", data: str, reading: options.Reading, *, taught: bool, comparing: bool
) -> tuple["Table", list[Any] | None]:
    """The rows, and their labels unless a teacher gives those or a comparison finds none."""
    from whyword import read_table

    if "label" in reading or not (taught or comparing):
        return options.read_for(model, data, reading)
    piped, refusal = sys.stdin.buffer.read() if data == "-" and not taught else None, None

    def source() -> str:  # Standard input may be needed twice.
        sys.stdin = sys.stdin if piped is None else io.TextIOWrapper(io.BytesIO(piped))
        return data

    try:
        if not taught:
            return options.read_for(model, source(), reading)
    except InputError as error:
        refusal = error
    table = read_table(source(), **options.reading_for(model, reading), labelled=False)
    if refusal and any(label is not None for label in table.labels):
        raise refusal
    said = "The teacher's decisions count as true." if taught else "No labels were found, so no decision is graded."
    table = teachers.with_text(table)
    say(*table.notices, f"{said} To grade against a column, name it with --label.")
    return table, None


def _with_spot_checks(table: "Table", aims: dict[str, Any]) -> dict[str, Any]:
    """A file from `explain --spot-check` says itself which rows were drawn, and for what aim."""
    from whyword.io.labelling.own_output import earlier_mark

    reasons = [earlier_mark(record.columns, "review_reason") for record in table.records]
    aim = earlier_mark(table.records[0].columns, "accuracy_aim")
    if table.unlabelled and set(map(str, reasons)) & {"unsure", "unfamiliar"}:
        say("These rows include those reviewed for being doubtful, so the overall figures are lower than is usual.")
    if not aim and SPOT_CHECK not in reasons:
        return aims
    if aims["accuracy"] is None:
        with suppress(ValueError):  # A spreadsheet may have given it a decimal comma.
            aims = aims | {"accuracy": float(str(aim).replace(",", "."))}
    return aims | {"spot_check": [reason == SPOT_CHECK for reason in reasons]}


def _show(figures: dict[str, Any]) -> None:
    from whyword.report.evaluation import comparison_view, recall_view, spot_check_view

    results.print(figure_table({name: value for name, value in figures.items() if name != "decisions"}))
    if (decisions := figures.get("decisions")) is not None:
        results.print(
            f"\nA text has {decisions:.2f} decisions on average. share, words and pieces are for each of them."
        )
    if figures.get("by_class"):
        results.print("", class_table(figures["by_class"]), soft_wrap=False)
    for name, view in (("recall_targets", recall_view), ("spot_check", spot_check_view), ("against", comparison_view)):
        if name in figures:
            results.print(view(figures[name]), soft_wrap=False)
