"""pyhighlights' FR and MCD in their registered GRU configurations, trained for a budget of CPU seconds."""

import random
import re
import sys
import time
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import lightning
import pyhighlights
import torch
from cinnamon.registry import Registry
from pyhighlights.components.data import HighlightCollator, HighlightExample, VocabularyTokenizer
from pyhighlights.configurations.keys import GRU_FR, GRU_MCD
from pyhighlights.utility.losses import SparsityPenalty

from .batches import shuffled_batches, sorted_batches
from .results import Result, versions
from .sets import Answer, BenchmarkSet, Row, texts
from .word_vectors import RESERVED, word_vectors

MODELS = {"fr": GRU_FR, "mcd": GRU_MCD}
BATCH = 32  # pyhighlights' default
CHECKPOINTS = 8
TOKEN = re.compile(r"\w+(?:'\w+)*|[^\w\s]+")


class Reader:
    """Turns texts into pyhighlights' batches, and its masks back into spans."""

    def __init__(self, data: BenchmarkSet) -> None:
        # A downloaded table would know the words of dev and test too.
        every_text = texts(data.train + data.dev + data.test)
        self.words = tuple(sorted({token.lower() for text in every_text for token in TOKEN.findall(text)}))
        self.collate = HighlightCollator(VocabularyTokenizer({w: i for i, w in enumerate(self.words, RESERVED)}))
        self.classes = data.classes

    def examples(self, rows: Sequence[Row]) -> list[HighlightExample]:
        return [
            HighlightExample(i, [t.lower() for t in TOKEN.findall(row["text"])], self.classes.index(row["label"]))
            for i, row in enumerate(rows)
        ]

    @torch.no_grad()
    def explain(self, model: Any, rows: Sequence[Row], *, with_loss: bool = False) -> tuple[list[Answer], float]:
        """The answers and, if asked for, the mean of the loss that pyhighlights monitors."""
        examples, answers, loss = self.examples(rows), {}, 0.0
        for batch in sorted_batches([len(example.tokens) for example in examples], 2 * BATCH):
            inputs = self.collate([examples[i] for i in batch])
            output = model(inputs)
            if with_loss:
                loss += float(model.compute_loss(inputs, output)[0]) * len(batch)
            head = model.reported(output)
            for i, logits, mask in zip(batch, head.class_logits, head.highlight_mask.tolist(), strict=True):
                tokens = zip(TOKEN.finditer(rows[i]["text"]), mask, strict=False)  # the mask is padded
                answers[i] = Answer(self.classes[logits.argmax()], [t.span() for t, kept in tokens if kept > 0.5])
        return [answers[i] for i in range(len(rows))], loss / len(rows)


class Epochs:
    """The training batches, drawn anew each time Lightning goes through them."""

    def __init__(self, reader: Reader, rows: Sequence[Row], seed: int) -> None:
        self.collate, self.examples, self.chance = reader.collate, reader.examples(rows), random.Random(seed)

    def __iter__(self) -> Iterator[Any]:
        for batch in shuffled_batches([len(example.tokens) for example in self.examples], BATCH, self.chance):
            yield self.collate([self.examples[i] for i in batch])


class Checkpoints(lightning.Callback):
    """Scores the model at even steps of the budget, with the clock stopped, and ends training at the last."""

    def __init__(self, data: BenchmarkSet, reader: Reader, budget: float) -> None:
        self.data, self.reader, self.budget = data, reader, budget
        self.curve: list[dict[str, Any]] = []
        self.rows_seen = 0
        self.origin = time.process_time()

    def on_train_batch_end(self, trainer: lightning.Trainer, model: Any, outputs: Any, batch: Any, index: int) -> None:
        self.rows_seen += len(batch.y_true)
        seconds = time.process_time() - self.origin
        if seconds < self.budget * (len(self.curve) + 1) / CHECKPOINTS:
            return
        point = {"seconds": seconds, "epochs": self.rows_seen / len(self.data.train)} | self.measure(model.eval())
        model.train()
        self.curve.append(point)
        print(f"  {seconds:.0f} s: dev loss {point['dev_loss']:.3f}, dev F1 {point['dev_f1']}", file=sys.stderr)
        trainer.should_stop = len(self.curve) == CHECKPOINTS
        self.origin = time.process_time() - seconds

    def measure(self, model: Any) -> dict[str, Any]:
        """pyhighlights samples the selection even at test time. Its argmax is used when that does better on dev."""
        dev_f1, dev_loss = {}, {}
        for readout in ("sampled", "argmax"):
            model.sample_at_evaluation = readout == "sampled"
            answers, dev_loss[readout] = self.reader.explain(model, self.data.dev, with_loss=readout == "sampled")
            dev_f1[readout] = round(self.data.score(self.data.dev, answers)["f1"], 4)
        readout = max(dev_f1, key=dev_f1.__getitem__)
        model.sample_at_evaluation = readout == "sampled"
        start = time.process_time()
        answers, _ = self.reader.explain(model, self.data.test)
        rate = len(answers) / (time.process_time() - start)
        test = self.data.score_test(answers)
        return {"dev_loss": dev_loss["sampled"], "dev_f1": dev_f1, "readout": readout, "rate": rate, "test": test}


@cache
def build_registry() -> None:
    Registry.build(directory=Path(pyhighlights.__file__).parent)


def build_model(method: str, reader: Reader, keep: float) -> Any:
    build_registry()
    model = Registry.from_key(MODELS[method])
    model.load_embeddings(word_vectors(reader.words))
    (sparsity,) = (module for module in model.modules() if isinstance(module, SparsityPenalty))
    sparsity.threshold = keep
    return model


def run(data: BenchmarkSet, method: str, *, seed: int, budget: float) -> Result:
    reader = Reader(data)
    word_vectors(reader.words)  # off the clock, as a download would be
    torch.manual_seed(seed)
    model = build_model(method, reader, data.keep)
    trainer = lightning.Trainer(
        accelerator="cpu",
        max_epochs=-1,
        barebones=True,
        callbacks=[checkpoints := Checkpoints(data, reader, budget)],
    )
    trainer.fit(model, Epochs(reader, data.train, seed))
    return summarise(data, method, seed, budget, checkpoints.curve)


def summarise(data: BenchmarkSet, method: str, seed: int, budget: float, curve: list[dict[str, Any]]) -> Result:
    """Report the checkpoint of lowest dev loss, which is pyhighlights' rule and reads no human span."""
    chosen = min(curve, key=lambda point: point["dev_loss"])
    best = max(curve, key=lambda point: point["test"]["f1"])
    epoch = f"epoch {chosen['epochs']:.1f} of {curve[-1]['epochs']:.1f}"
    return Result(
        set=data.name,
        method=method,
        seed=seed,
        scores=chosen["test"],
        train_seconds=curve[-1]["seconds"],
        best_f1=best["test"]["f1"],
        best_f1_seconds=best["seconds"],
        texts_per_second=chosen["rate"],
        settings=f"budget {budget:.0f} s, {epoch}, {chosen['readout']}",
        versions=versions("pyhighlights", "lightning", "torch"),
        curve=curve,
    )
