"""A Hugging Face classifier as a teacher."""

from typing import Any

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer, pipeline

from whyword.errors import InputError
from whyword.teaching.teacher import Teacher
from whyword.text.downloads import model_folder
from whyword.text.networks import positions, quickened, without_bars

_BATCH = 8
_INSTEAD = "A teacher is a Hugging Face classifier's name or folder, or a table of texts and probabilities."
_SAFELY: dict[str, Any] = {"trust_remote_code": False, "local_files_only": True}


@without_bars()
def load_pipeline(name: str, device: str) -> Any:
    folder = model_folder(name, instead=_INSTEAD, any_tokenizer=True)
    try:
        with torch.random.fork_rng(devices=[]):
            network, loading = AutoModelForSequenceClassification.from_pretrained(
                folder, use_safetensors=True, dtype=torch.float32, output_loading_info=True, **_SAFELY
            )
        tokenizer = AutoTokenizer.from_pretrained(folder, **_SAFELY)
    except (OSError, ValueError) as error:
        raise InputError(f"The teacher {name!r} could not be loaded: {str(error).splitlines()[0]}") from error
    if loading["missing_keys"]:
        raise InputError(
            f"The teacher {name!r} has no trained classification head, so its decisions would be random. "
            "Give a model that was fine-tuned to classify texts. To read with this one, use --vectors or --encoder."
        )
    return pipeline("text-classification", model=quickened(network), tokenizer=tokenizer, device=device)


def pipeline_teacher(classifier: Any, *, regression: bool, name: str | None = None) -> Teacher:
    tokenizer, config = classifier.tokenizer, classifier.model.config
    if config.problem_type == "multi_label_classification":
        raise InputError("The teacher gives several labels a text. Save its decisions, and train on those as labels.")
    if regression and config.num_labels > 1:
        raise InputError("The teacher decides classes, so it cannot teach a number. Leave out --regression.")
    limit = min(tokenizer.model_max_length, positions(classifier.model))
    padded = tokenizer.pad_token_id is not None and config.pad_token_id is not None
    options = {"top_k": None, "truncation": True, "max_length": limit, "batch_size": _BATCH if padded else 1}
    options |= {"function_to_apply": "none"} if regression else {}

    def answer(rows: list[Any]) -> list[Any]:
        order = sorted(range(len(rows)), key=lambda row: len(str(rows[row])))  # Like lengths need little padding.
        inputs = [rows[n] if isinstance(rows[n], str) else {"text": rows[n][0], "text_pair": rows[n][1]} for n in order]
        found = dict(zip(order, classifier(inputs, **options), strict=True))
        return [found[row][0]["score"] if config.num_labels == 1 else found[row] for row in range(len(rows))]

    def too_long(rows: list[Any]) -> str | None:
        lengths = tokenizer(rows, truncation=True, max_length=limit + 1, return_length=True)["length"]
        if not (cut := sum(length > limit for length in lengths)):
            return None
        return (
            f"The teacher reads at most {limit:,} subwords, so it cannot read {cut:,} of the {len(rows):,} texts "
            "whole. Its decisions on those rest on their beginnings, while the quotes may come from anywhere in them."
        )

    return Teacher(
        name or config.name_or_path or type(classifier.model).__name__, answer, regression, too_long=too_long
    )
