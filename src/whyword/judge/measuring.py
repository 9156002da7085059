"""Take the audit's measurements. What they mean is for findings.py and rules.py."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from whyword.arrays import Array, Floats, Mask
from whyword.batches.reader import Reading
from whyword.judge import probes, tampering
from whyword.judge.boilerplate import Line
from whyword.judge.bootstrap import Bootstrap, widened
from whyword.judge.credit import beyond_luck, credit, kinds_of, skill
from whyword.judge.folds import Folds
from whyword.judge.planting import planted_rates
from whyword.judge.terms import Terms
from whyword.model.decider import Decider
from whyword.model.trained import Model
from whyword.tasks.single import MAX_TEXT_CHARS

MIN_SWAPPED_ROWS = 20
_PLACES = {"opening": 0.0, "middle": 0.5, "end": 1.0}


class Observed(NamedTuple):
    """Some rows, and what a model made of one question about them."""

    reading: Reading
    terms: Terms
    folds: Folds
    coded: Array
    weights: Floats  # [rows] how many rows each stands for. Above 1 only where nothing is there or was found.
    mask: Mask  # where nothing was found, the closest evidence
    outputs: Floats
    full_outputs: Floats
    absent: int | None = None  # the code of the class that needs no evidence
    uncut: Floats | None = None  # the complement probe's outputs for whole texts, where several questions share them


@dataclass(frozen=True)
class Measures:
    """Of one question. Each value is a bootstrap statistic, and a measurement that has no meaning here is absent."""

    quality: dict[str, Floats]  # by view: accuracy, F1 for one label of several, or the share of variance explained
    skill: dict[str, Floats]  # the same with classes balanced, 0 at the best constant guess and 1 when perfect
    rates: dict[str, Floats]  # sizes, place, junk, planted evidence and sway
    families: int  # rows, counting a group or a set of near-duplicates once
    varied: bool  # whether the labels differ at all
    sentences: float  # in a text, on average
    place: str  # the part of their texts that the quotes keep to most
    beyond_luck: set[str]  # which of "quotes" and "full" surely beat guessing
    found: int | None = None  # rows in which something was found, where absence needs no evidence
    offenders: Sequence[Line | None] = ()  # the recurring lines that decisions rest on most, and None for identifiers

    def among(self, tests: int) -> "Measures":
        """With intervals that allow for this being one of so many questions."""
        quality, skill, rates = (
            {name: widened(statistic, tests) for name, statistic in own.items()}
            for own in (self.quality, self.skill, self.rates)
        )
        return replace(self, quality=quality, skill=skill, rates=rates)


def measure(model: Model, seen: Observed, rng: np.random.Generator, *, quick: bool) -> Measures:
    """`quick` leaves out the sway test, which has to explain texts twice more.

    Where absence needs no evidence, only what was found has quotes to count, plant, keep or take away.
    """
    target, reading, coded = model.decider.target, seen.reading, seen.coded
    batch, kinds, draws = reading.batch, kinds_of(target, coded), Bootstrap(seen.folds.family, rng)
    decided = target.decide(target.values(seen.outputs))
    found = np.ones(len(coded), bool) if seen.absent is None else decided != seen.absent
    chance = tampering.moved(batch, seen.mask, rng)
    guesses = _model_guesses(model, seen, chance, found) | _probe_guesses(model, seen, chance, found, rng)

    rates, place = _quote_rates(seen, chance, found, seen.terms.junk(kinds), draws)
    single = model.reader.task.name == "text"
    right = found & ~target.differs(decided, coded)
    if single:
        rates |= planted_rates(model, reading, seen.mask, right, kinds, draws, rng)
    if single and not quick:
        for name, kept in (("sway", seen.mask), ("sway_random", chance)):
            tried, changed = _sway(model, reading, kept, found, decided, kinds, rng)
            if tried.sum() >= MIN_SWAPPED_ROWS:
                rates[name] = draws.ratio(changed, tried)

    in_kind = seen.weights * np.bincount(kinds)[kinds] / np.bincount(kinds, seen.weights)[kinds]
    return Measures(
        quality={view: draws.ratio(*seen.weights * credit(target, own, coded)) for view, own in guesses.items()},
        skill={view: draws.ratio(*in_kind * skill(target, own, coded)) for view, own in guesses.items()},
        rates=rates,
        families=seen.folds.families,
        varied=len(np.unique(coded)) > 1,
        sentences=sum(map(len, tampering.sentences(reading, seen.mask))) / len(reading.texts),
        place=place,
        beyond_luck={v for v in ("quotes", "full") if beyond_luck(guesses[v], coded, target, draws, rng, in_kind)},
        found=None if seen.absent is None else int(found.sum()),
        offenders=seen.terms.stock.offenders(batch, seen.mask & found[batch.row]),
    )


def _model_guesses(model: Model, seen: Observed, chance: Mask, found: Mask) -> dict[str, Array]:
    decider, target = model.decider, model.decider.target
    outputs = {"quotes": seen.outputs, "full": seen.full_outputs}
    outputs["quotes_random"] = decider.read(seen.reading.batch, chance)
    if "probe" in decider.roles:
        outputs["complement"] = _left(decider, seen, seen.mask, found)
        outputs["complement_random"] = _left(decider, seen, chance, found)
    if decider.settings.introspect:
        outputs["flipped"] = model.choose(seen.reading, flip=True).outputs
    constant = target.from_columns(target.columns(seen.coded).mean(axis=0, keepdims=True))
    guesses = {view: target.decide(target.values(own)) for view, own in outputs.items()}
    return guesses | {"constant": np.repeat(constant, len(found))}


def _left(decider: Decider, seen: Observed, mask: Mask, found: Mask) -> Floats:
    """The probe's outputs for what is left once the quotes of the `found` rows are taken away."""
    batch = seen.reading.batch
    left = batch.real & ~(mask & found[batch.row])
    if seen.uncut is None:
        return decider.read(batch, left, "probe")
    outputs, rows = seen.uncut.copy(), np.flatnonzero(found)
    if len(rows):
        outputs[rows] = decider.read(batch.take(rows), left[batch.words_of(rows)], "probe")
    return outputs


