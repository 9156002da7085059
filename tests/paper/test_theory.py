"""The gradient estimator and Theorem 1, each against exact enumeration."""

import itertools
import math
from collections import Counter

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from whyword.batches.batch import Batch
from whyword.game.objective import generator_cost, size_losses
from whyword.game.policies import IndependentPolicy
from whyword.game.team import Team
from whyword.recipe import HARD_MARGIN
from whyword.selection.selector import Selector
from whyword.settings import Settings


def blank(texts, words):
    size = texts * words
    ids, none = np.ones(size, np.int64), np.zeros((size, 0), np.int64)
    types = np.zeros((2, 1)), np.zeros(2), np.zeros(2, np.int64), None, None
    return Batch(*types, ids, 0 * ids, none, ids > 0, np.arange(texts + 1) * words, 1)


def every_mask(words):
    return np.array(list(itertools.product((False, True), repeat=words)))


@settings(max_examples=8)
@given(st.lists(st.floats(-2, 2), min_size=1, max_size=4), st.floats(0, 1), st.integers(0, 99))
def test_the_policy_gradient_equals_the_exact_gradient(logits, baseline, seed):
    words, draws, rng = len(logits), 60_000, np.random.default_rng(seed)
    cost_of = torch.tensor(rng.random(2**words), dtype=torch.float32)
    scores = torch.tensor(logits, requires_grad=True)
    keep = 0.95 * torch.sigmoid(scores) + 0.025
    expected_cost = torch.where(torch.tensor(every_mask(words)), keep, 1 - keep).prod(dim=1) @ cost_of
    (exact,) = torch.autograd.grad(expected_cost, scores)

    policy, batch, repeated = IndependentPolicy(Team(torch.device("cpu"))), blank(draws, words), scores.repeat(draws)
    policy.recent.append(baseline)
    (mask,) = policy.draw(repeated.detach().numpy(), batch, Selector(1), rng)
    costs = cost_of[mask.reshape(draws, words) @ 2 ** np.arange(words)[::-1]]
    (estimate,) = torch.autograd.grad(policy.surrogate(repeated, batch, [mask], [costs]).mean(), scores)
    assert estimate.tolist() == pytest.approx(exact.tolist(), abs=0.006)


def test_size_penalties_are_one_sided_in_the_paper_and_two_sided_in_its_code():
    masks = np.array([[1, 1, 0, 0, 0], [1, 0, 1, 0, 1], [0, 0, 0, 0, 0]], bool).ravel()
    for reward, expected in [("accuracy", [0, 1 + 4, 0]), ("authors", [0, 1 + 4, 2 + 2])]:
        chosen = Settings.resolve(preset="paper", keep=2, pieces=1, reward=reward)
        assert size_losses(masks, blank(3, 5), chosen, 2) * 5 == pytest.approx(expected)


def test_the_authors_reward_is_the_negative_cost_up_to_a_constant():
    right, right_left = torch.tensor([1.0, 1, 0, 0]), torch.tensor([1.0, 0, 1, 0])
    chosen = Settings.resolve(preset="paper", keep=1, pieces=1, reward="authors")
    cost = generator_cost(1 - right, 1 - right_left, np.ones(4, bool), blank(4, 1), chosen, 1)
    assert (cost + 0.1 * right + 1.2 * (right - right_left)).tolist() == pytest.approx([0.1] * 4)


TEXTS = [(("good", "beer", "."), 1), (("bad", "beer", "."), 0), (("beer", "good", "."), 1), (("beer", "bad", "."), 0)]


def entropy_given(masks):
    """H(Y | the masked text), which is the loss of the best possible predictor (Eq. 7)."""
    views = [
        tuple(w if k else None for w, k in zip(text, mask, strict=True))
        for (text, _), mask in zip(TEXTS, masks, strict=True)
    ]
    alone, joint = Counter(views), Counter(zip(views, (label for _, label in TEXTS), strict=True))
    return -sum(count / len(TEXTS) * math.log(count / alone[view]) for (view, _), count in joint.items())


def test_theorem_1_the_optima_of_eq_8_are_the_schemes_that_meet_eqs_4_to_6():
    chosen, batch = Settings.resolve(preset="paper", keep=1, pieces=1), blank(4, 3)
    schemes = np.array(list(itertools.product(every_mask(3), repeat=4)))
    three_players, two_players, ideal = [], [], []
    for scheme in schemes:
        quoted, left = entropy_given(scheme), entropy_given(~scheme)
        losses = torch.tensor(quoted), torch.tensor(left)
        three_players.append(float(generator_cost(*losses, scheme.ravel(), batch, chosen, 1).mean()))
        two_players.append(float(generator_cost(losses[0], None, scheme.ravel(), batch, chosen, 1).mean()))
        ideal.append(quoted == 0 and left >= quoted + HARD_MARGIN and scheme.sum(axis=1).max() <= 1)
    assert any(ideal)
    assert (np.array(three_players) == min(three_players)).tolist() == ideal

    position_code = np.array([[0, 0, 1], [1, 0, 0], [0, 0, 1], [1, 0, 0]], bool)
    code = next(number for number, scheme in enumerate(schemes) if (scheme == position_code).all())
    assert two_players[code] == min(two_players)
    assert three_players[code] > min(three_players)
