"""Replace a file only if it is still as whyword wrote it, and never one that is being read."""

import hashlib
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from whyword.disk.atomic import atomic_file, check_output
from whyword.disk.cache import cache_folder
from whyword.errors import InputError


@contextmanager
def output_file(path: Path, *, force: bool) -> Iterator[IO[str]]:
    """Write a file, and keep its checksum in the cache."""
    with atomic_file(path) as file:
        yield file
        check_replaceable(path, force=force)  # Someone may have typed into it during a long run.
    if path.is_file():
        with suppress(OSError):  # Without its receipt, the file is only harder to replace.
            _receipt(path).parent.mkdir(parents=True, exist_ok=True)
            _receipt(path).write_bytes(_checksum(path))


def is_explained(path: Path) -> bool:
    """Whether a file is, byte for byte, what `output_file` last wrote there."""
    return os.path.isfile(_receipt(path)) and _receipt(path).read_bytes() == _checksum(path)


def check_replaceable(path: Path, *, inputs: Sequence[str | Path] = (), force: bool) -> None:
    """Refuse an output path that cannot be written, or that holds anything which would be lost."""
    sources = [source for source in inputs if source != "-"]
    check_output(path, inputs=sources)
    if not path.is_file():
        return
    if "-" in inputs and _is_standard_input(path):
        raise InputError(f"{path} is also the input, and writing it would destroy it. Choose another name.")
    holder = next((source for source in sources if Path(source).resolve() in path.resolve().parents), None)
    if (force and holder is None) or not path.stat().st_size or is_explained(path):
        return
    if holder is not None:
        raise InputError(f"{path} is part of the input, {holder}, and writing would destroy it. Choose another name.")
    state = "was changed after whyword wrote it" if os.path.isfile(_receipt(path)) else "may hold your own work"
    raise InputError(f"{path} exists, and {state}. Choose another name, or use --force.")


def _receipt(path: Path) -> Path:
    return cache_folder() / "outputs" / hashlib.sha256(os.fsencode(path.resolve())).hexdigest()


def _checksum(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _is_standard_input(path: Path) -> bool:
    with suppress(OSError, ValueError):  # It may be closed, or no real file.
        return os.path.samestat(os.fstat(sys.stdin.fileno()), path.stat())
    return False
