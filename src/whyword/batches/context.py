"""Words read in context by a pretrained encoder that is never trained. No torch."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Protocol

import numpy as np

from whyword.arrays import Array, Floats, Ints, bounds_of, owners
from whyword.compiling import compiled
from whyword.disk.states import StateStore
from whyword.progress import Progress, Reporter
from whyword.text.pieces import WINDOW, WordPieces
from whyword.text.words import SENTENCE

LAYERS = 2  # of the encoder, whose states stand side by side
_CELLS = 1024  # subwords that the encoder is given at once
_STEP = 4  # Windows are padded to a multiple of this, as a CPU compiles a kernel for every new shape.
_WORTH_REPORTING = 500  # windows


class WindowReader(Protocol):
    """Runs the encoder, in torch or in ONNX Runtime."""

    def read(self, subwords: Ints, attended: Ints) -> Floats:
        """[windows, length, width] from ids and a 0 or 1 for each, both [windows, length]."""


@dataclass(frozen=True)
class Context:
    """A window holds as many whole sentences of one text as fit, so a state depends on that text alone."""

    encoder: WindowReader
    memory: StateStore | None = None  # in training
    progress: Reporter | None = None

    def states(self, pieces: WordPieces, ids: Ints, breaks: Ints, bounds: Ints) -> Iterator[tuple[Ints, Array]]:
        """For each window, in no order: [subwords] the word that each belongs to, and [subwords, width] its state.

        The arguments are a `Batch`'s.
        """
        subwords, sizes = pieces.of(ids)
        word, ends = owners(sizes), bounds_of(sizes)
        room = WINDOW + 2 - len(pieces.opening) - len(pieces.closing)
        cuts = _window_bounds(ends[1:][breaks >= SENTENCE], ends[bounds], room)
        opening, closing = (np.array(own, np.int64).tobytes() for own in (pieces.opening, pieces.closing))
        unread: dict[bytes, list[Ints]] = {}
        for start, end in pairwise(cuts.tolist()):
            window = opening + subwords[start:end].tobytes() + closing
            if self.memory and (states := self.memory.get(window)) is not None:
                yield word[start:end], states
            else:
                unread.setdefault(window, []).append(word[start:end])
        for read in self._read(list(unread), pieces):
            if self.memory:
                read = {window: states.astype(np.float16) for window, states in read.items()}
                self.memory.update(read)
            yield from ((words, states) for window, states in read.items() for words in unread[window])

    def _read(self, keys: list[bytes], pieces: WordPieces) -> Iterator[dict[bytes, Array]]:
        keys, first = sorted(keys, key=len, reverse=True), len(pieces.opening)
        framed = [np.frombuffer(key, np.int64) for key in keys]
        start = 0
        while start < len(keys):
            length = -(-len(framed[start]) // _STEP) * _STEP
            own = slice(start, start + _CELLS // length)
            attended = np.arange(length) < np.array(list(map(len, framed[own])))[:, None]
            grid = np.zeros(attended.shape, np.int64)
            grid[attended] = np.concatenate(framed[own])
            read = zip(keys[own], framed[own], self.encoder.read(grid, attended.astype(np.int64)), strict=True)
            yield {key: states[first : len(window) - len(pieces.closing)] for key, window, states in read}
            start = own.stop
            if self.progress is not None and len(keys) >= _WORTH_REPORTING:
                self.progress(Progress("reading in context", min(start, len(keys)), len(keys)))


@compiled
def _window_bounds(sentence_ends: Ints, text_bounds: Ints, room: int) -> Ints:
    """A text's windows are about equally long. Each ends with a sentence, unless that would leave it half empty."""
    cuts = [0]
    for end in text_bounds[1:]:
        while end - cuts[-1] > room:
            start = cuts[-1]
            even = (end - start) / np.ceil((end - start) / room)
            fitting = sentence_ends[
                np.searchsorted(sentence_ends, start + room // 2) : np.searchsorted(sentence_ends, start + room + 1)
            ]
            cuts.append(fitting[np.argmin(np.abs(fitting - start - even))] if len(fitting) else start + int(even))
        if end > cuts[-1]:
            cuts.append(end)
    return np.array(cuts)
