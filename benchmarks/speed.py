"""Speed on mixed, as ratios to two yardsticks timed in the same run: python -m benchmarks.speed --data FOLDER

Run it on a quiet machine.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import torch
from torch import nn

from benchmarks.runs import print_table
from benchmarks.sets import KEEP
from whyword import load, read_table


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def paper_epoch(lengths: torch.Tensor, batches: int) -> float:
    """Three packed BiLSTMs (100 in, 200 a direction), forward and backward, scaled up from a sample."""
    players = [nn.LSTM(100, 200, bidirectional=True) for _ in range(3)]
    sample = lengths[torch.randperm(len(lengths), generator=torch.Generator().manual_seed(0))].split(40)[:batches]

    def work() -> None:
        for batch in sample:
            words = nn.utils.rnn.pack_padded_sequence(
                torch.randn(int(batch.max()), len(batch), 100), batch, enforce_sorted=False
            )
            for player in players:
                player(words)[0].data.sum().backward()

    return seconds(work) * float(lengths.sum() / torch.cat(sample).sum())


def bare_pass(words: int) -> float:
    """A BiLSTM (256 in, 64 a direction) over ready-made vectors, with no padding."""
    network, batch = nn.LSTM(256, 64, bidirectional=True), torch.randn(100, 64, 256)

    def work() -> None:
        with torch.inference_mode():
            for _ in range(round(words / 6400)):
                network(batch)

    return min(seconds(work) for _ in range(3))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--batches", type=int, default=20, help="how many of the epoch's 182 batches to time")
    options = parser.parse_args()
    folder = options.data / "mixed"
    texts = read_table(folder / "train.jsonl").texts
    lengths = torch.tensor([len(text.split()) for text in texts])

    with tempfile.TemporaryDirectory() as scratch:
        command = [
            sys.executable,
            "-m",
            "whyword",
            "train",
            str(folder / "train.jsonl"),
            "--dev",
            str(folder / "dev.jsonl"),
        ]
        command += ["--keep", str(KEEP["mixed"]), "--out", f"{scratch}/model"]
        training = seconds(lambda: subprocess.run(command, check=True, capture_output=True))
        model = load(f"{scratch}/model")
    epoch = paper_epoch(lengths, options.batches)
    explaining = min(seconds(lambda: model.explain(texts[:7000])) for _ in range(3))
    bare = bare_pass(int(lengths[:7000].sum()))
    print(f"{torch.get_num_threads()} threads on {os.cpu_count()} cores\n")
    rows = [("`whyword train`, start to finish", training, epoch), ("`explain`, 7,000 texts", explaining, bare)]
    print_table(
        ["Work", "Seconds", "Yardstick's seconds", "Ratio"],
        ([name, f"{ours:.1f}", f"{theirs:.1f}", f"{ours / theirs:.2f}"] for name, ours, theirs in rows),
    )


if __name__ == "__main__":
    main()
