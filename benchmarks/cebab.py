"""The benchmark sets that are built from CEBaB's archive on each run."""

import json
import random
from collections import defaultdict
from functools import cache
from pathlib import Path

from benchmarks.data.restaurants import OTHER, STARS, reviews
from benchmarks.data.rows import Row, joined
from whyword.io.cebab import ARCHIVE, SPLITS

WRONG_LABELS = 0.13
FOOD_AGREES = 0.76
NEGATIVES_KEPT = 0.4
RIVAL_AGREES = 0.68
FOLLOWS_TONE = 0.72
ROWS = {"train": 4000, "dev": 800, "test": 1000}
MARKED = {"tinged": 0.07, "three-aspects": 0.14}  # how much of dev one decision's spans cover
ASPECTS = ("food", "service", "ambiance")
_TOPICS = {aspect: aspect for aspect in ASPECTS} | {"noise": "ambiance"}


def star_ratings(data: Path, part: str) -> list[Row]:
    rated = (review for review in _reviews(data, part) if review["review_majority"].isdigit())
    return [{"text": review["description"], "label": review["review_majority"]} for review in rated]


def entangled(data: Path, part: str) -> list[Row]:
    """What makes the paper's beer task hard: noisy, uneven labels, and a longer rival aspect that often agrees.

    A restaurants-service review stands among three that judge the food alone, all with one verdict.
    """
    rows, food = _service_and_food(data, part)
    chance, built = random.Random(0), []
    for row in rows:
        label = OTHER[row["label"]] if chance.random() < WRONG_LABELS else row["label"]
        if part == "train" and label == "negative" and chance.random() > NEGATIVES_KEPT:
            continue
        rivals = chance.choices(food[_agreeing(label, FOOD_AGREES, chance)], k=3)
        built.append(_among(row, rivals, chance) | {"label": label})
    return built


def tinged(data: Path, part: str) -> list[Row]:
    """The other sentences lean towards the label too, so some evidence is left however much is quoted.

    A restaurants-service review stands among five on the food, each of which agrees with the label by itself.
    """
    rows, food = _service_and_food(data, part)
    chance, built = random.Random(0), []
    for row in chance.sample(rows, min(len(rows), ROWS[part])):
        rivals = [chance.choice(food[_agreeing(row["label"], RIVAL_AGREES, chance)]) for _ in range(5)]
        built.append(_among(row, rivals, chance) | {"label": row["label"]})
    return built


def three_aspects(data: Path, part: str, aspect: str | None = None) -> list[Row]:
    """Like beer: every text judges every aspect, and the verdicts are correlated. With `aspect`, it alone is asked.

    A text joins, in any order, a review for each aspect that judges it alone, and six that judge none of them.
    Each of the nine tends to follow the text's tone, and some labels are wrong.
    """
    pools: dict[tuple[str | None, str | None], list[str]] = defaultdict(list)
    for review in _reviews(data, SPLITS[part]):
        verdicts = {(topic, review[f"{own}_aspect_majority"].lower()) for own, topic in _TOPICS.items()}
        judged = [pair for pair in verdicts if pair[1] in OTHER]
        if len(judged) <= 1 and (text := " ".join(review["description"].split())):
            pool = pools[judged[0] if judged else (None, STARS.get(review["review_majority"]))]
            pool.append(text if text[-1] in ".!?" else f"{text}.")

    chance = random.Random(0)
    built: list[Row] = []
    for _ in range(ROWS[part]):
        tone, topics = chance.choice(list(OTHER)), chance.sample([*ASPECTS, *[None] * 6], 9)
        said = [(topic, _agreeing(tone, FOLLOWS_TONE, chance)) for topic in topics]
        text, spans = joined([chance.choice(pools[own]) for own in said])
        labels = {own: _agreeing(dict(said)[own], 1 - WRONG_LABELS, chance) for own in ASPECTS}
        marked = {own: [spans[topics.index(own)]] for own in ASPECTS if part != "train"}
        if aspect is None:
            built.append({"text": text, "aspects": labels, "rationales": marked or None})
        else:
            built.append({"text": text, "label": labels[aspect], "rationale": marked.get(aspect)})
    return built


def _service_and_food(data: Path, part: str) -> tuple[list[Row], dict[str, list[str]]]:
    """The rows of restaurants-service and, by verdict, reviews of the food that leave the service out.

    Those are edits of that part's own source reviews, so no text crosses from one part to another.
    """
    lines = (data / "restaurants-service" / f"{part}.jsonl").read_text(encoding="utf-8").splitlines()
    rows = [json.loads(line) for line in lines]
    groups = {row["group"] for row in rows}
    food: dict[str, list[str]] = {label: [] for label in OTHER}
    for review in (review for name in SPLITS.values() for review in _reviews(data, name)):
        verdict = review["food_aspect_majority"].lower()
        if review["original_id"] in groups and review["service_aspect_majority"] == "unknown" and verdict in food:
            food[verdict].append(review["description"])
    return rows, food


def _agreeing(label: str, share: float, chance: random.Random) -> str:
    return label if chance.random() < share else OTHER[label]


def _among(row: Row, rivals: list[str], chance: random.Random) -> Row:
    place = chance.randrange(len(rivals) + 1)
    shift = sum(len(rival) + 1 for rival in rivals[:place])
    spans = [[start + shift, end + shift] for start, end in row.get("rationale") or ()]
    return {"text": " ".join([*rivals[:place], row["text"], *rivals[place:]]), "rationale": spans or None}


@cache
def _reviews(data: Path, part: str) -> list[Row]:
    return reviews((data / "cebab" / ARCHIVE).read_bytes(), part)
