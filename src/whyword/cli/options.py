"""The arguments that several commands share, and reading a labelled file with them."""

import re
from collections.abc import Callable
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from whyword.cli.console import say
from whyword.errors import InputError

if TYPE_CHECKING:
    from whyword.io.tables import Record, Table
    from whyword.model.trained import Model

ModelFolder = Annotated[
    Path, Argument(metavar="MODEL", help="A trained or exported model's folder, or hf://OWNER/NAME.")
]
Data = Annotated[str, Argument(metavar="DATA", help="A table, a folder of LABEL/*.txt, or - for standard input.")]
_TEXTS = "The text column, by name or by number from 1. Repeat it to join several, such as a title and a body."
Text = Annotated[list[str] | None, Option(metavar="COLUMN", help=_TEXTS)]
TextPair = Annotated[str | None, Option(metavar="COLUMN", help="The second text of a pair.")]
_LABELS = "The label column. For several 0/1 columns or aspects, repeat it or give a range such as 3:9."
Label = Annotated[list[str] | None, Option(metavar="COLUMN", help=_LABELS)]
_ALL = "Also give the closest evidence for the runner-up class, or for the labels that were not found."
All = Annotated[bool, Option("--all", help=_ALL)]
Device = Annotated[str, Option(help="cpu or cuda.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Force = Annotated[bool, Option("--force", help="Replace FILE even if it is not as whyword wrote it.")]
Shown = Annotated[
    list[str] | None,
    Option("--show-column", metavar="COLUMN", help="A column of DATA to show in the HTML report. Repeat it for more."),
]
Accuracy = Annotated[
    float | None,
    Option(metavar="SHARE", help="Such as 0.9: mark rows for a person to review, so that the rest are that accurate."),
]
_RECALL = "Such as include=0.95: mark rows for review, so that they and the decided ones hold that share of the class."
Recall = Annotated[list[str] | None, Option(metavar="CLASS=SHARE", help=f"{_RECALL} Repeat it for more classes.")]
SpotCheck = Annotated[
    float | None,
    Option(metavar="SHARE", help="Such as 0.02: also mark that share of the decided rows, for `evaluate` to grade."),
]
Reading = dict[str, Any]  # keywords of `read_table`
Command = Callable[..., None]


def _word(help: str, metavar: str | None = None) -> Any:
    return Annotated[str | None, Option(help=help, metavar=metavar)]


def _switch(help: str, *names: str) -> Any:
    return Annotated[bool | None, Option(*names, help=help)]


_READING = {
    "text": Text,
    "text_pair": TextPair,
    "label": Label,
    "label_separator": _word("What stands between several labels in one cell.", "MARK"),
    "several": _switch("Whether a row may have several labels or none. It merges columns or rows of one label each."),
    "by_aspect": _switch("Each label column is an aspect, even if its classes look like ticks.", "--by-aspect"),
    "blank": _word("With several labels, an empty cell means: none (no label applies) or unlabelled.", "MEANING"),
    "missing_label": _word("A value that stands for no label, such as -1.", "VALUE"),
    "tick": _word("What says that a column's label applies, if not 1, x, yes or the like.", "VALUE"),
    "label_threshold": Annotated[
        float | None, Option(metavar="NUMBER", help="The least share or number of votes at which a label applies.")
    ],
    "exact_labels": _switch("Keep labels apart that differ only in case or spacing.", "--exact-labels"),
    "encoding": _word("For files that are not UTF-8, UTF-16 or Windows-1252."),
    "separator": _word("What stands between a table's cells: one character, or tab.", "MARK"),
    "quote": _word("What encloses a table's cells: \", ' or none.", "MARK"),
    "header": Annotated[int | None, Option(min=0, metavar="ROW", help="The header's row, or 0 if there is none.")],
    "decimal": _word("The decimal mark of a regression's labels: . or ,", "MARK"),
    "sheet": _word("A workbook's sheet, by name or by number from 1."),
    "format": _word("semeval, askubuntu, beer, beer-single, eraser, or lines (a text a line)."),
    "aspect": _word("The beer aspect: appearance, aroma, palate, taste or overall."),
    "split": _word("The part of an ERASER data set or a JSON file: train, val or test."),
}


def reads_table(*, group: str | None = None) -> Callable[[Command], Command]:
    """Put the reading options in place of a command's `reading` parameter, which gets those that were given.

    `group` is the help for --group, in the commands that have it.
    """
    declared = _READING | ({} if group is None else {"group": _word(group, "COLUMN")})
    added = [Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=kind) for name, kind in declared.items()]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**arguments: Any) -> None:
            given = {name: value for name in declared if (value := arguments.pop(name, None)) is not None}
            given |= {name: given[name][0] for name in ("text", "label") if len(given.get(name, ())) == 1}
            command(**arguments, reading=given)

        parameters: list[Parameter] = []
        for own in signature(command).parameters.values():
            parameters += added if own.name == "reading" else [own.replace(kind=Parameter.KEYWORD_ONLY)]
        run.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate


