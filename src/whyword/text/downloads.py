"""Find a Hugging Face model on disk, downloading it when it is a hub name."""

import json
from contextlib import suppress
from pathlib import Path

from whyword.errors import InputError

INSTEAD_OF_VECTORS = "Use --vectors corpus (vectors='corpus' in Python), which needs no download."
INSTEAD_OF_ENCODER = "Leave out --encoder to use the built-in one."
PROMPTS = "config_sentence_transformers.json"
_INDEX = "model.safetensors.index.json"
_FILES = [
    "config.json",
    "model*.safetensors",
    _INDEX,
    "tokenizer.json",
    "tokenizer_config.json",
    PROMPTS,
]
_OLDER_TOKENIZERS = ["vocab.txt", "vocab.json", "merges.txt", "special_tokens_map.json", "added_tokens.json", "*.model"]


def model_folder(name: str, *, instead: str, any_tokenizer: bool = False) -> Path:
    """`instead` tells the user how to go on without this model. A cached model is used without asking the hub.

    `any_tokenizer` is for callers that let transformers build it, from whichever files the model has.
    """
    folder = Path(name).expanduser()
    if not folder.is_dir():
        folder = _download(name, instead, any_tokenizer)
    if missing := _missing(folder, any_tokenizer):
        raise InputError(
            f"{name!r} needs a config.json, a tokenizer.json and safetensors weights, and lacks {missing[0]}. {instead}"
        )
    return folder


def model_files(folder: Path) -> list[Path]:
    """The files from which the model is built."""
    return sorted({file for pattern in _FILES for file in folder.glob(pattern)})


def _download(name: str, instead: str, any_tokenizer: bool) -> Path:
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    try:
        cached = try_to_load_from_cache(name, "config.json")
        if isinstance(cached, str) and not _missing(Path(cached).parent, any_tokenizer):
            return Path(cached).parent
        return Path(snapshot_download(name, allow_patterns=_FILES + _OLDER_TOKENIZERS * any_tokenizer))
    except Exception as error:  # The hub client raises its own, its HTTP library's and the system's errors.
        reason = str(error).strip().split("\n")[0][:160]
        raise InputError(
            f"{name!r} is not a file or folder here, and its download failed ({reason}). {instead}"
        ) from error


def _missing(folder: Path, any_tokenizer: bool) -> list[str]:
    older = any_tokenizer and any(any(folder.glob(name)) for name in ("vocab.txt", "vocab.json", "*.model"))
    needed = ("config.json", *["tokenizer.json"] * (not older), *_weights(folder))
    return [name for name in needed if not (folder / name).is_file()]


def _weights(folder: Path) -> list[str]:
    """One file, or every shard that the index names."""
    if not (folder / "model.safetensors").is_file():
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            return sorted(set(json.loads((folder / _INDEX).read_bytes())["weight_map"].values()))
    return ["model.safetensors"]
