"""`whyword explain`."""

import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from operator import methodcaller
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from typer import Option

from whyword.cli import options
from whyword.cli.console import say, show
from whyword.cli.next_rows import rows_to_label
from whyword.errors import InputError
from whyword.explanation import Explanation
from whyword.report.wording import review_advice, shown_record

if TYPE_CHECKING:
    from whyword.io.tables import Record
    from whyword.model.review import Review

_NAMES = "jsonl, csv, html, eraser, label-studio, prodigy or displacy"


class Writer(NamedTuple):
    write: Callable[..., None]  # (output records, text stream)
    suffixes: tuple[str, ...] = ()  # of the files for which it is the default
    with_model: bool = False  # `write` also takes `model=` and `origin=`
    with_scores: bool = False  # the records also hold `probabilities` and `word_scores`
    with_questions: bool = False  # `write` also takes `questions=`


def _write_html(*arguments: Any, **options: Any) -> None:
    from whyword.judge.reporting import write_html  # The other formats need not wait for its libraries.

    write_html(*arguments, **options)


def _writers() -> dict[str, Writer]:
    from whyword.io.layouts.eraser_predictions import write_eraser
    from whyword.io.output import write_csv, write_jsonl
    from whyword.io.spans.displacy import write_displacy
    from whyword.io.spans.label_studio import write_label_studio
    from whyword.io.spans.prodigy import write_prodigy

    return {
        "jsonl": Writer(write_jsonl, ("", ".jsonl", ".ndjson")),
        "csv": Writer(write_csv, (".csv",), with_questions=True),
        "html": Writer(_write_html, (".html", ".htm"), with_model=True),
        "eraser": Writer(write_eraser, with_scores=True),
        "label-studio": Writer(write_label_studio, with_questions=True),
        "prodigy": Writer(write_prodigy, with_questions=True),
        "displacy": Writer(write_displacy),
    }


@options.reads_table()
def explain(
    model: options.ModelFolder,
    data: options.Data,
    out: Annotated[Path | None, Option(metavar="FILE", help="A .jsonl, .csv or .html file. Default: stdout.")] = None,
    as_: Annotated[str | None, Option("--as", metavar="NAME", help=f"{_NAMES}. Default: by --out's suffix.")] = None,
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
    from whyword.model.familiarity import Strangers
    from whyword.model.questions import questions_of
    from whyword.model.review import Review
    from whyword.saving.folder import load_model

    writer = _writer(as_, out)
    if out is not None:
        check_replaceable(out, inputs=[data, model], force=force)
    loaded, _ = load_model(model, device)
    review, questions = Review.of(loaded, **options.aims(accuracy, recall, spot_check)), questions_of(loaded)
    if questions and (as_ or "").lower() == "eraser":
        raise InputError(
            f"ERASER's format holds one label a row, and this model decides several {questions.kind}. "
            "Leave out --as for JSON Lines."
        )
    stream = open_table(data, **options.reading_for(loaded, reading), labelled=False)
    say(*stream.notices)
    said = len(stream.notices)

    write = partial(writer.write, questions=questions) if writer.with_questions else writer.write
    inputs: Iterable[Record] = stream if next_ is None else rows_to_label(loaded, stream, next_)
    if writer.with_model:
        from whyword.judge.origin import Origin

        inputs = list(inputs)  # The report holds every row, and the notices are whole only after the last.
        column, named = stream.label_column, reading.get("label") is not None
        notices = [*stream.notices, *filter(None, [review.notice])]
        origin = Origin.of(model, data, inputs, notices, label_column=column, label_named=named, shown=shown or ())
        write = partial(write, model=loaded, origin=origin, aims=review.aims)
    strangers, undecided = Strangers(), set(map(str, loaded.decider.target.choices or ()))

    def count(found: list[Explanation]) -> None:
        strangers.add((own.text, own.unfamiliar) for own in found)
        if review.asked and undecided:
            undecided.difference_update(*titles(loaded.decider.target, [own.answer for own in found]))

    explained = _explained(review, inputs, count, scores or writer.with_scores, all_)
    as_record: Any = shown_record if writer.with_model else methodcaller("to_dict")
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
    if review.asked and not writer.with_model and (out or sys.stdout.isatty()):  # The report says this itself.
        say(*review_advice(review.aims, sorted(undecided)))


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
        count(found)
        extras = soft_scores(model, rows, values) if scores else [{}] * len(rows)
        yield from zip(review.mark(found), extras, chunk, strict=True)


def _writer(name: str | None, out: Path | None) -> Writer:
    writers = _writers()
    if name is not None:
        if name.lower() not in writers:
            raise InputError(f"--as {name} is not an output format. Choose one of {', '.join(writers)}.")
        return writers[name.lower()]
    suffix = "" if out is None else out.suffix.lower()
    for writer in writers.values():
        if suffix in writer.suffixes:
            return writer
    raise InputError(f"Cannot write a {suffix} file. End the name of --out in .jsonl, .csv or .html, or use --as.")
