import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whyword.selection.search import UNLIMITED, best_masks

SCORES = st.floats(-3, 3, allow_nan=False)
COSTS = st.floats(0, 3) | st.just(100.0)


def pieces_in(mask):
    return sum(kept for kept, _ in itertools.groupby(mask))


def worth(mask, gains, opens, closes):
    edges = np.diff(np.array(mask, int), prepend=0, append=0)
    return gains[np.array(mask, bool)].sum() - opens[edges[:-1] > 0].sum() - closes[edges[1:] < 0].sum()


@settings(max_examples=400)
@given(
    words=st.lists(st.tuples(SCORES, COSTS, COSTS), min_size=1, max_size=8),
    max_words=st.integers(0, 5),
    pieces=st.integers(0, 3),
)
def test_the_search_finds_what_brute_force_finds(words, max_words, pieces):
    gains, opens, closes = (np.array(column) for column in zip(*words, strict=True))

    def allowed(mask):
        return 1 <= sum(mask) <= (max_words or 99) and pieces_in(mask) <= (pieces or 99)

    every = filter(allowed, itertools.product((False, True), repeat=len(words)))
    best = max(worth(mask, gains, opens, closes) for mask in every)
    found = best_masks(gains, opens, closes, np.array([0, len(words)]), max_words, pieces).tolist()
    assert allowed(found)
    assert worth(found, gains, opens, closes) == pytest.approx(best, abs=1e-9)


@given(st.lists(st.lists(SCORES, min_size=1, max_size=12), min_size=2, max_size=4))
def test_texts_are_searched_apart(texts):
    def search(group):
        gains = np.concatenate(group)
        opens, closes = np.full((2, len(gains)), [[0.7], [0.2]])
        return best_masks(gains, opens, closes, np.cumsum([0, *map(len, group)]), 4, UNLIMITED).tolist()

    assert search(texts) == [kept for text in texts for kept in search([text])]


def test_a_table_past_the_limit_is_refused_before_it_is_built():
    gains = np.tile([1.0, -1.0], 50_000)
    with pytest.raises(OverflowError):
        best_masks(gains, 0 * gains, 0 * gains, np.array([0, len(gains)]), 40_000, UNLIMITED)
