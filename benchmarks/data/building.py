"""Write a set's files, and check them against those behind the published figures."""

import gzip
import hashlib
import json
import zlib
from pathlib import Path

from benchmarks.data.catalogue import Recipe
from benchmarks.data.sources import download
from whyword.disk.atomic import atomic_file

CHECKSUMS: dict[str, dict[str, str]] = json.loads(Path(__file__).with_name("checksums.json").read_bytes())


def build(recipe: Recipe, folder: Path) -> None:
    files = recipe.build(*map(download, recipe.sources))
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        with atomic_file(folder / name, "wb") as file:
            file.write(content)


def differing(folder: Path, checksums: dict[str, str]) -> list[str]:
    """The files that are missing or not as they should be."""
    return [name for name, expected in checksums.items() if checksum(folder / name) != expected]


def checksum(path: Path) -> str | None:
    """SHA-256, or None if the file cannot be read. Compressors differ, so a .gz file is unpacked first."""
    try:
        content = path.read_bytes()
        return hashlib.sha256(gzip.decompress(content) if path.suffix == ".gz" else content).hexdigest()
    except (OSError, EOFError, zlib.error):
        return None
