"""How time and memory grow with the input: python -m benchmarks.scaling

Each command runs in its own process, on one thread. Larger inputs are made by recombining mixed's sentences.
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.data import FOLDER
from benchmarks.runs import print_table
from whyword import read_table
from whyword.io.tables import Table


def write_rows(path: Path, source: Table, rows: int, length: float) -> int:
    """Each text is one of `source` with sentences of others added, or a part of it. Gives the number of words."""
    rng = random.Random(0)
    sentences = [re.split(r"(?<=[.!?]) ", text) for text in source.texts]
    words = 0
    with path.open("w") as file:
        for row in range(rows):
            own = sentences[row % len(source)]
            parts = rng.sample(own, max(1, round(len(own) * min(length, 1))))
            parts += [rng.choice(rng.choice(sentences)) for _ in range(round(len(own) * max(length - 1, 0)))]
            text = " ".join(rng.sample(parts, len(parts)))
            words += len(text.split())
            file.write(json.dumps({"text": f"{text} #{row}", "label": source.labels[row % len(source)]}) + "\n")
    return words + rows


def cost(*arguments: object) -> tuple[float, float]:
    """CPU seconds and peak megabytes of a whyword command."""
    command = [sys.executable, "-m", "whyword", *map(str, arguments)]
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    process = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{command} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def measurements(source: Table, scratch: Path) -> Iterator[list[object]]:
    sizes = [(len(source), 1.0), (10 * len(source), 1.0), (1000, 1.0), (1000, 10.0)]
    plans = [(command, *size) for size in sizes for command in ("train", "explain")]
    plans += [("explain", 100_000, 0.1), ("explain", 1_000_000, 0.1)]
    for number, (command, rows, length) in enumerate(plans):
        words = write_rows(scratch / "rows.jsonl", source, rows, length)
        if command == "train":
            seconds, peak = cost("train", scratch / "rows.jsonl", "--out", scratch / f"model{number}")
        else:
            seconds, peak = cost("explain", scratch / "model0", scratch / "rows.jsonl")
        yield [command, f"{rows:,}", f"{words / rows:.0f}", f"{seconds:.0f}", f"{peak:,.0f}"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=FOLDER)
    mixed = read_table(parser.parse_args().data / "mixed" / "train.jsonl")
    with tempfile.TemporaryDirectory() as folder:
        print_table(["Command", "Rows", "Words a row", "CPU seconds", "Peak MB"], measurements(mixed, Path(folder)))
