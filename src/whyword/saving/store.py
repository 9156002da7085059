"""A folder of files that changes all at once.

Each part is stored under a name that holds its checksum, and `whyword.json` lists the parts. A save writes the new
parts beside the old ones and then replaces that list in one rename, so a kill or a full disk leaves the old model
whole. Saves take turns under a lock, and the last one wins. Other files belong to the user, and are never touched.
"""

import errno
import hashlib
import json
import logging
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from whyword.disk.atomic import LOCK, TEMPORARY, atomic_file, atomic_folder, check_output, locked
from whyword.errors import InputError
from whyword.saving.card import UNFINISHED, was_interrupted
from whyword.saving.notes import with_notes
from whyword.scorers.onnx_engine import WEIGHTS

MANIFEST = "whyword.json"
CARD = "README.md"
FORMAT = "whyword model"
VERSION = 4
_PART = re.compile(r"[a-z_]+(\.[a-z_]+)+")
_STORED = re.compile(r"(?P<family>[a-z_]+)(\.[a-z_]+)*\.(?P<checksum>[0-9a-f]{12})\.[a-z_]+")

log = logging.getLogger("whyword")


def is_model(folder: Path) -> bool:
    try:
        _manifest(folder)
    except InputError:
        return False
    return True


def is_unfinished(folder: Path) -> bool:
    """Whether the folder holds a model whose training was interrupted."""
    return is_model(folder) and was_interrupted(_manifest(folder).get("held_out"))


def is_export(manifest: Mapping[str, Any]) -> bool:
    """Before format 4, only its parts show it."""
    return bool(manifest.get("exported", WEIGHTS in manifest["parts"]))


def listed_files(folder: Path) -> set[str]:
    """The names of the parts that the folder's manifest lists."""
    return {_stored_name(*entry) for entry in _manifest(folder)["parts"].items()} if is_model(folder) else set()


def check_destination(folder: Path, *, exported: bool = False) -> None:
    """Refuse, before any long work, a place where a model, or an `exported` one, cannot or must not be saved."""
    if exported and is_model(folder) and not is_export(_manifest(folder)):
        raise InputError(f"{folder} holds a trainable model, which an export cannot give back. Choose another folder.")
    present = os.path.lexists(folder)  # Asked first, since another save may make the folder at any moment.
    if folder.is_dir():
        if not all(map(_left_by_a_save, os.listdir(folder))) and not is_model(folder):
            raise InputError(f"{folder} holds other files and is not a whyword model. Choose a new or empty folder.")
        check_output(folder / MANIFEST)
    elif present:
        raise InputError(f"{folder} is a file, and a model is a folder. Choose another name.")
    else:
        first = next(path for path in (folder, *folder.parents) if os.path.lexists(path.parent))
        try:
            check_output(first)
        except InputError:
            if not first.is_dir():
                raise


def write_folder(folder: Path, manifest: Mapping[str, Any], parts: Mapping[str, bytes], card: str) -> None:
    exported = is_export({**manifest, "parts": parts})
    check_destination(folder, exported=exported)
    if not folder.is_dir():
        try:
            with atomic_folder(folder) as staging:
                _write_in_place(staging, manifest, parts, card)
            return
        except OSError as error:
            if error.errno not in (errno.ENOTEMPTY, errno.EEXIST):
                raise
        check_destination(folder, exported=exported)  # Another save made the folder first.
    with locked(folder):
        _write_in_place(folder, manifest, parts, card)


def read_folder(folder: Path) -> tuple[dict[str, Any], dict[str, bytes]]:
    """Takes no lock, so a read-only folder opens. If a save replaces the model meanwhile, it reads the new one."""
    while True:
        before = _edition(folder)
        try:
            manifest, parts = _read(folder)
        except InputError:
            if _edition(folder) == before:
                raise
            continue
        if was_interrupted(manifest.get("held_out")):
            log.warning(f"The model in {folder} is unfinished. {UNFINISHED}")
        return manifest, parts


