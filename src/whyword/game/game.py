"""One step of the game: every player's loss on one batch, each under its own name."""

from functools import partial

import numpy as np
import torch
from torch import Tensor

from whyword.arrays import Mask
from whyword.game.examples import Examples
from whyword.game.objective import generator_cost
from whyword.game.policies import policy_for
from whyword.game.team import Team
from whyword.model.architecture import Role, architecture_of
from whyword.model.batch import Batch
from whyword.model.reader import UNMARKED
from whyword.model.selection import Search, Selector
from whyword.players.base import Generated, Lesson, Losses, Players
from whyword.players.tensors import Inputs, to_tensors
from whyword.settings import Settings


class Game:
    """`selector` draws the rationales. `passages`, if any, draws those that the topic model learns from."""

    def __init__(self, players: Players, settings: Settings, selector: Selector, team: Team) -> None:
        self.players, self.settings, self.selector = players, settings, selector
        self.passages: Selector | None = None
        self.target, self.architecture = players.shape.target, architecture_of(settings.encoder)
        self.policy = policy_for(settings, team)

    def warm_up(self, examples: Examples) -> Losses:
        return self.players.warm_up_losses(self._lesson(examples))

    def play(self, examples: Examples, rng: np.random.Generator) -> Losses:
        """Section 3.1. The generator draws masks, and one predictor reads each side of them."""
        lesson = self._lesson(examples, flip=rng.random(len(examples)) < self.players.pace.flipped_share)
        generated = self.players.generate(lesson.inputs)  # Eqs. 11 and 12
        examples, scores, counted = self._cases(examples, generated, rng)
        batch = examples.batch
        masks = self.policy.draw(scores.detach().cpu().numpy(), batch, self.selector, rng, counted)

        losses: Losses = {}
        losses["predictor"], predictor_costs = self._read("predictor", examples, masks, self._told(generated))  # Eq. 7
        complement_costs: list[Tensor] | list[None] = [None] * len(masks)
        if self.settings.adversary:
            complements = [~mask for mask in masks]
            losses["adversary"], complement_costs = self._read("adversary", examples, complements)  # Eq. 7

        costs = [  # Eq. 8
            generator_cost(*drawn, batch, self.settings, self.selector.keep)
            for drawn in zip(predictor_costs, complement_costs, masks, strict=True)
        ]
        # A mask has no gradient, so this loss has the value of the cost and the gradient of the policy's surrogate.
        surrogate = self.policy.surrogate(scores, batch, masks, costs)
        losses["generator"] = self._mean(surrogate - surrogate.detach() + torch.stack(costs).mean(dim=0), examples)
        return losses | self.players.extra_losses(generated, lesson)

    def imitate(self, examples: Examples, *, predictor_too: bool) -> Losses:
        """Supervision: the generator learns to score marked words above the others."""
        batch, marks = examples.batch, examples.marks
        assert marks is not None
        known, inside = self._tensor(marks != UNMARKED), self._tensor(marks == 1).float()
        losses = {"spans": self.players.span_loss(self._inputs("generator", batch), inside, known)}
        if predictor_too and marks.ndim == 1:
            losses["predictor_on_spans"] = self._read("predictor", examples, [marks == 1])[0]
        return losses

    def probe(self, complements: Examples) -> Tensor:
        (outputs,) = self.players("probe", self._inputs("probe", complements.batch))
        return self._loss(outputs, examples=complements)

    def _cases(
        self, examples: Examples, generated: Generated, rng: np.random.Generator
    ) -> tuple[Examples, Tensor, Mask | None]:
        """What is played on: one row for each rationale, its words' scores, and the rows that `keep` counts."""
        return examples, generated.scores, None

    def _told(self, generated: Generated) -> Tensor | None:
        """[rows] the classifier's answers, where the predictor learns those too: in the authors' code."""
        if not (self.settings.reward == "authors" and self.settings.introspect):
            return None
        return self._tensor(self.target.decide(self.target.values(generated.outputs.detach().cpu().numpy())))

    def _read(
        self, role: Role, examples: Examples, masks: list[Mask], told: Tensor | None = None
    ) -> tuple[Tensor, list[Tensor]]:
        """One pass over all the masks: the mean loss, half of it for `told`, and each mask's bounded loss [rows]."""
        copies = examples.batch.take(np.tile(np.arange(len(examples)), len(masks)))
        shown = self.architecture.view(copies, np.concatenate(masks) & copies.real)
        (outputs,) = self.players(role, self._inputs(role, shown))
        repeated = torch.cat([self._tensor(examples.coded)] * len(masks))
        bounded = self.target.bounded_losses(outputs.detach(), repeated, hard=self.settings.reward != "likelihood")
        losses = self.target.losses(outputs, repeated)
        if told is not None:
            losses = (losses + self.target.losses(outputs, told.repeat(len(masks)))) / 2
        return self._mean(losses.view(len(masks), -1).mean(dim=0), examples), list(bounded.view(len(masks), -1))

    def _lesson(self, examples: Examples, flip: Mask | None = None) -> Lesson:
        select = None if self.passages is None else partial(self._select, selector=self.passages, batch=examples.batch)
        return Lesson(self._inputs("generator", examples.batch, flip), partial(self._loss, examples=examples), select)

    def _loss(self, outputs: Tensor, *, examples: Examples) -> Tensor:
        return self._mean(self.target.losses(outputs, self._tensor(examples.coded)), examples)

    def _mean(self, losses: Tensor, examples: Examples) -> Tensor:
        return (losses * self._tensor(examples.weights)).mean()

    def _select(self, scores: Tensor, *, selector: Selector, batch: Batch) -> Tensor:
        search = Search(selector, scores.detach().cpu().numpy(), batch)
        return self._tensor(search.mask(search.threshold_for(selector.budget(batch), halvings=8)))

    def _inputs(self, role: Role, batch: Batch, flip: Mask | None = None) -> Inputs:
        return to_tensors(self.architecture.inputs(role, batch, flip), self.players.device)

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.players.device, non_blocking=True)
