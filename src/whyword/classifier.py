"""The classifier."""

from typing import Any

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if

from whyword.data.label_forms import classes_of, in_form, labels_for
from whyword.estimator import RationaleEstimator
from whyword.model.targets import Classes, Labels


class RationaleClassifier(ClassifierMixin, RationaleEstimator):
    """A text classifier that quotes its evidence and decides from those quotes alone.

    >>> model = RationaleClassifier().fit(texts, labels)
    >>> [span.text for span in model.explain(texts)[0].rationale]
    """

    _kind = Classes

    @property
    def classes_(self) -> Any:
        """The classes or labels, in the order of `predict_proba`'s columns. For aspects, a list of such arrays."""
        return classes_of(self._model().decider.target)

    def predict_proba(self, X: Any) -> Any:
        """Each class's or label's probability, from its quotes.

        Args:
            X: A list of texts or pairs.

        Returns:
            An array [texts, classes]. For aspects, a list with one for each, whose first column is for no mention.
        """
        return self._model().decider.target.shaped(self._values(X))

    @available_if(lambda self: isinstance(self._model().decider.target, Labels))
    def decision_function(self, X: Any) -> Any:
        """Each of several labels' log odds. Without it, scikit-learn's scorers take two labels for two classes.

        Args:
            X: A list of texts.
        """
        chances = np.clip(self._values(X), 1e-300, 1 - 1e-16)
        return np.log(chances) - np.log1p(-chances)

    def predict(self, X: Any) -> Any:
        """Each text's class, from its quotes. Several labels or aspects come in the form that `fit` was given.

        Args:
            X: A list of texts or pairs.
        """
        target = self._model().decider.target
        return in_form(target, target.decode(self._values(X))[0], getattr(X, "index", None))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of texts whose decisions are all right.

        Args:
            X: A list of texts or pairs.
            y: Their true labels.
            sample_weight: How much each row counts.
        """
        target = self._model().decider.target
        decided = target.decode(self._values(X))[0]
        truths = labels_for(target, y, len(decided), strict=False)
        return float(
            np.average(
                [not target.is_wrong(*pair) for pair in zip(decided, truths, strict=True)], weights=sample_weight
            )
        )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags
