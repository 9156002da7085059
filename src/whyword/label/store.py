"""The folder's files. A change is on disk, whole, before it is in memory, and the files are valid at every moment.

labels.jsonl has one line for each text. A new text is appended, and any other change replaces the file in one rename.
"""

import json
import os
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from whyword.disk.atomic import atomic_file
from whyword.errors import InputError
from whyword.io.output import as_json
from whyword.label.answers import key_of, label_in, text_of

LABELS, IGNORE, SETUP, MODEL = "labels.jsonl", "ignore.txt", "page.json", "model"
Changes = dict[str, dict[str, Any]]  # by file and then by key. None removes the key.


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder, self.notices = folder, list[str]()
        self.files: Changes = {IGNORE: {}, SETUP: {}}
        try:
            with suppress(FileNotFoundError):
                phrases = (folder / (name := IGNORE)).read_text("utf-8-sig").split("\n")
                self.files[IGNORE] = dict.fromkeys(filter(None, map(str.strip, phrases)), True)
            with suppress(FileNotFoundError):
                self.files[SETUP] = dict(json.loads((folder / (name := SETUP)).read_bytes()))
        except (ValueError, TypeError) as error:
            raise InputError(f"{folder / name} is damaged ({error}). Mend or remove it. The labels are safe.") from None
        self._read_labels()

    def _read_labels(self) -> None:
        path, lines, encoded = self.folder / LABELS, dict[str, Any](), dict[str, bytes]()
        with path.open("a+b") as file:
            file.seek(0)
            *whole, last = file.read().split(b"\n")
            for number, raw in enumerate([*whole, last], 1):
                try:
                    line = json.loads(raw)
                    key = key_of(text_of(line))
                except (ValueError, TypeError, KeyError, AttributeError):
                    if raw.strip() and number <= len(whole):
                        raise InputError(f"{path}, line {number} is no answer. Mend or remove that line.") from None
                    continue
                lines.pop(key, None)
                if label_in(line) is not None:
                    lines[key], encoded[key] = line, raw + b"\n"
                last = last if number <= len(whole) else b""
            if last.strip():  # The power failed in the middle of an answer, which the page never confirmed.
                with path.with_suffix(".torn").open("ab") as torn:
                    torn.write(last + b"\n")
                file.truncate(file.tell() - len(last))
                self.notices.append(f"The last line of {LABELS} was cut off, and has been moved to labels.torn.")
            elif raw.strip():  # An editor left out the last line's end.
                file.write(b"\n")
        self.files[LABELS], self._encoded, self._stamp = lines, encoded, self._stamped()
        self._sync_folder()

    def commit(self, changes: Changes) -> Changes:
        """Gives the changes that would take these back."""
        if LABELS in changes and self._stamp != self._stamped():  # A rewrite would lose what that program added.
            raise InputError(f"This was not saved: another program has changed {LABELS}. Start whyword label again.")
        before = {name: {key: self.files[name].get(key) for key in own} for name, own in changes.items()}
        lines = changes.get(LABELS, {})
        encoded = {key: as_json(line).encode() + b"\n" for key, line in lines.items() if line is not None}
        try:
            if changes.keys() == {LABELS} and len(encoded) == len(lines) == 1 and not any(before[LABELS].values()):
                self._append(*encoded.values())
            else:
                self._replace(changes, encoded)
        except (OSError, InputError) as error:
            cause = getattr(error.__cause__ or error, "strerror", None) or error
            raise InputError(f"This was not saved: {cause}. Earlier answers are safe.") from None
        for name, own in changes.items():
            _apply(self.files[name], own)
        self._encoded |= encoded
        self._stamp = self._stamped()
        return before

    def _append(self, line: bytes) -> None:
        with (self.folder / LABELS).open("ab", buffering=0) as file:
            size, rest = file.tell(), line
            try:
                while rest:
                    rest = rest[file.write(rest) :]
                os.fsync(file.fileno())
            except OSError:
                file.truncate(size)
                self._stamp = self._stamped()
                raise

    def _replace(self, changes: Changes, encoded: dict[str, bytes]) -> None:
        with ExitStack() as files:  # All are written before any is renamed, so a full disk changes none.
            for name, own in changes.items():
                kept = _apply(dict(self.files[name]), own)
                file = files.enter_context(atomic_file(self.folder / name, "wb"))
                if name == LABELS:
                    file.writelines(encoded.get(key) or self._encoded[key] for key in kept)
                else:
                    file.write(("\n".join(kept) if name == IGNORE else as_json(kept)).encode(errors="replace") + b"\n")
                file.flush()
        self._sync_folder()

    def _stamped(self) -> tuple[int, int] | None:
        with suppress(OSError):
            status = (self.folder / LABELS).stat()
            return status.st_size, status.st_mtime_ns
        return None

    def _sync_folder(self) -> None:
        with suppress(OSError), ExitStack() as stack:  # Windows cannot open a folder.
            stack.callback(os.close, descriptor := os.open(self.folder, os.O_RDONLY))
            os.fsync(descriptor)


def _apply(values: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    for key, value in changes.items():
        if value is None:
            values.pop(key, None)
        else:
            values[key] = value
    return values
