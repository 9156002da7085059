"""What a model of several decisions is asked, in the form that files are written from."""

from whyword.io.decisions import Questions
from whyword.model.findings import FindingsModel
from whyword.model.trained import Model


def questions_of(model: Model) -> Questions | None:
    """None for a model that makes one decision a row."""
    if not isinstance(model, FindingsModel):
        return None
    target = model.target
    return Questions(target.questions, target.classes if target.kind == "aspects" else None)
