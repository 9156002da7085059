"""With descriptions and next to no labels, guesses stand in for the labels. They tune a model, and measure nothing."""

from dataclasses import replace
from typing import Any

import numpy as np

from whyword import recipe
from whyword.batches.reader import Reader
from whyword.data.copies import near_copies
from whyword.data.dataset import Dataset
from whyword.data.holdout import held_out
from whyword.model.targets import Classes
from whyword.settings import Settings
from whyword.train.corpus import Corpus
from whyword.train.guessing import Guesser


def rows_to_guess(data: Dataset, labelled: int, seed: int, most: int = recipe.MOST_GUESSED_ROWS) -> list[Any]:
    """As many of the unlabelled rows as there is time for, which grows with the cube of all the rows."""
    room = np.clip(recipe.MOST_KERNEL_ROWS - labelled - len(data.described.texts), 0, most)
    order = np.random.default_rng(seed).permutation(len(data.unlabelled))[:room]
    sizes = np.cumsum([len("".join(data.unlabelled[row])) for row in order])
    return [data.unlabelled[row] for row in order[sizes <= recipe.MOST_GUESSED_CHARACTERS]]


def with_guessed_labels(data: Dataset, reader: Reader, settings: Settings, seed: int) -> Dataset:
    """Some of the guessed rows are held out, unless a dev set was given."""
    texts = rows_to_guess(data, len(data.rows), seed, recipe.MOST_KERNEL_ROWS)
    given = data.labels + data.described.labels
    plain, known = Classes.fit(given, settings.model_copy(update={"class_weight": None})), np.arange(len(given))
    corpus = Corpus(reader.rows(data.rows + data.described.texts + texts).batch)
    guesser = Guesser.of(corpus, plain, range(len(data.rows), len(given)))
    chances = guesser.guesses(known, plain.columns(plain.encode(given)), np.ones(len(given)))[len(given) :]
    labels, held = [plain.classes[code] for code in chances.argmax(axis=1)], np.zeros(len(texts), bool)
    if not data.dev_rows:
        held = held_out(texts, near_copies(texts), None, [None] * len(texts), seed, [])
    rows, dev_rows, labels, dev_labels = (
        [own[row] for row in np.flatnonzero(side)] for own in (texts, labels) for side in (~held, held)
    )
    return replace(
        data,
        target=type(data.target).fit(given + labels, settings),
        rows=data.rows + rows,
        labels=data.labels + labels,
        weights=None if data.weights is None else np.append(data.weights, np.ones(len(rows))),
        spans=data.spans and data.spans + [None] * len(rows),
        groups=data.groups and data.groups + [None] * len(rows),
        copies=near_copies(data.rows + rows),
        dev_rows=data.dev_rows + dev_rows,
        dev_labels=data.dev_labels + dev_labels,
        guessed=len(rows),
    )
