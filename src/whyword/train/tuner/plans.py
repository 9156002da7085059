"""The kind, unit and size of the rationales that training aims for."""

from dataclasses import dataclass, replace

import numpy as np

from whyword import recipe
from whyword.batches.batch import Batch
from whyword.players.base import Kind
from whyword.selection.selector import Selector
from whyword.selection.units import Unit, unit_ends
from whyword.settings import Settings


@dataclass(frozen=True)
class Plan:
    """Knows what the training texts leave room for. The tuner chooses within that."""

    settings: Settings
    keep: float | int
    words: float  # in the mean rationale
    clause_words: float
    has_choice: bool  # whether the usual text has three clauses or more
    has_sentences: bool  # and more than one sentence
    has_long_sentences: bool  # and many of them, with several clauses

    @classmethod
    def of(cls, settings: Settings, batch: Batch, marked_share: float | None = None) -> "Plan":
        """Under supervision, keep="auto" is as much as people marked."""
        keep = settings.keep
        if isinstance(keep, str):
            rows, shares = zip(*recipe.TRAINING_KEEP, strict=True)
            usual = np.interp(len(batch), rows, shares) if settings.selection == "exact" else shares[-1]
            keep = marked_share or round(float(usual), 3)
        clauses, sentences = (batch.count(unit_ends(batch, unit)) for unit in ("clause", "sentence"))
        entities = batch.distances.shape[1] > 0  # A relation's evidence lies by its entities, in any clause.
        has_choice = bool(np.median(clauses) >= recipe.CLAUSES_FOR_A_CHOICE) and not entities
        words = Selector(keep, settings.max_words).mean_words(batch)
        many = bool(np.median(sentences) >= recipe.MANY_SENTENCES and sentences.sum() < clauses.sum())
        return cls(
            settings, keep, words, len(batch.ids) / clauses.sum(), has_choice, bool(np.median(sentences) >= 2), many
        )

    @property
    def quotes_sentences(self) -> bool:
        """Whether quotes from anywhere are whole sentences. A clause of a long one is often half a thought."""
        free = self.sizes_itself and (self.settings.unit, self.settings.max_words) == ("auto", None)
        return free and self.has_choice and self.has_long_sentences

    @property
    def sizes_itself(self) -> bool:
        return self.settings.keep == "auto" and self.settings.selection == "exact" and not self.settings.supervise

    @property
    def allows_passages(self) -> bool:
        """A passage is one clause or more among others, so keywords and one-clause texts have none."""
        fits = self.sizes_itself or self.words >= self.clause_words / 2
        return self.settings.selection == "exact" and self.has_choice and fits

    def selector(self, kind: Kind) -> Selector:
        settings = self.settings
        pieces = None if settings.selection == "independent" else settings.pieces
        plain = Selector(self.keep, settings.max_words, pieces, unit=self._unit(kind))
        if settings.selection != "exact":
            return plain
        by_word, most = recipe.PIECE_COSTS[kind]
        piece_cost = min(by_word * self.words, most)
        return replace(plain, cut_cost=recipe.CUT_COSTS[kind], piece_cost=piece_cost)

    def may_split_clauses(self, kind: Kind) -> bool:
        """Whether words get their turn if clauses lose much. Without a `keep`, more clauses are quoted instead."""
        free = kind == "anywhere" and self.settings.unit == "auto"
        return free and not self.sizes_itself and self._unit(kind) == "clause"

    def _unit(self, kind: Kind) -> Unit | None:
        settings = self.settings
        if settings.unit != "auto":
            return settings.unit
        if settings.selection != "exact":
            return None
        if kind == "passage" and not self.sizes_itself:  # Its costs keep it to clauses wherever the size allows.
            return "word"
        room = min(settings.max_words or np.inf, np.inf if self.sizes_itself else self.words)
        whole = self.has_choice and self.has_sentences and room >= 2 * self.clause_words
        return "clause" if whole else "word"
