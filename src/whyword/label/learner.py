"""What a training process does. It is told everything in a `Lesson`, and keeps only its latest model."""

import time
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from whyword.arrays import Floats
from whyword.io.tables.records import JoinedTexts
from whyword.label import answers
from whyword.label.answers import Choice, Line, choices_of, label_of, title

FOLDS = 5
GUESSED_ROWS, GUESSED_WEIGHT = 1000, 0.2  # what a starting model hands on, and how much that counts beside an answer
_GUESSING_SECONDS = 0.5  # for each training
_FEW_LABELS_GUESS = 300  # rows that the descriptions label for a quick model, while the answers are too few
_FIGURES = ("accuracy", "full_text_accuracy", "complement_accuracy", "flip_drop")
_TABLES = ("by_class", "trade_off", "recall_curves", "unfamiliar", "cross_validated")


@dataclass(frozen=True)
class Lesson:
    kind: str
    settings: dict[str, Any]
    classes: dict[Choice, str]
    rows: list[tuple[Any, list[Choice], Line]]  # to learn from, oldest first: text, answer, and its line if corrected
    drawn: list[tuple[Any, list[Choice]]] = field(default_factory=list)
    unlabelled: list[Any] = field(default_factory=list)
    self_training: bool = False
    aim: float = 0.9  # how accurate the rows must be that need no review
    start: str | None = None  # the folder of the starting model
    as_started: bool = False  # whether that still knows all that there is to know
    renames: dict[Choice, Choice] = field(default_factory=dict)
    columns: tuple[str, ...] = ()


class Suggestions(NamedTuple):
    found: list[dict[str, Any]]  # as the page takes them
    chances: Floats  # [rows, the lesson's classes]
    doubts: Floats  # [rows]


