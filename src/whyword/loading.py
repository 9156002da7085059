"""Open a saved model."""

from pathlib import Path

from whyword.classifier import RationaleClassifier
from whyword.game.targets import Classes
from whyword.io.folder import load_model
from whyword.regressor import RationaleRegressor


def load(folder: str | Path, *, device: str = "cpu") -> RationaleClassifier | RationaleRegressor:
    """The fitted estimator that was saved or exported to `folder`. No code in the folder is run.

    Nothing is downloaded unless `folder` is written as hf://OWNER/NAME or hf://OWNER/NAME@REVISION.
    """
    model, params = load_model(folder, device)
    kind = RationaleClassifier if isinstance(model.decider.target, Classes) else RationaleRegressor
    estimator = kind(**params, device=device)
    estimator.model_, estimator.fitted_params_ = model, params
    return estimator
