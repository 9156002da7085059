"""Where the size is ours to choose, a long text gets a short rationale, in whole sentences of the writer's own."""

from dataclasses import replace

import numpy as np

from whyword import recipe
from whyword.arrays import Floats
from whyword.batches.batch import Batch
from whyword.game.supervision import Supervision
from whyword.model.decider import Decider
from whyword.players.base import Kind
from whyword.selection.selector import Selector
from whyword.selection.units import unlike_prose
from whyword.train.tuner.plans import Plan


def readable(selector: Selector, kind: Kind, plan: Plan) -> Selector:
    if not plan.sizes_itself:
        return selector
    unit = "sentence" if kind == "anywhere" and plan.quotes_sentences else selector.unit
    return replace(selector, unit=unit, brief_words=recipe.BRIEF_WORDS, brief_pieces=recipe.BRIEF_PIECES)


def code_share(decider: Decider, batch: Batch, scores: Floats, outputs: Floats) -> float:
    """How much of its quotes is not the writer's own sentences. Single words are not judged."""
    if decider.selector.unit == "word":
        return 0.0
    mask = decider.shown(batch, decider.select(scores, batch), outputs)
    return float((unlike_prose(batch, decider.selector.units(batch)) @ mask).sum() / max(mask.sum(), 1))


def with_excerpts(rows: Supervision, seed: int) -> Supervision:
    """Each row three times: whole, without its code, and as its opening with a few other sentences.

    A scorer that has only seen whole texts leans on what such quotes will not show it.
    """
    batch = rows.batch
    sentence = Selector(1.0, unit="sentence").units(batch)
    prose = (unlike_prose(batch, sentence) < 0.5) & batch.real
    drawn = np.random.default_rng(seed).random(sentence[-1] + 1) < recipe.EXCERPT_SHARE
    drawn[sentence[batch.bounds[:-1]]] = True
    views = batch.real, prose, prose & drawn[sentence]
    rows = rows.take(np.tile(np.arange(len(rows)), len(views)))
    return replace(rows, batch=rows.batch.packed(np.concatenate(views)), marks=None)
