"""Read texts that come without columns: one a line, or one a file in a subfolder per label."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from whyword.errors import InputError
from whyword.io.tables import limits
from whyword.io.tables.decoding import decode
from whyword.io.tables.labels import BLANK
from whyword.io.tables.names import counted, listed
from whyword.io.tables.records import Row
from whyword.io.tables.source import read_blocks

_FASTTEXT = re.compile(r"(?<!\S)__label__(\S+?),?(?:\s+|$)")
_LEADING = re.compile(r"^(?:\s*__label__\S+(?:\s+,(?!\S))?)+")  # fastText's own examples put a comma after each


def line_rows(name: str, lines: Iterable[str]) -> Iterator[Row]:
    """One text a line. Blank lines count, so that answers line up with the input."""
    return (Row(f"{name}, line {n}", {"text": line.rstrip("\r\n")}, n) for n, line in enumerate(lines, 1))


def fasttext_rows(name: str, lines: Iterable[str]) -> Iterator[Row]:
    """One text a line, with words such as `__label__happy` anywhere in it."""
    for row in line_rows(name, lines):
        line = row.values["text"]
        text = _FASTTEXT.sub("", _LEADING.sub("", line)).strip()
        yield row._replace(values={"text": text, "label": _FASTTEXT.findall(line) or BLANK})


def folder_rows(folder: Path, encoding: str | None, notices: list[str]) -> Iterator[Row]:
    """The files `LABEL/*.txt` in order of name or, where there are none, the unlabelled files `*.txt`."""
    loose = _visible(folder)
    nested = [path for child in loose if child.is_dir() for path in _visible(child)]
    files = list(filter(_is_text, nested)) or list(filter(_is_text, loose))
    if not files:
        raise InputError(
            f"{folder} is a folder with no .txt files. Name a file in it, or lay it out as one subfolder per label, "
            "with one .txt file per text."
        )
    ignored = sorted({*nested, *(path for path in loose if not path.is_dir())} - {*files})
    if ignored:
        names = listed((path.relative_to(folder).as_posix() for path in ignored), 3)
        notices.append(f"Ignored {counted(len(ignored), 'item')} other than LABEL/*.txt: {names}.")
    guesses: list[str] = []
    for path in files:
        text, said = "", bool(guesses)
        for chunk in decode(str(path), read_blocks(path), encoding, guesses):
            text += chunk
            limits.check_text(str(path), text)
        if guesses and not said:
            notices.append(guesses[0])
        label = {} if path.parent == folder else {"label": path.parent.name}
        yield Row(str(path), {"text": text, **label, "file": path.relative_to(folder).as_posix()})


def _visible(folder: Path) -> list[Path]:
    try:
        return sorted(path for path in folder.iterdir() if not path.name.startswith(".") and path.name != "__MACOSX")
    except OSError as error:
        raise InputError(f"Cannot read {folder}: {error.strerror}.") from error


def _is_text(path: Path) -> bool:
    return path.suffix.lower() == ".txt" and path.is_file()
