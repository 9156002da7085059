"""Bring an older model folder up to today's format, in memory. The answers stay the same."""

import json
from dataclasses import asdict
from typing import Any

import numpy as np
import safetensors.numpy

from whyword import recipe
from whyword.arrays import Floats
from whyword.model.fingerprints import Fingerprints
from whyword.model.mixing import Mix
from whyword.model.widening import Widening
from whyword.saving.store import is_export
from whyword.text.hashing import hashes_of, keys_of

Manifest = dict[str, Any]
Parts = dict[str, bytes]


def migrated(manifest: Manifest, parts: Parts) -> tuple[Manifest, Parts]:
    if manifest["version"] < 2:
        parts = _to_format_2(parts)
    if manifest["version"] < 3:
        manifest, parts = _to_format_3(manifest, parts)
    if manifest["version"] < 4:
        manifest, parts = _to_format_4(manifest, parts)
    return manifest, parts


def _to_format_4(manifest: Manifest, parts: Parts) -> tuple[Manifest, Parts]:
    """Format 3 holds hashes of its words that can be undone, and its n-grams tell digits apart, except 0 to 9.

    Its n-gram scorer holds the frozen encoder's weights too, and its mix holds the ranking. It ignores no text.
    """
    tables = safetensors.numpy.load(parts["vectors.safetensors"])
    tables["boilerplate"] = np.zeros(0, np.uint64)
    for keys, rows in (("vocabulary", "learned"), ("words", "subwords")):
        if keys in tables:
            tables[keys], order = keys_of(tables[keys])
            if len(tables[rows]):  # The keys stand for the table's last rows.
                shared, own = np.split(tables[rows], [len(tables[rows]) - len(order)])
                tables[rows] = np.concatenate((shared, own[order]))
    parts, mix = parts | {"vectors.safetensors": safetensors.numpy.save(tables)}, dict(manifest["mix"])
    if "ngrams.safetensors" in parts:
        ngrams = safetensors.numpy.load(parts["ngrams.safetensors"])
        ngrams["vector_weights"], by_state = np.split(ngrams["vector_weights"], [len(ngrams["centre"])])
        if len(centre := ngrams.pop("mean_state")):
            parts["encoder.safetensors"] = safetensors.numpy.save({"centre": centre, "weights": by_state})
        parts["ngrams.safetensors"] = safetensors.numpy.save(ngrams)
    weights = safetensors.numpy.load(parts["players.safetensors"]) if "players.safetensors" in parts else {}
    if "whole.from_vectors" in weights:
        parts["players.safetensors"] = safetensors.numpy.save(weights | _no_passages(weights))
    ranking = {"linear_share": mix.pop("voice"), "spread": mix.pop("spread"), "rivals": mix.pop("rivals")}
    new = {"any_digits": False, "exported": is_export(manifest), "columns": [], "mix": mix, "ranking": ranking}
    new["settings"] = manifest["settings"] | {"ignore": [], "boilerplate": "keep"}
    new["params"] = manifest["params"] | {"ignore": None, "boilerplate": "auto"}
    return manifest | new, parts


def _no_passages(weights: dict[str, Floats]) -> dict[str, Floats]:
    """In format 3 the players for several questions have no topic model, and a word's odds no context."""
    (vectors, questions), width = weights["whole.from_vectors"].shape, weights["whole.from_states.weight"].shape[1]
    shapes = {
        "sentence_gate": (questions, vectors),
        "shared_gate": (width, questions),
        "topic": (2, questions, vectors),
        "place": (2, questions, recipe.PLACES),
        "gate_spread.moments": (2, questions),
        "topic_spread.moments": (2, questions),
        "poorest": (),
        "blend": (3,),
    }
    return {name: np.zeros(shape, np.float32) for name, shape in shapes.items()}


def _to_format_3(manifest: Manifest, parts: Parts) -> tuple[Manifest, Parts]:
    """Format 2 spells its words out. It has no n-gram scorer, unit, widening, fingerprints or lowest richness."""
    parts, tables = dict(parts), safetensors.numpy.load(parts["vectors.safetensors"])
    tables["vocabulary"] = hashes_of(json.loads(parts.pop("vocabulary.json")))  # The next step sorts them.
    if "subwords" in tables:
        tables["words"] = hashes_of(json.loads(parts.pop("vectors.words.json")))
    weights = safetensors.numpy.load(parts["players.safetensors"]) if "players.safetensors" in parts else {}
    if "blend" in weights:
        parts["players.safetensors"] = safetensors.numpy.save(weights | {"poorest": np.array(-np.inf, np.float32)})
    if "label_state" in weights and "generator.onward.weight_hh_l0" in weights:
        parts["players.safetensors"] = safetensors.numpy.save(weights | _generator_start(weights, manifest["settings"]))
    manifest = manifest | {
        "kind": "classes" if "classes" in manifest["target"] else "number",
        "markup": False,
        "before": "",
        "mix": asdict(Mix()) | {"voice": 0.0, "spread": 0, "rivals": 0.0},
        "widening": asdict(Widening()),
        "params": manifest["params"] | {"unit": "auto", "background": None},
    }
    return manifest, parts | {
        "vectors.safetensors": safetensors.numpy.save(tables),
        "fingerprints.safetensors": Fingerprints().to_bytes(),
    }


def _generator_start(weights: dict[str, Floats], settings: Manifest) -> dict[str, Floats]:
    """In format 2 only the told label starts the paper's generator, and only its hidden state."""
    start, width = weights["label_state"], weights["label_state"].shape[1]
    if settings["encoder"] == "lstm":
        start = np.hstack((start, np.zeros_like(start)))
    if settings["reward"] != "authors":
        return {"label_state": start}
    summary = np.zeros((start.shape[1], width), np.float32)
    return {"label_state": start, "summary.weight": summary, "summary.bias": np.zeros_like(start[0])}


def _to_format_2(parts: Parts) -> Parts:
    """Format 1 has no rows for whole words. Its scores have no strength, no sentence topic and one locality."""
    parts = parts | {"vectors.words.json": b"[]"}
    weights = safetensors.numpy.load(parts["players.safetensors"]) if "players.safetensors" in parts else {}
    if "topic_weight" not in weights:  # The paper's players did not change, and an export holds its own graphs.
        return parts
    weights["blend"] = np.array([weights.pop("topic_weight"), 0, 0.4], np.float32)
    weights["topic"] = np.stack((weights["topic"], np.zeros_like(weights["topic"])))
    weights["strength_spread.moments"] = np.array([0, 1], np.float32)
    weights["leaning_moments"] = np.zeros_like(weights["predictor.head.linear.bias"])
    return parts | {"players.safetensors": safetensors.numpy.save(weights)}
