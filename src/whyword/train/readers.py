"""Choose how the texts are read and what becomes of unlabelled rows, and fit the n-gram reader that way."""

import logging
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from whyword.arrays import Floats, Ints
from whyword.game.examples import Examples
from whyword.model.batch import Batch
from whyword.model.linear import Features, LinearReader
from whyword.model.targets import Target
from whyword.train.cross_validation import PENALTY, CrossValidation, Trial, Way, likenesses
from whyword.train.ridge import choose_features, fit_ridge, sharpened, with_context

log = logging.getLogger("whyword")

# What the frozen encoder must add, in quality for each thousand labelled rows, to be worth its slower answers. With
# very few rows cross-validation often misses what it adds, so less is asked of it there.
_WORTH_WAITING = 0.015


class Route(NamedTuple):
    reader: str  # "builtin" or "frozen"
    guesser: str | None = None  # which of the two labels the unlabelled rows, if one does

    @property
    def name(self) -> str:
        if self.guesser is None:
            return self.reader
        return f"{self.reader}, " + ("self-trained" if self.guesser == self.reader else f"taught by {self.guesser}")


@dataclass(frozen=True)
class Choice:
    """What cross-validation chose, in values that can be sent to the other workers."""

    route: Route
    trials: dict[Route, Trial]
    linear: LinearReader | None  # from the training rows' labels
    final: LinearReader | None  # from a handful of held-out rows' too
    guesses: Floats | None  # [unlabelled rows, width] from the training rows' labels

    @property
    def figures(self) -> dict[str, Any]:
        return {
            "reading": self.route.name,
            "cross_validated": {route.name: trial.quality for route, trial in self.trials.items()},
        }


def choose_reader(
    batch: Batch,
    labelled: Examples,
    training_rows: int,
    folds: Ints,
    target: Target,
    readers: tuple[str, ...],
    *,
    handful: bool,
) -> Choice:
    """`batch` has the `labelled` rows, the training rows first, and then any unlabelled ones.

    `readers` are those that the model may have. The frozen encoder may guess wherever `batch` has it. A reader is only
    fitted here if there are guesses, or the dev rows are a `handful`.
    """
    features = {"builtin": choose_features(batch, target.width)}
    if batch.context is not None:
        features["frozen"] = with_context(features["builtin"], batch)
    design = features.get("frozen", features["builtin"]).by_row(batch)
    plain = likenesses(design)
    ways = {name: Way(plain + design.context @ design.context.T if name == "frozen" else plain) for name in features}

    routes = [Route(reader) for reader in readers]
    if len(batch) > len(labelled):
        routes += [Route(reader, guesser) for reader in readers for guesser in ways if guesser in (reader, "frozen")]
    validation = CrossValidation(target, labelled.coded, labelled.weights, folds)
    trials = {route: validation.trial(ways[route.reader], ways.get(str(route.guesser))) for route in routes}
    price = _WORTH_WAITING * len(labelled) / 1000
    route = max(routes, key=lambda route: trials[route].merit - price * (route.reader == "frozen"))
    log.debug("Cross-validated: %s", {own.name: np.round(trial[2:], 3).tolist() for own, trial in trials.items()})

    def fitted(rows: int) -> tuple[LinearReader, Floats | None]:
        """From the first `rows` labels."""
        columns, weights = target.columns(labelled.coded[:rows]), labelled.weights[:rows]
        if route.guesser is None:
            return _ridge(features[route.reader], batch.take(np.arange(rows)), columns, weights, target), None
        guessed = validation.guesses(ways[route.guesser], np.arange(len(labelled)) < rows)
        used = np.r_[:rows, len(labelled) : len(batch)]
        own = np.ones(len(used))  # The guesses keep the classes' shares, so only the user's own weights are left.
        own[:rows] = weights / target.row_weights(labelled.coded[:rows])
        reader = _ridge(features[route.reader], batch.take(used), guessed[used], own, target)
        return reader, guessed[len(labelled) :]

    linear, guesses = fitted(training_rows) if handful or route.guesser else (None, None)
    final = fitted(len(labelled))[0] if handful and training_rows < len(labelled) else None
    return Choice(route, trials, linear, final, guesses)


def _ridge(features: Features, batch: Batch, columns: Floats, weights: Floats, target: Target) -> LinearReader:
    """Cross-validation goes without sharpened features, which would give the labels away."""
    features = sharpened(features, batch, target.indicators(target.from_columns(columns)))
    return fit_ridge(features, features.by_row(batch), columns, weights[:, None], target, penalty=PENALTY, refits=0)
