"""All that a training process is told, and the model that it makes of that."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from whyword.io.tables.records import JoinedTexts
from whyword.label import answers
from whyword.label.answers import Choice, Line, label_of, title
from whyword.tasks import task_of

GUESSED_WEIGHT = 0.2  # of a starting model's decision, beside a person's answer
_FILLED_ROWS = 300  # A quick model with fewer answers makes up the rest with unlabelled rows.
_FIGURES = ("accuracy", "full_text_accuracy", "complement_accuracy", "flip_drop")
_TABLES = ("by_class", "trade_off", "recall_curves", "unfamiliar", "cross_validated")


class Row(NamedTuple):
    text: Any
    choices: list[Choice]
    line: Line | None = None  # if it was answered on the page


@dataclass(frozen=True)
class Lesson:
    kind: str
    settings: dict[str, Any]
    classes: dict[Choice, str]  # with their descriptions
    rows: list[Row]  # to learn from, oldest first
    drawn: list[Row] = field(default_factory=list)  # to measure on
    unlabelled: list[Any] = field(default_factory=list)
    careful: bool = False  # whether there is time to learn from all the unlabelled rows
    aim: float = 0.9  # how accurate the rows must be that need no review
    start: str | None = None  # the folder of the starting model
    saved: Path | None = None  # the folder of a model of n-grams, with these classes and ignored phrases
    as_started: bool = False  # whether nothing has been added to what that knows
    renames: dict[Choice, Choice] = field(default_factory=dict)
    columns: tuple[str, ...] = ()

    @property
    def described(self) -> dict[Choice, str]:
        """Pairs and relations learn nothing from descriptions."""
        return self.classes if task_of([row.text for row in self.rows] or self.unlabelled).name == "text" else {}

    def labelled(self, rows: list[Row]) -> tuple[list[Any], list[Any]]:
        """Texts and labels, as `fit` takes them."""
        return [row.text for row in rows], [label_of(self.kind, row.choices) for row in rows]


def fitted(lesson: Lesson, guessed: dict[Any, list[Choice]], cache: str | None = None) -> Any:
    """`guessed` holds a starting model's decisions, by text."""
    from whyword import RationaleClassifier

    rows = _weighted(lesson, guessed)
    texts, labels = lesson.labelled([row for row, _, _ in rows])
    more = [text for text in lesson.unlabelled if text not in guessed]
    more = more if lesson.careful else more[: max(_FILLED_ROWS - len(rows), 0)]
    options: dict[str, Any] = {"descriptions": {title(own): line for own, line in lesson.described.items()} or None}
    if rows:
        _, groups, weights = zip(*rows, strict=True)
        options |= {"groups": groups, "sample_weight": None if set(weights) == {1} else weights}
        options |= {"unlabelled": more or None}
    options["dev"] = lesson.labelled(lesson.drawn) if lesson.drawn else None
    model = RationaleClassifier(**lesson.settings, device="cpu")
    model.fit(JoinedTexts(texts or more, lesson.columns), labels or None, exact_labels=True, cache=cache, **options)
    if not model.dev_rows_:  # Rows that a queue chose are no fair test, so they give no figure and set no bound.
        model.held_out_.update(dict.fromkeys(_FIGURES), held_out_rows=0)
        for name in _TABLES:
            model.held_out_.pop(name, None)
    return model


def refitted(model: Any, lesson: Lesson, guessed: dict[Any, list[Choice]]) -> Any:
    """A model of n-grams learns these rows instead of its own. It keeps its vectors and tuning, which take longest."""
    from whyword.game.supervision import Supervision
    from whyword.players.losses import loss_of
    from whyword.train.corpus import Corpus

    core, described = model.model_, [Row(f"{title(own)}: {line}", [own]) for own, line in lesson.described.items()]
    rows, _, weights = zip(*_weighted(replace(lesson, rows=described + lesson.rows), guessed), strict=True)
    (texts, labels), target = lesson.labelled(list(rows)), core.decider.target.trained
    batch, coded = core.reader.rows(texts).batch, target.encode(core.decider.target.for_training(labels))
    known = Supervision(batch, coded, (np.array(weights) * loss_of(target).row_weights(coded)).astype("f4"))
    ngrams = Corpus(batch).fit(np.arange(len(texts)), known, target)["ngrams"]
    model.model_ = replace(core, decider=replace(core.decider, ngrams=ngrams))
    return model


def _weighted(lesson: Lesson, guessed: dict[Any, list[Choice]]) -> list[tuple[Row, int, float]]:
    """The answers, their excerpts and the guesses, each with its group and weight."""
    task = task_of([row.text for row in lesson.rows])
    rows = [(row, group, 1.0) for group, row in enumerate(lesson.rows)]
    sources: dict[Any, list[int]] = {}  # An excerpt that recurs is one heavier row, or it would chain the groups.
    for group, row in enumerate(lesson.rows):
        for text, choices, _ in _excerpts(lesson.kind, row):
            sources.setdefault((text, *choices), []).append(group)
    rows += [(Row(text, own), by[0], len(by)) for (text, *own), by in sources.items() if not task.problem(text)]
    for text in filter(guessed.__contains__, lesson.unlabelled):
        choices = [lesson.renames.get(own, own) for own in guessed[text]]
        if lesson.classes.keys() >= set(choices):
            rows.append((Row(text, choices), len(rows), GUESSED_WEIGHT))
    return rows


def _excerpts(kind: str, row: Row) -> list[Row]:
    """Corrections are learned as more rows: a person's quotes alone, and the text without the quotes they removed."""
    text, choices, line = row.text, row.choices, row.line or {}
    quotes, removed = answers.quotes_in(line), line.get("removed", {})

    def inside(part: str, spans: list[Any]) -> str:
        return " … ".join(part[start:end] for start, end in spans) or part

    def outside(part: str, spans: list[Any]) -> str:
        gone = {place for start, end in spans for place in range(start, end)}
        return "".join(" " if place in gone else character for place, character in enumerate(part))

    if kind != "label":
        kept = [Row(inside(text, quotes[name]), [own]) for own in choices if (name := answers.question(own)) in quotes]
        struck = [span for own in removed.values() for span in own]
        return [*kept, Row(outside(text, struck), choices)] if struck else kept
    cuts = [(cut, by) for cut, by in ((inside, quotes), (outside, removed)) if by]
    texts = ({name: cut(part, by.get(name, [])) for name, part in answers.sides(text).items()} for cut, by in cuts)
    return [Row(answers.text_of(own), choices) for own in texts]
