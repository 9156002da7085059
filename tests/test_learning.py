import json
import random

import numpy as np
import pytest

from whyword import RationaleClassifier, read_table

QUICK = {"vectors": "corpus", "hidden": 32, "steps": 160}
FILLER = [f"filler{number}" for number in range(30)]


def keyed(keys, rng):
    """Texts of filler with one key word each."""
    texts = []
    for key in keys:
        words = rng.choices(FILLER, k=7)
        words.insert(rng.randrange(8), key)
        texts.append(" ".join(words))
    return texts


def test_it_finds_the_one_aspect_that_decides(model, unseen):
    figures = model.evaluate(*unseen[:2], rationales=unseen[2])
    assert figures["balanced_accuracy"] > 0.96
    assert figures["f1"] > 0.95
    assert figures["complement_accuracy"] < 0.75
    assert figures["flip_drop"] <= 0.05


@pytest.mark.parametrize(("adversary", "introspect"), [(False, False), (True, False), (False, True)])
def test_the_third_player_and_introspection_switch_independently(adversary, introspect):
    rng = random.Random(0)
    labels = rng.choices(["red", "green"], k=400)
    texts = keyed(labels, rng)
    trained = RationaleClassifier(keep=1, adversary=adversary, introspect=introspect, **QUICK | {"steps": 64})
    figures = trained.fit(texts[:300], labels[:300]).evaluate(texts[300:], labels[300:])
    assert figures["accuracy"] > 0.95
    assert (figures["adversary_accuracy"] is not None) == adversary
    assert (figures["flip_drop"] is not None) == introspect


def test_many_imbalanced_classes_are_learned_and_keep_their_type():
    rng = random.Random(1)
    labels = rng.choices([10, 20, 30, 40, 50], weights=[40, 10, 4, 2, 1], k=1200)
    texts = keyed([f"key{label}" for label in labels], rng)
    trained = RationaleClassifier(keep=1, **QUICK).fit(texts[:900], labels[:900])
    found = trained.explain(texts[900:])
    assert trained.evaluate(texts[900:], labels[900:])["balanced_accuracy"] > 0.95
    assert {type(one.label) for one in found} == {int}
    assert np.mean([one.rationale[0].text.startswith("key") for one in found]) > 0.95


@pytest.mark.parametrize(("class_weight", "expected"), [("balanced", 0.5), (None, 0.85)])
def test_probabilities_follow_the_stated_prior_where_the_text_says_nothing(class_weight, expected):
    rng = random.Random(2)
    labels = [rng.random() < 0.85 for _ in range(1500)]
    texts = keyed(["same"] * len(labels), rng)
    trained = RationaleClassifier(class_weight=class_weight, **QUICK | {"steps": 40}).fit(texts, labels)
    assert trained.predict_proba(keyed(["same"] * 200, rng))[:, 1].mean() == pytest.approx(expected, abs=0.04)


def test_probabilities_are_calibrated_under_label_noise():
    rng = random.Random(3)
    keys = rng.choices(["red", "green"], k=2000)
    labels = [(key == "red") == (rng.random() < 0.8) for key in keys]
    trained = RationaleClassifier(keep=1, **QUICK).fit(keyed(keys, rng), labels)
    assert trained.predict_proba(keyed(["red"] * 200, rng))[:, 1].mean() == pytest.approx(0.8, abs=0.07)


def test_human_spans_are_ignored_unless_asked_for(reviews, tiny):
    texts, labels, spans = (column[:80] for column in reviews)
    plain = RationaleClassifier(**tiny).fit(texts, labels)
    offered = RationaleClassifier(**tiny).fit(texts, labels, rationales=spans)
    assert plain.explain(texts) == offered.explain(texts)


def test_a_few_human_spans_steer_the_quotes():
    """Two words give the label equally well, and the spans say which one people mean."""
    rng = random.Random(4)
    labels = rng.choices(["up", "down"], k=400)
    texts = [f"{keyed([f'wanted{label}'], rng)[0]}. {keyed([f'other{label}'], rng)[0]}." for label in labels]
    for word in ("wanted", "other"):
        spans = [[(text.index(word), text.index(word) + 1)] if row < 25 else None for row, text in enumerate(texts)]
        trained = RationaleClassifier(keep=1, supervise=True, **QUICK | {"steps": 64}).fit(
            texts, labels, rationales=spans
        )
        assert np.mean([one.rationale[0].text.startswith(word) for one in trained.explain(texts[300:])]) > 0.9


def test_the_defaults_reach_their_figures_on_real_reviews(shared, python, tmp_path):
    folder = shared / "restaurants-service"
    train, dev, test = (read_table(folder / f"{part}.jsonl") for part in ("train", "dev", "test"))
    trained = RationaleClassifier(keep=0.34).fit(train.texts, train.labels, dev=(dev.texts, dev.labels))
    figures = trained.evaluate(test.texts, test.labels, rationales=test.rationales)
    assert figures["balanced_accuracy"] >= 0.87
    assert figures["f1"] >= 0.70
    assert figures["share"] == pytest.approx(0.34, rel=0.2)
    assert trained.held_out_["flip_drop"] <= 0.05

    (tmp_path / "found.jsonl").write_text(
        "".join(json.dumps(one.to_dict()) + "\n" for one in trained.explain(test.texts))
    )
    scored = json.loads(python(shared.parent / "score.py", folder / "test.jsonl", tmp_path / "found.jsonl").stdout)
    assert {name: figures[name] for name in scored} == pytest.approx(scored)

    blame, praise = ["hostile", "cruel", "incompetent", "pathetic"], ["splendid", "cheerful", "graceful", "brilliant"]
    assert not any(map(trained.model_.reader.lexicon.knows, blame + praise))
    chances = trained.verify([[f"The waiter was {word}."] for word in blame + praise])[:, 1]
    assert chances[:4].mean() < 0.3 < 0.6 < chances[4:].mean()
