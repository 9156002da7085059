"""Train and test one model in a process of its own, record the result, and print tables of results."""

import argparse
import json
import multiprocessing
import os
import resource
import statistics
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from benchmarks.data import FOLDER
from whyword.disk.atomic import atomic_file

Result = dict[str, Any]

_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS")
_PRELOADED = [  # so that no run is timed while it imports them
    "benchmarks.sets",
    "whyword.classifier",
    "whyword.train.measuring",
    "torch._dynamo",
    "transformers.models.auto.modeling_auto",
    "transformers.models.bert.modeling_bert",
]


@dataclass(frozen=True)
class Run:
    set: str
    settings: dict[str, Any] = field(default_factory=dict)
    seed: int = 0
    marked: int | None = None  # Give this many rows their human spans.


def arguments(description: str | None, *, seeds: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, default=FOLDER, help="the data folder (default: %(default)s)")
    parser.add_argument("--seeds", type=int, default=seeds)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument(
        "--results", type=Path, default=Path("results/runs.jsonl"), help="runs found here are not repeated"
    )
    parser.add_argument("--models", type=Path, help="save the models under this folder")
    return parser


def run_table(description: str | None, tables: Mapping[str, Callable[[argparse.Namespace], None]]) -> None:
    """Print the table that the command line names, or else the first."""
    parser = arguments(description, seeds=3)
    parser.add_argument("table", choices=tables, nargs="?", default=next(iter(tables)))
    parser.add_argument("--sets", nargs="+")
    parser.add_argument("--cache", type=Path, help="few_labels keeps the encoder's states here, which lowers its times")
    options = parser.parse_args()
    tables[options.table](options)


def measure(runs: Iterable[Run], options: argparse.Namespace) -> list[Result]:
    """Each run's test figures. The results file also keeps its settings, seed and time."""
    return [recorded(asdict(run), options, _perform, run, options.data, options.models) for run in runs]


def recorded(run: Result, options: argparse.Namespace, perform: Callable[..., Result], *arguments: Any) -> Result:
    """The result of `run` from the results file. If it is not there, a new process performs it."""
    key = run | {"threads": options.threads}
    if result := next((result for result in _finished(options.results) if result["run"] == key), None):
        return result
    os.environ |= dict.fromkeys(_THREAD_LIMITS, str(options.threads))
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(_PRELOADED)
    print(f"running {run}", file=sys.stderr)
    options.results.parent.mkdir(parents=True, exist_ok=True)
    with options.results.open("a") as file, ProcessPoolExecutor(1, context) as pool:
        result = {"run": key} | pool.submit(perform, *arguments).result()
        file.write(json.dumps(result) + "\n")
    return result


def forget(results: Path, is_stale: Callable[[Result], bool]) -> None:
    """Take runs out of the results file, so that they are performed again."""
    if results.exists():
        kept = [result for result in _finished(results) if not is_stale(result["run"])]
        with atomic_file(results) as file:
            file.writelines(json.dumps(result) + "\n" for result in kept)


def seeded(name: str, settings: dict[str, Any], options: argparse.Namespace, **extras: Any) -> list[Result]:
    return measure((Run(name, settings, seed, **extras) for seed in range(options.seeds)), options)


def spread(results: Sequence[Result], figure: str, *, scale: float = 100, digits: int = 1) -> str:
    """The mean over seeds, and the lowest and highest."""
    values = [scale * result[figure] for result in results if result.get(figure) is not None]
    if not values:
        return ""
    mean = f"{statistics.fmean(values):.{digits}f}"
    return mean if len(values) == 1 else f"{mean} ({min(values):.{digits}f} to {max(values):.{digits}f})"


def mean(results: Sequence[Result], figure: str, *, scale: float = 100, digits: int = 1) -> str:
    return spread(results, figure, scale=scale, digits=digits).partition(" ")[0]


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Markdown, a row as soon as it is ready."""
    print(f"| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def _finished(results: Path) -> list[Result]:
    return list(map(json.loads, results.read_text().splitlines())) if results.exists() else []


def _perform(run: Run, data: Path, models: Path | None) -> Result:
    import numpy as np

    from benchmarks.scoring import score
    from benchmarks.sets import COMPOSED, JOBS, KEEP, MESSY, SEVERAL, read_set
    from whyword import RationaleClassifier, RationaleRegressor
    from whyword.judge.evaluation import evaluate

    parts = read_set(data, run.set)
    train, dev, test = parts.train, parts.dev, parts.test
    order = np.random.default_rng(run.seed).permutation(len(train)).tolist()
    extras: dict[str, Any] = {}
    if run.marked is not None:
        marked = set([row for row in order if train.rationales[row]][: run.marked])
        extras["rationales"] = [spans if row in marked else None for row, spans in enumerate(train.rationales)]

    kind = RationaleRegressor if isinstance(train.labels[0], float) else RationaleClassifier
    started, cpu = time.perf_counter(), time.process_time()
    model = kind(**run.settings, random_state=run.seed)
    model.fit(train.texts, train.labels, dev=(dev.texts, dev.labels) if dev else None, **extras)
    cost = {
        "seconds": time.perf_counter() - started,
        "cpu_seconds": time.process_time() - cpu,
        "peak_mb": peak_megabytes(),
    }

    model.explain(train.texts[:8])  # Compiling is off the clock.
    cpu, found = time.process_time(), model.explain(test.texts)
    cost["texts_per_second"] = len(found) / (time.process_time() - cpu)

    spans = test.rationales if any(test.rationales) else None
    figures = evaluate(model.model_, test.texts, test.labels, rationales=spans, groups=test.groups, aopc=False)
    if run.set in JOBS:
        figures["greeted_accuracy"] = model.score([f"Good morning. {text}" for text in test.texts], test.labels)
    if run.set in (*KEEP, *JOBS, *MESSY, "clinc", *SEVERAL, *COMPOSED):
        figures |= score(test, found)
    if models is not None and run.marked is None:
        model.save(
            models / "-".join([run.set, *(f"{k}-{Path(str(v)).name}" for k, v in run.settings.items()), str(run.seed)])
        )
    settings = model.model_.decider.settings.model_dump()
    return figures | cost | {"held_out": model.held_out_, "history": model.history_, "settings": settings}