def damaged(folder: Path, reason: str) -> InputError:
    return InputError(f"The model in {folder} is damaged ({reason}). Restore it from a copy, or train it again.")


def _read(folder: Path) -> tuple[dict[str, Any], dict[str, bytes]]:
    manifest = _manifest(folder)
    if manifest["version"] > VERSION:
        raise InputError(
            f"{folder} was saved by a newer whyword (format {manifest['version']}; this one reads up to {VERSION}). "
            "Upgrade whyword."
        )
    parts = {}
    for part, digest in manifest["parts"].items():
        path = folder / _stored_name(part, digest)
        try:
            parts[part] = path.read_bytes()
        except OSError as error:
            raise damaged(folder, f"{path.name}: {error.strerror}") from error
        if hashlib.sha256(parts[part]).hexdigest() != digest:
            raise damaged(folder, f"{path.name} does not match its checksum")
    return manifest, parts


def _write_in_place(folder: Path, manifest: Mapping[str, Any], parts: Mapping[str, bytes], card: str) -> None:
    digests = {part: hashlib.sha256(content).hexdigest() for part, content in parts.items()}
    old, new = listed_files(folder), {_stored_name(part, digest) for part, digest in digests.items()}
    try:
        for part, content in parts.items():
            with atomic_file(folder / _stored_name(part, digests[part]), "wb") as file:
                file.write(content)
        earlier = (folder / CARD).read_text("utf-8-sig", "surrogateescape") if (folder / CARD).exists() else ""
        with atomic_file(folder / CARD, errors="surrogateescape") as card_file:
            card_file.write(with_notes(card, earlier))
            card_file.flush()
            with atomic_file(folder / MANIFEST) as file:
                json.dump({"format": FORMAT, "version": VERSION, **manifest, "parts": digests}, file, indent=1)
    finally:  # Whichever list is now in force, the other one's parts go.
        for name in (old | new | _abandoned(folder, old | new)) - listed_files(folder):
            (folder / name).unlink(missing_ok=True)


def _left_by_a_save(name: str) -> bool:
    return bool(name == LOCK or TEMPORARY.fullmatch(name) or _STORED.fullmatch(name))


def _abandoned(folder: Path, known: set[str]) -> set[str]:
    """What killed saves left: files that are named like the `known` parts, and hold what their names say."""
    families = {name.partition(".")[0] for name in known}
    found = set()
    for name in set(os.listdir(folder)) - known:
        if (stored := _STORED.fullmatch(name)) and stored["family"] in families and (folder / name).is_file():
            if hashlib.sha256((folder / name).read_bytes()).hexdigest().startswith(stored["checksum"]):
                found.add(name)
        elif TEMPORARY.fullmatch(name) and name.split(".")[1] in {*families, Path(CARD).stem, Path(MANIFEST).stem}:
            found.add(name)
    return found


def _edition(folder: Path) -> tuple[int, int] | None:
    """Changes with every save."""
    try:
        status = (folder / MANIFEST).stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns


def _stored_name(part: str, digest: str) -> str:
    stem, _, suffix = part.rpartition(".")
    return f"{stem}.{digest[:12]}.{suffix}"


def _manifest(folder: Path) -> dict[str, Any]:
    if not folder.is_dir():
        raise InputError(f"There is no model folder at {folder}. Check the path, or train one with `whyword train`.")
    if not (folder / MANIFEST).is_file():
        raise InputError(f"{folder} is not a whyword model, or is damaged: it has no {MANIFEST}.")
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        sound = manifest["format"] == FORMAT and isinstance(manifest["version"], int)
        if manifest["version"] > VERSION:  # Its list may have another shape.
            manifest["parts"] = {}
        sound &= all(_PART.fullmatch(p) and re.fullmatch("[0-9a-f]{64}", d) for p, d in manifest["parts"].items())
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        sound = False
    if not sound:
        raise damaged(folder, f"{MANIFEST} cannot be read")
    return manifest
