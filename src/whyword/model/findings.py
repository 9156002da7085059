"""A trained model of several labels or aspects: from texts to findings, and from each one's quotes to its score."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from whyword.arrays import Floats
from whyword.batches.reader import Reader, Reading
from whyword.errors import InputError
from whyword.explanation import Decision, Findings
from whyword.io.tables.names import listed
from whyword.model.decider import Choice, Decider
from whyword.model.one_question import QuestionDecider
from whyword.model.targets import Several
from whyword.model.trained import Model

_USUAL_QUESTIONS = 8  # With more questions than this, chunks get smaller, as scores are [words, questions].


@dataclass(frozen=True)
class FindingsModel(Model):
    @property
    def target(self) -> Several:
        assert isinstance(self.decider.target, Several)
        return self.decider.target

    def question(self, index: int) -> Model:
        """An ordinary model of classes for one label or aspect, which always quotes its closest evidence."""
        parts: dict[str, Any] = vars(self) | {"decider": QuestionDecider.of(self.decider, index)}
        return Model(**parts)

    def describe(self, reading: Reading, choice: Choice, *, closest: bool = False) -> list[Findings]:
        target, batch = self.target, reading.batch
        values = target.values(choice.outputs)
        decided, chances = target.decide(values), target.chances(values)
        rows, questions = np.nonzero(np.ones_like(decided) if closest else decided)
        mask = choice.mask[batch.words_of(rows), np.repeat(questions, batch.sizes[rows])]
        codes = chances[rows, questions, 1:].argmax(axis=1) + 1
        cases = rows, questions, codes, chances[rows, questions, codes], decided[rows, questions] > 0
        decisions: list[list[Decision]] = [[] for _ in reading.texts]
        for row, question, code, score, found, spans in zip(
            *(column.tolist() for column in cases), reading.take(rows).spans(mask), strict=True
        ):
            aspect, label = target.heading(question, code)
            decisions[row].append(Decision(label, score, spans, aspect, found if closest else None))
        answers = zip(reading.texts, decisions, *target.decode(values), self.unfamiliar(reading), strict=True)
        return [Findings(text, own, None, answer, sure or 0.0, odd) for text, own, answer, sure, odd in answers]

    def word_scores(self, rows: list[Any]) -> list[Any]:
        """For each text, a dict from each label or aspect to its word scores."""
        found = []
        for reading in self.readings(rows):
            by_question = [self._by_text(reading, own) for own in self.decider.propose(reading.batch).scores.T]
            found += [dict(zip(self.target.questions, own, strict=True)) for own in zip(*by_question, strict=True)]
        return found

    def verify(self, rationales: list[Any]) -> Floats:
        """A question that a row has no quotes for gets the chance that goes with having none."""
        target = self.target
        cases = [(row, *case) for row, given in enumerate(rationales) for case in self._cases(given)]
        outputs = np.tile(target.nothing, (len(rationales), 1))
        read = self._quoted_outputs([self.reader.task.quotes(quotes) for _, _, quotes in cases])
        for (row, columns, _), own in zip(cases, read, strict=True):
            outputs[row, columns] = own[columns]
        return target.values(outputs)

    def _cases(self, given: Any) -> list[tuple[slice, Any]]:
        """(columns, quotes). Quotes that name no label are read for all of them."""
        given = _plain(given)
        given = given["decisions"] if isinstance(given, Mapping) and "decisions" in given else given
        if isinstance(given, Mapping) and "rationale" in given:
            given = [given]
        elif isinstance(given, Mapping):
            given = [{"label": name, "rationale": quotes} for name, quotes in given.items()]
        items = list(map(_plain, given)) if isinstance(given, list | tuple) else []
        if not items or not all(isinstance(item, Mapping) and "rationale" in item for item in items):
            return [(slice(None), given)]
        return [(self._columns(item), item["rationale"]) for item in items]

    def _columns(self, decision: Mapping[str, Any]) -> slice:
        target, name = self.target, decision.get("aspect")
        name, names = str(decision.get("label") if name is None else name), list(map(str, target.questions))
        if name not in names:
            raise InputError(f"verify got quotes for {name!r:.40}, but the model decides {listed(names)}.")
        return slice(*target.bounds[names.index(name) :][:2])

    @property
    def _character_cost(self) -> int:
        return -(-len(self.target.questions) // _USUAL_QUESTIONS)


def model_of(reader: Reader, decider: Decider, *rest: Any) -> Model:
    """The model that answers users with this decider of all its questions."""
    if not isinstance(decider.target, Several):
        return Model(reader, decider, *rest)
    several = FindingsModel(reader, decider, *rest)
    return several.question(0) if decider.target.form == "background" else several


def _plain(given: Any) -> Any:
    return given.to_dict() if isinstance(given, Findings | Decision) else given
