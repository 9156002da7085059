"""What a training process does. It keeps only its latest model, and the starting model's decisions."""

import time
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from whyword.arrays import Floats
from whyword.errors import InputError
from whyword.label.answers import Choice, choices_of, title
from whyword.label.lesson import Lesson, Row, fitted, refitted
from whyword.model.review import Review

_GUESSED_ROWS, _GUESSING_SECONDS = 1000, 0.5  # what a starting model hands a quick one: in all, and for each training
FIT_LIMITS, REFIT_LIMITS = (400, 600_000), (5000, 2_000_000)  # the most rows and characters for a quick model


class Suggestions(NamedTuple):
    found: list[dict[str, Any]]  # as the page takes them
    chances: Floats  # [rows, the lesson's classes]
    doubts: Floats  # [rows]


class Learner:
    model: Any
    lesson: Lesson

    def __init__(self, cache: str | None = None) -> None:
        self.cache, self.guessed = cache, dict[Any, list[Choice]]()
        self.start: Any = None

    def warm_up(self, settings: dict[str, Any]) -> None:
        """The first training loads libraries and kernels, which no answer should wait for."""
        from whyword.sample import hotel_reviews

        rows = [Row(row["text"], choices_of(row["label"])) for row in hotel_reviews(30)]
        fitted(Lesson("label", settings | {"background": None}, {}, rows), {}).explain([rows[0].text])

    def learn(self, lesson: Lesson) -> None:
        from whyword import load

        if lesson.start and self.start is None:
            self.start = load(lesson.start, device="cpu")
        if self.start and not lesson.as_started:
            waiting = [own for own in lesson.unlabelled if own not in self.guessed]
            until = time.time() + _GUESSING_SECONDS
            while waiting and (lesson.careful or (len(self.guessed) < _GUESSED_ROWS and time.time() < until)):
                chunk, waiting = waiting[:50], waiting[50:]
                self.guessed |= zip(chunk, _decided(self.start, chunk), strict=True)
        few = lesson if lesson.careful else _latest(lesson, *FIT_LIMITS)
        if lesson.as_started:
            self.model = self.start
        elif lesson.saved and len(lesson.rows) + len(self.guessed) > len(few.rows):
            self.model = refitted(load(lesson.saved, device="cpu"), _latest(lesson, *REFIT_LIMITS), self.guessed)
        else:
            self.model = fitted(few, self.guessed, self.cache)
        self.lesson = lesson

    def suggest(self, texts: list[Any]) -> Suggestions:
        core = self.model.model_
        found, values = core.explain(texts)
        columns = {str(name): column for column, name in enumerate(core.decider.target.choices)}
        places = [columns.get(title(own), -1) for own in self.lesson.classes]  # A class that it lacks has no chance.
        sure = np.ptp(np.sort(values)[:, -2:], axis=1) if self.lesson.kind == "label" else [f.sureness for f in found]
        shown = list(map(_shown, review_for(core, self.lesson.aim).mark(found)))
        return Suggestions(shown, np.pad(values, ((0, 0), (0, 1)))[:, places], 1 - np.array(sure))

    def pick(self, texts: list[Any], count: int) -> list[int]:
        return self.model.next_rows(texts, count)

    def save(self, folder: Path) -> None:
        self.model.save(folder)

    def figures(self) -> dict[str, Any]:
        """On the drawn rows."""
        from scipy.stats import binomtest

        if not (pairs := self._tested(self.model)):
            return {"rows": 0}
        core, right = self.model.model_, sum(truth == said for truth, said in pairs)
        rows = Counter(own for truth, _ in pairs for own in truth)
        hits = Counter(own for truth, said in pairs for own in truth & said)
        found = [[title(own), hits[own], rows[own]] for own in self.lesson.classes if rows[own]]
        least, points = review_for(core, self.lesson.aim).threshold, core.held_out.get("trade_off") or []
        decided = max((own["decided"] for own in points if own["score"] == least), default=0)
        low, high = binomtest(right, len(pairs)).proportion_ci(method="wilson")
        return {"rows": len(pairs), "right": right, "low": low, "high": high, "by_class": found, "decided": decided}

    def curve(self) -> dict[str, Any]:
        """The drawn rows' accuracy with a quarter, a half and all of the labels, and whether the last step is luck."""
        lesson, rows, hits = self.lesson, self.lesson.rows, {}
        for count in (len(rows) // 4, len(rows) // 2, len(rows)) if lesson.drawn and not lesson.as_started else ():
            with suppress(InputError):  # too few labels
                fewer = replace(lesson, rows=rows[:count])
                model = self.model if count == len(rows) else fitted(fewer, self.guessed, self.cache)
                hits[count] = np.array([truth == said for truth, said in self._tested(model)], float)
        if len(hits) < 2 or not len(gains := np.subtract(*list(hits.values())[:-3:-1])):
            return {"points": []}
        points = [[count, own.mean()] for count, own in hits.items()]
        return {"points": points, "gain": gains.mean(), "error": np.sqrt(np.abs(gains).sum() + 1) / len(gains)}

    def doubt_labels(self, lesson: Lesson) -> dict[int, dict[str, Any]]:
        """By place, and the most doubtful first: where a model that learned no suspect disagrees, its suggestion."""
        from whyword.label.suspects import suspects

        suspected = {place: lesson.rows[place] for place in suspects(lesson)}
        others = [row for place, row in enumerate(lesson.rows) if place not in suspected]
        found = fitted(replace(lesson, rows=others), {}).model_.explain([row.text for row in suspected.values()])[0]
        shown = zip(suspected, map(_shown, found), strict=True)
        return {place: own for place, own in shown if set(own["choices"]) != set(suspected[place].choices)}

    def _tested(self, model: Any) -> list[tuple[set[Choice], set[Choice]]]:
        """The answer and the decision for each drawn row that the latest model has not learned."""
        known = self.model.model_.trained_on.recognises(row.text for row in self.lesson.drawn)
        rows = [row for row, seen in zip(self.lesson.drawn, known, strict=True) if not seen]
        decided = _decided(model, [row.text for row in rows])
        return [(set(row.choices), set(said)) for row, said in zip(rows, decided, strict=True)]


def review_for(core: Any, aim: float) -> Review:
    """A model that nothing has measured marks no row."""
    return Review.of(core, aim if core.held_out.get("trade_off") else None, quiet=True)


def _latest(lesson: Lesson, rows: int, characters: int) -> Lesson:
    sizes = np.cumsum([len(str(row.text)) for row in reversed(lesson.rows[-rows:])])
    count = min(int(np.searchsorted(sizes, characters)) + 1, rows)
    return replace(lesson, rows=lesson.rows[-count:], drawn=lesson.drawn[: rows // 4])


def _decided(model: Any, texts: list[Any]) -> list[list[Choice]]:
    return [choices_of(own.answer) for own in model.model_.explain(texts)[0]]


def _shown(found: Any) -> dict[str, Any]:
    if hasattr(found, "decisions"):
        spans = {str(own.label if own.aspect is None else own.aspect): own.rationale for own in found.decisions}
    else:
        spans = {"text": found.rationale, "text_pair": found.rationale_pair or []}
    quotes = {name: [(span.start, span.end) for span in own] for name, own in spans.items()}
    review = found.review is not False and (found.review_reason or "unsure")
    return {"choices": choices_of(found.answer), "score": found.sureness, "quotes": quotes, "review": review}
