"""Find a Hugging Face model on disk, downloading it when it is a hub name."""

import json
import logging
from contextlib import suppress
from functools import cache
from pathlib import Path

from whyword import defaults
from whyword.errors import InputError

log = logging.getLogger("whyword")

INSTEAD_OF_VECTORS = "Use --vectors corpus (vectors='corpus' in Python), which needs no download."
INSTEAD_OF_ENCODER = "Leave out --encoder to use the built-in one."
PROMPTS = "config_sentence_transformers.json"
REVISIONS = {  # The default models cannot change under their users. Neither has a prompt in its files.
    defaults.VECTORS: "ffb93f3bd4047442299a41ebb6fa998a38507c52",
    defaults.MULTILINGUAL_VECTORS: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}
_INDEX = "model.safetensors.index.json"
_FILES = ["config.json", "model*.safetensors", _INDEX, "tokenizer.json", "tokenizer_config.json", PROMPTS]
_OLDER_TOKENIZERS = ["vocab.txt", "vocab.json", "merges.txt", "special_tokens_map.json", "added_tokens.json", "*.model"]


def model_folder(name: str, *, instead: str, any_tokenizer: bool = False) -> Path:
    """`instead` tells the user how to go on without this model. A cached model is not downloaded again.

    `any_tokenizer` is for callers that let transformers build it, from whichever files the model has.
    """
    folder = Path(name).expanduser()
    if not folder.is_dir():
        folder = _download(name, instead, any_tokenizer)
    if missing := _missing(folder, any_tokenizer):
        raise InputError(
            f"{name!r} needs a config.json, a tokenizer.json and safetensors weights, and lacks {missing[0]}. {instead}"
        )
    if not any_tokenizer:
        _fetch_prompts(folder)
    return folder


def hub_name(folder: Path) -> str | None:
    """OWNER/NAME, if this is a snapshot in the hub's cache."""
    snapshots = folder.resolve().parent
    kind, *name = snapshots.parent.name.split("--")
    return "/".join(name) if (kind, snapshots.name) == ("models", "snapshots") else None


def model_files(folder: Path) -> list[Path]:
    """The files from which the model is built."""
    return sorted({file for pattern in _FILES for file in folder.glob(pattern)})


@cache
def _fetch_prompts(folder: Path) -> None:
    """Plain transformers caches a model without this file. The cache remembers if the hub has none."""
    name, folder = hub_name(folder), folder.resolve()
    if name is None or REVISIONS.get(name) == folder.name:
        return
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cache_dir, revision = folder.parents[2], folder.name
    try:
        if try_to_load_from_cache(name, PROMPTS, cache_dir=cache_dir, revision=revision) is None:
            hf_hub_download(name, PROMPTS, cache_dir=cache_dir, revision=revision)
    except Exception as error:  # A mirror's "not found" comes as the cause of another error.
        if all(getattr(getattr(own, "response", None), "status_code", 0) != 404 for own in (error, error.__cause__)):
            log.warning(f"The hub could not be asked whether {name} has a prompt in {PROMPTS}. If so, it is not used.")


def _download(name: str, instead: str, any_tokenizer: bool) -> Path:
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    revision = REVISIONS.get(name)
    try:
        cached = try_to_load_from_cache(name, "config.json", revision=revision)
        if isinstance(cached, str) and not _missing(Path(cached).parent, any_tokenizer):
            return Path(cached).parent
        return Path(
            snapshot_download(name, revision=revision, allow_patterns=_FILES + _OLDER_TOKENIZERS * any_tokenizer)
        )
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
