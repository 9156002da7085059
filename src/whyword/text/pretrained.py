"""Pretrained vectors as one shape: a tokenizer, and a table with a row for each of its tokens."""

import gzip
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from tokenizers import Regex, Tokenizer, models, pre_tokenizers

from whyword.arrays import Array, Bags, Floats, Mask
from whyword.errors import InputError
from whyword.text.corpus import WIDTH, unit
from whyword.text.downloads import INSTEAD_OF_VECTORS, model_folder
from whyword.text.hashing import digests, hashes_of, keys_of, rows_of
from whyword.text.tokens import UNSPACED_SCRIPTS

COMMON_WORDS = 100_000  # Rows kept from the head of a vector file, besides the training vocabulary.
_UNKNOWN = "[unknown word]"


@dataclass(frozen=True)
class Subwords:
    tokenizer: Tokenizer
    table: Floats  # [the tokenizer's tokens and then `words`, width]
    words: Array = field(default_factory=lambda: hashes_of([]))  # The keys of the user's words that own a row.
    before: str = ""  # What the tokenizer needs before a word to know that it starts there.

    def with_words(self, words: list[str], rows: Floats) -> "Subwords":
        keys, order = keys_of(hashes_of(words))
        return replace(self, table=np.concatenate((self.table, rows[order])), words=keys)

    def vectors(self, tokens: list[str], digested: Array | None = None) -> Floats:
        """Each token's own row, or else the mean of its subwords' rows, at unit length."""
        own = rows_of(self.words, digests(hashes_of(tokens)) if digested is None else digested).tolist()
        first = len(self.table) - len(self.words)
        rows: list[int] = []
        bounds = [0]
        subwords = self.subwords([token for token, row in zip(tokens, own, strict=True) if row < 0])
        for row in own:
            rows += next(subwords) if row < 0 else [first + row]
            bounds.append(len(rows))
        bags = Bags(np.ones(len(rows), np.float32), np.array(rows, np.int64), np.array(bounds), len(self.table))
        return unit(bags @ self.table)

    def subwords(self, tokens: list[str]) -> Iterator[list[int]]:
        spaced = [self.before + token for token in tokens] if self.before else tokens
        return (encoding.ids for encoding in self.tokenizer.encode_batch_fast(spaced, add_special_tokens=False))

    def holds_whole(self, tokens: list[str]) -> Mask:
        """Whether the tokenizer has each one as a single subword, other than its mark for the unknown."""
        filled = np.count_nonzero(self.table, axis=1) > 0
        return np.array([len(ids) == 1 and filled[ids[0]] for ids in self.subwords(tokens)], bool)


def pretrained_vectors(source: str, vocabulary: list[str]) -> Subwords:
    """`source` is a GloVe or word2vec text file, or an encoder's folder or hub name."""
    path = Path(source).expanduser()
    full = _read_vector_file(path, set(vocabulary)) if path.is_file() else _from_encoder(source, vocabulary)
    return _fitted(full, vocabulary)


def plain_tokenizer(path: Path) -> Tokenizer:
    """A tokenizer that neither pads nor cuts, for words that are given to it one at a time.

    SentencePiece and byte-level tokenizers mark the space before a word. Chinese, Japanese and Thai have none, so there
    the mark is taken off. That step is saved with the tokenizer, and so each model keeps the subwords that it learned.
    """
    tokenizer = Tokenizer.from_file(str(path))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    if not isinstance(tokenizer.model, models.WordPiece):
        unmark = pre_tokenizers.Split(Regex(rf"[ ▁]+(?=\p{{P}}*{UNSPACED_SCRIPTS})"), "removed")
        own = [] if tokenizer.pre_tokenizer is None else [tokenizer.pre_tokenizer]
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence([unmark, *own, unmark])
    return tokenizer


def _fitted(full: Subwords, vocabulary: list[str]) -> Subwords:
    """Centre the table and keep the WIDTH directions that best describe the user's vocabulary."""
    known = np.abs(full.table).sum(axis=1) > 0
    general = full.table[known][:: max(1, int(known.sum()) // 1000)]
    sample = np.concatenate((full.vectors(vocabulary[:20_000]), general))
    sample = sample[sample.any(axis=1)]
    centre = sample.mean(axis=0)
    _, axes = np.linalg.eigh(np.cov(sample, rowvar=False, bias=True).reshape(len(centre), -1))
    table = (full.table - centre) @ axes[:, ::-1][:, :WIDTH].astype(np.float32)
    return replace(full, table=table * known[:, None])


def _from_encoder(name: str, vocabulary: list[str]) -> Subwords:
    from whyword.text.distilling import Distiller

    folder = model_folder(name, instead=INSTEAD_OF_VECTORS)
    distiller = Distiller(folder, plain_tokenizer(folder / "tokenizer.json"))
    byte_level = distiller.tokenizer.encode("a").ids != distiller.tokenizer.encode(" a").ids
    found = Subwords(distiller.tokenizer, distiller.subwords(), before=" " if byte_level else "")
    return found.with_words(*distiller.own_words(vocabulary, found.subwords(vocabulary)))


def _read_vector_file(path: Path, vocabulary: Collection[str]) -> Subwords:
    vectors: dict[str, Floats] = {}
    width = 0
    opener = gzip.open if path.suffix == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig", newline="\n") as lines:
            for number, line in enumerate(lines, 1):
                fields = line.rstrip().split(" ")
                if not line.strip() or (number == 1 and len(fields) == 2):  # word2vec starts with its shape
                    continue
                width = width or len(fields) - 1
                if len(fields) <= width or width < 2:
                    raise ValueError(f"line {number} is not a word followed by {width or 'its'} numbers")
                word = " ".join(fields[:-width]).casefold()
                if word not in vectors and (len(vectors) < COMMON_WORDS or word in vocabulary):
                    vectors[word] = np.array(fields[-width:], np.float32)
        table = np.stack([np.zeros(width, np.float32), *vectors.values()])
        if not vectors or not np.isfinite(table).all():
            raise ValueError("it holds no vectors, or one that is not finite")
    except (ValueError, OSError, EOFError) as error:
        raise InputError(f"{path} is not a GloVe or word2vec text file: {error}. {INSTEAD_OF_VECTORS}") from error
    head, rare = list(vectors)[:COMMON_WORDS], list(vectors)[COMMON_WORDS:]  # Only the head is the same for all users.
    index = {word: row for row, word in enumerate([_UNKNOWN, *head])}
    table = unit(table)
    found = Subwords(Tokenizer(models.WordLevel(index, unk_token=_UNKNOWN)), table[: len(index)])
    return found.with_words(rare, table[len(index) :])