class Learner:
    model: Any
    lesson: Lesson

    def __init__(self, cache: str | None = None) -> None:
        self.cache, self.start, self.guessed = cache, None, dict[Any, list[Choice]]()

    def warm_up(self, settings: dict[str, Any]) -> None:
        """The first training loads libraries and kernels, which no answer should wait for."""
        from whyword.sample import hotel_reviews

        rows = [(row["text"], choices_of(row["label"]), Line()) for row in hotel_reviews(30, seed=0)]
        self._fitted(Lesson("label", settings, {}, rows)).explain([rows[0][0]])

    def learn(self, lesson: Lesson) -> None:
        from whyword import load

        if lesson.start and self.start is None:
            self.start = load(lesson.start, device="cpu")  # type: ignore[assignment]
        if self.start and not lesson.as_started:
            waiting, until = (
                [text for text in lesson.unlabelled if text not in self.guessed],
                time.time() + _GUESSING_SECONDS,
            )
            while waiting and len(self.guessed) < GUESSED_ROWS and time.time() < until:
                chunk, waiting = waiting[:50], waiting[50:]
                self.guessed |= zip(chunk, (choices_of(own.answer) for own in self.start.explain(chunk)), strict=True)
        self.model, self.lesson = self.start if lesson.as_started else self._fitted(lesson), lesson

    def suggest(self, texts: list[Any]) -> Suggestions:
        from whyword.model.review import Review

        core = self.model.model_
        found, values = core.explain(texts)
        if core.held_out.get("trade_off"):
            found = Review.of(core, self.lesson.aim, quiet=True).mark(found)
        chances = _by_class(core, values, self.lesson)
        if self.lesson.kind == "label":
            doubts = 1 - np.ptp(np.sort(values)[:, -2:], axis=1)
        else:
            doubts = 1 - np.array([own.sureness for own in found])
        return Suggestions(list(map(_shown, found)), chances, doubts)

    def pick(self, texts: list[Any], count: int) -> list[int]:
        return self.model.next_rows(texts, count)

    def save(self, folder: Path) -> None:
        self.model.save(folder)

    def figures(self) -> dict[str, Any]:
        """On the drawn rows that the model does not know."""
        from scipy.stats import binomtest

        from whyword.model.review import Review

        core, drawn = self.model.model_, self._unseen()
        if not drawn:
            return {"rows": 0}
        pairs = [(set(truth), set(said)) for (_, truth), said in zip(drawn, _said(self.model, drawn), strict=True)]
        right = sum(truth == said for truth, said in pairs)
        rows = Counter(own for truth, _ in pairs for own in truth)
        hits = Counter(own for truth, said in pairs for own in truth & said)
        found = [[title(own), hits[own], rows[own]] for own in self.lesson.classes if rows[own]]
        points = core.held_out.get("trade_off") or []
        least = Review.of(core, self.lesson.aim, quiet=True).threshold if points else None
        decided = max((point["decided"] for point in points if point["score"] == least), default=0)
        low, high = binomtest(right, len(pairs)).proportion_ci(method="wilson")
        return {"rows": len(pairs), "right": right, "low": low, "high": high, "by_class": found, "decided": decided}

    def curve(self, settings: dict[str, Any]) -> dict[str, Any]:
        """The drawn rows' accuracy with a quarter, a half and all of the labels, and whether the last step is luck."""
        from whyword.errors import InputError

        drawn, hits, lesson = self._unseen(), {}, replace(self.lesson, settings=settings, self_training=False)
        for count in (len(lesson.rows) // part for part in (4, 2, 1)) if drawn and not lesson.as_started else ():
            try:
                said = _said(self._fitted(replace(lesson, rows=lesson.rows[:count])), drawn)
            except InputError:  # too few labels
                continue
            hits[count] = np.array([set(truth) == set(own) for (_, truth), own in zip(drawn, said, strict=True)], float)
        if len(hits) < 2:
            return {"points": []}
        gains = np.subtract(*list(hits.values())[:-3:-1])
        points = [[count, own.mean()] for count, own in hits.items()]
        return {"points": points, "gain": gains.mean(), "error": np.sqrt(np.abs(gains).sum() + 1) / len(gains)}

    def doubt_labels(self, lesson: Lesson) -> dict[int, tuple[float, dict[str, Any]]]:
        """The rows on which a model that has not seen them disagrees: how strongly, and with what suggestion."""
        from whyword.data.copies import near_copies
        from whyword.data.holdout import folds_of

        folds, doubted = folds_of(near_copies([row[0] for row in lesson.rows]), None, FOLDS, 0), {}
        for fold in np.unique(folds):
            others = [row for row, own in zip(lesson.rows, folds, strict=True) if own != fold]
            core, places = self._fitted(replace(lesson, rows=others)).model_, np.flatnonzero(folds == fold).tolist()
            texts, truths = ([lesson.rows[place][part] for place in places] for part in (0, 1))
            whole = [core.decider.propose(reading.batch).full_outputs for reading in core.readings(texts)]
            values = core.decider.target.values(np.concatenate(whole))
            gaps = np.abs(
                _by_class(core, values, lesson) - [[own in truth for own in lesson.classes] for truth in truths]
            )
            said = map(choices_of, core.decider.target.decode(values)[0])
            for place, truth, own, gap, found in zip(places, truths, said, gaps, core.explain(texts)[0], strict=True):
                if set(truth) != set(own):
                    doubted[place] = float(gap.max()), _shown(found)
        return doubted

    def _unseen(self) -> list[tuple[Any, list[Choice]]]:
        known = self.model.model_.trained_on.recognises(text for text, _ in self.lesson.drawn)
        return [row for row, seen in zip(self.lesson.drawn, known, strict=True) if not seen]

    def _fitted(self, lesson: Lesson) -> Any:
        from whyword import RationaleClassifier
        from whyword.model.targets.base import MIN_ROWS
        from whyword.tasks import task_of

        task = task_of([row[0] for row in lesson.rows])
        rows = [(text, choices, group, 1.0) for group, (text, choices, _) in enumerate(lesson.rows)]
        excerpts: dict[Any, Any] = {}  # One that recurs is one heavier row, or its copies would chain the groups.
        for group, row in enumerate(lesson.rows):
            for text, choices in _excerpts(lesson.kind, *row):
                excerpts.setdefault((text, *choices), []).append(group)
        rows += [(text, own, by[0], len(by)) for (text, *own), by in excerpts.items() if not task.problem(text)]
        unlabelled = dict.fromkeys(lesson.unlabelled)
        for text in filter(unlabelled.__contains__, self.guessed):
            choices = [lesson.renames.get(own, own) for own in self.guessed[text]]
            rows += [(text, choices, len(rows), GUESSED_WEIGHT)] * (lesson.classes.keys() >= set(choices))
        texts, labels = [row[0] for row in rows], [label_of(lesson.kind, row[1]) for row in rows]
        few = len(rows) < MIN_ROWS or len(set(map(repr, labels))) < 2
        more = [text for text in unlabelled if text not in self.guessed]
        more = more if lesson.self_training else more[: _FEW_LABELS_GUESS * few]
        options: dict[str, Any] = {"descriptions": {title(own): line for own, line in lesson.classes.items()} or None}
        if rows:
            options |= {"groups": [row[2] for row in rows], "sample_weight": [row[3] for row in rows]}
            options |= {"unlabelled": more or None}
        if lesson.drawn:
            options["dev"] = [row[0] for row in lesson.drawn], [label_of(lesson.kind, row[1]) for row in lesson.drawn]
        model = RationaleClassifier(**lesson.settings, device="cpu")
        texts = JoinedTexts(texts or more, lesson.columns)
        model.fit(texts, labels or None, exact_labels=True, cache=self.cache, **options)
        if not model.dev_rows_:  # Rows that were chosen are no fair test, so they give no figure and set no bound.
            model.held_out_.update(dict.fromkeys(_FIGURES), held_out_rows=0)
            for name in _TABLES:
                model.held_out_.pop(name, None)
        return model


def _excerpts(kind: str, text: Any, choices: list[Choice], line: Line) -> list[tuple[Any, list[Choice]]]:
    """Corrections are learned as more rows: a person's quotes alone, and the text without the quotes they removed."""
    quotes, removed = answers.quotes_in(line), line.get("removed", {})

    def inside(part: str, spans: list[Any]) -> str:
        return " … ".join(part[start:end] for start, end in spans) or part

    def outside(part: str, spans: list[Any]) -> str:
        gone = {place for start, end in spans for place in range(start, end)}
        return "".join(" " if place in gone else character for place, character in enumerate(part))

    if kind != "label":
        found = [(inside(text, quotes[name]), [own]) for own in choices if (name := answers.question(own)) in quotes]
        return found + [(outside(text, [span for own in removed.values() for span in own]), choices)] * bool(removed)
    sides = list(zip(("text", "text_pair"), answers.parts(text), strict=False))
    cuts = [
        tuple(cut(part, by.get(name, [])) for name, part in sides)
        for cut, by in ((inside, quotes), (outside, removed))
        if by
    ]
    return [(own if own[1:] else own[0], choices) for own in cuts]


def _said(model: Any, rows: list[tuple[Any, Any]]) -> list[list[Choice]]:
    return [choices_of(own.answer) for own in model.explain([text for text, _ in rows])]


def _by_class(core: Any, values: Floats, lesson: Lesson) -> Floats:
    """A class that the model lacks has no chance."""
    columns = {str(name): column for column, name in enumerate(core.decider.target.choices)}
    return np.pad(values, ((0, 0), (0, 1)))[:, [columns.get(title(own), -1) for own in lesson.classes]]


def _shown(found: Any) -> dict[str, Any]:
    if hasattr(found, "decisions"):
        spans = {str(own.label if own.aspect is None else own.aspect): own.rationale for own in found.decisions}
    else:
        spans = {"text": found.rationale, "text_pair": found.rationale_pair or []}
    quotes = {name: [(span.start, span.end) for span in own] for name, own in spans.items()}
    review = found.review is not False and (getattr(found, "review_reason", None) or "unsure")
    return {"choices": choices_of(found.answer), "score": found.sureness, "quotes": quotes, "review": review}
