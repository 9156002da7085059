"""The human study of Table 5: can people still tell the label once the rationale is hidden?"""

import random
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import Any

from whyword.errors import InputError
from whyword.explanation import Explanation, Span
from whyword.io.tables import match_labels
from whyword.text.words import split_words

HIDDEN = "****"
_YES, _NO = {"yes", "y", "x", "1", "true", "unk"}, {"", "no", "n", "0", "false"}


def blind_sheet(
    explanations: Mapping[str, Sequence[Explanation]], labels: Sequence[Any], classes: Sequence[Any], seed: int
) -> tuple[list[dict[str, str]], dict[str, Any]]:
    """The rows for the raters, and the key that they must not see.

    Each text appears once, under one model: a second complement of it would give away what the first one hides.
    """
    rng = random.Random(seed)
    models = list(explanations)
    first = explanations[models[0]]
    distinct = list({(found.text, found.text_pair): row for row, found in enumerate(first)}.values())
    if len(models) < 2 or len(distinct) < 2 * len(models):
        raise InputError("A study compares two or more different models, on at least two texts each.")
    rng.shuffle(distinct)
    distinct.sort(key=lambda row: str(labels[row]))  # so that dealing in turn gives every model the same mix
    dealt = [(row, models[turn % len(models)]) for turn, row in enumerate(distinct)]
    rng.shuffle(dealt)

    sheet, items = [], {}
    for number, (row, model) in enumerate(dealt, 1):
        found = explanations[model][row]
        texts = [complement(found.text, found.rationale)]
        if found.text_pair is not None:
            texts.append(complement(found.text_pair, found.rationale_pair or []))
        sheet.append({"item": str(number), "text": "\n".join(texts), "guess": "", "unknown": ""})
        items[str(number)] = {"model": model, "label": labels[row]}
    return sheet, {"models": models, "classes": list(classes), "items": items}


def complement(text: str, spans: Sequence[Span]) -> str:
    """`text` with each quoted word hidden."""
    for span in reversed(spans):
        text = text[: span.start] + " ".join([HIDDEN] * len(split_words([span.text]).ids)) + text[span.end :]
    return text


def score_answers(key: Mapping[str, Any], answers: Iterable[tuple[str, Any, Any, Any]]) -> dict[str, dict[str, Any]]:
    """`answers` are (place, item, guess, unknown). Each model is compared with the first by Welch's t-test.

    The test takes one value per item, the mean over its raters, since answers to one item are not independent.
    """
    seen: dict[str, defaultdict[str, list[tuple[bool, bool]]]] = {model: defaultdict(list) for model in key["models"]}
    for place, item, guess, unknown in answers:
        number = str(item).strip().removesuffix(".0")
        mark = "" if unknown is None else str(unknown).strip().casefold().removesuffix(".0")
        if number not in key["items"]:
            raise InputError(f"{place}: the key has no item {item!r}. Use the key that was written with this sheet.")
        if mark not in _YES | _NO:
            raise InputError(f"{place}: unknown is {unknown!r}. Write yes for a random guess, or leave it empty.")
        if guess is None:
            if mark in _YES:
                raise InputError(f"{place}: there is no guess. Raters guess a label even when they mark it unknown.")
            continue
        try:
            (label,) = match_labels([guess], key["classes"])
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
        entry = key["items"][number]
        seen[entry["model"]][number].append((label == entry["label"], mark in _YES))

    figures = {}
    for model, items in seen.items():
        given = [answer for answers in items.values() for answer in answers]
        if not given:
            raise InputError(f"The sheets hold no guess for any item of {model}.")
        sure = [right for right, unknown in given if not unknown]
        figures[model] = {
            "answers": len(given),
            "unknown": fmean(unknown for _, unknown in given),
            "accuracy": fmean(right for right, _ in given),
            "accuracy_without_unknown": fmean(sure) if sure else None,
        }
        for column, name in enumerate(("accuracy_p_value", "unknown_p_value")):
            ours, theirs = (
                [fmean(a[column] for a in item) for item in seen[m].values()] for m in (model, key["models"][0])
            )
            figures[model][name] = None if model == key["models"][0] else _p_value(ours, theirs)
    return figures


def _p_value(ours: list[float], theirs: list[float]) -> float | None:
    from scipy.stats import ttest_ind

    if min(len(ours), len(theirs)) < 2 or len(set(ours)) == len(set(theirs)) == 1:
        return None
    return float(ttest_ind(ours, theirs, equal_var=False).pvalue)
