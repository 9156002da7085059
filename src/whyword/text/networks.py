"""Load and rebuild Hugging Face networks. No code from a model's folder is ever run."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoConfig, AutoModel
from transformers.utils import logging

from whyword.errors import InputError
from whyword.text.pieces import WINDOW

_FEWEST_CELLS = 8192  # With a smaller input, handing it over costs more than is gained.


class _QuickLinear(nn.Linear):
    """Answers through oneDNN. On AMD's processors that is twice as fast as the library that torch would take."""

    def forward(self, input: Tensor) -> Tensor:
        plain = input.is_cpu and input.dtype == torch.float32 and not torch.is_autocast_enabled("cpu")
        if not (plain and input.numel() >= _FEWEST_CELLS) or torch.is_grad_enabled() or torch.jit.is_tracing():
            return super().forward(input)
        return functional.linear(input.to_mkldnn(), self.weight, self.bias).to_dense()


def quickened(network: Any) -> Any:
    for module in network.modules() if torch.backends.mkldnn.is_available() else ():
        if type(module) is nn.Linear:
            module.__class__ = _QuickLinear
    return network


@contextmanager
def without_bars() -> Iterator[None]:
    """Loading takes a moment, and transformers would draw a progress bar for it."""
    hook = logging.set_tqdm_hook(lambda bar, arguments, options: bar(*arguments, **options | {"disable": True}))
    try:
        yield
    finally:
        logging.set_tqdm_hook(hook)


@without_bars()
def load_whole(kind: Any, folder: Path, *, advice: str, unused: str | None = None) -> Any:
    """A network of this auto class. Transformers would draw at random what the checkpoint lacks, so that is refused.

    Only the module named `unused` may be absent.
    """
    try:
        network, found = kind.from_pretrained(
            folder,
            use_safetensors=True,
            dtype=torch.float32,
            trust_remote_code=False,
            ignore_mismatched_sizes=True,
            output_loading_info=True,
        )
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        raise InputError(f"The model in {folder} could not be loaded: {str(error).splitlines()[0]}") from error
    absent = {*found["missing_keys"], *(name for name, *_ in found["mismatched_keys"])}
    if lacking := sorted(name for name in absent if name.partition(".")[0] != unused):
        raise InputError(
            f"The checkpoint in {folder} lacks {len(lacking):,} of the weights that its config.json describes, such as "
            f"{lacking[0]}, and they would be random. {advice}"
        )
    return network


def load_transformer(folder: Path) -> Any:
    network = load_whole(AutoModel, folder, advice="Download or save it again, or choose another.", unused="pooler")
    if network.config.is_encoder_decoder or positions(network) < WINDOW + 2:
        raise InputError(f"{folder} must hold an encoder such as BERT, with a window of {WINDOW + 2} or more.")
    return quickened(network)


def positions(network: Any) -> int:
    """RoBERTa and its kin number their positions from just after the padding id, so they have fewer than they state."""
    table = getattr(getattr(network.base_model, "embeddings", None), "position_embeddings", None)
    padding = getattr(table, "padding_idx", None)
    return getattr(network.config, "max_position_embeddings", 512) - (0 if padding is None else padding + 1)


def transformer_config(network: Any) -> dict[str, Any]:
    return {name: value for name, value in network.config.to_dict().items() if name != "_name_or_path"}


def blank_transformer(config: dict[str, Any]) -> Any:
    settings = AutoConfig.for_model(**config)
    return quickened(AutoModel.from_config(settings, dtype=torch.float32, trust_remote_code=False))
