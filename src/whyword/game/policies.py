"""How masks are drawn in training, and how their costs become a gradient for the generator's scores."""

from collections import deque

import numpy as np
import torch
from torch import Tensor

from whyword import recipe
from whyword.arrays import Floats, Mask, bounds_of
from whyword.batches.batch import Batch
from whyword.game.team import Team
from whyword.players.tensors import total
from whyword.selection.selector import Search, Selector, random_scores


class Policy:
    def __init__(self, team: Team) -> None:
        self.team = team
        self.recent: deque[float] = deque(maxlen=recipe.BASELINE_BATCHES)  # mean costs, for REINFORCE's baseline

    def draw(
        self, scores: Floats, batch: Batch, selector: Selector, rng: np.random.Generator, counted: Mask | None = None
    ) -> list[Mask]:
        raise NotImplementedError

    def surrogate(self, scores: Tensor, batch: Batch, masks: list[Mask], costs: list[Tensor]) -> Tensor:
        """[rows] a loss whose gradient lowers the expected cost."""
        raise NotImplementedError


class PairedPolicy(Policy):
    """The default: the exact best masks under a noise and under its negative, and a step towards the cheaper one.

    Both masks are real rationales read by the real predictor, and each is the other's baseline.
    """

    def draw(
        self, scores: Floats, batch: Batch, selector: Selector, rng: np.random.Generator, counted: Mask | None = None
    ) -> list[Mask]:
        clause = bounds_of(batch.breaks > 0)[:-1]
        noise = recipe.NOISE * (rng.standard_normal(len(scores)) + rng.standard_normal(clause[-1] + 1)[clause])
        search = Search(selector, scores + noise, batch)
        threshold = self.team.mean(search.threshold_for(selector.budget(batch, counted), 10, counted))
        return [search.mask(threshold), selector.at(threshold).select(scores - noise, batch)]

    def surrogate(self, scores: Tensor, batch: Batch, masks: list[Mask], costs: list[Tensor]) -> Tensor:
        change = torch.from_numpy(masks[0].astype(np.float32) - masks[1]).to(scores)
        row = torch.from_numpy(batch.row).to(scores.device)
        moved, grown, differing = total(torch.stack((change * scores, change, change.abs()), 1), row, len(batch)).T
        advantage = costs[0] - costs[1]
        # More words always help, but the threshold fixes the budget: take off what the extra words explain.
        advantage = advantage - grown * (advantage @ grown) / (grown @ grown + 1e-6)
        return recipe.REWARD_WEIGHT * advantage.detach() * moved / (1 + differing.detach())


class IndependentPolicy(Policy):
    """The paper's: each word is drawn alone, and REINFORCE (Williams 1992) uses the mean recent cost as baseline."""

    @staticmethod
    def chances(scores: Tensor) -> Tensor:
        return (1 - recipe.EXPLORATION) * torch.sigmoid(scores) + recipe.EXPLORATION / 2

    def draw(
        self, scores: Floats, batch: Batch, selector: Selector, rng: np.random.Generator, counted: Mask | None = None
    ) -> list[Mask]:
        return [(rng.random(len(scores)) < self.chances(torch.from_numpy(scores)).numpy()) & batch.real]

    def surrogate(self, scores: Tensor, batch: Batch, masks: list[Mask], costs: list[Tensor]) -> Tensor:
        chances = self.chances(scores)
        kept, real, row = (torch.from_numpy(array).to(scores.device) for array in (masks[0], batch.real, batch.row))
        log_chance = total((torch.where(kept, chances, 1 - chances).log() * real)[:, None], row, len(batch))[:, 0]
        mean = float(costs[0].mean())
        baseline = float(np.mean(self.recent)) if self.recent else mean
        self.recent.append(mean)
        return (costs[0] - baseline) * log_chance


class RandomPolicy(Policy):
    """The baseline of Tables 3 and 4: nothing is learned about where to look."""

    def draw(
        self, scores: Floats, batch: Batch, selector: Selector, rng: np.random.Generator, counted: Mask | None = None
    ) -> list[Mask]:
        scores = (random_scores(batch) + rng.random()) % 1
        return [selector.calibrated(scores, batch, halvings=10).select(scores, batch)]

    def surrogate(self, scores: Tensor, batch: Batch, masks: list[Mask], costs: list[Tensor]) -> Tensor:
        return torch.zeros_like(costs[0])


POLICIES = {"exact": PairedPolicy, "independent": IndependentPolicy, "random": RandomPolicy}  # by `selection`
