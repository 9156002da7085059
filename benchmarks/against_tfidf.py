"""Speed on cfpb beside TF-IDF in one run, and then on a million short rows: python -m benchmarks.against_tfidf

Run it on a quiet machine, with OMP_NUM_THREADS=1. Times are wall-clock seconds. The million rows need Linux.
"""

import argparse
import csv
import os
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

from benchmarks.baseline import tfidf_pipeline
from benchmarks.data import FOLDER
from benchmarks.runs import print_table
from benchmarks.sets import read_set
from benchmarks.speed import seconds, with_new_words
from whyword import RationaleClassifier


def ratios(data: Path) -> None:
    """whyword remembers the words that it has met, so its first call on the test rows is timed apart."""
    parts = read_set(data, "cfpb")
    train, texts = (parts.train.texts, parts.train.labels), parts.test.texts
    RationaleClassifier(encoder="ngrams").fit(train[0][:100], train[1][:100]).explain(train[0])  # loads and compiles
    pipeline, model = tfidf_pipeline(), RationaleClassifier()
    times = {"`fit`": (seconds(pipeline.fit, *train), seconds(model.fit, *train))}
    theirs = statistics.median(seconds(pipeline.predict, texts) for _ in range(3))
    times["`explain`, the first time"] = theirs, seconds(model.explain, texts)
    times["`explain`, once it knows the words"] = theirs, min(seconds(model.explain, texts) for _ in range(3))
    rows = ([call, f"{tfidf:.2f}", f"{ours:.2f}", f"{ours / tfidf:.2f}"] for call, (tfidf, ours) in times.items())
    print_table(["Call", "TF-IDF", "whyword", "Ratio"], rows)


def many_rows(data: Path, counts: list[int], scratch: Path) -> None:
    """The openings of ag_news's texts, over and over, each time with one word that is new."""
    parts = read_set(data, "ag_news")
    RationaleClassifier().fit(parts.train.texts, parts.train.labels).save(scratch / "model")
    short = [" ".join(text.split()[:14]) for text in parts.test.texts]

    def row(count: int, cores: int) -> list[object]:
        with (scratch / "rows.csv").open("w", newline="") as file:
            texts = with_new_words(list(islice(cycle(short), count)), len(short))
            csv.writer(file).writerows([text] for text in ("text", *texts))
        allowed = ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))
        command = ["taskset", "-c", allowed, sys.executable, "-m", "whyword", "explain", "model", "rows.csv"]
        threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"), str(cores))
        started = time.perf_counter()
        with subprocess.Popen(command, cwd=scratch, env=os.environ | threads, stdout=subprocess.DEVNULL) as process:
            peak = 0
            while process.poll() is None:  # The child's own peak. `getrusage` would count this process's too.
                status = Path(f"/proc/{process.pid}/status").read_text()
                peak = int(status.partition("VmHWM:")[2].partition("kB")[0] or peak)
                time.sleep(0.1)
        if process.returncode:
            raise RuntimeError(f"{command} failed")
        return [f"{count:,}", cores, f"{time.perf_counter() - started:.0f}", f"{peak / 1024:.0f}"]

    runs = [(counts[0], 1), *((count, cores) for count in counts[1:] for cores in (1, 2))]
    print_table(["Rows", "Cores", "Seconds", "Peak MB"], (row(*run) for run in runs))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=FOLDER)
    parser.add_argument("--rows", type=int, nargs="*", default=[100_000, 1_000_000])
    options = parser.parse_args()
    ratios(options.data)
    if options.rows:
        with tempfile.TemporaryDirectory() as folder:
            many_rows(options.data, options.rows, Path(folder))
