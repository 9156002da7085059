"""A line about each class is enough to train, alone or with labels and a teacher, and no guess passes for a measure."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whyword import InputError, RationaleClassifier, RationaleRegressor, load, read_table
from whyword.sample import hotel_findings

ABOUT = {"sport": "games, teams and athletes", "food": "cooking and eating", "money": "banks and finance"}
FAST = {"encoder": "ngrams"}


@pytest.fixture(scope="module")
def described(topics):
    return RationaleClassifier(steps=20, hidden=16).fit(topics(150, 0)[0], descriptions=ABOUT)


def test_descriptions_alone_teach_the_classes(described, topics):
    assert described.classes_.tolist() == sorted(ABOUT)
    assert described.score(*topics(150, 0, seed=1)) > 0.9


def test_a_class_that_holds_most_texts_keeps_them(topics):
    rows = [own for row, own in enumerate(zip(*topics(450, 0), strict=True)) if own[1] == "money" or row % 15 < 3]
    texts, labels = map(list, zip(*rows, strict=True))
    model = RationaleClassifier(steps=20, hidden=16).fit(texts, descriptions=ABOUT)
    assert labels.count("money") > 0.7 * len(labels)
    assert model.score(texts, labels) > 0.8  # Even shares would leave it at 0.62 or less.


def test_guesses_are_never_reported_as_accuracy(described, tmp_path):
    figures = described.held_out_
    assert not [key for key, value in figures.items() if ("accuracy" in key or "valid" in key) and value is not None]
    assert (figures["train_rows"], figures["held_out_rows"], described.history_) == (0, 0, [])
    for aim in ({"accuracy": 0.9}, {"recall": {"food": 0.9}}):
        with pytest.raises(InputError, match="label"):
            described.explain(["some soup"], **aim)
    described.save(tmp_path / "model")
    assert "accuracy is not known" in (tmp_path / "model" / "README.md").read_text()


@settings(max_examples=15)
@given(st.lists(st.lists(st.sampled_from(["soup", "bank", "coach", "the", ".", "\n"]), min_size=1).map(" ".join)))
def test_it_keeps_the_promises(described, texts):
    found = described.explain(texts)
    assert described.verify(found) == pytest.approx(described.predict_proba(texts), abs=1e-5)
    assert [described.explain([text])[0].rationale for text in texts] == [own.rationale for own in found]


def test_guessed_rows_can_be_labelled_next_and_evaluated_on(described, topics):
    texts, labels = topics(150, 0)
    assert len(described.next_rows(texts, 10)) == 10
    assert not described.evaluate(texts, labels, aopc=False)["training_rows"]


@pytest.mark.parametrize("count", [0, 1, 5, 9, 12, 60])
def test_any_number_of_labels_joins_them(topics, count):
    texts, labels = topics(150, 0)
    model = RationaleClassifier(**FAST).fit(texts, labels[:count] + [None] * (150 - count), descriptions=ABOUT)
    assert model.score(*topics(150, 0, seed=1)) > 0.8
    assert (model.held_out_["accuracy"] is not None) == (count >= 10)


def test_a_dev_set_measures_a_model_without_labels(topics):
    texts, labels = topics(40, 0, seed=5)
    model = RationaleClassifier(**FAST).fit(topics(150, 0)[0], descriptions=ABOUT, dev=(texts, labels))
    counted = [[own[row] for row in model.dev_rows_] for own in (texts, labels)]
    assert model.held_out_["accuracy"] == pytest.approx(model.score(*counted))
    assert sum(curve["count"] for curve in model.held_out_["recall_curves"].values()) == len(counted[0])


def test_labels_win_over_descriptions(topics):
    texts, labels = topics(300, 0)
    swapped = ABOUT | {"sport": ABOUT["food"], "food": ABOUT["sport"]}
    model = RationaleClassifier(**FAST).fit(texts, labels[:150] + [None] * 150, descriptions=swapped)
    assert model.score(*topics(150, 0, seed=1)) > 0.9


def test_a_class_may_have_no_labelled_row_or_no_description(topics):
    texts, labels = topics(240, 0)
    known = [label if row < 45 and label != "food" else None for row, label in enumerate(labels)]
    model = RationaleClassifier(steps=20, hidden=16).fit(texts, known, descriptions={"food": "", "SPORT": "games"})
    assert model.classes_.tolist() == ["food", "money", "sport"]
    assert model.score(*topics(150, 0, seed=1)) > 0.85


@pytest.mark.parametrize("unseen", ["food", "sport"])
def test_a_class_without_a_labelled_row_survives_sample_weights(topics, unseen):
    texts, labels = topics(240, 0)
    known = [label if row < 45 and label != unseen else None for row, label in enumerate(labels)]
    model = RationaleClassifier(**FAST).fit(texts, known, descriptions=ABOUT, sample_weight=[1.0, 2.0] * 120)
    assert model.score(*topics(150, 0, seed=1)) > 0.7


def test_a_few_rows_that_happen_to_agree_do_not_rule_the_encoder_out(topics):
    texts, labels = topics(150, 0)
    model = RationaleClassifier(steps=20, hidden=16).fit(texts, labels[:15] + [None] * 135, descriptions=ABOUT)
    assert set(model.held_out_["cross_validated"].values()) == {1.0}
    assert model.held_out_["reading"] == "frozen, self-trained"


def test_a_teacher_labels_only_what_no_person_did(topics):
    texts, labels = topics(240, 0)
    words = [{word.strip(".") for text in texts[first::3] for word in text.split()} for first in range(3)]
    money, asked = words[2] - words[0], []

    def teacher(rows):
        """It takes all food for sport."""
        asked.extend(rows)
        return [
            {"money": 0.9, "sport": 0.1} if money & set(row.strip(".").split()) else {"money": 0.2, "sport": 0.8}
            for row in rows
        ]

    known = [label if label == "food" else None for label in labels[:200]]
    about = {"weather": "rain, snow and wind"}
    model = RationaleClassifier(**FAST).fit(
        texts[:200], known, teacher=teacher, unlabelled=texts[200:], descriptions=about
    )
    vouched = {text for text, label in zip(texts, known, strict=False) if label}
    assert vouched.isdisjoint(asked)
    assert set(texts[200:]) - vouched <= set(asked)
    assert model.classes_.tolist() == ["food", "money", "sport", "weather"]
    assert model.score(texts[:200], labels[:200]) > 0.9
    with pytest.raises(InputError, match="the teacher answers"):
        RationaleClassifier(**FAST).fit(texts, [1, 2] * 10 + [None] * 220, teacher=teacher)


@pytest.mark.parametrize("by_aspect", [False, True])
def test_several_labels_need_some_labelled_rows(by_aspect):
    rows = hotel_findings(200)
    texts, labels = (
        [row["text"] for row in rows],
        [row["aspects"] if by_aspect else list(row["aspects"]) for row in rows],
    )
    about = {next(iter(next(filter(None, labels)))): "one of them", "parking: bad" if by_aspect else "parking": "cars"}
    with pytest.raises(InputError, match="Label 10 rows or more"):
        RationaleClassifier(**FAST).fit(texts, labels[:5] + [None] * 195, descriptions=about)
    model = RationaleClassifier(**FAST).fit(texts, labels[:120] + [None] * 80, descriptions=about)
    assert "parking" in model.model_.decider.target.questions
    without = RationaleClassifier(**FAST).fit(texts, labels[:120] + [None] * 80)
    better, plain = (own.evaluate(texts[120:], labels[120:], aopc=False)["micro_f1"] for own in (model, without))
    assert better > plain - 0.05


def test_a_background_can_be_described(topics):
    texts, labels = topics(150, 0)
    model = RationaleClassifier(background="food", **FAST).fit(texts, descriptions=ABOUT)
    assert model.score(texts, labels) > 0.8
    assert all(bool(own.rationale) == (own.label != "food") for own in model.explain(texts))


@pytest.mark.parametrize(
    ("descriptions", "rows", "said"),
    [
        (["sport", "food"], 30, "must be a dict"),
        ({}, 30, "must be a dict"),
        ({"sport": "games"}, 30, "only the class"),
        ({"sport": 1, "food": ""}, 30, "a string or None"),
        ({"sport": "", "Sport ": ""}, 30, "twice"),
        (ABOUT, 5, "Too few rows"),
    ],
)
def test_what_cannot_be_used_is_refused(topics, descriptions, rows, said):
    with pytest.raises(InputError, match=said):
        RationaleClassifier().fit(topics(rows, 0)[0], descriptions=descriptions)


def test_numbers_and_pairs_need_labels(topics):
    texts = topics(30, 0)[0]
    for model, rows in (
        (RationaleRegressor(), texts),
        (RationaleClassifier(), list(zip(texts, texts[::-1], strict=True))),
    ):
        with pytest.raises(InputError, match="need labels"):
            model.fit(rows, descriptions=ABOUT)


def test_the_command_shows_shares_quotes_and_what_to_do(cli, topics, tmp_path):
    (tmp_path / "texts.csv").write_text("text\n" + "\n".join(topics(90, 0)[0]))
    (tmp_path / "about.json").write_text(json.dumps(ABOUT))
    options = "--descriptions", tmp_path / "about.json", "--cache", tmp_path / "cache", "--steps", 8
    status, out, _ = cli("train", tmp_path / "texts.csv", "--out", tmp_path / "model", *options)
    said = " ".join(out.split())
    assert (status, "accuracy is not known" in said, "whyword label" in said) == (0, True, True)
    assert all(f'% {name} "' in said for name in ABOUT)
    assert "accuracy from" not in said
    assert any((tmp_path / "cache").iterdir())
    assert load(tmp_path / "model").score(*topics(90, 0, seed=1)) > 0.85
    status, _, err = cli("explain", tmp_path / "model", tmp_path / "texts.csv", "--accuracy", 0.9)
    assert (status != 0, "label" in err) == (True, True)


def test_news_is_sorted_from_a_line_about_each_topic(shared):
    train, dev = (read_table(shared / "ag_news" / f"{part}.jsonl") for part in ("train", "dev"))
    about = json.loads((shared / "descriptions.json").read_text())["ag_news"]
    model = RationaleClassifier(steps=20).fit(train.texts[:600], descriptions=about)
    assert np.mean(model.predict(dev.texts[:300]) == dev.labels[:300]) > 0.8


def test_thirty_labels_choose_neither_a_passage_nor_a_shortcut_by_luck(shared):
    train, dev = (read_table(shared / "yelp_hat" / f"{part}.jsonl") for part in ("train", "dev"))
    about = {"negative": "a bad review", "positive": "a good review"}
    model = RationaleClassifier().fit(train.texts[:200], train.labels[:30] + [None] * 170, descriptions=about)
    assert (model.held_out_["kind"], model.model_.decider.screen) == ("anywhere", None)
    assert model.score(dev.texts, dev.labels) > 0.9
