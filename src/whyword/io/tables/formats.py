"""Tell what kind of file a source is, by its content before its name, and read its rows."""

import os
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from whyword.errors import InputError
from whyword.io.tables.decoding import decode, split_lines
from whyword.io.tables.delimited import text_rows
from whyword.io.tables.json_rows import json_rows, looks_like_json
from whyword.io.tables.read_options import ReadOptions
from whyword.io.tables.records import Row
from whyword.io.tables.source import Source, read_blocks, rewindable, source_name
from whyword.io.tables.text_files import fasttext_rows, folder_rows, line_rows
from whyword.io.tables.workbook import workbook_rows

_FASTTEXT_LINE = re.compile(r"^__label__[^\s,;|]+\s|\s__label__\S+\s*$")
_REFERENCES = re.compile(r"(?m)^(?:TY  - [A-Z]+|PMID- \d+|@[A-Za-z]+\{[^\s,]+,)\s*$")  # RIS, PubMed and BibTeX
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_UNREADABLE = {
    b"%PDF-": "a PDF",
    b"\xfd7zXZ": "an xz archive",
    b"BZh91AY": "a bzip2 archive",
    b"\x28\xb5\x2f\xfd": "a Zstandard archive",
    b"SQLite format 3": "an SQLite database",
}


def suffix_of(source: Source) -> str:
    return Path(source_name(source).lower().removesuffix(".gz")).suffix


def read_rows(source: Source, wanted: ReadOptions, notices: list[str]) -> Iterator[Row]:
    """The rows of any supported source."""
    name, suffix = source_name(source), suffix_of(source)
    if wanted.split is not None and suffix != ".json" and source != "-":
        raise InputError("--split is for ERASER data sets and .json files. Add --format eraser, or leave it out.")
    if source != "-" and os.path.isdir(source):
        return folder_rows(Path(source), wanted.encoding, notices)
    blocks = read_blocks(source)
    first = next(blocks, b"")
    blocks = chain([first], blocks)
    if first.startswith(_WORKBOOKS):
        return workbook_rows(name, rewindable(source, first, blocks), wanted, notices)
    if wanted.sheet is not None:
        raise InputError(f"{name} is not a workbook, so it has no sheets. Leave out --sheet.")
    if first.startswith(b"PAR1\x15"):
        from whyword.io.tables.parquet import parquet_rows

        return parquet_rows(name, rewindable(source, first, blocks))
    for mark, kind in _UNREADABLE.items():
        if first.startswith(mark):
            raise InputError(f"{name} is {kind}. Give a CSV, JSON Lines, Parquet or Excel file.")
    if first[257:263] in (b"ustar\0", b"ustar ") and b"\0" in first[:257]:
        raise InputError(f"{name} is a tar archive. Unpack it or, for an ERASER data set, use --format eraser.")

    chunks = decode(name, blocks, wanted.encoding, notices)
    start = next(chunks, "")
    top = re.split(r"[\r\n]", start[:10_000].lstrip())[0]
    lines = split_lines(name, chain([start], chunks))
    if wanted.format == "lines":
        return line_rows(name, lines)
    if suffix in (".json", ".jsonl", ".ndjson") or looks_like_json(start):
        return json_rows(name, start, chunks, suffix, wanted)
    if _REFERENCES.search(start[:300]):
        raise InputError(
            f"{name} is a list of references in RIS or the like. Export it as CSV from the program that made it."
        )
    marked = next((line for line in re.split(r"[\r\n]", start[:100_000]) if _FASTTEXT_LINE.search(line)), "")
    has_header = marked.strip() != top.strip() and any(map(wanted.knows, re.split(r"[,;|\t]", top)))
    if marked and marked.count("\t") < 2 and not (has_header or wanted.separator):
        return fasttext_rows(name, lines)
    if wanted.may_be_prose and source == "-":
        if any(map(wanted.knows, re.split(r"[,;\t]", top))):
            notices.append(f"Each line of {name} is one text. If it is a table, name the column with --text.")
        return line_rows(name, lines)
    if start.startswith("```"):  # copied with its Markdown fence, which is blanked so that line numbers hold
        lines = ("\n" if number == 0 or line.strip() == "```" else line for number, line in enumerate(lines))
    return text_rows(name, lines, suffix, wanted, notices)
