"""What reads words, as parts of a model folder: the lexicon, the tokenizers and the linear scorers."""

from collections.abc import Mapping
from dataclasses import asdict, fields
from typing import Any

import numpy as np
import safetensors.numpy
from tokenizers import Tokenizer

from whyword.arrays import Array
from whyword.batches.reader import Reader
from whyword.model.decider import Decider
from whyword.model.familiarity import Centroids, Familiarity
from whyword.scorers.encoder import EncoderScorer
from whyword.scorers.ngrams import Features, NgramScorer
from whyword.settings import Pattern
from whyword.tasks import TASKS
from whyword.text.ignoring import Ignored
from whyword.text.lexicon import Lexicon
from whyword.text.pretrained import Subwords

VECTORS, _FAMILIARITY = "vectors.safetensors", "familiarity.safetensors"
_VECTORS_TOKENIZER, _ENCODER_TOKENIZER = "vectors.tokenizer.json", "encoder.tokenizer.json"


def reader_entries(reader: Reader) -> dict[str, Any]:
    """For the manifest."""
    lexicon = reader.lexicon
    before = lexicon.pretrained.before if lexicon.pretrained else ""
    return {"task": reader.task.name, "markup": reader.markup, "before": before, "any_digits": lexicon.any_digits}


def reader_parts(reader: Reader) -> dict[str, bytes]:
    lexicon, parts = reader.lexicon, {}
    tables = {"vocabulary": lexicon.vocabulary, "learned": _halved(lexicon.learned), "ngrams": _halved(lexicon.ngrams)}
    tables["boilerplate"] = reader.ignored.lines
    if lexicon.pretrained is not None:
        tables |= {"subwords": _halved(lexicon.pretrained.table), "words": lexicon.pretrained.words}
        parts[_VECTORS_TOKENIZER] = lexicon.pretrained.tokenizer.to_str().encode()
    if reader.tokenizer is not None:
        parts[_ENCODER_TOKENIZER] = reader.tokenizer.to_str().encode()
    return parts | {VECTORS: safetensors.numpy.save(tables)}


def load_reader(entries: Mapping[str, Any], parts: Mapping[str, bytes], ignore: tuple[str | Pattern, ...]) -> Reader:
    def tokenizer(part: str) -> Tokenizer:
        return Tokenizer.from_str(parts[part].decode())

    tables, pretrained = _tables(parts[VECTORS]), None
    if "subwords" in tables:
        pretrained = Subwords(
            tokenizer(_VECTORS_TOKENIZER), tables["subwords"], tables["words"], "" + entries["before"]
        )
    lexicon = Lexicon(tables["vocabulary"], tables["learned"], tables["ngrams"], pretrained, entries["any_digits"])
    encoder = tokenizer(_ENCODER_TOKENIZER) if _ENCODER_TOKENIZER in parts else None
    return Reader(
        TASKS[entries["task"]], lexicon, encoder, entries["markup"], ignored=Ignored(ignore, tables["boilerplate"])
    )


def linear_parts(decider: Decider) -> dict[str, bytes]:
    """Each linear scorer is a part of its own, under its name in the decider."""
    parts = {}
    for name in ("ngrams", "encoder", "screen", "adversary"):
        if (scorer := getattr(decider, name)) is not None:
            parts[f"{name}.safetensors"] = _part(scorer, "features")
    return parts


def load_linear(parts: Mapping[str, bytes]) -> dict[str, Any]:
    scorers: dict[str, Any] = {}
    for name in ("ngrams", "screen", "adversary"):
        if part := parts.get(f"{name}.safetensors"):
            tables = _tables(part)
            scorers[name] = NgramScorer(Features(*(tables.pop(field.name) for field in fields(Features))), **tables)
    if part := parts.get("encoder.safetensors"):
        scorers["encoder"] = EncoderScorer(**_tables(part))
    return scorers


def familiarity_parts(familiarity: Familiarity | None) -> dict[str, bytes]:
    return {} if familiarity is None else {_FAMILIARITY: _part(familiarity, "centroids")}


def load_familiarity(parts: Mapping[str, bytes]) -> Familiarity | None:
    if _FAMILIARITY not in parts:
        return None
    tables = _tables(parts[_FAMILIARITY])
    return Familiarity(Centroids(*(tables.pop(field.name) for field in fields(Centroids))), **tables)


def _part(holder: Any, inner: str) -> bytes:
    """The arrays of a dataclass, and of the one that it may hold as `inner`."""
    tables = asdict(holder)
    tables |= tables.pop(inner, {})
    return safetensors.numpy.save(
        {key: _halved(own) if key.endswith("weights") else own for key, own in tables.items()}
    )


def _halved(table: Array) -> Array:
    return np.ascontiguousarray(table, np.float16)


def _tables(part: bytes) -> dict[str, Array]:
    tables = safetensors.numpy.load(part)
    return {name: table.astype(np.float32) if table.dtype == np.float16 else table for name, table in tables.items()}
