"""How the topic model learns: from the generator's own selection, and most from the mistakes the adversary invites."""

import torch
from torch import Tensor

from whyword import recipe
from whyword.players.predictors import GatedPredictor
from whyword.players.tensors import Inputs, gather, total


def hardness(adversary: GatedPredictor, inputs: Inputs) -> Tensor:
    """[words] the squared evidence that the adversary finds in each word's clause. The mean is 1."""
    with torch.no_grad():
        training = adversary.training
        evidence = adversary.eval().evidence(inputs)
        adversary.train(training)
        sizes = inputs["clause_sizes"]
        by_clause = (total(evidence, inputs["clause"], len(sizes)) / sizes[:, None]).square().sum(dim=1)
        by_word = gather(by_clause, inputs["clause"])
        return by_word / (by_word.mean() + 1e-12)


def topic_loss(topic: Tensor, chosen: Tensor, hard: Tensor | None) -> Tensor:
    """Weighted least squares of the selection [words].

    What the adversary lives on sounds like evidence and was still left out: praise of some other aspect, say. Weighting
    those clauses makes the topic model tell the aspect from the tone. Their target stays 0, because a negative one
    drives the model away from the evidence wherever `keep` has room for only a part of it.
    """
    errors = (topic - chosen.float()).square()
    if hard is None:
        return errors.mean()
    weights = torch.where(chosen, 1.0, recipe.EASY_NEGATIVE_WEIGHT + hard)
    return (weights * errors).sum() / weights.sum()


def position_loss(topic: Tensor, place: Tensor) -> Tensor:
    """Position may help to choose a passage, but its part of the estimate [words] may not vary more than the words'.

    Left alone it feeds on itself: openings are chosen, so it learns to choose openings, whatever they say.
    """
    words = (topic - place).detach().std(correction=0)
    return ((place.var(correction=0) + 1e-12).sqrt() - words).relu()
