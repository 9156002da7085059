"""Words read in context by a pretrained encoder that is never trained. No torch."""

from collections.abc import Callable, Iterator, Sequence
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
_CELLS = 1024  # subwords in a padded batch
_STEP = 4  # Windows are padded to a multiple of this, as a CPU compiles a kernel for every new shape.
_AT_ONCE, _WORTH_REPORTING = 64, 500  # windows


class WindowReader(Protocol):
    def read(self, windows: Sequence[Ints]) -> Iterator[Floats]:
        """[subwords, width] for each window's ids. The longest window comes first."""

    def parts(self) -> dict[str, bytes]:
        """Its files in a model folder."""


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
        for read in self._read(sorted(unread, key=len, reverse=True), pieces):
            if self.memory:
                read = {window: states.astype(np.float16) for window, states in read.items()}
                self.memory.update(read)
            yield from ((words, states) for window, states in read.items() for words in unread[window])

    def _read(self, windows: list[bytes], pieces: WordPieces) -> Iterator[dict[bytes, Array]]:
        """A few windows at a time, without the states of [CLS], [SEP] and the like."""
        inside = slice(len(pieces.opening), -len(pieces.closing) or None)
        read = self.encoder.read([np.frombuffer(window, np.int64) for window in windows])
        for start in range(0, len(windows), _AT_ONCE):
            yield {window: next(read)[inside] for window in windows[start : start + _AT_ONCE]}
            if self.progress is not None and len(windows) >= _WORTH_REPORTING:
                self.progress(Progress("reading in context", min(start + _AT_ONCE, len(windows)), len(windows)))


def read_padded(run: Callable[[Ints, Ints], Floats], windows: Sequence[Ints]) -> Iterator[Floats]:
    """`WindowReader.read` for a network that takes ids and a 0 or 1 for each, both [windows, length]."""
    start = 0
    while start < len(windows):
        length = -(-len(windows[start]) // _STEP) * _STEP
        own = windows[start : start + _CELLS // length]
        attended = np.arange(length) < np.array(list(map(len, own)))[:, None]
        grid = np.zeros(attended.shape, np.int64)
        grid[attended] = np.concatenate(own)
        yield from (states[mask] for states, mask in zip(run(grid, attended.astype(np.int64)), attended, strict=True))
        start += len(own)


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
