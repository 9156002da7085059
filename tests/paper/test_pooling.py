"""On a CPU the paper's predictors pool in a faster way in training, which must agree with the plain one."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from whyword import recipe
from whyword.batches.batch import Batch
from whyword.model.targets import TARGETS
from whyword.players import recurrent
from whyword.players.base import Shape
from whyword.players.tensors import to_tensors
from whyword.scorers.layout import lay_out

VECTORS, WIDTH = 7, 38
SIZES = st.lists(st.integers(1, 12), min_size=1, max_size=5)


def ragged(sizes, seed, *, relation, spread=1.0):
    rng, words = np.random.default_rng(seed), sum(sizes)
    types = spread * rng.standard_normal((9, VECTORS), np.float32), np.zeros(9), np.zeros(9, np.int64), None, None
    distances, visible = rng.integers(-30, 30, (words, 2 * relation)), rng.random(words) < 0.6
    batch = Batch(*types, rng.integers(1, 9, words), np.full(words, 2), distances, visible, np.cumsum([0, *sizes]), 1)
    return to_tensors(lay_out(batch, "rows"), torch.device("cpu"))


def assert_training_agrees(network, call, leaves, *, within):
    """Without dropout, the outputs and every gradient are the same in training as outside it."""
    found = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(recipe, "DROPOUT", 0.0)
        for training in (True, False):
            network.train(training)
            outputs = call()
            weights = torch.randn(outputs.shape, generator=torch.Generator().manual_seed(0))
            found.append([outputs, *torch.autograd.grad(outputs, leaves, weights)])
    for ours, theirs in zip(*found, strict=True):
        assert (ours - theirs).norm() <= within * (theirs.norm() + 0.01)


@settings(max_examples=12)
@given(SIZES, st.integers(0, 99))
def test_pooling_in_training_is_the_maximum_over_the_visible_words(sizes, seed):
    torch.manual_seed(seed)
    shape = Shape(VECTORS, TARGETS["number"](0.0, 1.0), parts=1, relation=True)
    encoder = recurrent.TextRNN(shape, WIDTH, "lstm")
    predictor = recurrent.MaxPredictor(encoder, shape)
    inputs, leaves = ragged(sizes, seed, relation=True), list(encoder.parameters())
    assert_training_agrees(predictor, lambda: predictor.pooled(inputs), leaves, within=1e-4)
