import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.linear_model import Ridge
from sklearn.svm import LinearSVC

from whyword.train.ridge import Regression


def problem(seed):
    """Two classes whose rows lie at very different distances from the border, which misleads least squares."""
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(300, 5)) * rng.choice([0.3, 1.0], (300, 1))
    labels, weights = points[:, 0] + 0.1 * rng.normal(size=300) > 0.2, rng.uniform(0.5, 1.5, 300)
    nothing = (sparse.csr_array(shape) for shape in ((300, 2), (2, 1), (300, 1)))
    return Regression(*nothing, points.astype("f4")), labels, weights / weights.mean()


def solved(regression, labels, weights, **options):
    found, bias = regression.solve(labels[:, None].astype("f4"), weights[:, None], 3.0, **options)
    return (regression.outputs(*found) + bias)[:, 0]


@given(st.integers(0, 999))
def test_least_squares_agrees_with_scikit_learn(seed):
    regression, labels, weights = problem(seed)
    expected = Ridge(3.0).fit(regression.dense, labels, weights).predict(regression.dense)
    assert solved(regression, labels, weights) == pytest.approx(expected, abs=0.05)


@given(st.integers(0, 999))
def test_the_hinge_moves_towards_a_support_vector_machine(seed):
    regression, labels, weights = problem(seed)
    machine = LinearSVC(C=1 / 6, intercept_scaling=100).fit(regression.dense, labels, weights)
    expected = (1 + machine.decision_function(regression.dense)) / 2
    plain, hinged = (np.abs(solved(regression, labels, weights, hinge=own) - expected).mean() for own in (False, True))
    assert hinged < 0.75 * plain
