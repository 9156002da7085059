"""Make a teacher of whatever the user has. Nothing is unpickled, and no code from a model's folder is run."""

from collections.abc import Mapping
from pathlib import Path, PurePath
from typing import Any

from whyword.data.checks import as_list
from whyword.errors import InputError
from whyword.teaching.estimators import classes_of, estimator_teacher
from whyword.teaching.tables import table_teacher
from whyword.teaching.teacher import Teacher

_PICKLES = (".pkl", ".pickle", ".joblib", ".bin", ".pt", ".pth", ".sav")


def teacher_of(given: Any, *, regression: bool, device: str) -> Teacher:
    if isinstance(given, Teacher):
        return given
    if isinstance(given, str | PurePath):
        return named_teacher(str(given), regression=regression, device=device)
    if any(kind.__module__ == "transformers.pipelines.base" for kind in type(given).__mro__):
        from whyword.teaching.pipelines import pipeline_teacher

        return pipeline_teacher(given, regression=regression)
    if hasattr(given, "predict_proba") or hasattr(given, "predict"):
        return estimator_teacher(given, regression)
    if callable(given):
        owner = getattr(given, "__self__", None)  # as in teacher=pipeline.predict_proba
        return Teacher(getattr(given, "__name__", type(given).__name__), given, regression, classes_of(owner))
    if isinstance(given, Mapping):  # columns, such as one for each class
        columns = [as_list(column, f"The teacher's column {name!r:.40}") for name, column in given.items()]
        if len(set(map(len, columns))) > 1:
            raise InputError("The teacher's columns differ in length. Each needs a value for every text.")
        given = [dict(zip(given, row, strict=True)) for row in zip(*columns, strict=True)]
    if not hasattr(given, "__len__"):
        raise InputError(
            f"The teacher is {given!r:.60}. Give a fitted scikit-learn pipeline, a transformers pipeline, a "
            "classifier's hub name or folder, a function from texts to answers, or a table of answers."
        )
    return Teacher("a table of answers", lambda rows: given, regression, can_be_asked=False)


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
