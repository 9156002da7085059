"""A fitted model with a `predict` method, such as scikit-learn's or SetFit's, as a teacher."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from whyword.arrays import softmax
from whyword.data.checks import as_list, column_names
from whyword.errors import InputError
from whyword.teaching.forms import SEVERAL, Said, all_said
from whyword.teaching.teacher import Teacher


def estimator_teacher(model: Any, regression: bool) -> Teacher:
    if hasattr(model, "get_params") and hasattr(model, "__sklearn_tags__"):
        from sklearn.base import is_regressor
        from sklearn.exceptions import NotFittedError
        from sklearn.utils.validation import check_is_fitted

        try:
            check_is_fitted(model)
        except NotFittedError:
            raise InputError("The teacher has not been fitted. Fit it on its own labelled rows first.") from None
        if is_regressor(model) and not regression:
            raise InputError("The teacher predicts a number, so use RationaleRegressor.")
    name, classes = type(model).__name__, classes_of(model)
    if not hasattr(model, "predict"):
        return Teacher(name, model.predict_proba, regression, classes)
    if regression or not (hasattr(model, "predict_proba") or hasattr(model, "classes_")):
        return Teacher(name, model.predict, regression, classes)
    return Teacher(name, partial(_decisions, model, classes))


def classes_of(model: Any) -> list[Any]:
    """The names of the columns of its scores. SetFit has them in `labels`, or else in its head."""
    for owner, name in ((model, "classes_"), (model, "labels"), (getattr(model, "model_head", None), "classes_")):
        if hasattr(names := getattr(owner, name, None), "__len__") and not isinstance(names, str | Mapping):
            return as_list(names, f"The teacher's {name}")
    return []


def _decisions(model: Any, classes: list[Any], rows: list[Any]) -> list[Said]:
    """`predict` decides, whatever the scores are: it may have a threshold of its own."""
    predicted = model.predict(rows)
    if np.prod(getattr(predicted, "shape", ())[1:]) > 1:
        raise InputError(SEVERAL)
    said = all_said(predicted, len(rows), classes)
    if any(own.chances for own in said):
        return said
    decisions = [own.decision for own in said]
    if all(isinstance(name, str) for name in classes) and set(decisions) <= set(range(len(classes))):
        decisions = [classes[int(code)] for code in decisions]
    scores = _scores(model, classes, rows)
    chances = [{}] * len(rows) if scores is None else [own.chances for own in all_said(scores, len(rows), classes)]
    return list(map(Said, decisions, chances))


def _scores(model: Any, classes: list[Any], rows: list[Any]) -> Any:
    """None where there are none, or no telling which class each is for. An SVM's margins serve as well as any."""
    if hasattr(model, "predict_proba"):
        found = model.predict_proba(rows)
        return found if classes or column_names(found) or isinstance(found[0], Mapping) else None
    if not hasattr(model, "decision_function"):
        return None
    margins = np.asarray(model.decision_function(rows))
    margins = np.column_stack((-margins, margins)) if margins.ndim == 1 else margins
    return softmax(margins, axis=1) if margins.shape[1] == len(classes) else None
