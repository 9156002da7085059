"""With no labels: whyword and a zero-shot NLI pipeline, from the same descriptions and on one sample of test rows."""

import random
import time
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

from benchmarks.runs import Result, recorded
from benchmarks.sets import descriptions_of, read_set

NLI, TEMPLATE = "facebook/bart-large-mnli", "This text is about: {}."
SAMPLE, CHARACTERS = 100, 600  # The pipeline reads a text once for each class, so it gets only the start.
SETS = ("ag_news", "trec", "yelp_hat")  # Those with more classes or longer texts would take too long.


def results(name: str, options: Namespace) -> dict[str, list[Result]]:
    """By method. whyword's runs have no `peer`, so `--again whyword` forgets them."""
    run = {"set": name, "labels": 0}
    runs = {"whyword": [run | {"seed": seed} for seed in range(options.seeds)], "nli": [run | {"peer": "nli"}]}
    return {
        method: [recorded(run, options, perform, name, run.get("seed"), options.data) for run in own]
        for method, own in runs.items()
        if method in options.methods
    }


def perform(name: str, seed: int | None, data: Path) -> Result:
    """With a seed, whyword, which also sees the training texts."""
    parts, descriptions = read_set(data, name), descriptions_of(name)
    sample = random.Random(0).sample(list(zip(parts.test.texts, parts.test.labels, strict=True)), SAMPLE)
    predict: Callable[[list[str]], Any]
    if seed is None:
        predict = partial(_entailed, _pipeline(), descriptions)
    else:
        from whyword import RationaleClassifier

        predict = RationaleClassifier(random_state=seed).fit(parts.train.texts, descriptions=descriptions).predict
        predict(parts.train.texts[:8])  # Compiling is off the clock.
    started, given = time.process_time(), predict([text for text, _ in sample])
    right = fmean(own == label for own, (_, label) in zip(given, sample, strict=True))
    return {"zero_shot_accuracy": right, "zero_shot_speed": SAMPLE / (time.process_time() - started)}


def _pipeline() -> Any:
    import torch
    from transformers import pipeline

    from whyword.text.precision import has_bfloat16

    dtype = torch.bfloat16 if has_bfloat16(torch.device("cpu")) else torch.float32
    return pipeline("zero-shot-classification", NLI, dtype=dtype, device="cpu")


def _entailed(pipeline: Any, descriptions: dict[str, str], texts: list[str]) -> list[str]:
    labels = {description: label for label, description in descriptions.items()}
    starts = [text[:CHARACTERS] for text in texts]
    found = pipeline(starts, list(labels), hypothesis_template=TEMPLATE, batch_size=len(labels))
    return [labels[own["labels"][0]] for own in found]
