"""A Hugging Face encoder's view of words: each word's subword ids, whatever stands around it."""

from dataclasses import dataclass

import numpy as np
from tokenizers import Tokenizer

from whyword.arrays import Ints, bounds_of, ranges, sizes_of
from whyword.text.tokens import bare

WINDOW = 126  # Subwords that a Hugging Face encoder reads at once, besides its frame.


@dataclass(frozen=True)
class WordPieces:
    ids: Ints  # subword ids of all words, end to end
    bounds: Ints  # [words + 1]
    opening: list[int]  # the ids that frame a window, such as [CLS] and [SEP]
    closing: list[int]

    def of(self, words: Ints) -> tuple[Ints, Ints]:
        """These words' subword ids end to end, and [words] how many each has."""
        sizes = sizes_of(self.bounds)[words]
        return self.ids[ranges(self.bounds[words], sizes)], sizes


def word_pieces(tokenizer: Tokenizer, words: list[str]) -> WordPieces:
    """Every word gets at least one subword. The space before it is what byte-level tokenizers expect."""
    tokenizer.encode_special_tokens = True  # A literal "[SEP]" is text. Saving forgets this switch.
    encodings = tokenizer.encode_batch_fast([f" {bare(word)}" for word in words], add_special_tokens=False)
    stand_in = tokenizer.encode(" ?", add_special_tokens=False).ids or [0]
    found = [encoding.ids or stand_in for encoding in encodings]
    return WordPieces(
        np.array([piece for pieces in found for piece in pieces], np.int64),
        bounds_of(np.array([len(pieces) for pieces in found], np.int64)),
        *frame_of(tokenizer),
    )


def frame_of(tokenizer: Tokenizer) -> tuple[list[int], list[int]]:
    """The ids that stand before a text, and after it."""
    frame = tokenizer.encode("a")
    inside = np.flatnonzero(np.array(frame.special_tokens_mask) == 0)
    return frame.ids[: inside[0]], frame.ids[inside[-1] + 1 :]
