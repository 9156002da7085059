"""Speed through every door, beside a TF-IDF pipeline that is timed in the same run: python -m benchmarks.speed

Run it on a quiet machine. Times are wall-clock seconds. The two models decide the commonest emotion of a goemotions
comment, and the ten commonest. To fill the large file the test comments are repeated, each time with one word that is
new, since whyword remembers the words that it has met.
"""

import argparse
import http.client
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from string import ascii_lowercase
from typing import Any

from benchmarks.baseline import tfidf_pipeline
from benchmarks.data import FOLDER
from benchmarks.runs import print_table
from benchmarks.sets import read_set
from whyword import RationaleClassifier, audit, load, read_table

SINGLE_TEXTS, REQUEST_TEXTS = 200, 1000
Times = dict[str, float]


def seconds(work: Callable[..., object], *arguments: Any) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def each(work: Callable[[list[Any]], object], rows: list[Any]) -> float:
    """The median for one row at a time."""
    return statistics.median(seconds(work, [row]) for row in rows[:SINGLE_TEXTS])


def command(*arguments: object) -> None:
    subprocess.run([sys.executable, "-m", "whyword", *map(str, arguments)], capture_output=True, check=True)


@contextmanager
def server(folder: Path) -> Iterator[Callable[[list[str]], object]]:
    """Gives the function that posts texts to it."""
    call = [sys.executable, "-m", "whyword", "serve", str(folder), "--port", "0"]
    with subprocess.Popen(call, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr is not None
        try:
            address = next(word for line in process.stderr for word in line.split() if word.startswith("http://"))
            connection = http.client.HTTPConnection(address.removeprefix("http://"))

            def post(texts: list[str]) -> None:
                for start in range(0, len(texts), REQUEST_TEXTS):
                    body = json.dumps({"texts": texts[start : start + REQUEST_TEXTS]})
                    connection.request("POST", "/explain", body, {"Content-Type": "application/json"})
                    if (response := connection.getresponse()).status != 200:
                        raise RuntimeError(response.read())
                    response.read()

            yield post
        finally:
            process.terminate()


def with_new_words(texts: list[str], first: int) -> list[str]:
    """From text `first` on, each starts with seven random letters."""
    rng = random.Random(0)
    return texts[:first] + [f"{''.join(rng.choices(ascii_lowercase, k=7))} {text}" for text in texts[first:]]


def doors(folder: Path, one: Path, many: Path, later: list[str]) -> Times:
    """`later` are explained one at a time, after the many."""
    model, table = load(folder), read_table(many)
    texts, labels, out = table.texts, table.labels, many.with_name("out.jsonl")
    model.explain(texts[:REQUEST_TEXTS])  # Compiling is off the clock.
    found: list[Any] = []
    times = {"`explain`": seconds(lambda: found.append(model.explain(texts)))}
    times |= {
        "`verify`": seconds(model.verify, found[0]),
        "`evaluate`": seconds(model.evaluate, texts, labels),
        "`audit`": seconds(audit, model, texts, labels),
        "The report": seconds(found[0].to_html),
        "`whyword explain`": seconds(command, "explain", folder, many, "--out", out),
        "`whyword evaluate`": seconds(command, "evaluate", folder, many),
        "One text: `explain`": each(model.explain, later),
        "One text: `verify`": each(model.verify, found[0]),
        "One text: `whyword explain`": min(seconds(command, "explain", folder, one) for _ in range(3)),
    }
    with server(folder) as post:
        return times | {"The server": seconds(post, texts), "One text: the server": each(post, later)}


def measured(data: Path, rows: int, count: int, scratch: Path) -> list[Times]:
    """For a model of `count` labels: torch's times and the export's. For one label, TF-IDF's come before them."""
    parts = read_set(data, "goemotions")
    names = [name for name, _ in Counter(name for own in parts.train.labels for name in own).most_common(count)]

    def labels_of(table: Any) -> list[Any]:
        kept = ([name for name in own if name in names] for own in table.labels)
        return [own if count > 1 else bool(own) for own in kept]

    one, many, key = scratch / "one.jsonl", scratch / "many.jsonl", "labels" if count > 1 else "label"
    tested = list(islice(cycle(zip(parts.test.texts, labels_of(parts.test), strict=True)), rows + SINGLE_TEXTS))
    large = with_new_words([text for text, _ in tested], len(parts.test))
    large, later = large[:rows], large[rows:]
    lines = [json.dumps({"text": text, key: own}) + "\n" for text, (_, own) in zip(large, tested, strict=False)]
    one.write_text(lines[0])
    many.write_text("".join(lines))
    texts, labels, model = parts.train.texts, labels_of(parts.train), RationaleClassifier()
    RationaleClassifier(steps=8, encoder="builtin").fit(texts[:200], labels[:200])  # The first also prepares vectors.

    def yardstick(pipeline: Any) -> Times:
        times = {"`fit`": seconds(pipeline.fit, texts, labels), "`explain`": seconds(pipeline.predict, large)}
        return times | {"One text: `explain`": each(pipeline.predict, later)}

    yardsticks = [yardstick(tfidf_pipeline(characters=own)) for own in (False, True)] if count == 1 else []
    own = {"`read_table`": seconds(read_table, many), "`fit`": seconds(model.fit, texts, labels)}
    model.save(scratch / f"torch-{count}")
    model.export(scratch / f"export-{count}")
    through = partial(doors, one=one, many=many, later=later)
    return [*yardsticks, own | through(scratch / f"torch-{count}"), through(scratch / f"export-{count}")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=FOLDER)
    parser.add_argument("--rows", type=int, default=100_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        columns = [times for count in (1, 10) for times in measured(options.data, options.rows, count, Path(scratch))]

    def cell(times: Times, door: str) -> str:
        return (
            "" if door not in times else f"{times[door]:.1f} s" if times[door] > 0.1 else f"{1000 * times[door]:.1f} ms"
        )

    def row(door: str) -> list[str]:
        """Each export also as a multiple of its torch model."""
        cells = [cell(times, door) for times in columns]
        for export in (3, 5) if door in columns[3] else ():
            cells[export] += f" ({columns[export][door] / columns[export - 1][door]:.2f}×)"
        return [door, *cells]

    header = ["Call", "TF-IDF of words", "With characters", "One label", "Exported", "Ten labels", "Exported"]
    print_table(header, map(row, sorted(columns[2], key=lambda door: door.startswith("One text"))))


if __name__ == "__main__":
    main()
