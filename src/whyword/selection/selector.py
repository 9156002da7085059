"""From word scores to a rationale: a threshold that meets `keep` on average, and the exact search under the limits."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from whyword import recipe
from whyword.arrays import Floats, Ints, Mask, bounds_of, owners, ranges, shifted
from whyword.batches.batch import Batch
from whyword.errors import InputError
from whyword.selection.search import MAX_CELLS, UNLIMITED, best_masks_between
from whyword.selection.units import Unit, allowed_edges, unit_ends

_EVERYTHING = -1e4
_BRIEF_HALVINGS = 8
_FORBIDDEN = 1e6  # No gain outweighs this cost, so it is paid only where the text or the limits leave no other way.
# Repeated sentences tie exactly, and rounding, which varies with the batch, must not be what separates them.
_TIE_BREAK = 2e-3 * np.random.default_rng(0).random(4099)


@dataclass(frozen=True)
class Selector:
    keep: float | int
    max_words: int | None = None
    pieces: int | None = None
    cut_cost: float = 0.0
    piece_cost: float = 0.0
    threshold: float = 0.0
    unit: Unit | None = None  # None lets a quote start and end at any word, as the paper does.
    brief_words: int | None = None  # A text that would get more, or more than `brief_pieces`, has a higher threshold.
    brief_pieces: int | None = None

    def mean_words(self, batch: Batch) -> float:
        return min(self.budget(batch) / len(batch.sizes), self.max_words or np.inf)

    def budget(self, batch: Batch, counted: Mask | None = None) -> float:
        """How many words `keep` allows in the whole batch, or in its texts that are `counted`."""
        sizes = batch.count(batch.real)[slice(None) if counted is None else counted]
        return self.keep * float((sizes > 0).sum() if isinstance(self.keep, int) else sizes.sum())

    def at(self, threshold: float) -> "Selector":
        return replace(self, threshold=threshold)

    def units(self, batch: Batch) -> Ints:
        """[words] the number of each word's unit. One that `max_words` has no room for falls into its words."""
        ends = unit_ends(batch, self.unit)
        unit: Ints = np.cumsum(ends) - ends
        if self.max_words is not None:
            ends = ends | (np.bincount(unit) > self.max_words)[unit]
            unit = np.cumsum(ends) - ends
        return unit

    def select(self, scores: Floats, batch: Batch) -> Mask:
        return Search(self, scores, batch).mask(self.threshold)

    def calibrated(self, scores: Floats, batch: Batch, *, halvings: int = 20) -> "Selector":
        """The selector whose threshold brings this batch closest to its budget."""
        if self.budget(batch) >= batch.real.sum():
            return self.at(_EVERYTHING)
        return self.at(Search(self, scores, batch).threshold_for(self.budget(batch), halvings))


