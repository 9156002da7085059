"""The classifier."""

from typing import Any

import numpy as np
from sklearn.base import ClassifierMixin

from whyword.arrays import Array, Floats
from whyword.estimator import RationaleEstimator
from whyword.game.targets import Classes


class RationaleClassifier(ClassifierMixin, RationaleEstimator):
    """A text classifier that quotes its evidence and decides from those quotes alone.

    >>> model = RationaleClassifier(keep=0.2).fit(texts, labels)
    >>> [span.text for span in model.explain(texts)[0].rationale]
    """

    _numbers = False

    @property
    def classes_(self) -> Array:
        target = self._model().decider.target
        assert isinstance(target, Classes)
        return np.array(target.classes, dtype=object if isinstance(target.classes[0], str) else None)

    def predict_proba(self, X: Any) -> Floats:
        """[texts, classes], from each text's rationale."""
        return self._values(X)

    def predict(self, X: Any) -> Array:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]
