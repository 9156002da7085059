"""Turn a batch into the named arrays that the networks take.

All bookkeeping happens here in NumPy, so the networks are plain tensor functions that export to ONNX.
"""

from typing import Literal

import numpy as np

from whyword import recipe
from whyword.arrays import Array, Ints, Mask, bounds_of, owners, ranges, sizes_of
from whyword.batches.batch import Batch
from whyword.compiling import compiled
from whyword.text.pieces import WINDOW
from whyword.text.words import CLAUSE, SENTENCE

Kind = Literal["sentences", "rows", "windows"]
Arrays = dict[str, Array]

_COLUMNS = 96  # Enough to keep a CPU busy. With more words the columns grow taller, and so leave fewer gaps.


def lay_out(batch: Batch, kind: Kind, *, generator: bool = False) -> Arrays:
    """`kind` is the encoder's need; `generator` adds what only the generator may know, such as positions."""
    (distinct, ids), farthest = batch.distinct, recipe.FARTHEST_ENTITY
    arrays: Arrays = {
        "vectors": batch.vectors[distinct],  # [distinct words, width]
        "ids": ids,  # [words]
        "visible": batch.visible.astype(np.float32),  # [words]
        "distances": np.minimum(np.maximum(batch.distances, -farthest), farthest) + farthest,  # [words, 0 or 2]
        "text": batch.text,  # [words]
        "text_sizes": batch.sizes.astype(np.float32),  # [texts]
    }
    sentences = _run_sizes(batch.breaks >= SENTENCE, recipe.LONGEST_READ_SENTENCE)
    if generator:
        clauses = _run_sizes(batch.breaks >= CLAUSE, recipe.LONGEST_READ_CLAUSE)
        arrays |= {
            "sentence": owners(sentences),  # [words]
            "sentence_sizes": sentences.astype(np.float32),
            "clause": owners(clauses),  # [words]
            "clause_sizes": clauses.astype(np.float32),
            "place": ((batch.position + 0.5) / batch.sizes[batch.text]).astype(np.float32),  # [words] 0 to 1
        }
    if kind == "rows":
        return arrays | _rows(batch)
    return arrays | (_windows(batch, sentences) if kind == "windows" else _stacked(sentences))


def _run_sizes(ends: Mask, longest: int) -> Ints:
    return _split_evenly(sizes_of(np.concatenate(([-1], ends.nonzero()[0]))), longest)


def _split_evenly(sizes: Ints, longest: int) -> Ints:
    if sizes.max() <= longest:
        return sizes
    parts = -(-sizes // longest)
    run = owners(parts)
    return (sizes[run] + ranges(np.zeros_like(parts), parts)) // parts[run]


def _stacked(sentences: Ints) -> Arrays:
    """Sentences stacked in columns of one height, with a reset between them: almost no padding."""
    words = int(sentences.sum())
    height = _rounded_up(max(int(sentences.max()) + 2, min(words // _COLUMNS, recipe.LONGEST_READ_SENTENCE)), steps=2)
    column, top = _stack(sentences, height)
    columns = _rounded_up(int(column.max()) + 1, steps=8)
    slots = ranges(top, sentences) * columns + np.repeat(column, sentences)
    grid = np.full(height * columns, words)
    grid[slots] = np.arange(words)
    return {"grid": grid.reshape(height, columns), "slots": slots}  # In the grid, index `words` is the reset.


def _rounded_up(size: int, *, steps: int) -> int:
    """To one of `steps` sizes in each doubling. On a CPU, torch compiles and keeps a kernel for every new shape."""
    unit = max(1, 2 ** (size.bit_length() - 1) // steps)
    return -(-size // unit) * unit


@compiled
def _stack(sizes: Ints, height: int) -> tuple[Ints, Ints]:
    """Fill a column at a time, always with the longest sentence that has room."""
    order, left = np.argsort(sizes, kind="mergesort"), np.bincount(sizes)
    firsts = left.cumsum() - left  # where the sentences of each size start in `order`
    column, top = np.empty(len(sizes), np.int64), np.empty(len(sizes), np.int64)
    placed, current, used = 0, 0, 1
    while placed < len(sizes):
        size = min(height - used, len(left)) - 1
        while size > 0 and not left[size]:
            size -= 1
        if size <= 0:
            current, used = current + 1, 1
            continue
        left[size] -= 1
        sentence = order[firsts[size] + left[size]]
        column[sentence], top[sentence] = current, used
        placed, used = placed + 1, used + size + 1
    return column, top


def _rows(batch: Batch) -> Arrays:
    """One column per text, and again with each text reversed in its own length, so padding is never read first."""
    texts, words = len(batch.sizes), len(batch.ids)
    arrays: Arrays = {}
    for name, step in (("", batch.position), ("_reversed", batch.sizes[batch.text] - 1 - batch.position)):
        slots = step * texts + batch.text
        grid = np.full(int(batch.sizes.max()) * texts, words)
        grid[slots] = np.arange(words)
        arrays |= {f"grid{name}": grid.reshape(-1, texts), f"slots{name}": slots}
    return arrays


def _windows(batch: Batch, sentences: Ints) -> Arrays:
    """One framed window of subwords per sentence, longest first. A sentence that does not fit takes several."""
    pieces = batch.subwords
    assert pieces is not None
    subwords, word_sizes = pieces.of(batch.ids)
    sizes = _split_evenly(np.diff(bounds_of(word_sizes)[bounds_of(sentences)]), WINDOW)
    line = np.argsort(np.argsort(-sizes, kind="stable"))
    opening, closing = len(pieces.opening), len(pieces.closing)
    width = int(sizes.max()) + opening + closing

    grid = np.zeros((len(sizes), width), np.int64)
    slots = ranges(line * width + opening, sizes)
    grid.ravel()[slots] = subwords
    grid[:, :opening] = pieces.opening
    grid[line[:, None], (opening + sizes)[:, None] + np.arange(closing)] = pieces.closing
    framed = np.sort(sizes)[::-1] + opening + closing
    return {
        "subwords": grid,  # [windows, width]
        "attended": (np.arange(width) < framed[:, None]).astype(np.int64),
        "slots": slots,  # [subwords]
        "word": owners(word_sizes),  # [subwords]
        "word_sizes": word_sizes.astype(np.float32),
    }
