"""What the open tabs see: which row comes next, what the models have said of it, and what can be undone."""

import threading
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np

from whyword.errors import InputError
from whyword.label import answers
from whyword.label.learner import Suggestions
from whyword.label.lesson import Lesson, Row
from whyword.label.project import Project
from whyword.label.store import IGNORE, LABELS, Changes

DRAW_EVERY, ENOUGH_DRAWN = 4, 300  # Every fourth of the most useful rows is drawn at random, until there are 300.
FAIR_ROWS = 100  # The first labels are a fair sample, as the model takes each class to be as common as it is in them.
_UNLABELLED_ROWS = 5000  # in a lesson


class Session:
    """Hold `lock` for every call. It is notified when there is more to learn."""

    def __init__(self, project: Project, settings: dict[str, Any], started: Any = None) -> None:
        """`started` is the classes and the ignored phrases of a starting model, as sets."""
        self.project, self.settings, self.started, self.lock = project, settings, started, threading.Condition()
        self.shown: dict[str, int] = {}  # by tab
        self.blind: set[int] = set()  # drawn, and handed out
        self.hinted: set[int] = set()  # seen with a suggestion, and so unfit to be drawn
        self.undoable = defaultdict[str, list[tuple[str, Changes, Changes]]](list)  # by tab: in words, done, reverse
        for row in project.answered():  # After its own changes, a tab undoes the answers of earlier runs.
            key = project.keys[row]
            self.undoable[""].append(("an earlier answer", {LABELS: {key: project.line(row)}}, {LABELS: {key: None}}))
        self.report: dict[str, Any] = {}  # of the saved model
        self.problems: dict[str, tuple[int, str]] = {}  # by training process: the version, and the message
        self.wants_doubts, self.doubted_at, self._epoch = False, -1, -1
        self._matches = lru_cache(1)(self._search)
        self._forget_if_void()

    def _forget_if_void(self) -> None:
        """Suggestions must not show a class that is gone, or quote what is now ignored."""
        if self._epoch != self.project.epoch:
            rows, self._epoch = len(self.project.keys), self.project.epoch
            self.found: dict[int, dict[str, Any]] = {}
            self.chances = np.zeros((rows, len(self.project.classes)), np.float32)
            self.doubts, self.ages, self.review = np.full(rows, -1.0), np.zeros(rows), np.zeros(rows, bool)
            self.picks: list[int] = []  # the most useful rows
            self.doubted: dict[int, dict[str, Any]] | None = None  # labels that look wrong, worst first

    # For the training processes

    def lesson(self, most: int | None = None, *, with_drawn: bool = False) -> tuple[Lesson, list[int]]:
        """And the rows to learn from. Of `most` rows, the latest answers come first and DATA's labels after."""
        project, drawn = self.project, [] if with_drawn else self.project.drawn()
        own = project.answered()
        rows = [*np.setdiff1d(np.flatnonzero(project.labelled), own).tolist(), *own]
        rows = np.array(rows, int)[~np.isin(rows, drawn)][-(most or 0) :].tolist()
        texts, choices, lines = project.texts, project.choices, {row: project.line(row) for row in own}
        unlabelled = np.flatnonzero(~project.labelled)[::-1][:_UNLABELLED_ROWS]
        phrases, settings = list(project.store.files[IGNORE]), dict(self.settings)
        as_started = not (own or project.renames) and self.started == (set(project.classes), set(phrases))
        settings["ignore"] = [*settings.get("ignore", ()), *phrases] or None
        if settings.get("background") is not None:
            background = "", str(settings["background"])
            settings["background"] = project.renames.get(background, background)[1]
        elif project.kind == "label":
            settings.setdefault("boilerplate", "ignore")  # `auto` may stop to ask.
        return Lesson(
            project.kind,
            settings,
            project.classes,
            [Row(texts[row], choices[row], lines.get(row)) for row in rows],
            drawn=[Row(texts[row], choices[row]) for row in drawn],
            unlabelled=[texts[row] for row in unlabelled],
            aim=project.aim,
            start=project.setup.get("model"),
            as_started=as_started,
            renames=project.renames,
            columns=getattr(project.table.texts, "joined_from", ()),
        ), rows

    def due(self, age: float) -> list[int]:
        """The rows without a suggestion of this age: those on show, the heads of the queues, and then the stalest."""
        urgency = -self.ages - 1e9 * self.project.labelled
        for scores in (self.doubts, *self.chances.T[:20]):
            urgency[np.argpartition(self.project.labelled - scores, min(20, len(scores) - 1))[:20]] += 1e7
        urgency[list(self.shown.values())] = np.inf
        order = np.argsort(-urgency, kind="stable")
        return order[self.ages[order] < age].tolist()

    def take(self, rows: Sequence[int], given: Suggestions, age: float) -> None:
        """`age` is the version that the model learned, and a half more for the careful one."""
        for place, row in enumerate(rows if age >= self.project.epoch else ()):
            if age > self.ages[row]:
                self.found[row], self.ages[row], self.doubts[row] = given.found[place], age, given.doubts[place]
                self.chances[row], self.review[row] = given.chances[place], bool(given.found[place]["review"])

    # For the page

    def state(self, tab: str, queue: str) -> dict[str, Any]:
        project, row = self.project, self.shown.get(tab)
        counts = {"rows": len(project.keys), "labelled": int(project.labelled.sum()), "drawn": len(project.drawn())}
        classes = [
            {"choice": own, "description": line, "count": project.counts[own]} for own, line in project.classes.items()
        ]
        return counts | {
            "clock": project.clock,
            "epoch": project.epoch,
            "kind": project.kind,
            "settled": project.settled,
            "classes": classes,
            "aim": project.aim,
            "ignored": list(project.store.files[IGNORE]),
            "notices": project.store.notices,
            "report": self.report,
            "current": self.report.get("version") == project.version,
            "problem": max(self.problems.values(), default=(0, None))[1],
            "undoable": bool(self.undoable[tab] or self.undoable[""]),
            "row": None if row is None else self._row(row, queue),
        }

    def advance(self, tab: str, queue: str, target: str, since: int) -> int | None:
        """Show the tab the head of a queue, and give its length. None says that it is still being worked out.

        The queues that hold labelled or skipped rows leave out what was dealt with `since`.
        """
        project, numbers = self.project, np.arange(len(self.project.keys))
        self.shown.pop(tab, None)
        skipped, fresh = np.isin(numbers, project.skipped), project.changed_at <= since
        offered, scores = ~(project.labelled | skipped), self.doubts - 10 * (numbers < project.reserve)
        latest = [line.get("how") for line in islice(reversed(project.answers.values()), DRAW_EVERY - 1)]
        draw = queue == "useful" and latest == ["page"] * (DRAW_EVERY - 1) and len(project.drawn()) < ENOUGH_DRAWN
        if draw := queue == "random" or draw:
            scores = -numbers - len(numbers) * np.isin(numbers, list(self.hinted))
        elif queue == "useful" and project.labelled.sum() < FAIR_ROWS and "model" not in project.setup:
            scores = -1.0 * (numbers < project.reserve)
        elif queue == "useful":
            scores[self.picks] += np.arange(len(self.picks), 0, -1) + 1
        elif queue == "review":
            offered &= self.review
        elif queue == "likely":
            titles = list(map(answers.title, project.classes))
            scores = self.chances[:, titles.index(target)] if target in titles else scores
            offered &= (self.ages > 0) & (target in titles)
        elif queue == "search":
            offered, scores = fresh & self._matches(target), -1.0 * project.labelled
        elif queue == "skipped":
            offered = fresh & skipped
        elif queue == "answered":
            rows = project.answered()
            offered, scores[rows] = fresh & np.isin(numbers, rows), range(len(rows))
        elif self.doubted is None:
            self.wants_doubts = True
            self.lock.notify_all()
            return None
        else:
            rows = [row for row in self.doubted if not project.line(row).get("checked")]
            offered, scores[rows[::-1]] = fresh & project.labelled & np.isin(numbers, rows), range(len(rows))
        if not offered.any():
            return None if queue in ("review", "likely") and not self.ages.all() else 0
        scores = np.where(offered, scores, -np.inf)
        scores[list(self.shown.values())] -= 1e9  # Two tabs get the same row only if it is the last.
        self.shown[tab] = row = int(scores.argmax())
        self.blind |= {row} if draw and row not in self.hinted else set()
        return int(offered.sum())

    def how(self, row: int) -> str:
        return "random" if row in self.blind or row in self.project.drawn() else "page"

    def do(self, tab: str, words: str, changes: Changes) -> None:
        if reverse := self._apply(changes):
            done = {name: {key: changes[name][key] for key in own} for name, own in reverse.items()}
            self.undoable[tab].append((words, done, reverse))

    def undo(self, tab: str) -> str:
        project, stack = self.project, self.undoable[tab] or self.undoable[""]
        if not stack:
            raise InputError("There is nothing to undo.")
        words, done, reverse = stack[-1]
        if any(project.store.files[name].get(key) != new for name, own in done.items() for key, new in own.items()):
            stack.pop()
            raise InputError(f"Cannot undo {words}, as it has been changed again in another tab.")
        rows = {project.rows[key] for own in done.values() for key in own if key in project.rows}
        blind = {row for row in rows if len(rows) == 1 and self.how(row) == "random"}
        self._apply(reverse)
        stack.pop()
        if len(rows) == 1 and project.epoch < project.clock:
            self.shown[tab], self.blind = rows.pop(), self.blind | blind
        return words

    def _apply(self, changes: Changes) -> Changes:
        reverse = self.project.apply(changes)
        self._forget_if_void()
        self.lock.notify_all()
        return reverse

    def _search(self, query: str) -> Any:
        words = query.casefold().split()
        texts = ("\n".join(answers.sides(text).values()).casefold() for text in self.project.texts)
        return np.array([bool(words) and all(word in text for word in words) for text in texts], bool)

    def _row(self, row: int, queue: str) -> dict[str, Any]:
        project, line, drawn = self.project, self.project.line(row), self.how(row) == "random"
        suggestion = None if drawn else (self.doubted or {} if queue == "wrong" else self.found).get(row)
        self.hinted |= {row} if suggestion else set()
        answer = {"quotes": answers.quotes_in(line), "removed": line.get("removed", {})}
        return {
            "number": row,
            "seen": int(project.changed_at[row]),
            "texts": list(answers.sides(project.texts[row]).values()),
            "drawn": drawn,
            "answer": {"choices": project.choices[row]} | answer if line else None,
            "suggestion": suggestion,
            "learned": self.ages[row],  # the clock up to which the suggestion knows the answers
        }
