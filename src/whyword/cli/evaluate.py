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
    from whyword.report.evaluation import comparison_page

    if against is None and (out or fail_if_worse):
        raise InputError("--out and --fail-if-worse are about a comparison. Name the old model with --against.")
    options.check_page(out, data, model, against or model, force=force)
    estimator, aims = load(model, device=device), options.aims(accuracy, recall, spot_check)
    old, loaded = None if against is None else load(against, device=device), estimator.model_
    regression, reading["usual_text"] = not loaded.decider.target.scored, loaded.columns
    taught = teachers.open_teacher(teacher, teacher_column, data, reading, regression=regression, device=device)
    table, labels = _read(loaded, data, reading, taught=taught is not None, comparing=old is not None)
    if fail_if_worse and labels is None and taught is None:
        raise InputError("Without labels, nothing shows which model is worse. Name their column with --label.")
    given: dict[str, Any] = {"rationales": options.human_spans(table), "groups": table.groups}
    marks, unchecked = _spot_checks(table, accuracy) if labels else ({}, 0)
    figures = estimator.evaluate(table.texts, labels, teacher=taught, full=full, against=old, **given | aims | marks)
    if unchecked and (checked := figures["spot_check"])["rows"]:
        said = f"Of the {checked['rows'] + unchecked:,} spot checks, {unchecked:,} have no true label"
        if not checked["right"]:
            raise InputError(f"{said}, and all the others are corrections. Fill in the right decisions too.")
        say(f"{said}. If those were the right ones, the figures are too low: label them all.")
    if reading.get("format") == "eraser" and not loaded.questions:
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
        names = {"new": model.resolve().name, "old": against.resolve().name, "file": Path(data).name}
        options.write_page(out, comparison_page(compared, **names), force=force)
    if fail_if_worse and compared["verdict"] == "worse":
        raise Exit(FAILED)


def _read(
    model: "Model", data: str, reading: options.Reading, *, taught: bool, comparing: bool
) -> tuple["Table", list[Any] | None]:
    """The rows, and their labels unless a teacher gives those or a comparison finds none."""
    from whyword.io.tables.combining import read_tables
    from whyword.io.tables.records import NoLabels

    if "label" in reading or not (taught or comparing):
        return options.read_for(model, data, reading)
    piped = sys.stdin.buffer.read() if data == "-" and not taught else None

    def source() -> str:  # Standard input may be needed twice.
        sys.stdin = sys.stdin if piped is None else io.TextIOWrapper(io.BytesIO(piped))
        return data

    if not taught:
        with suppress(NoLabels):
            return options.read_for(model, source(), reading)
    table = read_tables([source()], first_has_labels=False, **options.reading_for(model, reading), labelled=None)
    said = "The teacher's decisions count as true." if taught else "No labels were found, so no decision is graded."
    say(*table.notices, f"{said} To grade against a column, name it with --label.")
    return table, None


def _spot_checks(table: "Table", accuracy: float | None) -> tuple[dict[str, Any], int]:
    """The drawn rows and the aim that a file from `explain --spot-check` records, and how many still lack a label."""
    from whyword.io.labelling.own_output import earlier_mark
    from whyword.io.tables.numbers import share_in

    reasons, unread = (
        [earlier_mark(record.columns, "review_reason") for record in own] for own in (table.records, table.set_aside)
    )
    aim = earlier_mark(table.records[0].columns, "accuracy_aim")
    if unread and set(map(str, reasons)) & {"unsure", "unfamiliar"}:
        say("These rows include those reviewed for being doubtful, so the overall figures are lower than is usual.")
    if not aim and SPOT_CHECK not in reasons + unread:
        return {}, 0
    drawn = [reason == SPOT_CHECK for reason in reasons]
    return {"accuracy": share_in(aim) if accuracy is None else accuracy, "spot_check": drawn}, unread.count(SPOT_CHECK)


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
