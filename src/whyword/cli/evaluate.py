"""`whyword evaluate`."""

import json
from typing import Annotated, Any

from typer import Option

from whyword.cli import options, teachers
from whyword.cli.console import results, say
from whyword.report.terminal import class_table, figure_table


@options.reads_table(group="For pairs, the query that each is ranked for.")
def evaluate(
    model: options.ModelFolder,
    data: options.Data,
    as_json: options.Json = False,
    full: Annotated[bool, Option("--full", help="Work out the erasure metrics on every row, however many.")] = False,
    *,
    accuracy: options.Accuracy = None,
    teacher: teachers.Name = None,
    teacher_column: teachers.Columns = None,
    reading: options.Reading,
    device: options.Device = "cpu",
) -> None:
    """Score a model on labelled rows, and its rationales against human spans where there are any."""
    from whyword import load, read_table
    from whyword.model.questions import questions_of

    estimator = load(model, device=device)
    regression = not estimator.model_.decider.target.scored
    reading["usual_text"] = estimator.model_.columns
    taught = teachers.open_teacher(teacher, teacher_column, data, reading, regression=regression, device=device)
    labels: list[Any] | None
    if taught is None or "label" in reading:
        table, labels = options.read_for(estimator.model_, data, reading)
    else:
        table = read_table(data, **options.reading_for(estimator.model_, reading), labelled=False)
        table, labels = teachers.with_text(table), None
        say(*table.notices, "The teacher's decisions count as true. To grade against a column, name it with --label.")
    given: dict[str, Any] = {"rationales": options.human_spans(table), "groups": table.groups, "accuracy": accuracy}
    figures = estimator.evaluate(table.texts, labels, teacher=taught, full=full, **given)
    if reading.get("format") == "eraser" and not questions_of(estimator.model_):
        from whyword.judge.evaluation import eraser_figures

        figures |= eraser_figures(estimator.model_, table.records)
    if as_json:
        print(json.dumps(figures, indent=1))
        return
    by_class, decisions = figures.pop("by_class", None), figures.pop("decisions", None)
    results.print(figure_table(figures))
    if decisions is not None:
        results.print(
            f"\nA text has {decisions:.2f} decisions on average. share, words and pieces are for each of them."
        )
    if by_class:
        results.print("", class_table(by_class), soft_wrap=False)