def aims(accuracy: float | None, recall: list[str] | None, spot_check: float | None) -> dict[str, Any]:
    """The keywords of `explain` for these options."""
    shares = {}
    for given in recall or ():
        if not (typed := re.fullmatch(r"(.+)=\s*(\d+\.?\d*|\.\d+)\s*", given, re.DOTALL)):
            raise InputError(f"--recall is {given!r:.40}. Give a class and a share, as in --recall include=0.95.")
        shares[typed[1]] = float(typed[2])
    return {"accuracy": accuracy, "recall": shares or None, "spot_check": spot_check}


def reading_for(model: "Model", options: Reading) -> Reading:
    """The user's options, with what the model settles."""
    from whyword.io.tables.labels import label_key

    target, questions = model.decider.target, model.questions
    classes = target.choices or []
    exact = {"exact_labels": True} if len(set(map(label_key, classes))) < len(classes) else {}  # such as mW and MW
    shape = {
        "several": False,
        "by_aspect": bool(questions and questions.classes),
        "pairs": model.reader.task.parts == 2,
        "usual_text": model.columns,
    }
    return options | exact | shape | target.reading


def read_for(model: "Model", data: str, options: Reading) -> tuple["Table", list[Any]]:
    """A labelled file, and its labels as the model spells them."""
    from whyword.io.tables import read_table
    from whyword.io.tables.names import listed

    merged, options, questions = options.get("several"), reading_for(model, options), model.questions

    def check_columns(columns: list[str]) -> None:
        if questions and 1 < len(set(columns)) < len(questions.names):  # The others would count as absent in every row.
            raise InputError(
                f"The model decides {len(questions.names)} {questions.kind}: {listed(questions.names)}. "
                "Name a column for each with --label or, if each cell holds a label's name, use --several."
            )

    if (
        isinstance(named := options.get("label"), list)
        and not merged
        and not re.search(r":|\d-\d|\.\.", "".join(named))
    ):
        check_columns(named)
    table = read_table(data, **options)
    check_columns(table.label_columns)
    unnamed = options.get("format") == "eraser" and options.get("split") is None and "train.jsonl" not in data
    if unnamed and "train.jsonl" in table.records[0].where:  # A model is never graded on its training part by default.
        options["split"] = "test"
        table = read_table(data, **options)
    say(*table.notices)
    if questions and questions.classes and not all(isinstance(label, dict) for label in table.labels):
        raise InputError(
            f"The model decides the aspects {listed(questions.names)}, but the labels of {data} name none. "
            "Repeat --label for the column of each aspect."
        )
    for record in table.records:
        check_record(model, record)
    return table, model.decider.target.matched(table.labels)


def check_record(model: "Model", record: "Record") -> None:
    if problem := model.reader.task.problem(record.text):
        raise InputError(f"{record.where}: the text {problem}")


def human_spans(table: "Table") -> list[Any]:
    """In the shape that `fit` and `evaluate` take."""
    return [
        own if len(r.parts) == 1 else (own, r.rationale_pair)
        for own, r in zip(table.rationales, table.records, strict=True)
    ]


def check_page(out: Path | None, *inputs: str | Path, force: bool) -> None:
    """Refuse, before any work, an --out that a report cannot go to."""
    from whyword.io.earlier_output import check_replaceable

    if out is not None:
        check_replaceable(out, inputs=inputs, force=force)
        if out.suffix.lower() not in (".html", ".htm"):
            raise InputError("The report is a web page, so end the name of --out in .html. For figures, use --json.")


def write_page(out: Path, page: str, *, force: bool) -> None:
    from whyword.io.earlier_output import output_file

    with output_file(out, force=force) as file:
        file.write(page)
    say(f"Wrote {out}.")
