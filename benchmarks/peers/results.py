"""One method's figures on one set, and the JSONL file that collects them."""

import json
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

from .sets import read_rows


@dataclass(frozen=True, kw_only=True)
class Result:
    """Scores are fractions and times are CPU seconds."""

    set: str
    method: str
    seed: int
    scores: dict[str, float]  # on test; `f1` is missing where only the sample was explained
    train_seconds: float
    best_f1: float  # in hindsight: the highest test F1 of any checkpoint or smoothing width
    best_f1_seconds: float  # training time up to that checkpoint
    texts_per_second: float
    settings: str
    versions: dict[str, str]
    curve: list[dict[str, Any]] = field(default_factory=list)  # one entry per checkpoint or smoothing width


def versions(*packages: str) -> dict[str, str]:
    return {package: version(package) for package in packages}


def append_result(path: Path, result: Result) -> None:
    with path.open("a", encoding="utf-8") as lines:
        lines.write(json.dumps(asdict(result)) + "\n")


def read_results(path: Path) -> dict[tuple[str, str], Result]:
    """The latest result of each set and method."""
    return {(row["set"], row["method"]): Result(**row) for row in read_rows(path)}
