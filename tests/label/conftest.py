import csv
import os
import random
import subprocess
import sys

import pytest

from whyword import read_table
from whyword.label.opening import open_session
from whyword.label.server import Request, act


@pytest.fixture(scope="session")
def write_table():
    def write(path, rows, header=("text", "label")):
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([header, *rows])
        return path

    return write


@pytest.fixture(scope="session")
def messages():
    """(texts, labels) that a few dozen answers can teach."""
    rng, rows = random.Random(0), []
    words = {"billing": ["invoice", "refund", "charge", "price"], "delivery": ["parcel", "courier", "van", "depot"]}
    fillers = ["".join(rng.sample("bcdfgklmnprstaeiou", 5)) for _ in range(60)]
    for label in rng.choices(list(words), k=300):
        one, other = rng.sample(words[label], 2)
        rows.append((f"{' '.join(rng.sample(fillers, 5))}. The {one} and the {other} were wrong.", label))
    return tuple(map(list, zip(*rows, strict=True)))


class Tab:
    """What the page does, without a browser or a server."""

    def __init__(self, session, name="one"):
        self.session, self.name, self.place = session, name, {"queue": "useful"}

    def __call__(self, action, **details):
        with self.session.lock:
            reply = act(self.session, Request(action=action, tab=self.name, **self.place, **details))
            self.state = reply | self.session.state(self.name, self.place["queue"])
        return self.state["row"]

    def open(self, queue="useful", target=""):
        self.place = {"queue": queue, "target": target, "since": self.session.project.clock}
        return self("open")

    def answer(self, *choices, **details):
        row, choices = self.state["row"], [("", own) if isinstance(own, str) else own for own in choices]
        return self("answer", row=row["number"], seen=row["seen"], choices=choices, **details)

    def add(self, *names):
        for name in names:
            self("class", new=("", name) if isinstance(name, str) else name)

    def another(self):
        return Tab(self.session, "two")


@pytest.fixture(scope="session")
def open_tab():
    def make(data, folder, *start):
        folder.mkdir(exist_ok=True)
        tab = Tab(open_session(read_table(data, labelled=None), folder, {"vectors": "corpus"}, *start))
        tab.open()
        return tab

    return make


@pytest.fixture
def launch():
    """Start `whyword label`. Gives the process and its address."""
    started = []

    def run(data, folder, *more):
        command = [sys.executable, "-m", "whyword", "label", data, "--out", folder, "--vectors", "corpus", *more]
        started.append(subprocess.Popen(list(map(os.fspath, command)), stdout=subprocess.PIPE, text=True))
        return started[-1], started[-1].stdout.readline().strip()

    yield run
    for process in started:
        process.terminate()
        process.communicate()
