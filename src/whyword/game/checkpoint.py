"""The file from which an unfinished run resumes."""

import hashlib
import pickle
from pathlib import Path
from typing import Any

import torch

from whyword.disk.atomic import atomic_file, check_output
from whyword.errors import InputError
from whyword.scorers.architecture import architecture_of
from whyword.settings import Settings
from whyword.text.downloads import INSTEAD_OF_ENCODER, INSTEAD_OF_VECTORS, model_files, model_folder


class ForeignCheckpoint(InputError):
    """The file is a sound checkpoint of another run."""


def sources_digest(settings: Settings) -> str:
    """Of the contents of the vectors and the encoder. The settings hold only their names, which may stay the same."""
    files = []
    if settings.vectors != "corpus":
        path = Path(settings.vectors).expanduser()
        files += [path] if path.is_file() else model_files(model_folder(settings.vectors, instead=INSTEAD_OF_VECTORS))
    if architecture_of(settings.encoder).name == "pretrained":
        files += model_files(model_folder(settings.encoder, instead=INSTEAD_OF_ENCODER))
    digest = hashlib.sha256()
    for file in files:
        try:
            with file.open("rb") as opened:
                digest.update(hashlib.file_digest(opened, "sha256").digest())
        except OSError as error:
            raise InputError(f"Cannot read {file}: {error.strerror}.") from error
    return digest.hexdigest()


class CheckpointFile:
    """`run` stands for the data, vectors, settings and seed. Only the same run may resume or overwrite the file."""

    def __init__(self, path: Path, run: str) -> None:
        check_output(path)
        self.path, self.run = path, run
        self._found = self._read() if path.exists() else None

    def load(self) -> dict[str, Any] | None:
        found, self._found = self._found, None
        return found

    def save(self, state: dict[str, Any]) -> None:
        with atomic_file(self.path, "wb") as file:
            try:
                torch.save({"run": self.run, "state": state}, file)
            except RuntimeError as error:  # torch's way of reporting a failed write
                raise OSError(f"Could not write {self.path}. Is the disk full?") from error

    def _read(self) -> dict[str, Any]:
        try:
            saved = torch.load(self.path, map_location="cpu", weights_only=True)
            run, state = saved["run"], saved["state"]
        except (RuntimeError, OSError, EOFError, LookupError, TypeError, pickle.UnpicklingError) as error:
            raise InputError(f"{self.path} is not a whyword checkpoint, or is damaged. Move it away.") from error
        if run != self.run:
            raise ForeignCheckpoint(
                f"{self.path} belongs to a run with other data, vectors, encoder, settings, seed or release. "
                "Repeat that run's command to resume it, or delete the file to start afresh."
            )
        return state
