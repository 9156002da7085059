"""One step of the game: every player's loss on one batch, each under its own name."""

from functools import partial

import numpy as np
import torch
from torch import Tensor

from whyword.arrays import Mask
from whyword.batches.batch import Batch
from whyword.batches.reader import UNMARKED
from whyword.game.cases import drawn_cases, true_cases
from whyword.game.objective import generator_cost
from whyword.game.policies import POLICIES
from whyword.game.supervision import Supervision
from whyword.game.team import Team
from whyword.players.base import Generated, Losses, Minibatch, Players
from whyword.players.losses import loss_of
from whyword.players.tensors import Inputs, to_tensors
from whyword.scorers.architecture import Role, architecture_of
from whyword.selection.selector import Search, Selector
from whyword.settings import Settings


class Game:
    """`selector` draws the rationales. `passages`, if any, draws those that the topic model learns from."""

    def __init__(self, players: Players, settings: Settings, selector: Selector, team: Team) -> None:
        self.players, self.settings, self.selector = players, settings, selector
        self.passages: Selector | None = None
        self.target, self.architecture = players.shape.target, architecture_of(settings.encoder)
        self.policy, self.loss = POLICIES[settings.selection](team), loss_of(self.target)

    def warm_up(self, rows: Supervision) -> Losses:
        return self.players.warm_up_losses(self._minibatch(rows))

    def play(self, rows: Supervision, rng: np.random.Generator) -> Losses:
        """Section 3.1. The generator draws masks, and one predictor reads each side of them."""
        step = self._minibatch(rows, flip=rng.random(len(rows)) < self.players.pace.flipped_share)
        generated = self.players.generate(step.inputs)  # Eqs. 11 and 12
        rows, words, counted = drawn_cases(rows, generated.outputs.detach().cpu().numpy(), self.target, rng)
        batch, scores = rows.batch, generated.scores[words]
        masks = self.policy.draw(scores.detach().cpu().numpy(), batch, self.selector, rng, counted)

        losses: Losses = {}
        losses["predictor"], predictor_costs = self._read("predictor", rows, masks, self._told(generated))  # Eq. 7
        complement_costs: list[Tensor] | list[None] = [None] * len(masks)
        if self.settings.adversary:
            complements = [~mask for mask in masks]
            losses["adversary"], complement_costs = self._read("adversary", rows, complements)  # Eq. 7

        costs = [  # Eq. 8
            generator_cost(*drawn, batch, self.settings, self.selector.keep)
            for drawn in zip(predictor_costs, complement_costs, masks, strict=True)
        ]
        # A mask has no gradient, so this loss has the value of the cost and the gradient of the policy's surrogate.
        surrogate = self.policy.surrogate(scores, batch, masks, costs)
        losses["generator"] = self._mean(surrogate - surrogate.detach() + torch.stack(costs).mean(dim=0), rows)
        return losses | self.players.extra_losses(generated, step)

    def imitate(self, rows: Supervision, *, predictor_too: bool) -> Losses:
        """Supervision: the generator learns to score marked words above the others."""
        batch, marks = rows.batch, rows.marks
        assert marks is not None
        known, inside = self._tensor(marks != UNMARKED), self._tensor(marks == 1).float()
        losses = {"spans": self.players.span_loss(self._inputs("generator", batch), inside, known)}
        if predictor_too and marks.ndim == 1:
            losses["predictor_on_spans"] = self._read("predictor", rows, [marks == 1])[0]
        return losses

    def probe(self, complements: Supervision) -> Tensor:
        (outputs,) = self.players("probe", self._inputs("probe", complements.batch))
        return self._loss(outputs, rows=complements)

    def _told(self, generated: Generated) -> Tensor | None:
        """[rows] the classifier's answers, where the predictor learns those too: in the authors' code."""
        if not (self.settings.reward == "authors" and self.settings.introspect):
            return None
        return self._tensor(self.target.decide(self.target.values(generated.outputs.detach().cpu().numpy())))

    def _read(
        self, role: Role, rows: Supervision, masks: list[Mask], told: Tensor | None = None
    ) -> tuple[Tensor, list[Tensor]]:
        """One pass over all the masks: the mean loss, half of it for `told`, and each mask's bounded loss [rows]."""
        copies = rows.batch.take(np.tile(np.arange(len(rows)), len(masks)))
        shown = self.architecture.view(copies, np.concatenate(masks) & copies.real)
        (outputs,) = self.players(role, self._inputs(role, shown))
        coded, aims = (torch.cat([own] * len(masks)) for own in (self._tensor(rows.coded), self._aims(rows)))
        bounded = self.loss.bounded(outputs.detach(), coded, hard=self.settings.reward != "likelihood")
        losses = self.loss(outputs, aims)
        if told is not None:
            losses = (losses + self.loss(outputs, told.repeat(len(masks)))) / 2
        return self._mean(losses.view(len(masks), -1).mean(dim=0), rows), list(bounded.view(len(masks), -1))

    def _minibatch(self, rows: Supervision, flip: Mask | None = None) -> Minibatch:
        select = None if self.passages is None else partial(self._select, selector=self.passages, rows=rows)
        return Minibatch(self._inputs("generator", rows.batch, flip), partial(self._loss, rows=rows), select)

    def _loss(self, outputs: Tensor, *, rows: Supervision) -> Tensor:
        return self._mean(self.loss(outputs, self._aims(rows)), rows)

    def _aims(self, rows: Supervision) -> Tensor:
        return self._tensor(rows.coded if rows.chances is None else rows.chances)

    def _mean(self, losses: Tensor, rows: Supervision) -> Tensor:
        return (losses * self._tensor(rows.weights)).mean()

    def _select(self, scores: Tensor, *, selector: Selector, rows: Supervision) -> Tensor:
        """A question that is absent from a text has no passage there."""
        cases, words, _ = true_cases(rows, self.target)
        search = Search(selector, scores.detach().cpu().numpy()[words], cases.batch)
        chosen = np.zeros(scores.shape, bool)
        chosen[words] = search.mask(search.threshold_for(selector.budget(cases.batch), halvings=8))
        return self._tensor(chosen)

    def _inputs(self, role: Role, batch: Batch, flip: Mask | None = None) -> Inputs:
        return to_tensors(self.architecture.inputs(role, batch, flip), self.players.device)

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.players.device, non_blocking=True)
