"""Read the benchmark sets, which `python -m benchmarks.data` builds. docs/data.md describes them."""

import json
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.cebab import ASPECTS, entangled, star_ratings, three_aspects, tinged
from whyword import read_table
from whyword.io.tables import Table

KEEP = {  # how much of dev the reference spans cover
    "restaurants-service": 0.34,
    "aspects": 0.10,
    "entangled": 0.10,
    "mixed": 0.22,
    "movies": 0.06,
    "tweets": 0.28,
    "banking77": 0.4,
    "yelp_hat": 0.12,
}
JOBS = ("cfpb", "ag_news", "trec", "gnad", "waimai", "yelp_hat")
MESSY = ("issues", "screening")  # They have no dev rows.
SEVERAL: dict[str, dict[str, Any]] = {  # with the unit and the size of their reference spans
    "hoc": {"unit": "sentence", "keep": 0.25},
    "unfair_tos_en": {"unit": "sentence", "keep": 0.33},
    "visd4sa": {"keep": 0.21},
    "goemotions": {},
    "vihos": {"background": "clean", "unit": "word", "keep": 0.29},
}
NOT_ENGLISH = ("gnad", "waimai", "visd4sa", "vihos")
COMPOSED: dict[str, Callable[[Path, str], list[dict[str, Any]]]] = {
    "entangled": entangled,
    "tinged": tinged,
    "three-aspects": three_aspects,
    **{f"three-aspects-{aspect}": partial(three_aspects, aspect=aspect) for aspect in ASPECTS},
}
_MADE_FROM = {name: ["restaurants-service", "cebab"] for name in COMPOSED}


@dataclass(frozen=True)
class Parts:
    train: Table
    dev: Table | None
    test: Table


def read_set(data: Path, name: str) -> Parts:
    require(data, name)
    folder = data / name
    if name == "banking77":
        return Parts(read_table(folder / "train.csv"), None, read_table(folder / "test.csv"))
    if name in MESSY:
        train, test = (read_table(folder / f"{part}.jsonl", text="text", label="label") for part in ("train", "test"))
        return Parts(train, None, test)
    if name == "semeval2010_task8":
        train, test = (read_table(folder / file, format="semeval") for file in ("TRAIN_FILE.TXT", "TEST_FILE_FULL.TXT"))
        return Parts(train, None, test)
    if name == "duplicates":
        files = ("train_random.txt", "dev.txt", "test.txt")
        return Parts(*(read_table(folder / file, format="askubuntu") for file in files))
    if name == "cebab":
        return Parts(
            *(_table(star_ratings(data, part), regression=True) for part in ("train_exclusive", "dev", "test"))
        )
    if name in COMPOSED:
        return Parts(*(_table(COMPOSED[name](data, part)) for part in ("train", "dev", "test")))
    if name in ("beer", "beer-single"):
        return _beer(data, name)
    return Parts(*(read_table(folder / f"{part}.jsonl") for part in ("train", "dev", "test")))


def reference_settings(name: str) -> dict[str, Any]:
    """The size of the set's human spans and, where it is known, their unit. Empty for a set without them."""
    if name in SEVERAL:
        return SEVERAL[name]
    return ({"keep": KEEP[name]} if name in KEEP else {}) | ({"unit": "word"} if name == "yelp_hat" else {})


def descriptions_of(name: str) -> dict[str, str]:
    """A model wrote them, in one go. Empty for a set that has none."""
    return dict(json.loads((Path(__file__).parent / "data" / "descriptions.json").read_bytes()).get(name, {}))


def require(data: Path, name: str) -> None:
    """End the program, saying what to do, if the set is not there."""
    if name.startswith("beer"):
        return
    if missing := [own for own in _MADE_FROM.get(name, [name]) if not (data / own).is_dir()]:
        sys.exit(f"{data} has no {missing[0]}. Run python -m benchmarks.data, or name another folder with --data.")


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


def _table(rows: list[dict[str, Any]], *, regression: bool = False) -> Table:
    with tempfile.TemporaryDirectory() as scratch:
        (Path(scratch) / "rows.json").write_text(json.dumps(rows))
        return read_table(Path(scratch) / "rows.json", regression=regression)
