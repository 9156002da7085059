"""Pretrained vectors as one shape: a tokenizer, and a table with a row for each of its tokens."""

import contextlib
import gzip
import hashlib
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse
from tokenizers import Tokenizer, models

from whyword.arrays import Floats, bounds_of
from whyword.errors import InputError
from whyword.io.atomic import atomic_file
from whyword.io.cache import cache_folder
from whyword.text.corpus import WIDTH, unit
from whyword.text.hub import model_folder

COMMON_WORDS = 100_000  # Rows kept from the head of a vector file, besides the training vocabulary.
_INSTEAD = "Use --vectors corpus (vectors='corpus' in Python), which needs no download."
_UNKNOWN = "[unknown word]"


@dataclass(frozen=True)
class Subwords:
    tokenizer: Tokenizer
    table: Floats  # [the tokenizer's tokens, width]

    def vectors(self, tokens: list[str]) -> Floats:
        """The unit mean of each token's subword rows."""
        found = [encoding.ids for encoding in self.tokenizer.encode_batch_fast(tokens, add_special_tokens=False)]
        rows = np.array([row for ids in found for row in ids], np.int64)
        bounds = bounds_of(np.array([len(ids) for ids in found], np.int64))
        bags = sparse.csr_array((np.ones(len(rows), np.float32), rows, bounds), shape=(len(tokens), len(self.table)))
        return unit(bags @ self.table)


def pretrained_vectors(source: str, vocabulary: list[str]) -> Subwords:
    """`source` is a GloVe or word2vec text file, or an encoder's folder or hub name."""
    path = Path(source).expanduser()
    full = _read_vector_file(path, set(vocabulary)) if path.is_file() else _distilled(source)
    return _fitted(full, vocabulary)


def plain_tokenizer(path: Path) -> Tokenizer:
    """A tokenizer that neither pads nor cuts."""
    tokenizer = Tokenizer.from_file(str(path))
    tokenizer.no_padding()
    tokenizer.no_truncation()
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
    return Subwords(full.tokenizer, table * known[:, None])


def _distilled(name: str) -> Subwords:
    """Each subword run alone through an encoder. That takes some seconds, so the table is cached."""
    folder = model_folder(name, instead=_INSTEAD)
    tokenizer = plain_tokenizer(folder / "tokenizer.json")
    stamp = [(str(file.resolve()), file.stat().st_mtime_ns) for file in sorted(folder.glob("*.safetensors"))]
    cache = cache_folder() / f"{hashlib.sha256(repr(stamp).encode()).hexdigest()[:24]}.npy"
    if cache.exists():
        return Subwords(tokenizer, np.load(cache).astype(np.float32))
    table = _run_alone(folder, tokenizer).astype(np.float16)
    with contextlib.suppress(OSError, InputError):  # A read-only home only costs the next run some seconds.
        cache.parent.mkdir(parents=True, exist_ok=True)
        with atomic_file(cache, "wb") as file:
            np.save(file, table)
    return Subwords(tokenizer, table.astype(np.float32))


def _run_alone(folder: Path, tokenizer: Tokenizer) -> Floats:
    import torch

    from whyword.text.hub_networks import has_bfloat16, load_transformer

    with torch.random.fork_rng(devices=[]):
        encoder = load_transformer(folder).eval()
    frame = tokenizer.encode("a")
    rows = torch.tensor(frame.ids).repeat(tokenizer.get_vocab_size(), 1)
    rows[:, frame.special_tokens_mask.index(0)] = torch.arange(len(rows))
    with torch.inference_mode(), torch.autocast("cpu", torch.bfloat16, enabled=has_bfloat16(torch.device("cpu"))):
        states = [encoder(input_ids=part).last_hidden_state.float().mean(dim=1) for part in rows.split(512)]
    table = unit(torch.cat(states).numpy())
    table[[index for index, token in tokenizer.get_added_tokens_decoder().items() if token.special]] = 0
    return table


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
        raise InputError(f"{path} is not a GloVe or word2vec text file: {error}. {_INSTEAD}") from error
    index = {word: row for row, word in enumerate([_UNKNOWN, *vectors])}
    return Subwords(Tokenizer(models.WordLevel(index, unk_token=_UNKNOWN)), unit(table))
