"""`whyword explain`."""

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from operator import methodcaller
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from whyword.cli import options
from whyword.cli.console import say, show
from whyword.cli.next_rows import rows_to_label
from whyword.errors import InputError
from whyword.explanation import Explanation
from whyword.report.wording import review_advice, shown_record

if TYPE_CHECKING:
    from whyword.io.decisions import Questions
    from whyword.io.tables import Record
    from whyword.model.review import Review

_FORMATS = ("jsonl", "csv", "html", "eraser", "label-studio", "prodigy", "displacy")
_SUFFIXES = {"": "jsonl", ".jsonl": "jsonl", ".ndjson": "jsonl", ".csv": "csv", ".html": "html", ".htm": "html"}
_AS = f"{', '.join(_FORMATS)}. Default: by --out's suffix."


@options.reads_table()
def explain(
    model: options.ModelFolder,
    data: options.Data,
    out: Annotated[Path | None, Option(metavar="FILE", help="A .jsonl, .csv or .html file. Default: stdout.")] = None,
    as_: Annotated[str | None, Option("--as", metavar="NAME", help=_AS)] = None,
    scores: Annotated[bool, Option("--scores", help="Add every class's probability and every word's score.")] = False,
    all_: options.All = False,
    force: options.Force = False,
    *,
    accuracy: options.Accuracy = None,
    recall: options.Recall = None,
    spot_check: options.SpotCheck = None,
    next_: Annotated[
        int | None, Option("--next", metavar="N", help="Give only the N unlabelled rows most worth labelling next.")
    ] = None,
    shown: options.Shown = None,
    reading: options.Reading,
    device: options.Device = "cpu",
) -> None:
    """Give each row's decisions and quotes: highlighted in a terminal, as JSON Lines in a pipe or file."""
    from whyword.io.earlier_output import check_replaceable, output_file
    from whyword.io.output import output_record
    from whyword.io.tables import open_table
    from whyword.judge.figures import titles
    from whyword.model.familiarity import UnfamiliarCount
    from whyword.model.review import Review
    from whyword.saving.folder import load_model

    name = _format(as_, out)
    if out is not None:
        check_replaceable(out, inputs=[data, model], force=force)
    loaded, _ = load_model(model, device)
    review, questions = Review.of(loaded, **options.aims(accuracy, recall, spot_check)), loaded.questions
    if questions and name == "eraser":
        raise InputError(
            f"ERASER's format holds one label a row, and this model decides several {questions.kind}. "
            "Leave out --as for JSON Lines."
        )
    stream = open_table(data, **options.reading_for(loaded, reading), labelled=False)
    say(*stream.notices)
    said = len(stream.notices)

    inputs: Iterable[Record] = stream if next_ is None else rows_to_label(loaded, stream, next_)
    if name == "html":
        from whyword.judge.origin import Origin
        from whyword.judge.reporting import write_html  # The other formats need not wait for its libraries.

        inputs = list(inputs)  # The report holds every row, and the notices are whole only after the last.
        column, named = stream.label_column, reading.get("label") is not None
        notices = [*stream.notices, *filter(None, [review.notice])]
        origin = Origin.of(model, data, inputs, notices, label_column=column, label_named=named, shown=shown or ())
        write: Callable[..., None] = partial(write_html, model=loaded, origin=origin, aims=review.aims)
    else:
        write = _writer(name, questions)
    strangers, undecided = UnfamiliarCount(), set(map(str, loaded.decider.target.choices or ()))
    reasons = Counter[str | None]()

    def count(found: list[Explanation]) -> None:
        strangers.add((own.text, own.unfamiliar) for own in found)
        reasons.update(own.review_reason for own in found)
        if review.asked and undecided:
            undecided.difference_update(*titles(loaded.decider.target, [own.answer for own in found]))

    explained = _explained(review, inputs, count, scores or name == "eraser", all_)
    as_record: Any = shown_record if name == "html" else methodcaller("to_dict")
    records = (output_record(as_record(found) | extra, record) for found, extra, record in explained)
    if out is not None:
        with output_file(out, force=force) as file:
            write(records, file)
        say(f"Wrote {out}.")
    elif sys.stdout.isatty() and as_ is None and not scores:
        show(found for found, _, _ in explained)
    else:
        sys.stdout.reconfigure(encoding="utf-8", newline="")  # type: ignore[union-attr]
        write(records, sys.stdout)
    say(*stream.notices[said:], *strangers.notices * (next_ is None))
    if review.asked and name != "html" and (out or sys.stdout.isatty()):  # The report says this itself.
        rows, decided = reasons.total(), reasons.pop(None, 0)
        why = ", ".join(f"{reason}: {own:,}" for reason, own in reasons.most_common())
        say(f"{rows - decided:,} of {rows:,} rows are for review{f' ({why})' * bool(why)}.")
        say(*review_advice(review.aims, sorted(undecided), reasons))


def _explained(
    review: "Review", records: Iterable["Record"], count: Callable[..., None], scores: bool, closest: bool
) -> Iterator[tuple[Explanation, dict[str, Any], "Record"]]:
    from whyword.judge.soft_scores import soft_scores
    from whyword.model.trained import chunks

    def size(record: "Record") -> int:
        return sum(len(value) for value in (*record.parts, *record.columns.values()) if isinstance(value, str))

    model = review.model
    for chunk in chunks((record, size(record)) for record in records):
        for record in chunk:
            options.check_record(model, record)
        rows = [record.text for record in chunk]
        found, values = model.explain(rows, closest=closest)
        count(found := review.mark(found))
        extras = soft_scores(model, rows, values) if scores else [{}] * len(rows)
        yield from zip(found, extras, chunk, strict=True)


def _format(name: str | None, out: Path | None) -> str:
    suffix = "" if out is None else out.suffix.lower()
    if name is None and suffix not in _SUFFIXES:
        raise InputError(f"Cannot write a {suffix} file. End the name of --out in .jsonl, .csv or .html, or use --as.")
    if name is not None and name.lower() not in _FORMATS:
        raise InputError(f"--as {name} is not an output format. Choose one of {', '.join(_FORMATS)}.")
    return (name or _SUFFIXES[suffix]).lower()


def _writer(name: str, questions: "Questions | None") -> Callable[..., None]:
    """It takes the output records and a text stream."""
    from whyword.io.layouts.eraser_predictions import write_eraser
    from whyword.io.output import write_csv, write_jsonl
    from whyword.io.spans.displacy import write_displacy
    from whyword.io.spans.label_studio import write_label_studio
    from whyword.io.spans.prodigy import write_prodigy

    plain = {"jsonl": write_jsonl, "eraser": write_eraser, "displacy": write_displacy}
    by_question = {"csv": write_csv, "label-studio": write_label_studio, "prodigy": write_prodigy}
    return plain.get(name) or partial(by_question[name], questions=questions)
