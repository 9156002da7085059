"""Write a file or a folder so that it appears whole or not at all, and let one process at a time change a folder."""

import errno
import glob
import os
import re
import secrets
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from filelock import FileLock

from whyword.errors import InputError

TEMPORARY = re.compile(r"\..+\.[0-9a-f]{8}\.tmp")  # the name that a whole file has just before its own
_WRITE_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
LOCK = ".whyword.lock"


def check_output(path: str | os.PathLike[str], *, inputs: Iterable[str | os.PathLike[str] | None] = ()) -> None:
    """Refuse an output path that cannot be written, is a folder or is one of `inputs`. Leaves nothing behind."""
    if os.path.isdir(path) or os.fspath(path).endswith(("/", os.sep)):
        raise InputError(f"{path} is a folder. Give a file name for the output.")
    if _is_stream(path):
        return
    try:
        target = Path(os.path.realpath(path))
        if target.exists():
            if any(source and os.path.exists(source) and target.samefile(source) for source in inputs):
                raise InputError(f"{path} is also the input, and writing it would destroy it. Choose another name.")
            if not os.access(target, os.W_OK):
                raise InputError(f"Cannot write {path}: it is read-only. Choose another name.")
        elif not target.parent.is_dir():
            raise InputError(f"Cannot write {path}: there is no folder {Path(path).parent}. Create it first.")
        probe = _sibling(target)
        probe.touch(exist_ok=False)
        probe.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from error


@contextmanager
def atomic_file(path: str | os.PathLike[str], mode: str = "w", **open_kwargs: Any) -> Iterator[IO[Any]]:
    """Open a file that replaces `path` only when the block ends without an error.

    Until then it has no name, so even a kill leaves nothing of it. Text modes default to UTF-8 with line ends left as
    written. A replaced file keeps its permissions, a symbolic link is followed, and a device or pipe is written
    directly.
    """
    if "w" not in mode:
        raise ValueError(f"atomic_file writes whole files: mode must be 'w' or 'wb', not {mode!r}")
    if "b" not in mode:
        open_kwargs = {"encoding": "utf-8", "newline": ""} | open_kwargs
    if _is_stream(path):
        with open(path, mode, **open_kwargs) as stream:
            yield stream
        return

    check_output(path)
    target = Path(os.path.realpath(path))
    temporary = _sibling(target)
    try:
        with _nameless(target) as descriptor:
            with open(descriptor, mode, closefd=False, **open_kwargs) as stream:
                yield stream
            _give_name(descriptor, temporary, _permissions(target))
        if target.exists():
            shutil.copymode(target, temporary)
        os.replace(temporary, target)
    except OSError as error:
        if error.errno not in _WRITE_FAULTS:
            raise
        raise InputError(f"Cannot write {path}: {error.strerror}. Nothing was changed. Free some space.") from error
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """A folder that becomes `path` only when the block ends without an error.

    A folder cannot be nameless. So what a kill leaves is in plain sight beside `path`, and the next try removes it.
    """
    prefix = f"{path.name[:40]}.unfinished-"
    for staged in path.parent.glob(f"{glob.escape(prefix)}{'[0-9a-f]' * 8}/staged"):
        with suppress(OSError), locked(staged.parent, wait=False):
            shutil.rmtree(staged.parent)
    holder = path.with_name(prefix + secrets.token_hex(4))
    holder.mkdir(parents=True)
    try:
        with locked(holder):
            (holder / "staged").mkdir()
            yield holder / "staged"
            (holder / "staged").rename(path)
    finally:
        shutil.rmtree(holder, ignore_errors=True)


@contextmanager
def _nameless(target: Path) -> Iterator[int]:
    """The descriptor of a file on the disk of `target`, which the system removes when this process ends."""
    try:
        descriptor = os.open(target.parent, os.O_TMPFILE | os.O_RDWR, _permissions(target))
    except (AttributeError, OSError):  # Only Linux has the kind that can be given a name, and not on every disk.
        with tempfile.TemporaryFile(dir=target.parent) as file:
            descriptor = os.dup(file.fileno())
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _give_name(descriptor: int, name: Path, permissions: int) -> None:
    os.fsync(descriptor)
    with suppress(OSError):  # Python follows the link in /proc only if given a src_dir_fd, which is not used.
        if os.link in os.supports_dir_fd:
            os.link(f"/proc/self/fd/{descriptor}", name, src_dir_fd=descriptor)
            return
    name.touch(permissions, exist_ok=False)
    with open(descriptor, "rb", closefd=False) as source, open(name, "wb") as copy:
        source.seek(0)
        shutil.copyfileobj(source, copy)
        copy.flush()
        os.fsync(copy.fileno())


def _permissions(target: Path) -> int:
    return target.stat().st_mode & 0o777 if target.exists() else 0o666


def _is_stream(path: str | os.PathLike[str]) -> bool:
    """Whether `path` is something like /dev/null or a named pipe, which a rename would destroy."""
    return os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)


def _sibling(target: Path) -> Path:
    return target.with_name(f".{target.name[:40]}.{secrets.token_hex(4)}.tmp")


@contextmanager
def locked(folder: Path, *, wait: bool = True) -> Iterator[None]:
    """The system frees the lock of a killed process. Without `wait`, a lock that is held raises TimeoutError."""
    with FileLock(folder / LOCK, blocking=wait):
        try:
            yield
        finally:
            with suppress(OSError):  # A waiting process notices that its file is gone, and makes a new one.
                (folder / LOCK).unlink()
