"""The benchmark sets. docs/benchmarks.md gives their sources and the layout of the data folder."""

import runpy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from whyword import Explanation, read_table
from whyword.io.tables import Table

KEEP = {"restaurants-service": 0.34, "aspects": 0.10, "mixed": 0.22, "movies": 0.06, "tweets": 0.28, "banking77": 0.4}


@dataclass(frozen=True)
class Parts:
    train: Table
    dev: Table | None
    test: Table


def read_set(data: Path, name: str) -> Parts:
    folder = data / name
    if name == "banking77":
        return Parts(read_table(folder / "train.csv"), None, read_table(folder / "test.csv"))
    if name == "semeval2010_task8":
        train, test = (read_table(folder / file, format="semeval") for file in ("TRAIN_FILE.TXT", "TEST_FILE_FULL.TXT"))
        return Parts(train, None, test)
    if name == "duplicates":
        files = ("train_random.txt", "dev.txt", "test.txt")
        return Parts(*(read_table(folder / file, format="askubuntu") for file in files))
    if name == "cebab":
        return Parts(*(_star_ratings(folder, part) for part in ("train_exclusive", "dev", "test")))
    if name in ("beer", "beer-single"):
        return _beer(data, name)
    return Parts(*(read_table(folder / f"{part}.jsonl") for part in ("train", "dev", "test")))


def subset(table: Table, rows: list[int]) -> Table:
    columns: dict[str, Any] = {
        name: getattr(table, name) for name in ("texts", "labels", "groups", "rationales", "records")
    }
    return replace(table, **{name: column and [column[row] for row in rows] for name, column in columns.items()})


def outside_score(data: Path, test: Table, found: list[Explanation]) -> dict[str, float]:
    """The figures of the score.py beside the data folder, which knows nothing of whyword."""
    gold = [{"text": r.text, "label": r.label, "rationale": r.rationale} for r in test.records]
    return runpy.run_path(str(data.parent / "score.py"))["score"](gold, [one.to_dict() for one in found])


def _beer(folder: Path, layout: str) -> Parts:
    """Lei et al.'s files, for appearance. The annotated reviews test the multi-aspect task."""

    def read(part: str) -> Table:
        plain = folder / f"reviews.aspect0.{part}.txt"
        path = plain if plain.exists() else plain.with_name(f"{plain.name}.gz")
        return read_table(path, format=layout, aspect="appearance", balance=True)

    if layout == "beer-single":
        return Parts(read("train"), None, read("heldout"))
    return Parts(
        read("train"), read("heldout"), read_table(folder / "annotations.json", format="beer", aspect="appearance")
    )


def _star_ratings(folder: Path, part: str) -> Table:
    import json
    import tempfile
    import zipfile

    with zipfile.ZipFile(folder / "CEBaB-v1.1.zip") as archive:
        member = next(name for name in archive.namelist() if name.endswith(f"/{part}.json") and "__MACOSX" not in name)
        reviews = json.loads(archive.read(member))
    rated = [
        {"text": r["description"], "label": r["review_majority"]} for r in reviews if r["review_majority"].isdigit()
    ]
    with tempfile.TemporaryDirectory() as scratch:
        (Path(scratch) / "stars.json").write_text(json.dumps(rated))
        return read_table(Path(scratch) / "stars.json", regression=True)
