"""One step of the game: every player's loss on one batch."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from whyword.arrays import Mask
from whyword.game.batch import Batch
from whyword.game.decider import Role, role_inputs, view
from whyword.game.examples import UNMARKED, Examples
from whyword.game.losses import TargetLoss
from whyword.game.objective import generator_cost
from whyword.game.players import Generated, Players, SharedPlayers
from whyword.game.policies import policy_for
from whyword.game.readers import GatedReader
from whyword.game.selection import Selector
from whyword.game.targets import Target
from whyword.game.team import Team
from whyword.game.tensors import Inputs, group_mean, to_tensors
from whyword.game.topic import TOPIC_DECAY, temptation, topic_loss
from whyword.settings import Settings

FLIPPED_SHARE = 0.25  # Rows whose generator is told the runner-up label, so that obeying it blindly never pays.
MARKS_WEIGHT = 1.0
DOUBT = 0.03  # Marks are not taken as certain, or the scores would saturate and the reward could not move them.


class Game:
    def __init__(self, players: Players, settings: Settings, selector: Selector, target: Target, team: Team) -> None:
        self.players, self.settings, self.selector = players, settings, selector
        self.policy = policy_for(settings, selector, team)
        self.loss = TargetLoss(target, players.device)

    def warm_up(self, examples: Examples) -> Tensor:
        """Train the full-text classifier, whose label introspection needs and whose gate the generator starts from."""
        batch, coded = examples.batch, self._tensor(examples.coded)
        inputs = self._inputs("generator", batch)
        if self.settings.recurrent:
            return self._mean(self.loss(self.players.classify(inputs), coded), coded)
        generated = self.players.generate(inputs)
        return self._mean(self.loss(generated.outputs, coded), coded) + self._topic_loss(generated, batch)

    def play(self, examples: Examples, rng: np.random.Generator) -> Tensor:
        """Section 3.1. The predictors minimise Eq. 7 on the drawn masks, and the generator Eq. 8."""
        batch, coded = examples.batch, self._tensor(examples.coded)
        flip = rng.random(len(batch)) < (0 if self.settings.recurrent else FLIPPED_SHARE)
        inputs = self._inputs("generator", batch, flip)
        generated = self.players.generate(inputs)
        masks = self.policy.draw(generated.scores.detach().cpu().numpy(), batch, rng)

        losses, predictor_costs = self._read("predictor", batch, masks, coded)
        complement_costs: list[Tensor] | list[None] = [None] * len(masks)
        if self.settings.adversary:
            complement_losses, complement_costs = self._read("adversary", batch, [~mask for mask in masks], coded)
            losses = losses + complement_losses
        costs = [
            generator_cost(*drawn, batch, self.settings)
            for drawn in zip(predictor_costs, complement_costs, masks, strict=True)
        ]
        losses = losses + self.policy.surrogate(generated.scores, batch, masks, costs)
        if self.settings.recurrent:
            return self._mean(losses, coded)
        adversary = self.players.adversary
        tempting = temptation(adversary, inputs) if isinstance(adversary, GatedReader) else None
        losses = losses + self.loss(generated.outputs, coded)
        return self._mean(losses, coded) + self._topic_loss(generated, batch, tempting)

    def imitate(self, examples: Examples, *, predictor_too: bool) -> Tensor:
        """Supervision: the generator learns to score marked words above the others."""
        batch, marks = examples.batch, examples.marks
        assert marks is not None
        known, inside = self._tensor(marks != UNMARKED), self._tensor(marks == 1).float()
        generated = self.players.generate(self._inputs("generator", batch))
        scores = generated.scores
        if generated.topic is not None:  # The marks rank words within a text. The threshold says how many to keep.
            texts = self._tensor(batch.text), self._tensor(batch.sizes).float()
            scores = 2 * (scores - group_mean(scores, *texts)) + group_mean(inside, *texts).logit(DOUBT)
        loss = functional.binary_cross_entropy_with_logits(scores[known], inside[known].clamp(DOUBT, 1 - DOUBT))
        if generated.topic is not None:
            loss = loss + functional.mse_loss(generated.topic[known], inside[known])
        if predictor_too:
            coded = self._tensor(examples.coded)
            loss = loss + self._mean(self._read("predictor", batch, [marks == 1], coded)[0], coded)
        return MARKS_WEIGHT * loss

    def probe(self, shown: Batch, coded_rows: np.ndarray) -> Tensor:
        coded = self._tensor(coded_rows)
        return self._mean(self.loss(self.players("probe", self._inputs("probe", shown))[0], coded), coded)

    def _read(self, role: Role, batch: Batch, masks: list[Mask], coded: Tensor) -> tuple[Tensor, list[Tensor]]:
        """One pass over all the masks: the mean loss [rows], and each mask's bounded loss [rows]."""
        copies = batch.take(np.tile(np.arange(len(batch)), len(masks)))
        shown = view(self.settings, copies, np.concatenate(masks) & copies.real)
        (outputs,) = self.players(role, self._inputs(role, shown))
        coded = coded.repeat(len(masks))
        bounded = self.loss.bounded(outputs, coded, hard=self.settings.reward != "likelihood")
        return self.loss(outputs, coded).view(len(masks), -1).mean(dim=0), list(bounded.view(len(masks), -1))

    def _topic_loss(self, generated: Generated, batch: Batch, tempting: Tensor | None = None) -> Tensor:
        assert isinstance(self.players, SharedPlayers)
        assert generated.untold is not None
        assert generated.topic is not None
        scores = generated.untold.detach().cpu().numpy()
        chosen = self._tensor(self.selector.calibrated(scores, batch, halvings=8).select(scores, batch))
        return topic_loss(generated.topic, chosen, tempting) + TOPIC_DECAY * self.players.topic.square().sum()

    def _inputs(self, role: Role, batch: Batch, flip: Mask | None = None) -> Inputs:
        return to_tensors(role_inputs(self.settings, role, batch, flip), self.players.device)

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.players.device, non_blocking=True)

    def _mean(self, losses: Tensor, coded: Tensor) -> Tensor:
        return (losses * self.loss.weights(coded)).mean()
