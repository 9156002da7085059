"""What the frozen encoder would add to a fast model, from a sample of its rows."""

import time
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from whyword import defaults, recipe
from whyword.errors import InputError
from whyword.model.targets import Classes
from whyword.train.job import split
from whyword.train.measuring import Fitted
from whyword.train.request import check
from whyword.train.routes import best_learner


class Estimate(NamedTuple):
    rows: int
    gain: float  # in quality, if the encoder mends the same share of the model's mistakes as it does on the sample
    fast: float  # texts a second, as is the next
    slow: float


def encoder_estimate(fitted: Fitted, params: Mapping[str, Any]) -> Estimate | None:
    """None where the choice was the user's, or the encoder is not at hand: nothing is downloaded for an estimate."""
    data, model, figures = fitted.data, fitted.model, fitted.model.held_out
    chosen = params["encoder"] not in (None, "auto") or params["preset"] or model.reader.context
    if chosen or data.guessed or params["vectors"] != defaults.VECTORS or data.task.name != "text":
        return None
    order = np.random.default_rng(0).permutation(len(data.rows))[: recipe.ESTIMATE_ROWS]
    words = model.reader.rows([data.rows[row] for row in order]).words
    order = order[: np.searchsorted(words.bounds, recipe.ESTIMATE_WORDS)]
    if model.reader.lexicon.share_held_whole(words) < recipe.ENGLISH_SHARE and not figures["frozen_encoder"]:
        return None
    texts, labels = ([own[row] for row in order] for own in (data.rows, data.labels))
    settings = {**params, "encoder": "frozen", "boilerplate": "keep", "ignore": None, "supervise": False}
    settings["class_weight"] = None if isinstance(params["class_weight"], Mapping) else params["class_weight"]
    try:
        kind = Classes if data.target.scored else type(data.target)
        job = split(check(settings, kind, model.reader.ignored.seen(texts), labels, exact_labels=True))
    except InputError:  # The sample is too small to learn from.
        return None
    start = time.process_time()
    for _ in job.labelled.batch.states():
        pass
    reading = time.process_time() - start
    _, found = best_learner(job)
    quick, slow = (found["cross_validated"][name] for name in ("builtin", "frozen"))
    start = time.process_time()
    model.explain(texts)
    fast = time.process_time() - start + 1e-6
    reading *= found.get("encoder_share", 1) * (1 + figures["share"])
    gain = (1 - figures["accuracy"]) * (slow - quick) / max(1 - quick, 1e-6)
    return Estimate(len(texts), gain, len(texts) / fast, len(texts) / (fast + reading))
