"""Banking77 in the layout of the AskUbuntu benchmark: two questions are duplicates if they have the same intent."""

import gzip
import io
import random
from collections.abc import Iterable

import numpy as np

from benchmarks.data.restaurants import TOKEN
from benchmarks.data.rows import Built
from benchmarks.data.sources import Files
from whyword.arrays import Array

TRAINING_QUERIES, QUERIES, SIMILAR, CANDIDATES = 6000, 200, 2, 20
_K1, _B = 1.2, 0.75  # BM25's usual settings
_TEXTS = "text_tokenized.txt.gz"


def duplicates(files: Files) -> Built:
    """Training pairs come from Banking77's training file, and BM25 draws the candidate lists from its test file."""
    train, test = (files.table(f"banking_data/{name}.csv") for name in ("train", "test"))
    texts = [" ".join(TOKEN.findall(row["text"].lower())) for row in train + test]
    intents, chance = np.array([row["category"] for row in train + test]), random.Random(0)

    lines: dict[str, list[str]] = {"train_random.txt": [], "dev.txt": [], "test.txt": []}
    for query in chance.sample(range(len(train)), TRAINING_QUERIES):
        same = intents[: len(train)] == intents[query]
        similar = chance.sample([row for row in np.flatnonzero(same).tolist() if row != query], SIMILAR)
        others = chance.sample(np.flatnonzero(~same).tolist(), CANDIDATES)
        lines["train_random.txt"].append("\t".join(map(_ids, ([query], similar, others))))

    weights = _bm25(texts[len(train) :])
    for number, query in enumerate(chance.sample(range(len(test)), 2 * QUERIES)):
        scores = weights @ (weights[query] > 0)
        scores[query] = -1
        best = np.argsort(-scores, kind="stable")[:CANDIDATES]
        asked, found = query + len(train), best + len(train)
        cells = [*map(_ids, ([asked], found[intents[found] == intents[asked]], found))]
        cells.append(" ".join(f"{score:.4f}" for score in scores[best]))
        lines["dev.txt" if number < QUERIES else "test.txt"].append("\t".join(cells))

    with gzip.GzipFile(_TEXTS, "wb", fileobj=(packed := io.BytesIO()), mtime=0) as file:
        file.write("".join(f"{number}\t{text}\t\n" for number, text in enumerate(texts, 1)).encode())
    return {_TEXTS: packed.getvalue()} | {name: "\n".join([*own, ""]).encode() for name, own in lines.items()}


def _ids(rows: Iterable[int]) -> str:
    return " ".join(str(row + 1) for row in rows)


def _bm25(texts: list[str]) -> Array:
    """[texts, terms] what each term of a query adds to each text's score."""
    from sklearn.feature_extraction.text import CountVectorizer

    counts = CountVectorizer(analyzer=str.split).fit_transform(texts).toarray()
    holding, lengths = (counts > 0).sum(axis=0), counts.sum(axis=1, keepdims=True)
    rarity = np.log(1 + (len(texts) - holding + 0.5) / (holding + 0.5))
    return rarity * counts * (_K1 + 1) / (counts + _K1 * (1 - _B + _B * lengths / lengths.mean()))
