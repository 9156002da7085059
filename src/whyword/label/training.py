"""Train behind the page. A quick process keeps the suggestions fresh. A careful one makes the model that is saved."""

import logging
import multiprocessing
import os
import shutil
import signal
import threading
import time
from dataclasses import replace
from multiprocessing.connection import Connection
from typing import Any

import numpy as np

from whyword.errors import InputError
from whyword.label.learner import REFIT_LIMITS, Learner
from whyword.label.lesson import Lesson
from whyword.label.session import Session
from whyword.label.store import MODEL

PICKS, CANDIDATES = 20, 150  # The most useful rows are chosen among the most doubtful.
_FIRST_SECONDS = 0.6  # of suggesting, before newer answers may cut it short
_PAUSE_SECONDS, _PAUSES = 1.5, 10  # The careful model waits for a pause in the answers, but not for ever.
_CURVE_GROWTH = 1.25  # While answers keep coming, the curve is drawn anew when they have grown so much.


class Worker:
    """A `Learner` in its own process, which is started again if it dies."""

    def __init__(self, cache: str | None, niceness: int) -> None:
        self.arguments = cache, niceness
        self.process: Any = None

    def __getattr__(self, method: str) -> Any:
        return lambda *arguments: self._call(method, arguments)

    def _call(self, *request: Any) -> Any:
        if self.process is None:
            context = multiprocessing.get_context("spawn")
            self.pipe, theirs = context.Pipe()
            self.process = context.Process(target=_work, args=(theirs, *self.arguments), daemon=True)
            self.process.start()
            theirs.close()
        try:
            self.pipe.send(request)
            result = self.pipe.recv()
        except (OSError, EOFError):
            self.process, result = (
                None,
                InputError("Training stopped, perhaps out of memory. It restarts at the next answer."),
            )
        if isinstance(result, InputError):
            raise result
        return result


def _work(pipe: Connection, cache: str | None, niceness: int) -> None:
    def follow_parent() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        shutil.rmtree(cache or "", ignore_errors=True)  # The parent was killed, and could not.
        os._exit(0)

    threading.Thread(target=follow_parent, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    multiprocessing.set_start_method(None, force=True)  # Or the locks of libraries are reported as leaks at the end.
    logging.getLogger("whyword").setLevel(logging.ERROR)
    getattr(os, "nice", int)(niceness)
    learner = Learner(cache)
    while True:
        try:
            method, arguments = pipe.recv()
        except (OSError, EOFError):
            return
        try:
            result = getattr(learner, method)(*arguments)
        except Exception as error:
            expected = isinstance(error, InputError | OSError)
            result = InputError(str(error) if expected else f"Training failed: {error!r}")
        pipe.send(result)


class Trainer:
    """`learner` is a `Worker`, or in a simulation the `Learner` itself. `encoder` is the careful model's."""

    def __init__(self, session: Session, learner: Any, encoder: str | None = None) -> None:
        self.session, self.learner, self.encoder, self.version = session, learner, encoder, -1
        self.name, self.curve_rows = "careful" if encoder else "quick", 0

    def run(self) -> None:
        session = self.session
        if not self.encoder:
            self._try(lambda: self.learner.warm_up(session.settings))
        while True:
            with session.lock:
                session.lock.wait_for(lambda: self._behind() and session.project.learnable)
            self._try(self.doubt if self.encoder and session.wants_doubts else self.step)

    def step(self) -> None:
        """Learn what there is, and suggest with it until there is more."""
        session, project = self.session, self.session.project
        for _ in range(_PAUSES if self.encoder else 0):
            with session.lock:
                if not session.lock.wait(_PAUSE_SECONDS) or session.wants_doubts:
                    break
        with session.lock:
            self.version, (lesson, _) = project.version, session.lesson(None if self.encoder else REFIT_LIMITS[0])
        if self.encoder:
            self._learn_carefully(lesson)
        else:
            usable = session.report.get("ngrams") and session.report["version"] >= project.epoch
            self.learner.learn(replace(lesson, saved=project.store.folder / MODEL if usable else None))
        session.problems.pop(self.name, None)
        self._suggest(self.version + 0.5 * bool(self.encoder))
        overdue = len(lesson.rows) > _CURVE_GROWTH * self.curve_rows and not session.wants_doubts
        if self.encoder and (overdue or not self._behind()):
            session.report["curve"], self.curve_rows = self.learner.curve(), len(lesson.rows)

    def _learn_carefully(self, lesson: Lesson) -> None:
        session = self.session
        self.learner.learn(replace(lesson, settings=lesson.settings | {"encoder": self.encoder}, careful=True))
        self.learner.save(session.project.store.folder / MODEL)
        figures = self.learner.figures() | {"version": self.version, "curve": session.report.get("curve")}
        with session.lock:
            session.report = figures | {"ngrams": self.encoder == "ngrams" and not lesson.as_started}
            session.lock.notify_all()

    def _suggest(self, age: float) -> None:
        session, project = self.session, self.session.project
        with session.lock:
            due = session.due(age)
        done, size, began, picked = 0, 16, time.monotonic(), False
        while done < len(due) and not (picked and self._behind()):
            rows, started = due[done : done + size], time.monotonic()
            with session.lock:
                shown = [row for row in session.shown.values() if session.ages[row] < age]
            given = self.learner.suggest([project.texts[row] for row in shown + rows])
            with session.lock:
                session.take(shown + rows, given, age)
            in_time = int(size * _FIRST_SECONDS / 2 / (time.monotonic() - started + 1e-3))
            done, size = done + size, min(4 * size, max(8, in_time))
            if done >= len(due) or (not picked and time.monotonic() - began > _FIRST_SECONDS):
                self._pick(age)
                picked = True

    def _pick(self, age: float) -> None:
        session, project = self.session, self.session.project
        with session.lock:
            open_rows = np.flatnonzero((session.ages >= age) & ~project.labelled)
            open_rows = np.setdiff1d(open_rows[open_rows >= project.reserve], project.skipped)
            rows = open_rows[np.argsort(-session.doubts[open_rows])[:CANDIDATES]].tolist()
        if rows:
            session.picks = [rows[place] for place in self.learner.pick([project.texts[row] for row in rows], PICKS)]

    def doubt(self) -> None:
        session = self.session
        with session.lock:
            version, (lesson, rows) = session.project.version, session.lesson(with_drawn=True)
        doubted: dict[int, Any] = {}
        try:
            doubted = self.learner.doubt_labels(replace(lesson, unlabelled=[])) if rows else {}
        finally:
            with session.lock:
                session.wants_doubts = False
                if version >= session.project.epoch:
                    session.doubted_at = version
                    session.doubted = {rows[place]: own for place, own in doubted.items()}

    def _behind(self) -> bool:
        return self.version != self.session.project.version or bool(self.encoder and self.session.wants_doubts)

    def _try(self, work: Any) -> None:
        try:
            work()
        except InputError as error:
            with self.session.lock:
                self.session.problems[self.name] = self.version, str(error)
                self.session.lock.notify_all()


def start_training(session: Session, encoder: str, cache: str | None) -> None:
    os.environ.setdefault("OMP_NUM_THREADS", str(max((os.cpu_count() or 1) // 2, 1)))  # The two share the cores.
    for trainer in Trainer(session, Worker(None, 0)), Trainer(session, Worker(cache, 5), encoder):
        threading.Thread(target=trainer.run, daemon=True).start()
