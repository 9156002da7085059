"""LIME, SHAP and Captum's integrated gradients on the fine-tuned MiniLM, for a sample of rows."""

import time
from collections.abc import Sequence

import numpy as np
import torch

from .minilm import BATCH, FineTuned
from .ranking import Weighed, f1_by_width, heaviest, weigh_words, width_curve, word_spans
from .results import Result, versions
from .sets import Answer, BenchmarkSet, Row, Span, sample, texts

DEV_ROWS = 10
# Model calls for one text. The packages' defaults are 5,000 for LIME, 500 for SHAP and 50 for Captum.
CALLS = {
    "aspects": {"lime": 500, "shap": 300, "ig": 25},
    "restaurants-service": {"lime": 250, "shap": 150, "ig": 25},  # its texts are a third as long
}

Tokens = list[tuple[Span, float]]


def lime_weights(model: FineTuned, text: str, target: int, calls: int, seed: int) -> Tokens:
    """Each word is a feature of its own, wherever else it occurs, and is perturbed by deleting it."""
    from lime.lime_text import LimeTextExplainer

    explainer = LimeTextExplainer(
        split_expression=r"\s+", bow=False, mask_string="", feature_selection="none", random_state=seed
    )
    found = explainer.explain_instance(
        text, lambda variants: model.logits(variants).softmax(1).numpy(), labels=[target], num_samples=calls
    )
    words = word_spans(text)
    return [(words[position], weight) for position, weight in found.as_map()[target]]


def shap_weights(model: FineTuned, text: str, target: int, calls: int, seed: int) -> Tokens:
    """The partition explainer, which is SHAP's choice for text, on the log-odds."""
    import shap

    masker = shap.maskers.Text(model.tokenizer, collapse_mask_token=True)  # one [MASK] for a run, so shorter texts
    explainer = shap.Explainer(lambda variants: log_odds(model.logits(variants), target).numpy(), masker, seed=seed)
    values = explainer([text], max_evals=calls, silent=True).values[0]
    offsets = model.tokenizer(text, return_offsets_mapping=True)["offset_mapping"]
    return list(zip(offsets, values, strict=True))


def gradient_weights(model: FineTuned, text: str, target: int, calls: int, seed: int) -> Tokens:
    """The log-odds, integrated from a text of [PAD] tokens between [CLS] and [SEP]. Nothing here is random."""
    from captum.attr import IntegratedGradients

    inputs = model.tokenizer(text, return_offsets_mapping=True)
    ids = torch.tensor([inputs["input_ids"]])
    blank = ids.clone()
    blank[:, 1:-1] = model.tokenizer.pad_token_id
    explainer = IntegratedGradients(lambda embedded: log_odds(model(embedded, torch.ones(embedded.shape[:2])), target))
    found = explainer.attribute(model.embed(ids), model.embed(blank), n_steps=calls, internal_batch_size=BATCH)
    return list(zip(inputs["offset_mapping"], found[0].sum(1).tolist(), strict=True))


EXPLAINERS = {
    "lime": (lime_weights, "lime", "samples"),
    "shap": (shap_weights, "shap", "evaluations"),
    "ig": (gradient_weights, "captum", "steps"),
}


def log_odds(logits: torch.Tensor, target: int) -> torch.Tensor:
    return logits[:, target] - logits[:, np.arange(logits.shape[1]) != target].logsumexp(1)


def run(data: BenchmarkSet, method: str, model: FineTuned, *, seed: int) -> Result:
    explainer, package, unit = EXPLAINERS[method]
    calls = CALLS[data.name][method]

    def weigh(rows: Sequence[Row]) -> list[Weighed]:
        targets = model.logits(texts(rows)).argmax(1).tolist()
        return [
            weigh_words(text, model.classes[target], explainer(model, text, target, calls, seed))
            for text, target in zip(texts(rows), targets, strict=True)
        ]

    dev = [data.dev[i] for i in sample(data.dev, DEV_ROWS)]
    on_dev = f1_by_width(data, dev, weigh(dev))  # also takes imports and compiling off the clock
    width = max(on_dev, key=on_dev.__getitem__)

    test = [data.test[i] for i in sample(data.test)]
    start = time.process_time()
    weighed = weigh(test)
    answers = heaviest(weighed, data.keep, width)
    explain_seconds = time.process_time() - start

    on_test = f1_by_width(data, test, weighed)
    labelled = data.score(data.test, [Answer(label, []) for label in model.predicted])
    return Result(
        set=data.name,
        method=method,
        seed=seed,
        scores={
            "accuracy": labelled["accuracy"],
            "balanced_accuracy": labelled["balanced_accuracy"],
            "share": data.score(test, answers)["share"],
            "sample_f1": on_test[width],
        },
        train_seconds=model.train_seconds,
        best_f1=max(on_test.values()),
        best_f1_seconds=model.train_seconds,
        texts_per_second=len(test) / explain_seconds,
        settings=f"{calls} {unit}, width {width}, {'bfloat16' if model.in_bfloat16 else 'float32'}",
        versions=versions(package, "transformers", "torch"),
        curve=width_curve(on_dev, on_test),
    )
