"""`whyword explain`."""

import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO, TYPE_CHECKING, Annotated, Any

from typer import Option

from whyword.cli import options
from whyword.cli.console import say, show
from whyword.errors import InputError
from whyword.explanation import Explanation

if TYPE_CHECKING:
    from whyword.io.tables import Record
    from whyword.model import Model

Writer = Callable[[Iterable[dict[str, Any]], IO[str]], None]


def explain(
    model: options.ModelFolder,
    data: options.Data,
    out: Annotated[Path | None, Option(metavar="FILE", help="A .jsonl or .csv file. Default: stdout.")] = None,
    text: options.Text = None,
    text_pair: options.TextPair = None,
    label: options.Label = None,
    device: options.Device = "cpu",
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
    format: options.Format = None,
    aspect: options.Aspect = None,
    split: options.Split = None,
) -> None:
    """Give each row's decision and quotes: highlighted in a terminal, as JSON Lines in a pipe or file."""
    reading = options.reading_options(locals())
    from whyword.io.atomic import atomic_file, check_output
    from whyword.io.folder import load_model
    from whyword.io.output import output_record
    from whyword.io.tables import open_table

    write = _writer(out)
    if out is not None:
        check_output(out, inputs=[data])
    loaded, _ = load_model(model, device)
    stream = open_table(data, **reading, labelled=False, pairs=loaded.reader.task.parts == 2)
    say(*stream.notices)
    said = len(stream.notices)

    explained = _explained(loaded, stream)
    records = (output_record(found.to_dict(), record) for found, record in explained)
    if out is not None:
        with atomic_file(out) as file:
            write(records, file)
        say(f"Wrote {out}.")
    elif sys.stdout.isatty():
        show(found for found, _ in explained)
    else:
        sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
        write(records, sys.stdout)
    say(*stream.notices[said:])


def _explained(model: "Model", records: Iterable["Record"]) -> Iterator[tuple[Explanation, "Record"]]:
    from whyword.model import chunks

    def size(record: "Record") -> int:
        return sum(len(value) for value in (*record.parts, *record.columns.values()) if isinstance(value, str))

    for chunk in chunks((record, size(record)) for record in records):
        for record in chunk:
            options.check_record(model, record)
        yield from zip(model.explain([record.text for record in chunk])[0], chunk, strict=True)


def _writer(out: Path | None) -> Writer:
    from whyword.io.output import write_csv, write_jsonl

    writers: dict[str, Writer] = {"": write_jsonl, ".jsonl": write_jsonl, ".ndjson": write_jsonl, ".csv": write_csv}
    suffix = "" if out is None else out.suffix.lower()
    if suffix not in writers:
        raise InputError(f"Cannot write a {suffix} file. End the name of --out in .jsonl or .csv.")
    return writers[suffix]
