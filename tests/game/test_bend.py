"""How keep="auto" sizes a passage, from the evidence that each size leaves in the rest of the text."""

import numpy as np
import pytest

from whyword.train.tuner.knee import bend

SHARES = np.array([0.04, 0.08, 0.125, 0.15, 0.18, 0.25, 0.35, 0.5])
# Measured with whyword 0.3.0 on the BeerAdvocate reviews of McAuley et al. (2012), beside the share that people marked.
BEER = {
    "appearance": ([0.70, 0.61, 0.49, 0.46, 0.45, 0.38, 0.19, -0.05], 0.18),
    "aroma": ([0.75, 0.61, 0.48, 0.42, 0.38, 0.28, 0.14, -0.05], 0.155),
    "palate": ([0.53, 0.34, 0.29, 0.27, 0.20, 0.10, -0.04, -0.24], 0.125),
}


@pytest.mark.parametrize("aspect", BEER)
def test_on_beer_the_bend_is_near_what_people_marked(aspect):
    left, marked = BEER[aspect]
    assert bend(SHARES, np.array(left)) == pytest.approx(marked, rel=0.25)


@pytest.mark.parametrize("aspect", BEER)
def test_noise_of_a_few_hundredths_hardly_moves_it(aspect):
    left, rng = np.array(BEER[aspect][0]), np.random.default_rng(0)
    moved = [bend(SHARES, left + rng.normal(0, 0.025, len(left))) - bend(SHARES, left) for _ in range(200)]
    assert np.quantile(np.abs(moved), 0.9) < 0.03


@pytest.mark.parametrize("size", [0.08, 0.15, 0.25, 0.35, 0.5])
@pytest.mark.parametrize("floor", [0.0, 0.25])
def test_where_the_rest_stops_falling_the_passage_ends(size, floor):
    assert bend(SHARES, np.interp(SHARES, (0, size), (1, floor))) == pytest.approx(size, abs=0.035)


def test_sizes_that_whole_units_cannot_meet_are_not_chosen():
    assert 0.25 <= bend(SHARES.clip(0.25), np.full(len(SHARES), 0.1)) < 0.28
    assert bend(np.full(len(SHARES), 0.6), np.zeros(len(SHARES))) == 0.6
