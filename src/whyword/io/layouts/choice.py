"""Hand a source to the reader of its layout, and apply the column options that still make sense."""

from collections.abc import Iterator
from dataclasses import replace

from whyword.errors import InputError
from whyword.io.layouts.askubuntu import read_askubuntu
from whyword.io.layouts.beer import read_beer
from whyword.io.layouts.eraser import read_eraser
from whyword.io.layouts.semeval import read_semeval
from whyword.io.tables.names import listed
from whyword.io.tables.read_options import ReadOptions
from whyword.io.tables.records import Record
from whyword.io.tables.source import Source


def read_layout(source: Source, wanted: ReadOptions, notices: list[str]) -> Iterator[Record]:
    """The records of a benchmark file."""
    format = wanted.format
    if any(map(wanted.columns, ("text", "text_pair", "label"))):
        raise InputError(f"--format {format} fixes the columns. Leave out --text, --text-pair and --label.")
    if wanted.split is not None and format != "eraser":
        raise InputError(f"--format {format} has no splits. Leave out --split.")
    if format == "askubuntu":
        records = read_askubuntu(source, seed=wanted.seed, encoding=wanted.encoding, notices=notices)
    else:
        read = read_semeval if format == "semeval" else read_eraser if format == "eraser" else read_beer
        records = read(source, wanted, notices)
    for record in records:
        if wanted.pairs is not None and wanted.pairs != (len(record.parts) == 2):
            kinds = ("single texts", "pairs") if wanted.pairs else ("pairs", "single texts")
            raise InputError(f"--format {format} gives {kinds[0]} here, but the model needs {kinds[1]}.")
        if wanted.group is None:
            yield record
        elif str(wanted.group) in record.columns:
            yield replace(record, group=str(record.columns[str(wanted.group)]))
        else:
            raise InputError(
                f"--format {format} has no column {wanted.group!r}. Give --group one of {listed(record.columns)}."
            )
