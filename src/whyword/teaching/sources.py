"""Make a teacher of whatever the user has. Nothing is unpickled, and no code from a model's folder is run."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path, PurePath
from typing import Any

import numpy as np

from whyword.arrays import softmax
from whyword.data.checks import as_list
from whyword.errors import InputError
from whyword.teaching.tables import table_teacher
from whyword.teaching.teacher import Teacher

_PICKLES = (".pkl", ".pickle", ".joblib", ".bin", ".pt", ".pth", ".sav")


def teacher_of(given: Any, *, regression: bool, device: str) -> Teacher:
    if isinstance(given, Teacher):
        return given
    if isinstance(given, str | PurePath):
        return named_teacher(str(given), regression=regression, device=device)
    if type(given).__name__ == "TextClassificationPipeline":
        from whyword.teaching.pipelines import pipeline_teacher

        return pipeline_teacher(given, regression=regression)
    if hasattr(given, "predict_proba") or hasattr(given, "predict"):
        return _estimator(given, regression)
    if callable(given):
        owner = getattr(given, "__self__", None)  # as in teacher=pipeline.predict_proba
        return Teacher(getattr(given, "__name__", type(given).__name__), given, regression, _classes(owner))
    if isinstance(given, Mapping):  # a column for each class
        columns = [as_list(column, f"The teacher's column {name!r:.40}") for name, column in given.items()]
        if len(set(map(len, columns))) > 1:
            raise InputError("The teacher's columns differ in length. Each needs a probability for every text.")
        given = [dict(zip(given, row, strict=True)) for row in zip(*columns, strict=True)]
    if not hasattr(given, "__len__"):
        raise InputError(
            f"The teacher is {given!r:.60}. Give a fitted scikit-learn pipeline, a transformers pipeline, a "
            "classifier's hub name or folder, a function from texts to probabilities, or a table of probabilities."
        )
    return Teacher("a table of probabilities", lambda rows: given, regression, can_be_asked=False)


def named_teacher(name: str, *, regression: bool, device: str, **table_options: Any) -> Teacher:
    """A table's file, or a Hugging Face classifier's folder or hub name."""
    path = Path(name).expanduser()
    if path.suffix.lower() in _PICKLES and not path.is_dir():
        raise InputError(
            f"{name} looks like a pickle, and opening one can run any code. If you trust it, load it yourself in "
            "Python and call fit(texts, teacher=model), or save its probabilities as a table."
        )
    if path.is_file():
        return table_teacher(path, regression=regression, **table_options)
    from whyword.teaching.pipelines import load_pipeline, pipeline_teacher

    return pipeline_teacher(load_pipeline(name, device), regression=regression, name=name)


def _estimator(model: Any, regression: bool) -> Teacher:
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
    name, classes = type(model).__name__, _classes(model)
    if hasattr(model, "predict_proba") and not regression:
        return Teacher(name, model.predict_proba, classes=classes)
    if hasattr(model, "decision_function") and classes and not regression:
        return Teacher(name, partial(_from_margins, model), classes=classes)
    return Teacher(name, model.predict, regression)


def _from_margins(model: Any, rows: list[Any]) -> Any:
    """A linear SVM has no probabilities, but its margins rank the classes just as well."""
    margins = np.asarray(model.decision_function(rows))
    if margins.ndim == 2 and margins.shape[1] != len(model.classes_):  # one against one
        return model.predict(rows)
    return softmax(np.column_stack((-margins, margins)) if margins.ndim == 1 else margins, axis=1)


def _classes(model: Any) -> list[Any]:
    return as_list(getattr(model, "classes_", ()), "The teacher's classes_")
