"""The benchmark sets that are built from CEBaB's archive on each run."""

import json
import random
from functools import cache
from pathlib import Path

from benchmarks.data.restaurants import OTHER, reviews
from benchmarks.data.rows import Row
from whyword.io.cebab import ARCHIVE

WRONG_LABELS = 0.13
FOOD_AGREES = 0.76
NEGATIVES_KEPT = 0.4


def star_ratings(data: Path, part: str) -> list[Row]:
    rated = (review for review in _reviews(data, part) if review["review_majority"].isdigit())
    return [{"text": review["description"], "label": review["review_majority"]} for review in rated]


def entangled(data: Path, part: str) -> list[Row]:
    """What makes the paper's beer task hard: noisy, uneven labels, and a longer rival aspect that often agrees.

    A restaurants-service review stands among three that judge the food alone, all with one verdict. They are edits of
    that part's own source reviews, so no text crosses from one part to another.
    """
    lines = (data / "restaurants-service" / f"{part}.jsonl").read_text(encoding="utf-8").splitlines()
    rows = [json.loads(line) for line in lines]
    groups = {row["group"] for row in rows}
    food: dict[str, list[str]] = {label: [] for label in OTHER}
    for review in (review for name in ("train_inclusive", "dev", "test") for review in _reviews(data, name)):
        verdict = review["food_aspect_majority"].lower()
        if review["original_id"] in groups and review["service_aspect_majority"] == "unknown" and verdict in food:
            food[verdict].append(review["description"])

    chance, built = random.Random(0), []
    for row in rows:
        label = OTHER[row["label"]] if chance.random() < WRONG_LABELS else row["label"]
        if part == "train" and label == "negative" and chance.random() > NEGATIVES_KEPT:
            continue
        rivals = chance.choices(food[label if chance.random() < FOOD_AGREES else OTHER[label]], k=3)
        place = chance.randrange(4)
        shift = sum(len(rival) + 1 for rival in rivals[:place])
        spans = [[start + shift, end + shift] for start, end in row.get("rationale") or ()]
        text = " ".join([*rivals[:place], row["text"], *rivals[place:]])
        built.append({"text": text, "label": label, "rationale": spans or None})
    return built


@cache
def _reviews(data: Path, part: str) -> list[Row]:
    return reviews((data / "cebab" / ARCHIVE).read_bytes(), part)
