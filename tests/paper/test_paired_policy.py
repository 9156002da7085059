"""The default recipe's gradient, with no network: the scores are the parameters, and each word has a known worth."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import norm

from whyword.batches.batch import Batch
from whyword.game.policies import PairedPolicy
from whyword.game.team import Team
from whyword.recipe import NOISE
from whyword.selection.selector import Selector

POLICY = PairedPolicy(Team(torch.device("cpu")))
SEEDS = st.integers(0, 999)


def clauses(texts, words):
    """Each word is a clause, so its noise is its own."""
    ids, types = np.ones(texts * words, np.int64), (np.zeros((2, 1)), np.zeros(2), np.zeros(2, np.int64), None, None)
    return Batch(*types, ids, ids, np.zeros((len(ids), 0), np.int64), ids > 0, np.arange(texts + 1) * words, 1)


def gradient(masks, costs):
    """[texts, words], from two masks of that shape and their costs [texts]."""
    scores = torch.zeros(masks[0].shape, requires_grad=True)
    flat, costs = [mask.ravel() for mask in masks], [torch.tensor(cost, dtype=torch.float32) for cost in costs]
    POLICY.surrogate(scores.flatten(), clauses(*scores.shape), flat, costs).sum().backward()
    return scores.grad.numpy()


def sampled_gradient(scores, cost_of, keep, texts, rng):
    """[words], averaged over copies of one text."""
    drawn = POLICY.draw(np.tile(scores, texts), clauses(texts, len(scores)), Selector(keep), rng)
    masks = [mask.reshape(texts, -1) for mask in drawn]
    return gradient(masks, list(map(cost_of, masks))).mean(axis=0)


@given(SEEDS)
def test_the_cheaper_masks_own_words_rise_the_dearer_ones_fall_and_the_rest_stay(seed):
    rng = np.random.default_rng(seed)
    first, costs = rng.random((6, 8)) < 0.4, rng.random((2, 6))
    second = rng.permuted(first, axis=1)
    first_is_dearer = np.sign(costs[0] - costs[1])[:, None]
    assert (np.sign(gradient([first, second], costs)) == first_is_dearer * (first.astype(int) - second)).all()


@given(SEEDS, st.floats(-1, 1))
def test_neither_the_order_of_the_masks_nor_a_texts_difficulty_nor_a_price_for_length_matters(seed, price):
    rng = np.random.default_rng(seed)
    masks, costs = rng.random((2, 6, 8)) < 0.4, rng.random((2, 6))
    plain = pytest.approx(gradient(masks, costs), abs=1e-5)
    assert gradient(masks[::-1], costs[::-1]) == plain
    assert gradient(masks, costs + rng.random(6)) == plain
    assert gradient(masks, costs + price * masks.sum(axis=2)) == plain


@settings(max_examples=6)
@given(SEEDS)
def test_on_average_it_points_along_the_exact_gradient_at_a_fixed_budget(seed):
    rng, keep, spread = np.random.default_rng(seed), 3, NOISE * 2**0.5
    scores, worth = rng.uniform(-0.3, 0.3, 8), rng.random(8)

    def expected_cost(scores):
        thresholds = np.linspace(2, -2, 40_001)
        threshold = np.interp(keep, norm.sf(thresholds[:, None], scores, spread).sum(axis=1), thresholds)
        return -worth @ norm.sf(threshold, scores, spread)

    exact = np.array([expected_cost(scores + step) - expected_cost(scores - step) for step in 0.01 * np.eye(8)])
    estimate = sampled_gradient(scores, lambda mask: -(mask @ worth), keep, 4000, rng)
    assert estimate @ exact / np.linalg.norm(estimate) / np.linalg.norm(exact) > 0.97


@settings(max_examples=6)
@given(SEEDS)
def test_descent_finds_two_words_that_are_worth_something_only_together(seed):
    rng, scores = np.random.default_rng(seed), np.zeros(10)
    pair = rng.choice(10, 2, replace=False)
    for _ in range(40):
        scores -= sampled_gradient(scores, lambda mask: 1.0 - mask[:, pair].all(axis=1), 2, 64, rng)
    assert scores[pair].min() > np.delete(scores, pair).max() + 2 * NOISE
