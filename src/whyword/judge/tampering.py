"""Rationales and texts made for comparison: quotes moved elsewhere, and texts with their unquoted sentences swapped."""

import numpy as np

from whyword.arrays import Array, Ints, Mask
from whyword.batches.batch import Batch
from whyword.batches.reader import Reading
from whyword.text.words import SENTENCE

Sentences = list[tuple[str, bool]]  # each with whether it holds a quoted word


def moved(batch: Batch, mask: Mask, rng: np.random.Generator) -> Mask:
    """A random rationale of the same size: each text's mask, slid by a random distance and wrapped round."""
    shift = rng.integers(batch.sizes)[batch.text]
    return mask[batch.bounds[batch.text] + (batch.position + shift) % batch.sizes[batch.text]]


def windows(batch: Batch, share: float, rng: np.random.Generator) -> Mask:
    """One random stretch of each text. Its size follows the text's length, and nothing that a generator did."""
    return moved(batch, batch.position < np.maximum(1, np.round(share * batch.sizes))[batch.text], rng) & batch.real


def placed(batch: Batch, mask: Mask, where: float) -> Mask:
    """One stretch of as many words as each text's mask: its opening where `where` is 0, and its end where it is 1."""
    kept = batch.count(mask)
    start = np.round(where * (batch.sizes - kept))[batch.text]
    return (start <= batch.position) & (batch.position < start + kept[batch.text])


def sentences(reading: Reading, mask: Mask) -> list[Sentences]:
    batch, words = reading.batch, reading.words
    last = np.flatnonzero((batch.breaks >= SENTENCE)[batch.real])
    first = np.append(0, last + 1)[:-1]
    quoted = np.maximum.reduceat(mask[batch.real], first)
    found: list[Sentences] = [[] for _ in reading.texts]
    for text, start, end, held in zip(
        batch.text[batch.real][first], words.starts[first], words.ends[last], quoted.tolist(), strict=True
    ):
        found[text].append((reading.texts[text][start:end], held))
    return found


def swapped(texts: list[Sentences], kinds: Array, rng: np.random.Generator) -> tuple[Ints, list[str]]:
    """The rows that have unquoted sentences, with those of a row of another kind in their places."""
    spare = [[sentence for sentence, quoted in text if not quoted] for text in texts]
    able = np.flatnonzero([len(own) for own in spare])
    donors = {kind: able[kinds[able] != kind] for kind in np.unique(kinds[able])}
    rows = able if len(donors) > 1 else able[:0]
    made = []
    for row in rows:
        given, slots = spare[rng.choice(donors[kinds[row]])], len(spare[row])
        shares = (given[len(given) * slot // slots : len(given) * (slot + 1) // slots] for slot in range(slots))
        parts = [[sentence] if quoted else next(shares) for sentence, quoted in texts[row]]
        made.append("\n".join(sentence for part in parts for sentence in part))
    return rows, made