class Search:
    """One batch's scores and costs, ready to be searched at any threshold."""

    def __init__(self, selector: Selector, scores: Floats, batch: Batch) -> None:
        self.selector, self.batch = selector, batch
        self.closes = selector.cut_cost * np.array(recipe.CUT_BY_BREAK)[batch.breaks]
        self.opens = np.append(0, self.closes[:-1]) + selector.piece_cost
        self._tie_breaks = _TIE_BREAK.take(batch.position, mode="wrap")
        self._units: tuple[Ints, Ints, Mask] | None = None
        if selector.unit is not None and len(scores):
            self._keep_to_units()
        self.rescore(scores)

    def rescore(self, scores: Floats) -> "Search":
        """`ceilings` cap each text's threshold, so that it always gets its best unit, and not just its shortest."""
        self.gains, self.ceilings = scores + self._tie_breaks, np.full(len(self.batch.sizes), np.inf)
        if self._units is not None:
            unit, sizes, content = self._units
            means = np.where(content, (np.bincount(unit, self.gains) / sizes)[unit], _EVERYTHING)
            best = np.maximum.reduceat(means, self.batch.bounds[:-1])
            self.ceilings = np.where(best > _EVERYTHING, best - 1e-3, np.inf)
        return self

    def mask(self, threshold: float, *, brief: bool = True) -> Mask:
        """The best one. With `brief`, a text whose rationale is too long gets its own threshold, by bisection."""
        batch, thresholds = self.batch, np.minimum(threshold, self.ceilings)
        mask = self._best(slice(None), self.gains - thresholds[batch.text], batch.bounds)
        if not (brief and self.selector.brief_words):
            return mask
        if not len(long := np.flatnonzero(self._too_long(slice(None), mask, batch.bounds))):
            return mask
        words, bounds = ranges(batch.bounds[long], batch.sizes[long]), bounds_of(batch.sizes[long])
        gains, text = self.gains[words], owners(batch.sizes[long])
        low, high = thresholds[long], np.maximum.reduceat(gains, bounds[:-1])
        for _ in range(_BRIEF_HALVINGS):
            middle = (low + high) / 2
            over = self._too_long(words, self._best(words, gains - middle[text], bounds), bounds)
            low, high = np.where(over, middle, low), np.where(over, high, middle)
        mask[words] = self._best(words, gains - high[text], bounds)
        return mask

    @cached_property
    def _forced_starts(self) -> Mask:
        """[words] where a quote starts, even if the word before is quoted too."""
        return self.batch.piece_starts(np.ones(len(self.gains), bool))

    def _too_long(self, words: Ints | slice, mask: Mask, bounds: Ints) -> Mask:
        starts = mask & (self._forced_starts[words] | ~shifted(mask, 1))
        size, pieces = (np.add.reduceat(own, bounds[:-1], dtype=np.int64) for own in (mask, starts))
        return (size > self.selector.brief_words) | (pieces > (self.selector.brief_pieces or np.inf))

    def _best(self, words: Ints | slice, gains: Floats, bounds: Ints) -> Mask:
        """For whole texts, whose `words` these are."""
        batch, limits = self.batch, (self.selector.max_words or UNLIMITED, self.selector.pieces or UNLIMITED)
        barriers = None if batch.barriers is None else batch.barriers[words]
        try:
            mask = best_masks_between(barriers, gains, self.opens[words], self.closes[words], bounds, *limits)
        except OverflowError:
            raise InputError(
                f"A text of {batch.sizes.max():,} words is too long for these limits: its words x max_words x pieces "
                f"may be at most {MAX_CELLS:,}. Lower or drop one limit, or split the text."
            ) from None
        return mask & batch.real[words]

    def threshold_amid(self, budget: float, halvings: int) -> float:
        """The middle of the thresholds that about meet the budget.

        Where clear evidence scores far above the rest, there are many. At the lowest, new texts would get quotes that
        say nothing. At the highest, a text's second piece of evidence would be left out, however good.
        """
        budget = max(budget, self.mask(float(self.ceilings.max()), brief=False).sum())  # Every text gets a quote.
        weakest = float(np.quantile(self.ceilings, recipe.WEAK_EVIDENCE, method="lower"))
        low, high = (self.threshold_for(budget * (1 + way * recipe.SIZE_TOLERANCE), halvings) for way in (1, -1))
        return (low + max(low, min(high, weakest))) / 2

    def threshold_for(self, budget: float, halvings: int, counted: Mask | None = None) -> float:
        """By bisection. It ignores `brief_words`, or the short texts would get the words that long ones lose."""
        slack = 2 * self.selector.cut_cost + self.selector.piece_cost + 1e-3
        low, high = float(self.gains.min()) - slack, float(self.gains.max()) + slack
        best = (np.inf, high)
        for _ in range(halvings):
            middle = (low + high) / 2
            sizes = self.batch.count(self.mask(middle, brief=False))
            excess = (sizes if counted is None else sizes[counted]).sum() - budget
            best = min(best, (abs(excess), middle))
            if abs(excess) < 1:
                break
            low, high = (middle, high) if excess > 0 else (low, middle)
        return best[1]

    def _keep_to_units(self) -> None:
        batch, unit = self.batch, self.selector.units(self.batch)
        sizes, (content, unnegated, may_end) = np.bincount(unit), allowed_edges(batch)
        ends = np.append(unit[1:] != unit[:-1], True)
        starts = np.append(True, ends[:-1])
        if self.selector.unit != "word":
            content = (np.bincount(unit, content) > 0)[unit]
            self._units = unit, sizes, content
            may_end |= (sizes > 1)[unit]
        self.opens += _FORBIDDEN * ~(starts & content & unnegated)
        self.closes += _FORBIDDEN * ~(ends & may_end)


def random_scores(batch: Batch) -> Floats:
    """Scores that look like noise and still depend on the text alone: the paper's random baseline."""
    signature = batch.signatures[batch.ids].astype(np.uint64)
    state = np.add.reduceat(signature, batch.bounds[:-1])[batch.text] + batch.position.astype(np.uint64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 0x9E3779B97F4A7C15)):
        state = (state ^ (state >> np.uint64(shift))) * np.uint64(factor)
    return (state >> np.uint64(40)).astype(np.float32) / np.float32(2**24)
