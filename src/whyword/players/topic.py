"""How the topic model learns: from the generator's selection, with hard negatives that the adversary finds."""

from typing import Any

import torch
from torch import Tensor

from whyword import recipe
from whyword.players.tensors import Inputs, group_mean


def hardness(adversary: Any, inputs: Inputs) -> Tensor:
    """The squared evidence that the adversary finds in each word's clause, for each question. Its mean is 1."""
    with torch.no_grad():
        training = adversary.training
        evidence = adversary.eval().evidence(inputs)
        adversary.train(training)
        by_clause = group_mean(evidence.flatten(1), inputs["clause"], inputs["clause_sizes"])
        squared = by_clause.view_as(evidence).square().sum(dim=-1)
        return squared / (squared.mean(dim=0) + 1e-12)


def topic_loss(topic: Tensor, chosen: Tensor, hard: Tensor | None) -> Tensor:
    """Weighted least squares of the selection [words], summed over the questions if there are several.

    A hard negative is a clause that predicts the label and was not selected: praise of another aspect, say. Weighting
    those clauses makes the topic model tell the aspect from the tone. Their target stays 0, because a negative one
    drives the model away from the evidence wherever `keep` has room for only a part of it.
    """
    errors = (topic - chosen.float()).square()
    if hard is None:
        return errors.mean(dim=0).sum()
    weights = torch.where(chosen, 1.0, recipe.EASY_NEGATIVE_WEIGHT + hard)
    return ((weights * errors).sum(dim=0) / weights.sum(dim=0)).sum()


def position_loss(topic: Tensor, place: Tensor) -> Tensor:
    """Position may help to choose a passage, but its part of the estimate may not vary more than the words'.

    Otherwise it reinforces itself: openings are chosen, so it learns to choose openings, whatever they say.
    """
    words = (topic - place).detach().std(dim=0, correction=0)
    return ((place.var(dim=0, correction=0) + 1e-12).sqrt() - words).relu().sum()
