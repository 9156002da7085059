"""The sets that a program derives from CEBaB's restaurant reviews. Only their dev and test rows have spans."""

import io
import json
import random
import re
import zipfile
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher

from benchmarks.data.marked import tweets
from benchmarks.data.rows import SPLITS, Row, Spans, Splits, joined, shuffled
from benchmarks.data.sources import Files
from whyword.io import cebab

TOKEN = re.compile(r"\w+(?:['’]\w+)*|[^\w\s]")
UCI_FILES = tuple(f"sentiment_labelled_sentences/{site}_labelled.txt" for site in ("amazon_cells", "imdb"))
OTHER = {"positive": "negative", "negative": "positive"}
STARS = {"1": "negative", "2": "negative", "4": "positive", "5": "positive"}


def reviews(archive: bytes, part: str) -> list[Row]:
    with zipfile.ZipFile(io.BytesIO(archive)) as opened:
        return json.loads(opened.read(f"CEBaB-v1.1/{part}.json"))


def one_aspect(files: Files, *, aspect: str) -> Splits:
    """The spans are the words that a version of the review lacks in which the aspect does not come up."""
    verdict = f"{aspect}_aspect_majority"

    def rows(name: str) -> list[Row]:
        every = _reviews(files, name)
        edited = {one["original_id"]: one for one in every if one["edit_type"] == aspect and one[verdict] == "unknown"}
        silent = edited | {one["original_id"]: one for one in every if one["is_original"] and one[verdict] == "unknown"}
        by_text: dict[str, Row] = {}
        for review in every:
            text, label, group = review["description"], review[verdict].lower(), review["original_id"]
            if label in OTHER and text not in by_text:
                by_text[text] = {"text": text, "label": label, "group": group}
                comparable = name != "train" and group in silent
                if comparable and (review["is_original"] or review["edit_type"] == aspect):
                    spans = _only_in(text, silent[group]["description"])
                    by_text[text] |= {"rationale": spans} if spans else {}
        return list(by_text.values())

    return {name: rows(name) for name in SPLITS}


def aspects(files: Files) -> Splits:
    """Four reviews a row, of which one is about service. The chance that another has the same sentiment is 0.65."""
    splits = one_aspect(files, aspect="service")
    for name, rows in splits.items():
        chance = random.Random(2)
        silent = [one for one in _reviews(files, name) if one["service_aspect_majority"] == "unknown"]
        pools = {
            label: [one["description"] for one in silent if STARS.get(one["review_majority"]) == label]
            for label in OTHER
        }
        for row in rows:
            row["text"], (shift, _) = _among(row["text"], row["label"], pools, 3, 0.65, chance)
            if "rationale" in row:
                row["rationale"] = [[start + shift, end + shift] for start, end in row["rationale"]]
        chance.shuffle(rows)
    return splits


def mixed(files: Files, tweet_files: Files, uci_files: Files) -> Splits:
    """Five tweets or UCI sentences hide the review that sets the label. Each has its sentiment with chance 0.6."""
    cells = (line.rsplit("\t", 1) for path in UCI_FILES for line in uci_files.lines(path))
    sentences = shuffled({"text": text, "label": "positive" if mark == "1" else "negative"} for text, mark in cells)
    uci, splits = {"train": sentences[500:], "dev": sentences[300:500], "test": sentences[:300]}, {}
    for name, others in tweets(tweet_files).items():
        chance, rows = random.Random(1), []
        pools = {
            label: [" ".join(row["text"].split()) for row in uci[name] + others if row["label"] == label]
            for label in OTHER
        }
        for review in _reviews(files, name):
            if label := STARS.get(review["review_majority"]):
                text, span = _among(" ".join(review["description"].split()), label, pools, 5, 0.6, chance)
                row = {"text": text, "label": label, "group": review["original_id"]}
                rows.append(row | ({} if name == "train" else {"rationale": [span]}))
        splits[name] = shuffled(rows, chance)
    return splits


def _reviews(files: Files, name: str) -> list[Row]:
    return reviews(files[cebab.ARCHIVE], cebab.SPLITS[name])


def _only_in(text: str, other: str) -> Spans:
    """The stretches of `text` that an edit into `other` removes, unless they are all punctuation."""
    tokens = list(TOKEN.finditer(text))
    matcher = SequenceMatcher(None, [token[0].lower() for token in tokens], TOKEN.findall(other.lower()), False)
    removed = (tokens[start:end] for change, start, end, _, _ in matcher.get_opcodes() if change != "equal")
    return [[run[0].start(), run[-1].end()] for run in removed if any(token[0].isalnum() for token in run)]


def _among(
    text: str, label: str, pools: Mapping[str, Sequence[str]], count: int, agreement: float, chance: random.Random
) -> tuple[str, list[int]]:
    """`text` at a random place among `count` others, each of them ended like a sentence. Then its span."""
    parts = [chance.choice(pools[label if chance.random() < agreement else OTHER[label]]) for _ in range(count)]
    place = chance.randrange(count + 1)
    parts.insert(place, text)
    whole, spans = joined([part if part.rstrip()[-1] in ".!?" else f"{part}." for part in parts])
    return whole, spans[place]
