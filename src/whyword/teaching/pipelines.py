"""A Hugging Face classifier as a teacher."""

from typing import Any

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer, pipeline, pipelines

from whyword.errors import InputError
from whyword.teaching.forms import SEVERAL
from whyword.teaching.teacher import Teacher
from whyword.text.downloads import model_folder
from whyword.text.networks import load_whole, positions, quickened, without_bars

_BATCH = 8
_INSTEAD = "A teacher is a Hugging Face classifier's name or folder, or a table of texts and answers."
_UNTRAINED = (
    "If it has no trained classification head, give a model that was fine-tuned to classify texts. "
    "To read with this one, use --vectors or --encoder."
)
_NO_LIMIT = 1_000_000  # subwords. A tokenizer that states no length has a huge one, and XLNet has -1 positions.


@without_bars()
def load_pipeline(name: str, device: str) -> Any:
    try:
        torch.empty(0, device=device)
    except (RuntimeError, AssertionError, TypeError):
        raise InputError(f"device {device!r} is not available to this build of torch. Use 'cpu'.") from None
    folder = model_folder(name, instead=_INSTEAD, any_tokenizer=True)
    with torch.random.fork_rng(devices=[]):
        network = load_whole(AutoModelForSequenceClassification, folder, advice=_UNTRAINED)
    try:
        tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False, local_files_only=True)
    except (OSError, ValueError) as error:
        raise InputError(f"The teacher {name!r} could not be loaded: {str(error).splitlines()[0]}") from error
    return pipeline("text-classification", model=quickened(network), tokenizer=tokenizer, device=device)


def pipeline_teacher(classifier: Any, *, regression: bool, name: str | None = None) -> Teacher:
    zero_shot = isinstance(classifier, pipelines.ZeroShotClassificationPipeline)
    if not (zero_shot or isinstance(classifier, pipelines.TextClassificationPipeline)):
        raise InputError(f"A {type(classifier).__name__} does not classify texts. Give a function that calls it.")
    if zero_shot and not classifier._preprocess_params.get("candidate_labels"):
        raise InputError('Give the teacher its classes: pipeline("zero-shot-classification", candidate_labels=[...]).')
    tokenizer, config = classifier.tokenizer, classifier.model.config
    if config.problem_type == "multi_label_classification" or classifier._postprocess_params.get("multi_label"):
        raise InputError(SEVERAL)
    if regression and config.num_labels > 1:
        raise InputError("The teacher decides classes, so it cannot teach a number. Leave out --regression.")
    limit = min(own for own in (tokenizer.model_max_length, positions(classifier.model), _NO_LIMIT) if own > 0)
    padded = tokenizer.pad_token_id is not None and config.pad_token_id is not None
    padded &= not hasattr(config, "mem_len")  # A pipeline cannot take a batch of XLNet's memories apart.
    options = {"top_k": None, "truncation": True, "max_length": limit, "batch_size": _BATCH if padded else 1}
    options |= {"function_to_apply": "none"} if regression else {}

    def answer(rows: list[Any]) -> list[Any]:
        if zero_shot:
            if not all(isinstance(row, str) for row in rows):
                raise InputError("A zero-shot pipeline reads single texts, and these are pairs.")
            return classifier([row or " " for row in rows])  # It refuses an empty one.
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
