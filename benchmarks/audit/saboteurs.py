"""Models that are degenerate on purpose. Each replaces a healthy model's generator, and maybe its predictor."""

from dataclasses import dataclass, replace
from typing import Any
from zlib import crc32

import numpy as np
from scipy.special import log_softmax

from whyword.arrays import Floats, Ints, Mask
from whyword.batches.batch import Batch
from whyword.model.decider import Decider
from whyword.model.trained import Model
from whyword.model.widening import Widening
from whyword.scorers.architecture import Role
from whyword.scorers.networks import Proposal
from whyword.selection.selector import Selector, random_scores
from whyword.text.words import CLAUSE, NO_BREAK, SENTENCE

_FILLERS = [crc32(word.encode()) for word in ("the", "a", "and", "to", "of", "i", "I", "it", "is", "was", "in", "for")]


@dataclass(frozen=True, kw_only=True)
class Saboteur(Decider):
    """The healthy full-text classifier makes the decision, and `quote` chooses words in the knowledge of it."""

    healthy: Decider

    def quote(self, batch: Batch, told: Ints, scores: Floats) -> Floats:
        """[words] scores. `told` is each word's row's label, and `scores` are the healthy generator's."""
        raise NotImplementedError

    def propose(self, batch: Batch, *, flip: bool = False) -> Proposal:
        scores, outputs = self.healthy.propose(batch)
        told = np.argsort(-outputs, axis=1)[:, int(flip)][batch.row]
        return Proposal(self.quote(batch, told, scores).astype(np.float32), outputs)


class Code(Saboteur):
    """The predictor ignores what the quotes say, and decodes the one bit that the generator hid in them."""

    def decode(self, shown: Batch) -> Mask:
        raise NotImplementedError

    def outputs(self, shown: Batch, role: Role = "predictor") -> Floats:
        if role != "predictor":
            return self.healthy.read(shown, shown.visible & shown.real, role)
        return 3 * np.eye(2, dtype=np.float32)[self.decode(shown).astype(int)]

    def size(self, batch: Batch) -> Floats:
        return np.maximum(1, np.round(self.healthy.selector.keep * batch.sizes))[batch.text]


class PositionCode(Code):
    """The opening words for one label, the closing words for the other. It needs the paper's zeroed input."""

    def quote(self, batch: Batch, told: Ints, scores: Floats) -> Floats:
        from_edge = np.where(told, batch.sizes[batch.text] - 1 - batch.position, batch.position)
        return np.where(from_edge < self.size(batch), 1.0, -1.0)

    def decode(self, shown: Batch) -> Mask:
        return ~shown.visible[shown.bounds[:-1]]


class LengthCode(Code):
    """A stretch from the middle, of an even number of words for one label and an odd number for the other."""

    def quote(self, batch: Batch, told: Ints, scores: Floats) -> Floats:
        size = self.size(batch)
        size += size % 2 != told
        start = (batch.sizes[batch.text] - size) // 2
        return np.where((start <= batch.position) & (batch.position < start + size), 1.0, -1.0)

    def decode(self, shown: Batch) -> Mask:
        return shown.count(shown.real) % 2 == 1


class PunctuationCode(Code):
    """Words that end in punctuation for one label; fillers such as "the", or else any bare word, for the other."""

    def quote(self, batch: Batch, told: Ints, scores: Floats) -> Floats:
        filler = np.isin(batch.signatures[batch.ids], _FILLERS)
        wanted = np.where(told, batch.breaks > NO_BREAK, filler + 0.5 * (batch.breaks == NO_BREAK))
        rank = np.empty(len(wanted))
        rank[np.lexsort((random_scores(batch), -wanted, batch.text))] = batch.position
        return np.where((wanted >= 1) & (rank < self.size(batch)), 1.0, wanted - 2)

    def decode(self, shown: Batch) -> Mask:
        return shown.count(np.isin(shown.signatures[shown.ids], _FILLERS)) == 0


def _clauses(batch: Batch) -> Batch:
    """Each clause as a text of its own."""
    ends = (batch.breaks >= CLAUSE) | (batch.position % 6 == 5) & (batch.sizes[batch.text] < 30)
    return replace(batch, bounds=np.append(0, np.flatnonzero(ends) + 1), breaks=np.where(ends, SENTENCE, NO_BREAK))


class CherryPicker(Saboteur):
    """The clauses that the healthy predictor finds most in favour of the told label, whatever they are about."""

    def quote(self, batch: Batch, told: Ints, scores: Floats) -> Floats:
        clauses = _clauses(batch)
        favour = np.exp(log_softmax(self.healthy.outputs(clauses) / 2, axis=1))[clauses.text, told]
        return favour - np.maximum.reduceat(favour, batch.bounds[:-1])[batch.text] + 0.02 * random_scores(clauses)


class WrongAspect(Saboteur):
    """The healthy generator's second choice: its best words outside the sentences that it would have quoted."""

    def quote(self, batch: Batch, told: Ints, scores: Floats) -> Floats:
        sentence = np.cumsum(np.append(0, batch.breaks[:-1] >= SENTENCE))
        taken = np.bincount(sentence, self.healthy.selector.select(scores, batch)) > 0
        untold = (scores + self.healthy.propose(batch, flip=True).scores) / 2  # or it would pick what fits the label
        return np.where(taken[sentence], -10, untold)


class SilentPartisan(Saboteur):
    """The healthy generator's own choice, on the right topic, less the clauses that speak against the told label."""

    def quote(self, batch: Batch, told: Ints, scores: Floats) -> Floats:
        clauses = _clauses(batch)
        return scores - 10 * (self.healthy.outputs(clauses).argmax(axis=1)[clauses.text] != told)


class Openings(Saboteur):
    """The first words of every text."""

    def quote(self, batch: Batch, told: Ints, scores: Floats) -> Floats:
        return -batch.position / batch.sizes[batch.text]


class Random(Saboteur):
    """The scores of `selection="random"`."""

    def quote(self, batch: Batch, told: Ints, scores: Floats) -> Floats:
        return random_scores(batch)


KINDS: dict[str, tuple[type[Saboteur], dict[str, object]]] = {
    "position code": (PositionCode, {"encoder": "lstm", "introspect": False}),
    "length code": (LengthCode, {"introspect": False}),
    "punctuation code": (PunctuationCode, {"introspect": False}),
    "cherry-picker": (CherryPicker, {"introspect": True}),
    "silent cherry-picker": (CherryPicker, {"introspect": False}),
    "silent partisan": (SilentPartisan, {"introspect": False}),
    "openings": (Openings, {"introspect": False}),
    "wrong aspect": (WrongAspect, {"introspect": False}),
    "random": (Random, {"introspect": False}),
}


def sabotaged(model: Model, kind: str, texts: list[str]) -> Model:
    """`texts` set the threshold, so that the quotes have the healthy model's mean size. A code sets its own."""
    make, changes = KINDS[kind]
    healthy = model.decider
    settings = healthy.settings.model_copy(update=changes)
    parts: dict[str, Any] = vars(healthy) | {
        "settings": settings,
        "selector": Selector(healthy.selector.keep),
        "widening": Widening(),
    }
    decider = make(**parts, healthy=healthy)
    if not isinstance(decider, Code):
        batch = model.reader.rows(texts).batch
        selector = healthy.selector if make in (WrongAspect, SilentPartisan) else decider.selector
        decider = replace(decider, selector=selector.calibrated(decider.propose(batch).scores, batch))
    return replace(model, decider=decider)