def _probe_guesses(
    model: Model, seen: Observed, chance: Mask, found: Mask, rng: np.random.Generator
) -> dict[str, Array]:
    """What is there gets longer quotes than what is absent, so then their places are set against their sizes alone.

    The closest evidence for what was not found is a near miss that nobody is shown, so the reader gets random words.
    """
    batch, mask, task = seen.reading.batch, seen.mask, (model.decider.target, seen.coded, seen.folds)
    share, guesses = float(mask.sum() / batch.real.sum()), {}
    innocent = tampering.windows(batch, share, rng) if seen.absent is None else chance
    for view, shown in (("mask_only", mask), ("mask_only_random", innocent)):
        if (guessed := probes.mask_only_guesses(batch, shown, *task)) is not None:
            guesses[view] = guessed
    quotes = np.where(found[batch.row], mask, chance)
    views = {"independent": quotes, "independent_random": chance, "independent_full": batch.real}
    lessons = [batch.real, tampering.windows(batch, max(share, 0.5), rng)]
    if (read := probes.independent_guesses(seen.terms, [*views.values()], lessons, *task)) is not None:
        guesses |= dict(zip(views, read.T, strict=True))
    return guesses


def _quote_rates(
    seen: Observed, chance: Mask, found: Mask, junk: Mask, draws: Bootstrap
) -> tuple[dict[str, Floats], str]:
    """And the place that the quotes keep to most."""
    batch = seen.reading.batch
    mask, chance, real = (words & found[batch.row] for words in (seen.mask, chance, batch.real))

    def by_row(words: Mask) -> Array:
        return np.bincount(batch.row[words], minlength=len(found))

    stretches = {name: tampering.placed(batch, mask, where) for name, where in _PLACES.items()}
    place = max(stretches, key=lambda name: (mask & stretches[name]).sum())
    return {
        "share": draws.ratio(by_row(mask), by_row(real)),
        "words": draws.ratio(by_row(mask) / batch.parts, found),
        "pieces": draws.ratio(by_row(batch.piece_starts(mask)) / batch.parts, found),
        "fixed_place": draws.ratio(by_row(mask & stretches[place]), by_row(mask)),
        "fixed_place_random": draws.ratio(by_row(chance & stretches[place]), by_row(chance)),
        "junk": draws.ratio(by_row(mask & junk), by_row(mask)),
        "junk_random": draws.ratio(by_row(chance & junk), by_row(chance)),
        "boilerplate": draws.ratio(seen.terms.stock.resting(batch, mask), found),
        "boilerplate_random": draws.ratio(seen.terms.stock.resting(batch, chance), found),
    }, place


def _sway(
    model: Model, reading: Reading, kept: Mask, found: Mask, before: Array, kinds: Array, rng: np.random.Generator
) -> tuple[Mask, Mask]:
    """[rows] which of those `found` had sentences to swap, and whose decision changed."""
    rows, texts = tampering.swapped(tampering.sentences(reading, kept), kinds, rng)
    rows, texts = rows[found[rows]], [text[:MAX_TEXT_CHARS] for text in compress(texts, found[rows])]
    after, target = model.explain(texts)[1], model.decider.target
    tried, changed = np.zeros((2, len(before)), bool)
    tried[rows] = True
    changed[rows] = target.differs(target.decide(after), before[rows])
    return tried, changed
