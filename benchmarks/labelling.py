"""The labelling page: python -m benchmarks.labelling loop | wrong | speed

loop: a simulated person gives the true label of whatever the page shows. Each seed has its own sample of the rows.
wrong: a tenth of the labels are changed at random, and the first tenth of the queue is read.
speed: the real command, over HTTP, on news texts.
"""

import json
import logging
import statistics
import subprocess
import sys
import tempfile
import time
from argparse import Namespace
from pathlib import Path
from typing import Any
from urllib.request import urlopen

import numpy as np
from sklearn.model_selection import KFold, cross_val_predict

from benchmarks.baseline import tfidf_pipeline
from benchmarks.runs import Result, mean, print_table, recorded, run_table, spread
from benchmarks.sets import read_set
from whyword import read_table
from whyword.io.output import write_jsonl
from whyword.label.learner import Learner
from whyword.label.lesson import Lesson, Row
from whyword.label.opening import open_session
from whyword.label.server import Request, act
from whyword.label.session import DRAW_EVERY, FAIR_ROWS, Session
from whyword.label.training import Trainer

POOL, ROUND, STOPS = 2000, 50, (100, 200, 400)
ORDERS = {"page": "The page", "random": "Random", "all": "Random, none kept for measuring"}


def loop(options: Namespace) -> None:
    def rows(name: str) -> list[list[str]]:
        found = _seeded("loop", name, options, _simulate)
        return [[name, words, *(spread(found, f"{order} {stop}") for stop in STOPS)] for order, words in ORDERS.items()]

    sets = options.sets or ["ag_news", "cfpb", "trec"]
    print_table(["Set", "Order", *(f"{stop} labels" for stop in STOPS)], (row for name in sets for row in rows(name)))


def wrong(options: Namespace) -> None:
    for name in options.sets or ["cfpb"]:
        found = _seeded("wrong", name, options, _find_wrong)
        columns = [key for key in found[0] if key != "run"]
        print_table(["Set", *columns], [[name, *(spread(found, key, scale=1) for key in columns)]])


def speed(options: Namespace) -> None:
    runs = (
        {"labelling": "speed", "rows": rows, "given": given} for rows, given in [(5000, 0), (5000, 4000), (100_000, 0)]
    )
    found = [recorded(run, options, _time, run, options.data) for run in runs]
    columns = [key for key in found[0] if key != "run"]
    rows = ([own["run"]["rows"], own["run"]["given"], *(mean([own], key, scale=1) for key in columns)] for own in found)
    print_table(["Rows", "Labelled before", *columns], rows)


def _seeded(table: str, name: str, options: Namespace, perform: Any) -> list[Result]:
    runs = ({"labelling": table, "set": name, "seed": seed} for seed in range(options.seeds))
    return [recorded(run, options, perform, run, options.data) for run in runs]


def _written(folder: str, texts: list[str], labels: list[Any]) -> Path:
    with (path := Path(folder) / "data.jsonl").open("w", encoding="utf-8") as file:
        write_jsonl(({"text": text, "label": label} for text, label in zip(texts, labels, strict=True)), file)
    return path


def _session(folder: str, texts: list[str], labels: list[Any]) -> Session:
    return open_session(read_table(_written(folder, texts, labels), labelled=None), Path(folder), {})


def _ask(session: Session, action: str, **details: Any) -> Any:
    with session.lock:
        act(session, Request.model_validate({"action": action, **details}))
        return session.state("tab", "useful")["row"]


