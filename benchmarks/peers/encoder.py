"""Logistic regression on a frozen encoder's mean state. A word's score is what its tokens add to the mean."""

import time
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from benchmarks.attributions import word_spans
from benchmarks.peers.questions import Candidate, Questions
from whyword.arrays import Array
from whyword.text.downloads import model_folder
from whyword.text.networks import load_transformer
from whyword.text.precision import has_bfloat16
from whyword.text.pretrained import plain_tokenizer


class Encoder(NamedTuple):
    name: str
    prefix: str  # what its makers put before a text
    window: int  # tokens


ENGLISH = Encoder("intfloat/e5-small-v2", "query: ", 512)
MULTILINGUAL = Encoder("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "", 128)
STRENGTHS = (0.001, 0.01, 0.1)  # C, on standardised features
_BATCH = 1024  # tokens


class Reader:
    """Reads the whole of each text, a window at a time. Windows of like length share a batch."""

    def __init__(self, encoder: Encoder) -> None:
        folder = model_folder(encoder.name, instead="Leave the encoder out of --methods.")
        self.network, self.tokenizer = load_transformer(folder).eval(), plain_tokenizer(folder / "tokenizer.json")
        if has_bfloat16(torch.device("cpu")):
            self.network.bfloat16()
        *self.opening, self.closing = self.tokenizer.encode(encoder.prefix).ids
        self.room = encoder.window - len(self.opening) - 1
        self.remembered: dict[str, list[tuple[Array, Array]]] = {}

    def means(self, texts: list[str], *, remember: bool = True) -> Array:
        """[texts, width]. What is remembered of the tokens spares `words` a second reading."""
        sums, counts = np.zeros((len(texts), self.network.config.hidden_size)), np.zeros((len(texts), 1))
        tokens: list[list[tuple[Array, Array]]] = [[] for _ in texts]
        for row, ends, states in self._windows(texts):
            sums[row] += states.sum(axis=0)
            counts[row] += len(states)
            if remember:
                tokens[row].append((ends, states[len(self.opening) : -1].astype(np.float16)))
        if remember:
            self.remembered.update(zip(texts, tokens, strict=True))
        return sums / counts

    def words(self, text: str, centre: Array) -> Array:
        """[words, width] the sum of each word's states, less `centre` for each. `means` must have read the text."""
        starts = np.array([start for start, _ in word_spans(text)])
        sums = np.zeros((len(starts), len(centre)))
        for ends, states in self.remembered[text]:
            np.add.at(sums, np.maximum(starts.searchsorted(ends) - 1, 0), states - centre)
        return sums

    def _windows(self, texts: list[str]) -> Iterator[tuple[int, Array, Array]]:
        """Each window's text, where its tokens end in that text, and its states."""
        windows = []
        for row, found in enumerate(self.tokenizer.encode_batch(texts, add_special_tokens=False)):
            ids, ends = found.ids, np.array([end for _, end in found.offsets], int)
            for part in (slice(start, start + self.room) for start in range(0, max(len(ids), 1), self.room)):
                windows.append((row, ends[part], torch.tensor([*self.opening, *ids[part], self.closing])))
        windows.sort(key=lambda window: -len(window[2]))
        while windows:
            size = max(_BATCH // len(windows[0][2]), 1)
            batch, windows = windows[:size], windows[size:]
            padded = torch.nn.utils.rnn.pad_sequence([own for _, _, own in batch], batch_first=True, padding_value=-1)
            with torch.inference_mode():
                states = self.network(padded.clamp(min=0), padded >= 0).last_hidden_state.float().numpy()
            for (row, ends, own), read in zip(batch, states, strict=True):
                yield row, ends, read[: len(own)]


def candidates(
    questions: Questions, texts: list[str], truth: Array, dev: list[str], seed: int, encoder: Encoder = ENGLISH
) -> Iterator[Candidate]:
    started, reader, scaler = time.process_time(), Reader(encoder), StandardScaler()
    features = scaler.fit_transform(reader.means(texts, remember=False))
    reading_seconds, dev_features = time.process_time() - started, scaler.transform(reader.means(dev))

    def scores(weights: Array, biases: Array, texts: list[str]) -> Array:
        return scaler.transform(reader.means(texts)) @ weights + biases

    def word_scores(weights: Array, texts: list[str]) -> Iterator[Array]:
        return (reader.words(text, scaler.mean_) / scaler.scale_ @ weights for text in texts)

    for strength in STRENGTHS:
        started = time.process_time()
        weights, biases = questions.linear(LogisticRegression(C=strength, max_iter=1000), features, truth)
        yield Candidate(
            f"{encoder.name}, C {strength}",
            reading_seconds + time.process_time() - started,
            partial(scores, weights, biases),
            partial(word_scores, weights),
            dev_features @ weights + biases,
        )
