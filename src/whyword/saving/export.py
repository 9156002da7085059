"""Write a copy of a model that runs without torch, after checking that it gives the same numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from whyword.arrays import Floats
from whyword.batches.batch import Batch
from whyword.batches.context import Context
from whyword.errors import InputError
from whyword.extras import require
from whyword.model.trained import Model
from whyword.saving.folder import save_model
from whyword.saving.store import check_destination
from whyword.scorers.layout import Arrays, lay_out
from whyword.scorers.onnx_engine import FROZEN, OnnxEngine
from whyword.text.int8.encoder import Int8Encoder
from whyword.text.pieces import WINDOW

TOLERANCE = 1e-3  # on logits and word scores; rounding gives about a thousandth of this
_TRACED = (9, 4, 14)  # words in each text
_CHECKED = ((1,), (150, 2, 31, 7, 66))
_WORDS = "the staff was very kind but our room, as it turned out, was not clean. We left early!"
_INSTEAD = "The model still runs with torch as it is."


def export_model(model: Model, params: Mapping[str, Any], folder: Path) -> None:
    check_destination(folder, exported=True)
    save_model(exported(model), params, folder)


def exported(model: Model) -> Model:
    """The same model with ONNX Runtime for what torch ran. The n-grams and an 8-bit encoder need neither."""
    networks, context = model.decider.networks, model.reader.context
    frozen: Any = context.encoder if context and _needs_graph(model) else None
    if model.exported or not (networks or frozen):
        return replace(model, exported=True)
    require("Exporting", "onnx", "onnxruntime")
    from whyword.saving.tracing import graph_parts

    players: Any = networks and networks.engine

    def original(name: Any, arrays: Arrays) -> list[Floats]:
        return [frozen.run(**arrays)] if name == FROZEN else players.run(name, arrays)

    try:
        engine = OnnxEngine(graph_parts(players, frozen, _inputs(model, _TRACED)))
        pairs = [
            pair
            for lengths in _CHECKED
            for name, arrays in _inputs(model, lengths).items()
            for pair in zip(engine.run(name, arrays), original(name, arrays), strict=True)
        ]
    except Exception as error:  # Any architecture may come from the hub, and ONNX Runtime's errors share no base.
        reason = str(error).strip().split("\n")[0][:200]
        raise InputError(f"This model's encoder cannot be exported ({reason}). {_INSTEAD}") from error
    if not all(new.shape == old.shape and np.allclose(new, old, TOLERANCE, TOLERANCE) for new, old in pairs):
        raise InputError(f"This model's encoder gives other numbers once exported, so nothing was written. {_INSTEAD}")
    reader = replace(model.reader, context=context if frozen is None else Context(engine))
    decider = replace(model.decider, networks=networks and replace(networks, engine=engine))
    return replace(model, reader=reader, decider=decider, exported=True)


def _needs_graph(model: Model) -> bool:
    return model.reader.context is not None and not isinstance(model.reader.context.encoder, Int8Encoder)


def _inputs(model: Model, lengths: Sequence[int]) -> dict[str, Arrays]:
    batch, decider = _sample(model, lengths), model.decider
    flip = np.arange(len(batch)) % 2 == 1
    roles = decider.roles if decider.networks else ()
    inputs: dict[str, Arrays] = {role: decider.architecture.inputs(role, batch, flip) for role in roles}
    if _needs_graph(model):
        windows = lay_out(batch, "windows")
        inputs[FROZEN] = {name: windows[name][:, :WINDOW] for name in ("subwords", "attended")}
    return inputs


def _sample(model: Model, lengths: Sequence[int]) -> Batch:
    """Texts of random words."""
    rng, task = np.random.default_rng(0), model.reader.task

    def text(length: int) -> str:
        words = " ".join(rng.choice(_WORDS.split(), length))
        return f"<e1>one</e1> {words} <e2>other</e2>" if task.name == "relation" else words

    return model.reader.rows([text(n) if task.parts == 1 else (text(n), text(n // 2 + 1)) for n in lengths]).batch
