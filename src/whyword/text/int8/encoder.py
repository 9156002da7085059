"""The frozen encoder with 8-bit weights, and its parts in a model folder."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import Any

import numpy as np
import safetensors.numpy

from whyword.arrays import Array, Floats, Ints, bounds_of, owners

INT8, CONFIG = "frozen.rounded.safetensors", "frozen.config.json"
_SUBWORDS = 2048  # that one thread reads at once, at most
_DENSE = (
    ("attention.self.query", "attention.self.key", "attention.self.value"),
    ("attention.output.dense",),
    ("intermediate.dense",),
    ("output.dense",),
)


def earlier_layer(depth: int) -> int:
    """Its states stand beside the last layer's. Those are tuned for a text's topic, and these keep more of its form."""
    return depth - max(1, (depth + 1) // 6)


def fits_int8(config: Mapping[str, Any]) -> bool:
    return (
        config["model_type"] in ("bert", "roberta", "xlm-roberta", "camembert")
        and config["hidden_act"] in ("gelu", "gelu_new")
        and not config.get("is_decoder")
        and config["hidden_size"] % (4 * config["num_attention_heads"]) == config["intermediate_size"] % 4 == 0
    )


class Int8Encoder:
    """`weights` have the names that transformers gives them. Beside each 8-bit matrix stands a scale for its rows."""

    def __init__(self, config: dict[str, Any], weights: dict[str, Array]) -> None:
        self.config, self.weights = config, weights
        self._width, self._wide = width, wide = config["hidden_size"], config["intermediate_size"]
        if not fits_int8(config) or config["num_attention_heads"] < 1:
            raise ValueError("not an encoder that can have 8-bit weights")
        first = 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1
        self._words, places, kinds = (
            weights[f"embeddings.{own}_embeddings.weight"] for own in ("word", "position", "token_type")
        )
        self._places, self._first_norm = places[first:].astype(np.float32) + kinds[0], self._norm("embeddings.")
        shapes = (width, width), (width, width), (wide, width), (width, wide)
        self._layers = [
            (
                tuple(self._dense(layer, *own) for own in zip(_DENSE, shapes, strict=True)),
                (self._norm(f"{layer}attention.output."), self._norm(f"{layer}output.")),
            )
            for layer in map("encoder.layer.{}.".format, range(config["num_hidden_layers"]))
        ]

    @classmethod
    def rounded(cls, config: dict[str, Any], weights: Mapping[str, Floats]) -> "Int8Encoder":
        kept: dict[str, Array] = {}
        for name, own in weights.items():
            if name.startswith("encoder.") and own.ndim == 2:
                scale = np.maximum(np.abs(own).max(axis=1), 1e-12) / 127
                kept |= {name: np.rint(own / scale[:, None]).astype(np.int8), name.replace("weight", "scale"): scale}
            elif not name.startswith("pooler."):
                kept[name] = own.astype(np.float16 if own.ndim == 2 else np.float32)
        return cls(config, kept)

    @classmethod
    def load(cls, parts: Mapping[str, bytes]) -> "Int8Encoder":
        return cls(json.loads(parts[CONFIG]), safetensors.numpy.load(parts[INT8]))

    def parts(self) -> dict[str, bytes]:
        return {INT8: safetensors.numpy.save(self.weights), CONFIG: json.dumps(self.config).encode()}

    def __reduce__(self) -> tuple[Any, ...]:
        return Int8Encoder, (self.config, self.weights)

    def read(self, windows: Sequence[Ints]) -> Iterator[Floats]:
        ends, threads = np.cumsum(list(map(len, windows))), thread_count()
        share = np.clip(-(-sum(map(len, windows)) // threads), _SUBWORDS // 8, _SUBWORDS)
        starts = np.unique((ends - 1) // share, return_index=True)[1].tolist()
        groups = [windows[start:end] for start, end in zip(starts, [*starts[1:], None], strict=False)]
        with ThreadPoolExecutor(threads) as pool:
            for start in range(0, len(groups), 2 * threads):  # A few at a time, as states are large.
                run = pool.map if min(threads, len(groups)) > 1 else map
                yield from chain.from_iterable(run(self._read, groups[start : start + 2 * threads]))

    def _read(self, windows: Sequence[Ints]) -> list[Floats]:
        from whyword.text.int8.lanes import LANES, blank_strips
        from whyword.text.int8.layer import normalise, run_layer

        width, wide, sizes = self._width, self._wide, np.array(list(map(len, windows)))
        ids, bounds, owner = np.concatenate(windows), bounds_of(sizes), owners(sizes)
        embedded = self._words[ids] + self._places[np.arange(len(ids)) - bounds[owner]]
        spare = 0, -len(ids) % LANES  # lanes of the last strip, which are in no window
        numbers = np.pad(owner.astype(np.float32), spare, constant_values=-1).reshape(-1, LANES)
        reach = np.column_stack((bounds[owner[::LANES]], bounds[numbers.max(axis=1).astype(int) + 1]))
        strips = blank_strips(len(numbers), width)
        strips[:] = np.pad(embedded, (spare, (0, 0))).reshape(-1, LANES, width).swapaxes(1, 2)
        keys = 2 * int(sizes.max()) + LANES + 8  # that one strip can attend to
        room = blank_strips(keys // LANES + 2, 3 * width), *map(blank_strips, (width, wide, width, wide + width, keys))
        for strip in strips:
            normalise(strip, room[1], self._first_norm)
        states = np.empty((len(strips), LANES, 2, width), np.float32)
        for number, (dense, norms) in enumerate(self._layers):
            if number == earlier_layer(len(self._layers)):
                states[:, :, 1] = strips.swapaxes(1, 2)
            run_layer(strips, numbers, reach, self.config["num_attention_heads"], dense, norms, room)
        states[:, :, 0] = strips.swapaxes(1, 2)
        return np.split(states.reshape(-1, 2 * width), bounds[1:])[:-1]

    def _dense(self, layer: str, names: tuple[str, ...], shape: tuple[int, int]) -> tuple[Floats, Floats]:
        """The machine code checks no bounds, so a wrong shape or type must fail here."""
        weight, scale, bias = (
            np.concatenate([self.weights[f"{layer}{name}.{part}"] for name in names])
            for part in ("weight", "scale", "bias")
        )
        weight = weight.astype(np.int8, casting="no", copy=False).reshape(len(names) * shape[0], shape[1])
        return weight.view(np.float32), np.stack((scale, weight.sum(axis=1), bias), axis=1).astype(np.float32)

    def _norm(self, name: str) -> tuple[Floats, float]:
        both = [self.weights[f"{name}LayerNorm.{part}"].reshape(self._width) for part in ("weight", "bias")]
        return np.stack(both, axis=1), float(self.config["layer_norm_eps"])


def thread_count() -> int:
    """torch obeys the same variable, and Ray sets it in each worker."""
    if (asked := os.environ.get("OMP_NUM_THREADS", "")).isdecimal() and int(asked):
        return int(asked)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
