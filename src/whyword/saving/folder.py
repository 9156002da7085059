"""A trained model as the parts of a folder, and back. docs/model-folder.md describes the format."""

import json
import re
from collections.abc import Mapping
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path
from types import GenericAlias
from typing import Any, get_type_hints

import numpy as np
from pydantic import ConfigDict, TypeAdapter, ValidationError

from whyword.batches.context import Context, WindowReader
from whyword.batches.reader import Reader
from whyword.errors import InputError
from whyword.extras import require
from whyword.model.decider import Decider
from whyword.model.findings import model_of
from whyword.model.fingerprints import Fingerprints
from whyword.model.mixing import Mix, Weights
from whyword.model.targets import TARGETS, Target
from whyword.model.trained import Model
from whyword.model.widening import Widening
from whyword.saving.card import model_card
from whyword.saving.hub import locate
from whyword.saving.migrations import migrated
from whyword.saving.store import MANIFEST, damaged, read_folder, write_folder
from whyword.saving.tables import (
    familiarity_parts,
    linear_parts,
    load_familiarity,
    load_linear,
    load_reader,
    reader_entries,
    reader_parts,
)
from whyword.scorers.architecture import architecture_of
from whyword.scorers.networks import Engine, Networks
from whyword.scorers.onnx_engine import OnnxEngine
from whyword.selection.ranking import Ranking
from whyword.selection.selector import Selector
from whyword.settings import Pattern, Settings, plain_entry, plain_value, without_path
from whyword.text.int8.encoder import INT8, Int8Encoder

FINGERPRINTS = "fingerprints.safetensors"
_STRICT = ConfigDict(strict=True, allow_inf_nan=False)


def save_model(model: Model, params: Mapping[str, Any], folder: Path) -> None:
    """`params` are the estimator's, as they were when it was fitted."""
    reader, decider = model.reader, model.decider.whole
    manifest = reader_entries(reader) | {
        "kind": decider.target.kind,
        "target": asdict(decider.target),
        "params": _to_json({name: value for name, value in params.items() if name != "device"}),
        "settings": _to_json(dict(decider.settings)),
        "selector": asdict(decider.selector),
        "widening": asdict(decider.widening),
        "mix": asdict(decider.mix),
        "ranking": asdict(decider.ranking),
        "doubt": decider.doubt,
        "exported": model.exported,
        "columns": model.columns,
        "held_out": model.held_out,
        "history": model.history,
    }
    parts = reader_parts(reader) | linear_parts(decider) | familiarity_parts(model.familiarity) | _engine_parts(model)
    write_folder(folder, manifest, parts | {FINGERPRINTS: model.trained_on.to_bytes()}, model_card(model))


def load_model(source: str | Path, device: str) -> tuple[Model, dict[str, Any]]:
    """The model, and its estimator's parameters. `source` is a folder or hf://OWNER/NAME."""
    folder = locate(source)
    manifest, parts = read_folder(folder)
    try:
        manifest, parts = migrated(manifest, parts)
        kind, mix = TARGETS[manifest["kind"]], manifest["mix"]
        manifest["settings"] = _from_json(manifest["settings"])
        sections = {"selector": Selector, "widening": Widening, "mix": Mix, "ranking": Ranking}
        check_manifest(folder, manifest, settings=Settings, target=kind, **sections)
        settings, target = Settings(**manifest["settings"]), kind(**manifest["target"])
        reader = load_reader(manifest, parts, settings.ignore)
        engine, frozen = _engines(parts, settings, reader, target, device, exported=manifest["exported"])
        reader = replace(reader, context=Context(frozen) if frozen else None)
        decider = Decider(
            settings,
            target,
            Selector(**manifest["selector"]),
            Networks(engine, architecture_of(settings.encoder)) if engine else None,
            **load_linear(parts),
            mix=Mix(**{view: Weights(**weights) for view, weights in mix.items()}),
            ranking=Ranking(**manifest["ranking"]),
            widening=Widening(**manifest["widening"]),
            doubt=float(manifest.get("doubt", 0)),
        )
        if not (decider.networks or decider.ngrams) or bool(decider.encoder) != bool(frozen):
            raise LookupError("a scorer is missing")
        params = _from_json({name: manifest["params"][name] for name in (*Settings.model_fields, "random_state")})
        if params["ignore"]:
            params["ignore"] = [re.compile(*own) if isinstance(own, Pattern) else own for own in settings.ignore]
        trained_on = Fingerprints.from_bytes(parts[FINGERPRINTS])
        rest = manifest["history"], manifest["held_out"], trained_on, manifest["exported"], tuple(manifest["columns"])
        return model_of(reader, decider, *rest, load_familiarity(parts)), params
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, RuntimeError) as error:
        raise damaged(folder, f"{MANIFEST} does not describe its parts") from error


