"""The regressor."""

from typing import Any

from sklearn.base import RegressorMixin

from whyword.arrays import Floats
from whyword.estimator import RationaleEstimator


class RationaleRegressor(RegressorMixin, RationaleEstimator):
    """Predicts a number, such as a rating, from quotes alone. An explanation's `label` is the number."""

    _numbers = True

    def predict(self, X: Any) -> Floats:
        return self._values(X)
