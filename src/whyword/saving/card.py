"""The model card. It holds settings and figures, and never a word of the training texts."""

import json
from collections.abc import Mapping
from typing import Any

from whyword.model.trained import Model
from whyword.report.wording import CLASS_FIGURES, TEACHER_FIGURES, UNMEASURED, stand_in
from whyword.settings import without_path

_HELD_OUT = {
    "accuracy": "{measure} from the rationale",
    "full_text_accuracy": "{measure} from the full text",
    "complement_accuracy": "{measure} from the complement",
    "baseline_accuracy": "{measure} of a TF-IDF baseline that reads the whole text",
    "flip_drop": "Drop when the generator is told the wrong label",
    "share": "Share of words quoted",
    **TEACHER_FIGURES,
}
_AUDIT = {
    "mask_only_accuracy": "{measure} from the quotes' positions and lengths alone",
    "independent_accuracy": "{measure} of an independent reader of the quotes",
    "sway": "Share of decisions that unquoted text can change",
    "junk_share": "Share of quoted words that are punctuation or fillers",
    "boilerplate_share": "Share of decisions that rest on recurring lines or identifiers",
}
_USE = """```python
import whyword

model = whyword.load("hf://OWNER/NAME")  # or the path of this folder
found = model.explain(texts)
```"""
UNFINISHED = "Its training was interrupted, so it may be much worse than a full run's. Train it again to finish it."

Figures = dict[str, tuple[str, float]]  # key: (title, value)


def was_interrupted(held_out: Any) -> bool:
    """From a model's held-out figures. Formats 1 and 2 show it only by the lack of the last figure."""
    if not isinstance(held_out, Mapping):
        return False
    return bool(held_out.get("interrupted", held_out.get("complement_accuracy", 0) is None))


def model_card(model: Model) -> str:
    target, held_out = model.decider.target, model.held_out
    measure = target.wording.measure[:1].upper() + target.wording.measure[1:]
    checks = held_out.get("checks") or {}
    titles = _HELD_OUT | ({"share": "Share of a text quoted for each thing found"} if target.by_presence else {})
    figures, audited = _figures(titles, held_out, measure), _figures(_AUDIT, checks, measure)
    settings = {name: _inert(without_path(value)) for name, value in model.decider.settings if value is not None}
    settings["ignore"] = f"{len(model.decider.settings.ignore):,} phrases and patterns"  # They may be names.
    paragraphs = [
        _metadata(model, figures | audited),
        "# A whyword model",
        *[f"**This model is unfinished.** {UNFINISHED}"] * was_interrupted(held_out),
        f"{_purpose(model)} All of a text is read to pick them.",
        *([stand_in(_inert(held_out["teacher"]))] if "teacher" in held_out else []),
        _USE,
        "## Held-out figures",
        *_held_out(held_out, figures),
        *([_label_table(held_out["by_class"])] if model.questions and held_out.get("by_class") else []),
        *_frozen(model),
        "## Audit",
        *_audit(checks, audited),
        "## Settings",
        _table("Setting", settings),
    ]
    return "\n\n".join(paragraphs) + "\n"


def _held_out(held_out: Mapping[str, Any], figures: Figures) -> list[str]:
    if not held_out["held_out_rows"]:
        labels = f", and {held_out['train_rows']:,} labels" if held_out["train_rows"] else ""
        return [f"It learned from descriptions of its classes{labels}. {UNMEASURED}"]
    later = " They were learned from afterwards." * bool(held_out.get("held_out_learned"))
    return [
        f"Trained on {held_out['train_rows']:,} rows. The {held_out['held_out_rows']:,} held-out rows also tuned the "
        f"model, so these figures lean a little high.{later}",
        _table("Figure", {title: f"{value:.3f}" for title, value in figures.values()}),
    ]


def _purpose(model: Model) -> str:
    choices, questions = model.decider.target.choices, model.questions
    if questions is None:
        predicts = f"one of these labels: {_names(choices)}" if choices else "a number"
        background = model.decider.settings.background
        exception = (
            "" if background is None else f" {_inert(background)} means that nothing was found, and has no quotes."
        )
        return f"It quotes a few phrases of a text and, from those alone, predicts {predicts}.{exception}"
    if questions.classes is None:
        finds = f"which of these labels a text has, if any: {_names(questions.names)}"
    else:
        aspects = zip(questions.names, questions.classes, strict=True)
        finds = "what a text says, if anything, about " + ", ".join(
            f"{_inert(a)} ({_names(own)})" for a, own in aspects
        )
    return f"It finds {finds}. Each decision has its own quotes, and is made from those alone."


def _frozen(model: Model) -> list[str]:
    if model.reader.context is None:
        return []
    name = _inert(model.held_out["frozen_encoder"])
    return ["## Encoder", f"The folder holds a copy of {name}, which reads the texts. Its makers' terms apply to it."]


def _names(names: list[Any]) -> str:
    return ", ".join(map(_inert, names))


def _label_table(by_class: Mapping[str, Any]) -> str:
    rows = [
        [_inert(label), *("n/a" if own[key] is None else f"{own[key]:.3f}" for key in CLASS_FIGURES), str(own["count"])]
        for label, own in by_class.items()
    ]
    titles = ["Label", *CLASS_FIGURES.values(), "Count"]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (titles, ["---"] * len(titles), *rows))


def _figures(titles: Mapping[str, str], values: Mapping[str, Any], measure: str) -> Figures:
    known = (key for key in titles if values.get(key) is not None)
    return {key: (titles[key].format(measure=measure), values[key]) for key in known}


def _audit(checks: Mapping[str, Any], figures: Figures) -> list[str]:
    """Numbers and the verdict only: the audit's reasons and phrases may quote the texts."""
    advice = "Run `whyword audit` on labelled texts of your own before you rely on the quotes."
    if not checks:
        return [f"No checks were saved with this model. {advice}"]
    verdict = f"**{_inert(checks['verdict'])}**" if checks["verdict"] else "none, as these rows cannot support one"
    return [
        f"The verdict of the quick checks on {checks['rows']:,} held-out rows: {verdict}. {advice}",
        *([_table("Check", {title: f"{value:.3f}" for title, value in figures.values()})] if figures else []),
    ]


def _metadata(model: Model, figures: Figures) -> str:
    """The hub's YAML header. Each value is written as JSON, which YAML reads."""
    measure = model.decider.target.wording.metric
    metrics = [
        {"type": key.replace("accuracy", measure), "name": title, "value": round(value, 4)}
        for key, (title, value) in figures.items()
    ]
    task, rows = {"type": "text-classification"}, {"type": "held-out", "name": "Held-out rows"}
    fields: dict[str, Any] = {
        "library_name": "whyword",
        "pipeline_tag": task["type"],
        "tags": ["whyword", "rationales", "explainability", *["onnx"] * model.exported],
        "metrics": [measure],
    }
    if metrics:
        fields["model-index"] = [{"name": "whyword", "results": [{"task": task, "dataset": rows, "metrics": metrics}]}]
    return "\n".join(["---", *(f"{name}: {json.dumps(value)}" for name, value in fields.items()), "---"])


def _table(heading: str, rows: Mapping[str, str]) -> str:
    return "\n".join(
        [f"| {heading} | Value |", "|---|---|", *(f"| {name} | {value} |" for name, value in rows.items())]
    )


def _inert(value: Any) -> str:
    """Text that Markdown shows as it is."""
    return "".join(
        c if c.isalnum() or c in " .-/" else f"&#{ord(c) if c.isprintable() else 0xFFFD};" for c in str(value)
    )
