"""With no settings: rare words, evidence all over the text, and sizes that the held-out rows choose."""

import json
import logging
import random
import string
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from whyword import RationaleClassifier, load, read_table
from whyword.model.widening import Widening

QUICK = {"vectors": "corpus", "hidden": 32, "steps": 96}
TOPICS = ["bank", "phone", "power"]


def spelled(rng, size):
    return "".join(rng.choices(string.ascii_lowercase, k=size))


@pytest.fixture(scope="module")
def complaints():
    """Each sentence has one compound, never seen twice, whose stem hints at the topic. A third of them mislead."""
    rng = random.Random(0)
    stems = {topic: [spelled(rng, 7) for _ in range(8)] for topic in TOPICS}
    filler = [spelled(rng, 5) for _ in range(80)]

    def sentence(topic):
        compound = rng.choice(stems[topic if rng.random() < 0.55 else rng.choice(TOPICS)]) + spelled(rng, 4)
        return " ".join(rng.sample([compound, *rng.sample(filler, 5)], 6)).capitalize() + "."

    labels = rng.choices(TOPICS, k=1100)
    return [" ".join(sentence(label) for _ in range(9)) for label in labels], labels


@pytest.fixture(scope="module")
def trained(complaints):
    texts, labels = complaints
    return RationaleClassifier(**QUICK).fit(texts[:500], labels[:500], dev=(texts[500:800], labels[500:800]))


def test_quoting_scattered_evidence_is_brief_and_fair(trained, complaints):
    figures = trained.evaluate(*(column[800:] for column in complaints), aopc=False)
    assert (trained.held_out_["kind"], trained.held_out_["unit"]) == ("anywhere", "clause")
    assert figures["full_text_accuracy"] > 0.88
    assert figures["share"] == pytest.approx(trained.held_out_["keep"], rel=0.2)
    assert figures["share"] < 0.5
    assert figures["at_start"] < 0.6
    assert trained.held_out_["flip_drop"] <= 0.03


def test_a_greeting_is_not_evidence(trained, complaints):
    texts, labels = (column[800:] for column in complaints)
    found = trained.explain([f"Good morning. {text}" for text in texts])
    assert np.mean([one.label for one in found] == np.array(labels)) > trained.score(texts, labels) - 0.02
    assert not any([span.text for span in one.rationale] == ["Good morning."] for one in found)


@given(st.lists(st.integers(800, 1099), min_size=1, max_size=6))
def test_a_widened_rationale_keeps_the_promises_and_its_first_quotes(trained, complaints, rows):
    texts, core = [complaints[0][row] for row in rows], trained.model_
    narrow, wide = (replace(core, decider=replace(core.decider, widening=w)) for w in (Widening(), Widening(1, 0.8, 2)))
    found, values = wide.explain(texts)
    assert wide.verify([[span.text for span in one.rationale] for one in found]) == pytest.approx(values, abs=1e-6)
    for text, one, first in zip(texts, found, narrow.explain(texts)[0], strict=True):
        assert wide.explain([text])[0][0].rationale == one.rationale
        assert all(any(span.text in other.text for other in one.rationale) for span in first.rationale)


def test_a_saved_model_reads_rare_words_as_before(trained, complaints, tmp_path):
    trained.save(tmp_path)
    assert load(tmp_path).explain(complaints[0][800:]) == trained.explain(complaints[0][800:])


def test_one_aspect_among_others_gets_a_passage_of_its_own_size(model, unseen):
    marked = sum(len(text[start:end].split()) for text, ((start, end),) in zip(unseen[0], unseen[2], strict=True))
    assert model.held_out_["kind"] == "passage"
    assert model.held_out_["keep"] == pytest.approx(marked / len(" ".join(unseen[0]).split()), abs=0.03)


