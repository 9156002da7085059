"""Run the chosen methods on the chosen sets, append their results to a JSONL file, and print its tables."""

import argparse
import os
import sys
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path

from .results import Result, append_result, read_results
from .sets import SETS, BenchmarkSet, load_set
from .table import METHODS, tables

HERE = Path(__file__).parent
BUDGETS = {"aspects": 1200.0, "restaurants-service": 240.0}  # CPU seconds of training for each of FR and MCD
PACKAGES = {"fr": "pyhighlights", "mcd": "pyhighlights", "lime": "lime", "shap": "shap", "ig": "captum"}
THREAD_LIMITS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "RAYON_NUM_THREADS",
)


def run(data: BenchmarkSet, methods: Sequence[str], seed: int, budget: float) -> Iterator[Result]:
    """Each method is imported when its turn comes, so a row needs only its own packages."""
    black_box = None
    for method in methods:
        print(f"{data.name}: {METHODS[method]}", file=sys.stderr)
        if method == "whyword":
            from . import ours

            yield ours.run(data, seed=seed)
        elif method == "tfidf":
            from . import tfidf

            yield tfidf.run(data, seed=seed)
        elif method in ("fr", "mcd"):
            from . import highlights

            yield highlights.run(data, method, seed=seed, budget=budget)
        else:
            from . import attributions, minilm

            black_box = black_box or minilm.FineTuned(data, seed)
            yield attributions.run(data, method, black_box, seed=seed)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.peers", description=__doc__)
    parser.add_argument("--data", type=Path, help="folder of the sets, with score.py beside it; omit to only print")
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    parser.add_argument("--results", type=Path, default=HERE / "results.jsonl", help="a row's last line counts")
    parser.add_argument("--budget", type=float, help="CPU seconds of training for each run of FR and MCD")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    if options.budget is not None and not options.budget > 0:
        parser.error("--budget must be a positive number of seconds")
    needed = {PACKAGES[method] for method in options.methods if method in PACKAGES and options.data}
    if missing := sorted(package for package in needed if not find_spec(package)):
        parser.error(f"not installed: {', '.join(missing)}. Run pip install -r {HERE / 'requirements.txt'}")
    try:  # whatever can be wrong with the files shows before the first long run
        sets = [load_set(options.data, name) for name in options.sets] if options.data else []
        options.results.open("a" if sets else "r").close()
    except OSError as error:
        parser.error(f"cannot open {error.filename}: {error.strerror}. Check --data and --results")

    os.environ.update(dict.fromkeys(THREAD_LIMITS, "1"))  # read when a method first imports its libraries
    for data in sets:
        for result in run(data, options.methods, options.seed, options.budget or BUDGETS[data.name]):
            append_result(options.results, result)
    print(tables(read_results(options.results)))


if __name__ == "__main__":
    main()