def _engine_parts(model: Model) -> dict[str, bytes]:
    networks, context = model.decider.networks, model.reader.context
    players, parts = networks.engine if networks else None, context.encoder.parts() if context else {}
    if players is None or isinstance(players, OnnxEngine):
        return parts | (players.parts() if players else {})
    from whyword.saving.weights import weight_parts

    return parts | weight_parts(players)


def _engines(
    parts: Mapping[str, bytes], settings: Settings, reader: Reader, target: Target, device: str, *, exported: bool
) -> tuple[Engine | None, WindowReader | None]:
    """What runs the players' networks and the frozen encoder, where the model has them."""
    int8 = Int8Encoder.load(parts) if INT8 in parts else None
    played, frozen = settings.hidden is not None, settings.encoder == "frozen" and not int8
    if exported and device != "cpu":
        raise InputError(f"An exported model runs on the CPU. For device {device!r}, use the model it came from.")
    if not (played or frozen):
        return None, int8
    if exported:
        engine = OnnxEngine(parts)
        return engine if played else None, engine if frozen else int8
    require("A model that has not been through `whyword export`", "torch")
    from whyword.saving.weights import load_frozen, load_players

    players = load_players(parts, settings, reader, target, device) if played else None
    return players, load_frozen(parts, device) if frozen else int8


def _to_json(settings: Mapping[str, Any]) -> dict[str, Any]:
    saved = {name: None if isinstance(v, np.random.RandomState) else plain_value(v) for name, v in settings.items()}
    if isinstance(saved["class_weight"], Mapping):  # JSON's keys are strings, and labels need not be.
        saved["class_weight"] = [list(map(plain_value, entry)) for entry in saved["class_weight"].items()]
    if saved["ignore"] is not None:
        saved["ignore"] = list(map(plain_entry, saved["ignore"]))
    return saved | {name: without_path(saved[name]) for name in ("vectors", "encoder")}


def _from_json(saved: Mapping[str, Any]) -> dict[str, Any]:
    weights, ignore = saved["class_weight"], saved["ignore"]
    ignore = ignore and [Pattern(*entry) if isinstance(entry, list) else entry for entry in ignore]
    return {**saved, "class_weight": dict(weights) if isinstance(weights, list) else weights, "ignore": ignore}


def check_manifest(folder: Path, manifest: Mapping[str, Any], **sections: type) -> None:
    """Check the values against the annotations of the classes that they are for.

    Each keyword names a section and the class whose fields it holds. The other entries are a `Model`'s fields.
    """
    _check_fields(folder, "", Model, {name: value for name, value in manifest.items() if name not in sections})
    for name, kind in sections.items():
        if not isinstance(manifest.get(name), Mapping):
            raise _wrong(folder, name, manifest.get(name))
        _check_fields(folder, f"{name}.", kind, manifest[name])


def _check_fields(folder: Path, prefix: str, kind: type, saved: Mapping[str, Any]) -> None:
    for name, value in saved.items():
        if (adapter := _adapter(kind, name)) is not None:
            try:
                adapter.validate_json(json.dumps([value], ensure_ascii=False).encode(errors="replace"))
            except ValidationError:  # Checked as JSON, in which a list may stand for a tuple.
                raise _wrong(folder, prefix + name, value) from None


@cache
def _adapter(kind: type, name: str) -> TypeAdapter[Any] | None:
    """For a list of the one value, since pydantic takes no settings for a field that is itself a dataclass."""
    annotation = get_type_hints(kind).get(name)
    listed: Any = GenericAlias(list, annotation)
    return None if annotation is None else TypeAdapter(listed, config=_STRICT)


def _wrong(folder: Path, field: str, value: Any) -> Exception:
    return damaged(folder, f"{field} in {MANIFEST} cannot be {json.dumps(value):.40}")
