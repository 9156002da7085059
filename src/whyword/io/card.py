"""The model card. It holds settings and figures, and never a word of the training texts."""

import re
from typing import Any

from whyword.game.targets import Classes
from whyword.model import Model

_FIGURES = {
    "accuracy": "From the rationale",
    "full_text_accuracy": "From the full text",
    "complement_accuracy": "From the complement",
    "flip_drop": "Drop when the generator is told the runner-up label",
    "share": "Share of words quoted",
}


def model_card(model: Model) -> str:
    target, settings = model.decider.target, model.decider.settings
    if isinstance(target, Classes):
        measure, predicts = "accuracy", "one of these labels: " + ", ".join(map(_inert, target.classes))
    else:
        measure, predicts = "r_squared", "a number"
    figures = [
        f"| {title} | {model.held_out[key]:.3f} |" for key, title in _FIGURES.items() if model.held_out[key] is not None
    ]
    shown = [f"| {name} | {_inert(_without_path(value))} |" for name, value in settings if value is not None]
    return "\n".join(
        [
            "---",
            "library_name: whyword",
            "pipeline_tag: text-classification",
            "tags: [whyword, rationales, explainability]",
            f"metrics: [{measure}]",
            "---",
            "# A whyword model",
            "",
            f"It quotes a few phrases of a text and, from those alone, predicts {predicts}.",
            "Choosing the quotes does use the whole text.",
            "",
            "```python",
            "import whyword",
            "",
            'found = whyword.load("this-folder").explain(texts)',
            "```",
            "",
            f"## Held-out {measure.replace('_', ' ')}",
            "",
            f"Trained on {model.held_out['train_rows']:,} rows. The {model.held_out['held_out_rows']:,} held-out rows also "
            "chose the checkpoint, so these figures lean a little high.",
            "",
            "| Figure | Value |\n|---|---|",
            *figures,
            "",
            "## Settings",
            "",
            "| Setting | Value |\n|---|---|",
            *shown,
            "",
        ]
    )


def _without_path(value: Any) -> Any:
    """A hub name has one slash. Anything longer is a local path, which a shared card should not give away."""
    if isinstance(value, str) and not re.fullmatch(r"[\w-][\w.-]*(/[\w.-]+)?", value):
        return re.split(r"[/\\]", value.rstrip("/\\"))[-1]
    return value


def _inert(value: Any) -> str:
    """Text that Markdown shows as it is."""
    return "".join(
        c if c.isalnum() or c in " .-/" else f"&#{ord(c) if c.isprintable() else 0xFFFD};" for c in str(value)
    )
