"""The exact best mask for each text, by dynamic programming.

A mask is worth the gains of its words, less `opens[i]` for a piece that starts at word i, less `closes[i]` for one
that ends there. It is never empty, and meets Eq. 6: at most `max_words` words in `pieces` pieces.
"""

import numpy as np

from whyword.arrays import Floats, Ints, Mask
from whyword.compiling import always_compiled, compiled

UNLIMITED = 0
MAX_CELLS = 1_000_000_000  # One byte each.
_STAY, _REOPEN, _OPEN = 0, 1, 2
_CLOSE = 4


def best_masks_between(
    barriers: Mask | None, gains: Floats, opens: Floats, closes: Floats, bounds: Ints, *limits: int
) -> Mask:
    """No piece reaches across a barrier: each is searched as one more word, which no mask can afford."""
    if barriers is None:
        return best_masks(gains, opens, closes, bounds, *limits)
    before = np.append(0, barriers.cumsum())
    places = np.arange(len(gains)) + before[1:]
    spaced = np.zeros((3, len(gains) + before[-1]))
    spaced[0] = -np.inf
    spaced[:, places] = gains, opens, closes
    return best_masks(spaced[0], spaced[1], spaced[2], bounds + before[bounds], *limits)[places]


@compiled
def best_masks(gains: Floats, opens: Floats, closes: Floats, bounds: Ints, max_words: int, pieces: int) -> Mask:
    """Limits cost a table dimension each, so each one enters only if the best mask without it breaks it."""
    mask = np.zeros(len(gains), np.bool_)
    for text in range(len(bounds) - 1):
        start, end = bounds[text], bounds[text + 1]
        gain, opening, closing, found = gains[start:end], opens[start:end], closes[start:end], mask[start:end]
        _free(gain, opening, closing, found)
        word_limit = piece_limit = UNLIMITED
        while True:
            if word_limit != max_words and found.sum() > max_words:
                word_limit = max_words
            elif piece_limit != pieces and found[0] + (found[1:] & ~found[:-1]).sum() > pieces:
                piece_limit = pieces
            else:
                break
            _limited(gain, opening, closing, word_limit, piece_limit, found)
    return mask


@compiled
def _free(gains: Floats, opens: Floats, closes: Floats, mask: Mask) -> None:
    """Two states: inside a piece, or after one. The state before the first piece is always worth 0."""
    moves = np.zeros(len(gains), np.uint8)
    inside = after = -np.inf
    for word in range(len(gains)):
        opening, closing = opens[word], closes[word - 1]
        best, move = inside, _STAY
        if -opening > best:
            best, move = -opening, _OPEN
        if after - opening > best:
            best, move = after - opening, _REOPEN
        if inside - closing > after:
            after, move = inside - closing, move | _CLOSE
        inside, moves[word] = best + gains[word], move
    _trace(moves.reshape(len(gains), 1, 1), inside - closes[-1] > after, 0, 0, 0, 0, mask)


@always_compiled
def _limited(gains: Floats, opens: Floats, closes: Floats, max_words: int, pieces: int, mask: Mask) -> None:
    """The same two states for each count of words and pieces used. An unlimited count stays at 0."""
    if len(gains) * (max_words + 1) * (pieces + 1) > MAX_CELLS:
        raise OverflowError("selection table too large")
    word_step, piece_step = min(max_words, 1), min(pieces, 1)
    moves = np.zeros((len(gains), pieces + 1, max_words + 1), np.uint8)
    inside = np.full((pieces + 1, max_words + 1), -np.inf)
    after = inside.copy()
    for word in range(len(gains)):
        opening, closing = opens[word], closes[word - 1]
        for opened in range(pieces, piece_step - 1, -1):  # Downwards, so that each cell reads the last word's values.
            for used in range(max_words, word_step - 1, -1):
                best, move = inside[opened, used - word_step], _STAY
                if opened == piece_step and used == word_step and -opening > best:
                    best, move = -opening, _OPEN
                reopened = after[opened - piece_step, used - word_step] - opening
                if reopened > best:
                    best, move = reopened, _REOPEN
                if inside[opened, used] - closing > after[opened, used]:
                    after[opened, used], move = inside[opened, used] - closing, move | _CLOSE
                inside[opened, used], moves[word, opened, used] = best + gains[word], move
    ends_inside = inside.max() - closes[-1] > after.max()
    opened, used = divmod(int(np.argmax(inside if ends_inside else after)), max_words + 1)
    _trace(moves, ends_inside, opened, used, piece_step, word_step, mask)


@compiled
def _trace(moves: Ints, inside: bool, opened: int, used: int, piece_step: int, word_step: int, mask: Mask) -> None:
    mask[:] = False
    for word in range(len(mask) - 1, -1, -1):
        move = moves[word, opened, used]
        mask[word] = inside
        if not inside:
            inside = bool(move & _CLOSE)
            continue
        used -= word_step
        if move & _OPEN:
            return
        if move & _REOPEN:
            inside, opened = False, opened - piece_step
