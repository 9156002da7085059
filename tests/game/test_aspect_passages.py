"""Several aspects in one model, where every text judges them all."""

import random

import numpy as np
import pytest

from whyword import RationaleClassifier, load

NOUNS = {"look": ["head", "colour", "lacing"], "smell": ["nose", "aroma", "scent"], "feel": ["body", "fizz", "finish"]}
WORDS = {"good": ["fine", "lovely", "superb", "great"], "bad": ["poor", "awful", "weak", "dull"]}


def review(rng):
    """Each aspect has a sentence. All aspects, and the price, share their adjectives."""
    tone = rng.choice(list(WORDS))
    verdicts = {aspect: tone if rng.random() < 0.4 else rng.choice(list(WORDS)) for aspect in [*NOUNS, "price"]}
    sentences = {
        aspect: f"The {rng.choice(NOUNS.get(aspect, [aspect]))} is really {rng.choice(WORDS[verdict])} today."
        for aspect, verdict in verdicts.items()
    }
    text = " ".join(rng.sample([*sentences.values(), "We had it at the bar."], 5))
    return text, {aspect: verdicts[aspect] for aspect in NOUNS}, sentences


@pytest.fixture(scope="module")
def rows():
    rng = random.Random(0)
    return tuple(zip(*(review(rng) for _ in range(900)), strict=True))


@pytest.fixture(scope="module")
def trained(rows):
    return RationaleClassifier(vectors="corpus", hidden=32, steps=360).fit(list(rows[0][:800]), list(rows[1][:800]))


def quotes(model, texts):
    return [
        {own.aspect: (own.label, " ".join(span.text for span in own.rationale)) for own in found.decisions}
        for found in model.explain(list(texts))
    ]


def test_with_no_settings_each_aspect_gets_its_own_passage(trained, rows):
    texts, labels, sentences = (column[800:] for column in rows)
    assert trained.held_out_["kind"] == "passage"
    found = quotes(trained, texts)
    for aspect in NOUNS:
        wanted = [(label[aspect], own[aspect]) for label, own in zip(labels, sentences, strict=True)]
        assert np.mean([own.get(aspect) == right for own, right in zip(found, wanted, strict=True)]) > 0.9


def test_the_passages_are_kept_by_a_folder_and_by_an_export(trained, rows, tmp_path):
    trained.save(tmp_path / "saved")
    trained.export(tmp_path / "exported")
    for name in ("saved", "exported"):
        assert quotes(load(tmp_path / name), rows[0][800:]) == quotes(trained, rows[0][800:])


def test_aspects_that_are_mostly_absent_get_no_topic_model(rows, tiny):
    labels = [dict([list(label.items())[number % 3]]) for number, label in enumerate(rows[1][:100])]
    model = RationaleClassifier(**tiny).fit(list(rows[0][:100]), labels)
    assert not any("topic" in entry["losses"] for entry in model.history_)
