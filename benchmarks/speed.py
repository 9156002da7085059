"""Speed through every door, beside a TF-IDF pipeline that is timed in the same run: python -m benchmarks.speed

Run it on a quiet machine. Times are wall-clock seconds. The two models decide the commonest emotion of a goemotions
comment, and the ten commonest; the comments are repeated to fill the large file.
"""

import argparse
import http.client
import json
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


def doors(folder: Path, one: Path, many: Path) -> Times:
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
        "One text: `explain`": each(model.explain, texts),
        "One text: `verify`": each(model.verify, found[0]),
        "One text: `whyword explain`": min(seconds(command, "explain", folder, one) for _ in range(3)),
    }
    with server(folder) as post:
        return times | {"The server": seconds(post, texts), "One text: the server": each(post, texts)}


def measured(data: Path, rows: int, count: int, scratch: Path) -> tuple[Times, Times, Times]:
    """For a model of `count` labels: the yardstick's times, torch's and the export's."""
    parts = read_set(data, "goemotions")
    names = [name for name, _ in Counter(name for own in parts.train.labels for name in own).most_common(count)]

    def labels_of(table: Any) -> list[Any]:
        kept = ([name for name in own if name in names] for own in table.labels)
        return [own if count > 1 else bool(own) for own in kept]

    one, many, key = scratch / "one.jsonl", scratch / "many.jsonl", "labels" if count > 1 else "label"
    lines = [
        json.dumps({"text": text, key: own}) + "\n"
        for text, own in zip(parts.test.texts, labels_of(parts.test), strict=True)
    ]
    one.write_text(lines[0])
    many.write_text("".join(islice(cycle(lines), rows)))
    texts, labels, model, pipeline = parts.train.texts, labels_of(parts.train), RationaleClassifier(), tfidf_pipeline()
    RationaleClassifier(steps=8, encoder="builtin").fit(texts[:200], labels[:200])  # The first also prepares vectors.

    yardstick = {"`fit`": seconds(pipeline.fit, texts, list(map(bool, labels)))}
    large = list(islice(cycle(parts.test.texts), rows))
    yardstick |= {"`explain`": seconds(pipeline.predict, large), "One text: `explain`": each(pipeline.predict, large)}
    own = {"`read_table`": seconds(read_table, many), "`fit`": seconds(model.fit, texts, labels)}
    model.save(scratch / f"torch-{count}")
    model.export(scratch / f"export-{count}")
    through = partial(doors, one=one, many=many)
    return yardstick, own | through(scratch / f"torch-{count}"), through(scratch / f"export-{count}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=FOLDER)
    parser.add_argument("--rows", type=int, default=100_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        (yardstick, *single), (_, *several) = (measured(options.data, options.rows, n, Path(scratch)) for n in (1, 10))

    def cell(times: Times, door: str) -> str:
        if door not in times:
            return ""
        shown = f"{times[door]:.1f} s" if times[door] > 0.1 else f"{1000 * times[door]:.1f} ms"
        return shown + (
            f" ({times[door] / yardstick[door]:.2g}×)" if door in yardstick and times is not yardstick else ""
        )

    header = ["Door", "TF-IDF", "One label", "Exported", "Ten labels", "Exported"]
    order = sorted(single[0], key=lambda door: door.startswith("One text"))
    print_table(header, ([door, *(cell(times, door) for times in (yardstick, *single, *several))] for door in order))


if __name__ == "__main__":
    main()
