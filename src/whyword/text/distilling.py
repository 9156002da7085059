"""Static vectors from a Hugging Face encoder, which reads each subword or word alone."""

import contextlib
import hashlib
from collections.abc import Iterable
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer
from torch.nn import functional

from whyword.arrays import Floats, Mask
from whyword.disk.atomic import atomic_file
from whyword.disk.cache import cache_folder
from whyword.errors import InputError
from whyword.text.corpus import unit
from whyword.text.networks import load_transformer
from whyword.text.pieces import frame_of
from whyword.text.precision import has_bfloat16

OWN_WORD_BUDGET = 30_000  # subwords, which take the default encoder about ten seconds
_COMMON, _SAMPLED = 9_000, 1_500  # subwords that are read: a tokenizer's first, and a sample of its others
_PENALTY = 100.0
_LONGEST_WORD = 16  # subwords
_BATCH = 1536  # subwords


class Distiller:
    def __init__(self, folder: Path, tokenizer: Tokenizer) -> None:
        self.folder, self.tokenizer = folder, tokenizer

    def subwords(self) -> Floats:
        """A row for each of the tokenizer's tokens. They are the same for all users' texts, so they are cached."""
        stamp = [(str(file.resolve()), file.stat().st_mtime_ns) for file in sorted(self.folder.glob("*.safetensors"))]
        cache = cache_folder() / f"{hashlib.sha256(repr((stamp, _COMMON, _SAMPLED)).encode()).hexdigest()[:24]}.npy"
        with contextlib.suppress(OSError, ValueError, EOFError):  # One that is absent or damaged is made anew.
            return np.load(cache).astype(np.float32)
        table = self._estimated().astype(np.float16)
        table[[index for index, token in self.tokenizer.get_added_tokens_decoder().items() if token.special]] = 0
        with contextlib.suppress(OSError, InputError):  # A read-only home only costs the next run some seconds.
            cache.parent.mkdir(parents=True, exist_ok=True)
            with atomic_file(cache, "wb") as file:
                np.save(file, table)
        return table.astype(np.float32)

    def own_words(self, vocabulary: list[str], subwords: Iterable[list[int]]) -> tuple[list[str], Floats]:
        """The commonest words without an exact row, and their rows: "unfunny" is not the mean of its parts."""
        own = [
            (word, ids)
            for word, ids in zip(vocabulary, subwords, strict=True)
            if 0 < len(ids) <= _LONGEST_WORD and (len(ids) > 1 or not self._exact[ids[0]])
        ]
        affordable = np.searchsorted(np.cumsum([len(ids) + 2 for _, ids in own]), OWN_WORD_BUDGET)
        own = sorted(own[:affordable], key=lambda entry: len(entry[1]))
        return [word for word, _ in own], self._read([ids for _, ids in own])

    @cached_property
    def _exact(self) -> Mask:
        """[tokens] those that the encoder reads. Tokenizers list the commonest first."""
        ids = np.arange(self.tokenizer.get_vocab_size())
        return (ids < _COMMON) | (ids % max(1, (len(ids) - _COMMON) // _SAMPLED) == 0)

    def _estimated(self) -> Floats:
        """The rare tokens' rows come from their input embeddings, by a linear map that fits the others."""
        exact = self._exact
        read = self._read([[index] for index in np.flatnonzero(exact).tolist()])
        embedded = self._encoder.get_input_embeddings().weight.detach()[: len(exact)]
        inputs = functional.pad(functional.layer_norm(embedded, embedded.shape[1:]), (0, 1), value=1.0).numpy()
        known, mean = inputs[exact], read.mean(axis=0)
        products = known.T @ known + _PENALTY * np.eye(known.shape[1], dtype=np.float32)
        table = mean + inputs @ np.linalg.solve(products, known.T @ (read - mean))
        table[exact] = read
        return table

    @cached_property
    def _encoder(self) -> Any:
        with torch.random.fork_rng(devices=[]):
            return load_transformer(self.folder).eval()

    def _read(self, words: list[list[int]]) -> Floats:
        """Unit vectors. Neighbours of one length share a batch, so nothing is padded."""
        opening, closing = frame_of(self.tokenizer)
        encoder = self._encoder
        states = [torch.zeros(0, encoder.config.hidden_size)]
        with torch.inference_mode(), torch.autocast("cpu", torch.bfloat16, enabled=has_bfloat16(torch.device("cpu"))):
            for _, alike in groupby(words, len):
                rows = torch.tensor([[*opening, *ids, *closing] for ids in alike])
                for part in rows.split(_BATCH // rows.shape[1]):
                    states.append(encoder(input_ids=part).last_hidden_state.float().mean(dim=1))
        return unit(torch.cat(states).numpy())
