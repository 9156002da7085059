"""SetFit, from its own library: the encoder learns from pairs of texts, and a logistic regression from its states."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import redirect_stdout

import torch
from datasets import Dataset
from setfit import SetFitModel, Trainer, TrainingArguments

from benchmarks.peers.encoder import ENGLISH, Encoder
from benchmarks.peers.fine_tuned import LONGEST
from benchmarks.peers.questions import Candidate, Questions
from whyword.arrays import Array
from whyword.text.precision import has_bfloat16

STEPS = 200  # of 16 pairs. Its default is every pair of rows, which is millions.


def candidates(
    questions: Questions, texts: list[str], truth: Array, dev: list[str], seed: int, encoder: Encoder = ENGLISH
) -> Iterator[Candidate]:
    """For one label a text."""
    started, model = time.process_time(), SetFitModel.from_pretrained(encoder.name)
    model.model_body.max_seq_length = LONGEST
    rows = Dataset.from_dict({"text": [encoder.prefix + text for text in texts], "label": truth.argmax(axis=1)})
    half = torch.autocast("cpu", torch.bfloat16, enabled=has_bfloat16(torch.device("cpu")), cache_enabled=False)
    with tempfile.TemporaryDirectory() as scratch, redirect_stdout(None), half:
        quiet = {"save_strategy": "no", "report_to": "none", "show_progress_bar": False}
        settings = TrainingArguments(scratch, num_iterations=1, max_steps=STEPS, seed=seed, **quiet)
        Trainer(model, settings, train_dataset=rows).train()

    @half
    def scores(texts: list[str]) -> Array:
        return model.predict_proba([encoder.prefix + text for text in texts], as_numpy=True, show_progress_bar=False)

    yield Candidate(encoder.name, time.process_time() - started, scores, None, scores(dev))