def test_training_says_what_it_chose_and_when_the_vectors_do_not_fit(caplog):
    rng = random.Random(0)
    words = [spelled(rng, 8) for _ in range(20)]
    texts = [" ".join(rng.choices(words, k=6)) for _ in range(40)]
    with caplog.at_level(logging.INFO, "whyword"):
        RationaleClassifier(encoder="builtin", steps=8, hidden=16).fit(texts, [0, 1] * 20)
    assert "The English word vectors know only 0%" in caplog.text
    assert "keep=auto chose" in caplog.text


def undecided(rows):
    rng = random.Random(0)
    return [" ".join(f"word{letter}" for letter in rng.choices("abcdefgh", k=8)) for _ in range(rows)]


@pytest.mark.parametrize(
    ("settings", "weights", "expected"),
    [({}, None, 0.2), ({"class_weight": {True: 4}}, None, 0.5), ({}, [1, 1, 1, 1, 16], 0.8)],
    ids=["auto", "a dict", "sample_weight"],
)
def test_weights_move_the_chances_where_the_text_says_nothing(settings, weights, expected, tiny, tmp_path):
    texts, labels = undecided(1200), [False, False, False, False, True] * 200
    fitted = RationaleClassifier(**settings, **tiny).fit(texts[:1000], labels, sample_weight=weights and weights * 200)
    fitted.save(tmp_path)
    assert load(tmp_path).class_weight == fitted.class_weight
    assert load(tmp_path).predict_proba(texts[1000:])[:, 1].mean() == pytest.approx(expected, abs=0.07)


def test_sample_weight_settles_rows_that_contradict_each_other(tiny):
    texts = [f"{text} {key}" for text, key in zip(undecided(400), ["red", "red", "green", "green"] * 100, strict=True)]
    labels, dev = ["a", "b", "b", "a"] * 100, (["red"] * 9 + ["green"] * 9, ["a"] * 9 + ["b"] * 9)
    fitted = RationaleClassifier(keep=1.0, **tiny).fit(texts, labels, dev=dev, sample_weight=[20, 1] * 200)
    assert fitted.predict(texts).tolist() == ["a", "a", "b", "b"] * 100


def test_no_name_number_or_path_can_be_read_in_the_folder(reviews, tiny, tmp_path):
    signature = " Regards, Perpetua Zbigniew, card 4929 1833 7702 5561, phone 0770090123."
    texts = [text + signature * (row % 10 == 0) for row, text in enumerate(reviews[0][:80])]
    (tmp_path / "private").mkdir()
    (vectors := tmp_path / "private" / "v.txt").write_text("rude 1 0\nkind 0 1\n")
    RationaleClassifier(**tiny | {"vectors": vectors}).fit(texts, reviews[1][:80]).save(tmp_path / "model")
    saved = {path.name: path.read_bytes().lower() for path in (tmp_path / "model").iterdir()}
    assert not any(
        secret in b"".join(saved.values()) for secret in (b"perpetua", b"zbigniew", b"0770090123", b"private")
    )
    assert json.loads(saved["whyword.json"])["params"]["vectors"] == "./v.txt"
    loaded = load(tmp_path / "model")
    assert not any(map(loaded.model_.reader.lexicon.knows, ["4929", "1833", "0770090123"]))
    numbers = loaded.model_.reader.rows(["card 4929", "card 1057"]).batch
    ours, other = loaded.model_.decider.ngrams.features.design(numbers).grams.matrix().toarray()[[1, 2]]
    assert ours.any()
    assert ours.tolist() == other.tolist()


def test_the_defaults_match_tf_idf_on_real_questions(shared):
    train, dev, test = (read_table(shared / "trec" / f"{part}.jsonl") for part in ("train", "dev", "test"))
    fitted = RationaleClassifier().fit(train.texts, train.labels, dev=(dev.texts, dev.labels))
    figures = fitted.evaluate(test.texts, test.labels, aopc=False)
    assert figures["accuracy"] >= 0.894  # whole-text TF-IDF
    assert figures["character_share"] <= 0.5