def _simulate(run: Result, data: Path) -> Result:
    logging.getLogger("whyword").setLevel(logging.ERROR)
    parts, result = read_set(data, run["set"]), {}
    pool = parts.train.take(np.random.default_rng(run["seed"]).permutation(len(parts.train))[:POOL].tolist())
    truth = {text: [("", label)] for text, label in zip(pool.texts, pool.labels, strict=True)}
    with tempfile.TemporaryDirectory() as folder:
        session = _session(folder, pool.texts, [None] * len(pool))
        for name, words in json.loads((data / "descriptions.json").read_text())[run["set"]].items():
            _ask(session, "class", new=("", name), words=words)
        trainer = Trainer(session, Learner())
        for given in range(1, STOPS[-1] + 1):
            row = _ask(session, "next")
            _ask(session, "answer", row=row["number"], choices=truth[row["texts"][0]])
            if given >= FAIR_ROWS and given % ROUND == 0:
                trainer.step()
            if given in STOPS:
                result[f"page {given}"] = trainer.learner.model.score(parts.test.texts, parts.test.labels)
        page, learner = trainer.learner.lesson, Learner()
    for stop in STOPS:
        for order, kept in ("random", stop // DRAW_EVERY), ("all", 0):
            rows = [Row(text, truth[text]) for text in pool.texts[:stop]]
            learner.learn(Lesson(page.kind, page.settings, page.classes, rows[kept:], rows[:kept], pool.texts[stop:]))
            result[f"{order} {stop}"] = learner.model.score(parts.test.texts, parts.test.labels)
    return result


def _find_wrong(run: Result, data: Path) -> Result:
    table, rng = read_set(data, run["set"]).train, np.random.default_rng(run["seed"])
    texts, (names, codes) = table.texts, np.unique(table.labels, return_inverse=True)
    changed = rng.permutation(len(texts))[: len(texts) // 10]
    codes[changed] = (codes[changed] + rng.integers(1, len(names), len(changed))) % len(names)
    started, planted = time.process_time(), {texts[row] for row in changed}
    with tempfile.TemporaryDirectory() as folder:
        session = _session(folder, texts, names[codes].tolist())
        Trainer(session, Learner(), "ngrams").doubt()
        queue = [session.project.texts[row] for row in session.doubted or {}]
    found = {"Changed": len(changed), "The queue": len(planted.intersection(queue[: len(changed)]))}
    seconds, folds = time.process_time() - started, KFold(5, shuffle=True, random_state=run["seed"])
    for name, characters in ("TF-IDF of words", False), ("with characters", True):
        scores = cross_val_predict(
            tfidf_pipeline(characters=characters), texts, codes, cv=folds, method="decision_function"
        )
        given = np.eye(len(names), dtype=bool)[codes]
        rankings = scores[given], scores[given] - np.where(given, -np.inf, scores).max(axis=1)
        found[name] = max(int(np.isin(np.argsort(own)[: len(changed)], changed).sum()) for own in rankings)
    return found | {"CPU seconds": seconds}


def _time(run: Result, data: Path) -> Result:
    """Each round gives ten answers, the last of them while training is under way."""
    news, rng = read_set(data, "ag_news").train, np.random.default_rng(0)
    others = rng.integers(len(news), size=int(run["rows"]))  # A repeated text gets the start of another.
    rows = [(row % len(news), news.texts[other][:40] * (row >= len(news))) for row, other in enumerate(others)]
    truth = {f"{news.texts[row]} {more}": news.labels[row] for row, more in rows}
    labels = [label if row < run["given"] else None for row, label in enumerate(truth.values())]
    with tempfile.TemporaryDirectory() as folder:
        table = _written(folder, list(truth), labels)
        command = [sys.executable, "-m", "whyword", "label", str(table), "--out", folder]
        started, waits, lags = time.perf_counter(), [], []
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            assert process.stdout
            url, opened = process.stdout.readline().strip().replace("/?", "/api?"), time.perf_counter() - started

            def ask(action: str, **details: Any) -> Any:
                return json.load(urlopen(url, json.dumps({"action": action, **details}).encode()))

            try:
                for name in () if run["given"] else sorted(set(news.labels)):
                    ask("class", new=("", name))
                for _ in range(11):
                    state = ask("next")
                    for _ in range(10):
                        time.sleep(0.05)
                        row, started = state["row"], time.perf_counter()
                        state = ask("answer", row=row["number"], choices=[("", truth[row["texts"][0]])])
                        waits.append(1000 * (time.perf_counter() - started))
                    while ask("state")["row"]["learned"] < state["clock"] and time.perf_counter() < started + 60:
                        time.sleep(0.1)
                    lags.append(time.perf_counter() - started)
            finally:
                process.terminate()
    return {
        "Opens (s)": opened,
        "Next row, median (ms)": statistics.median(waits),
        "99th percentile": np.percentile(waits, 99),
        "New suggestions, median (s)": statistics.median(lags[1:]),  # The first round loads the libraries.
        "Slowest": max(lags[1:]),
    }


if __name__ == "__main__":
    run_table(__doc__, {"loop": loop, "wrong": wrong, "speed": speed})
