"""The benchmark sets, and the scorer that lies beside their folder."""

import json
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.sets import KEEP, scorer

SETS = ("aspects", "restaurants-service")
SAMPLE_ROWS = 40

Row = dict[str, Any]
Span = tuple[int, int]


class Answer(NamedTuple):
    """What a method says about one text."""

    label: str
    spans: list[Span]


@dataclass(frozen=True)
class BenchmarkSet:
    name: str
    keep: float
    train: list[Row]
    dev: list[Row]
    test: list[Row]
    scorer: Callable[[list[Row], list[Row]], dict[str, float]]

    @property
    def classes(self) -> list[str]:
        return sorted({row["label"] for row in self.train})

    def score(self, rows: Sequence[Row], answers: Sequence[Answer]) -> dict[str, float]:
        """Accuracy, balanced accuracy and share and, where the rows have human spans, precision, recall and F1."""
        records = [
            {"label": label, "rationale": [{"start": a, "end": b, "text": row["text"][a:b]} for a, b in spans]}
            for row, (label, spans) in zip(rows, answers, strict=True)
        ]
        return self.scorer(list(rows), records)

    def score_test(self, answers: Sequence[Answer]) -> dict[str, float]:
        """The scores on all of test, and the F1 on the sample that the slow explainers get."""
        chosen = sample(self.test)
        on_sample = self.score([self.test[i] for i in chosen], [answers[i] for i in chosen])
        return self.score(self.test, answers) | {"sample_f1": on_sample["f1"]}


def load_set(folder: Path, name: str) -> BenchmarkSet:
    """Read `folder/name/{train,dev,test}.jsonl`, and take `score` from the `score.py` beside `folder`."""
    train, dev, test = (read_rows(folder / name / f"{split}.jsonl") for split in ("train", "dev", "test"))
    return BenchmarkSet(name, KEEP[name], train, dev, test, scorer(folder))


def read_rows(path: Path) -> list[Row]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def sample(rows: Sequence[Row], size: int = SAMPLE_ROWS) -> list[int]:
    """Positions of rows with human spans, drawn the same way for every method and seed."""
    marked = [position for position, row in enumerate(rows) if row.get("rationale")]
    return random.Random(0).sample(marked, min(size, len(marked)))


def texts(rows: Sequence[Row]) -> list[str]:
    return [row["text"] for row in rows]


def labels(rows: Sequence[Row]) -> list[str]:
    return [row["label"] for row in rows]
