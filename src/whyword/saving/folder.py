"""A trained model as the parts of a folder, and back. docs/model-folder.md describes the format."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from whyword.errors import InputError
from whyword.extras import require
from whyword.model.context import Context
from whyword.model.decider import Decider, Engine
from whyword.model.findings import model_of
from whyword.model.fingerprints import Fingerprints
from whyword.model.mixing import Mix, Weights
from whyword.model.onnx_engine import WEIGHTS, OnnxEngine
from whyword.model.presence import PresenceDecider
from whyword.model.reader import Reader
from whyword.model.selection import Selector
from whyword.model.targets import TARGETS, Target
from whyword.model.trained import Model
from whyword.model.widening import Widening
from whyword.saving.card import model_card
from whyword.saving.hub import locate
from whyword.saving.manifest import check_manifest
from whyword.saving.migrations import migrated
from whyword.saving.store import MANIFEST, damaged, read_folder, write_folder
from whyword.saving.tables import linear_parts, load_linear, load_reader, reader_entries, reader_parts
from whyword.settings import Settings, plain_value, without_path

FINGERPRINTS = "fingerprints.safetensors"


def save_model(model: Model, params: Mapping[str, Any], folder: Path) -> None:
    """`params` are the estimator's, as they were when it was fitted."""
    reader, decider = model.reader, model.decider.saved
    manifest = reader_entries(reader) | {
        "kind": decider.target.kind,
        "target": asdict(decider.target),
        "params": _to_json({name: value for name, value in params.items() if name != "device"}),
        "settings": _to_json(dict(decider.settings)),
        "selector": asdict(decider.selector),
        "widening": asdict(decider.widening),
        "mix": asdict(decider.mix),
        "held_out": model.held_out,
        "history": model.history,
    }
    parts = reader_parts(reader) | linear_parts(decider.linear) | _engine_parts(decider.engine, reader)
    write_folder(folder, manifest, parts | {FINGERPRINTS: model.trained_on.to_bytes()}, model_card(model))


def load_model(source: str | Path, device: str) -> tuple[Model, dict[str, Any]]:
    """The model, and its estimator's parameters. `source` is a folder or hf://OWNER/NAME."""
    folder = locate(source)
    manifest, parts = read_folder(folder)
    try:
        manifest, parts = migrated(manifest, parts)
        kind, mix = TARGETS[manifest["kind"]], manifest["mix"]
        manifest["settings"] = _from_json(manifest["settings"])
        check_manifest(folder, manifest, settings=Settings, target=kind, selector=Selector, widening=Widening, mix=Mix)
        target: Any
        settings, target = Settings(**manifest["settings"]), kind(**manifest["target"])
        reader = load_reader(manifest, parts)
        engine, context = _engines(parts, settings, reader, target, device)
        reader = replace(reader, context=context)
        decider = (PresenceDecider if target.by_presence else Decider)(
            settings,
            engine,
            Selector(**manifest["selector"]),
            target,
            load_linear(parts),
            Mix(**mix | {view: Weights(**mix[view]) for view in ("whole", "quotes")}),
            Widening(**manifest["widening"]),
        )
        params = _from_json({name: manifest["params"][name] for name in (*Settings.model_fields, "random_state")})
        trained_on = Fingerprints.from_bytes(parts[FINGERPRINTS])
        return model_of(reader, decider.answering, manifest["history"], manifest["held_out"], trained_on), params
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, RuntimeError) as error:
        raise damaged(folder, f"{MANIFEST} does not describe its parts") from error


def _engine_parts(engine: Engine, reader: Reader) -> dict[str, bytes]:
    if isinstance(engine, OnnxEngine):
        return engine.parts
    from whyword.saving.weights import frozen_parts, weight_parts

    return weight_parts(engine) | ({} if reader.context is None else frozen_parts(reader.context.encoder))


def _engines(
    parts: Mapping[str, bytes], settings: Settings, reader: Reader, target: Target, device: str
) -> tuple[Engine, Context | None]:
    """What runs the players, and the frozen encoder."""
    frozen = settings.encoder == "frozen"
    if WEIGHTS in parts:
        if device != "cpu":
            raise InputError(f"An exported model runs on the CPU. For device {device!r}, use the model it came from.")
        engine = OnnxEngine(parts)
        return engine, Context(engine) if frozen else None
    require("A model that has not been through `whyword export`", "torch")
    from whyword.saving.weights import load_frozen, load_players

    return load_players(parts, settings, reader, target, device), Context(
        load_frozen(parts, device)
    ) if frozen else None


def _to_json(settings: Mapping[str, Any]) -> dict[str, Any]:
    saved = {name: None if isinstance(v, np.random.RandomState) else plain_value(v) for name, v in settings.items()}
    if isinstance(saved["class_weight"], Mapping):  # JSON's keys are strings, and labels need not be.
        saved["class_weight"] = [list(map(plain_value, entry)) for entry in saved["class_weight"].items()]
    return saved | {name: without_path(saved[name]) for name in ("vectors", "encoder")}


def _from_json(saved: Mapping[str, Any]) -> dict[str, Any]:
    weights = saved["class_weight"]
    return {**saved, "class_weight": dict(weights) if isinstance(weights, list) else weights}
