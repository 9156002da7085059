"""What reads words, as parts of a model folder: the lexicon, the tokenizers and the n-gram reader."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import safetensors.numpy
from tokenizers import Tokenizer

from whyword.arrays import Array
from whyword.model.linear import Features, LinearReader
from whyword.model.reader import Reader
from whyword.tasks import TASKS
from whyword.text.lexicon import Lexicon
from whyword.text.pretrained import Subwords

VECTORS, NGRAMS = "vectors.safetensors", "ngrams.safetensors"
_FEATURES = "buckets", "rarity", "centre", "mean_state"
_VECTORS_TOKENIZER, _ENCODER_TOKENIZER = "vectors.tokenizer.json", "encoder.tokenizer.json"


def reader_entries(reader: Reader) -> dict[str, Any]:
    """For the manifest."""
    lexicon = reader.lexicon
    before = lexicon.pretrained.before if lexicon.pretrained else ""
    return {"task": reader.task.name, "markup": reader.markup, "before": before, "any_digits": lexicon.any_digits}


def reader_parts(reader: Reader) -> dict[str, bytes]:
    lexicon, parts = reader.lexicon, {}
    tables = {"vocabulary": lexicon.vocabulary, "learned": _halved(lexicon.learned), "ngrams": _halved(lexicon.ngrams)}
    if lexicon.pretrained is not None:
        tables |= {"subwords": _halved(lexicon.pretrained.table), "words": lexicon.pretrained.words}
        parts[_VECTORS_TOKENIZER] = lexicon.pretrained.tokenizer.to_str().encode()
    if reader.tokenizer is not None:
        parts[_ENCODER_TOKENIZER] = reader.tokenizer.to_str().encode()
    return parts | {VECTORS: safetensors.numpy.save(tables)}


def load_reader(entries: Mapping[str, Any], parts: Mapping[str, bytes]) -> Reader:
    def tokenizer(part: str) -> Tokenizer:
        return Tokenizer.from_str(parts[part].decode())

    tables, pretrained = _tables(parts[VECTORS]), None
    if "subwords" in tables:
        pretrained = Subwords(
            tokenizer(_VECTORS_TOKENIZER), tables["subwords"], tables["words"], "" + entries["before"]
        )
    lexicon = Lexicon(tables["vocabulary"], tables["learned"], tables["ngrams"], pretrained, entries["any_digits"])
    encoder = tokenizer(_ENCODER_TOKENIZER) if _ENCODER_TOKENIZER in parts else None
    return Reader(TASKS[entries["task"]], lexicon, encoder, entries["markup"])


def linear_parts(linear: LinearReader | None) -> dict[str, bytes]:
    if linear is None:
        return {}
    features = {name: getattr(linear.features, name) for name in _FEATURES}
    weights = {
        "weights": _halved(linear.weights),
        "vector_weights": _halved(linear.vector_weights),
        "bias": linear.bias,
    }
    return {NGRAMS: safetensors.numpy.save(features | weights)}


def load_linear(parts: Mapping[str, bytes]) -> LinearReader | None:
    if NGRAMS not in parts:
        return None
    tables = _tables(parts[NGRAMS])
    return LinearReader(Features(**{name: tables.pop(name) for name in _FEATURES if name in tables}), **tables)


def _halved(table: Array) -> Array:
    return np.ascontiguousarray(table, np.float16)


def _tables(part: bytes) -> dict[str, Array]:
    tables = safetensors.numpy.load(part)
    return {name: table.astype(np.float32) if table.dtype == np.float16 else table for name, table in tables.items()}
