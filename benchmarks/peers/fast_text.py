"""fastText's classifier, trained from scratch. A word's score is that of its own vectors."""

import tempfile
import time
from collections.abc import Iterator
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import Any

import fasttext
import numpy as np
import regex

from benchmarks.peers.questions import Candidate, Questions
from whyword.arrays import Array

UPDATES = (50_000, 200_000)  # Its default of five epochs learns little from a few thousand rows.
# On one thread, fastText 0.9.3 sets only the first tenth of its table. A large table comes zeroed from the system,
# where a small one holds whatever was in memory. An empty range of subword lengths keeps it large without bigrams.
_CLEAN_TABLE = {"bucket": 500_000, "minn": 2, "maxn": 1}
_TOKEN = regex.compile(r"\p{Han}|[^\W\p{Han}]+|\S")


def candidates(questions: Questions, texts: list[str], truth: Array, dev: list[str], seed: int) -> Iterator[Candidate]:
    for updates, grams in product(UPDATES, (1, 2)):
        started, epochs = time.process_time(), max(5, round(updates / len(texts)))
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch) / "train.txt"
            path.write_text("".join(map(_line, texts, truth & ~questions.absent)), encoding="utf-8")
            model = fasttext.train_supervised(
                str(path),
                epoch=epochs,
                lr=0.5,
                wordNgrams=grams,
                loss="ova" if questions.several else "softmax",
                thread=1,
                **_CLEAN_TABLE,
                seed=seed,
                verbose=0,
            )
        weights = np.zeros((model.get_dimension(), len(questions.columns) + 1))
        weights[:, [int(label.removeprefix("__label__")) for label in model.labels]] = model.get_output_matrix().T
        weights = weights[:, :-1]
        seconds, scores = time.process_time() - started, partial(_scores, model, weights)
        settings = f"{epochs} epochs, {'bigrams' if grams > 1 else 'words'}"
        yield Candidate(settings, seconds, scores, partial(_word_scores, model, weights), scores(dev))


def _line(text: str, truth: Array) -> str:
    """fastText skips a line with no label, so such a text gets one beyond the last column."""
    columns = np.flatnonzero(truth).tolist() or [len(truth)]
    return " ".join([*(f"__label__{column}" for column in columns), *_tokens(text), "\n"])


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(text.lower())


def _scores(model: Any, weights: Array, texts: list[str]) -> Array:
    return np.array([model.get_sentence_vector(" ".join(_tokens(text))) for text in texts]) @ weights


def _word_scores(model: Any, weights: Array, texts: list[str]) -> Iterator[Array]:
    @cache
    def of(word: str) -> Array:
        return sum(model.get_word_vector(token) @ weights for token in _tokens(word)) + np.zeros(weights.shape[1])

    return (np.array(list(map(of, text.split()))) for text in texts)
