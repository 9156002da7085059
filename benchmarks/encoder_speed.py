"""`explain` with encoder="frozen", beside one bfloat16 pass of the same encoder: python -m benchmarks.encoder_speed

Times are CPU seconds on one thread: the least of three turns, in which the methods alternate.
"""

import argparse
import os
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.data import FOLDER
from benchmarks.runs import print_table
from benchmarks.sets import read_set

CHARACTERS = 50_000  # of test texts in one turn, about


def row(name: str, options: argparse.Namespace) -> list[str]:
    from benchmarks.peers.encoder import ENGLISH, Reader
    from whyword import RationaleClassifier, load

    parts, plain = read_set(options.data, name), Reader(ENGLISH)
    plain.network.bfloat16()
    model = RationaleClassifier(encoder="frozen")
    model.fit(parts.train.texts, parts.train.labels, cache=options.cache)
    with tempfile.TemporaryDirectory() as scratch:
        model.export(scratch)
        methods: list[Callable[[list[str]], object]] = [partial(plain.means, remember=False), model.explain]
        methods.append(load(scratch).explain)
    texts = parts.test.texts[:: max(1, sum(map(len, parts.test.texts)) // CHARACTERS)]

    def seconds(method: Callable[[list[str]], object]) -> float:
        started = time.process_time()
        method(texts)
        return time.process_time() - started

    yardstick, *ours = map(min, zip(*(list(map(seconds, methods)) for _ in range(3)), strict=True))
    words = sum(len(text.split()) for text in texts) / len(texts)
    cells = [f"{len(texts) / own:,.0f} ({yardstick / own:.1f}×)" for own in ours]
    return [name, f"{words:.0f}", f"{len(texts) / yardstick:,.0f}", *cells]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=FOLDER)
    parser.add_argument("--sets", nargs="+", default=["trec", "ag_news", "issues"])
    parser.add_argument("--cache", type=Path, help="a folder for the states that training reads")
    options = parser.parse_args()
    os.environ["OMP_NUM_THREADS"] = "1"  # before torch is imported
    header = ["Set", "Words a text", "One bfloat16 pass, texts a second", "`explain`", "Exported"]
    print_table(header, (row(name, options) for name in options.sets))


if __name__ == "__main__":
    main()
