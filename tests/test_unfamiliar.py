"""The mark on texts that are unlike the training texts."""

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from whyword import RationaleClassifier, RationaleRegressor, load, read_table
from whyword.explanation import Explanation

STRANGERS = [
    "The compiler crashes when a generic function returns a closure, and it prints no message for the user at all.",
    "Der Anbieter darf diesen Vertrag jederzeit ohne Angabe von Gründen kündigen, und haftet nicht für Schäden.",
    "Rats were given the drug for six weeks, and their behaviour in the forced swim test was scored by two observers.",
    "Shares fell sharply on Monday after the central bank raised its rate, and oil prices rose for the third day.",
    "My loan servicer reported a late payment to the credit bureau although I had paid, and will not correct this.",
]
QUICK = {"vectors": "corpus", "encoder": "ngrams"}


@pytest.fixture(scope="module")
def quick(reviews):
    return RationaleClassifier(**QUICK, ignore=["Grand Plaza", "zebra"]).fit(reviews[0][:300], reviews[1][:300])


def marks(model, texts, **options):
    return [found.unfamiliar for found in model.explain(texts, **options)]


def measures(model, texts):
    own = model.model_.familiarity.centroids
    return np.column_stack(own.measures(model.model_.reader.rows(texts).batch))


def test_strangers_are_marked_and_few_of_its_own_kind_also_once_saved_or_exported(quick, unseen, tmp_path):
    texts = STRANGERS + unseen[0]
    found = marks(quick, texts)
    assert (all(found[:5]), 0.01 <= np.mean(found[5:]) <= 0.09) == (True, True)
    for write in (quick.save, quick.export):
        write(tmp_path / write.__name__)
        assert marks(load(tmp_path / write.__name__), texts) == found


@given(st.data())
def test_the_mark_depends_on_its_text_alone_and_not_on_ignored_text(quick, unseen, data):
    texts = data.draw(st.lists(st.sampled_from(unseen[0][:9] + STRANGERS) | st.text(max_size=30), min_size=1))
    together = measures(quick, texts)
    assert np.array_equal(together, np.vstack([measures(quick, [text]) for text in texts]))
    padded = [f"{ignored} {unseen[0][0]}" for ignored in ("Grand Plaza", "zebra " * 50)]
    assert np.array_equal(measures(quick, padded), measures(quick, unseen[0][:1] * 2))


def test_predict_and_verify_do_not_work_it_out(quick, monkeypatch):
    monkeypatch.delattr("whyword.model.familiarity.Centroids.measures")
    assert len(quick.predict(STRANGERS)) == len(quick.verify([["Our host was kind."]] * 5))


def test_any_aim_sends_strangers_and_texts_without_a_word_for_review(quick, unseen):
    texts = [STRANGERS[0], "???", "<br>", " ", "zebra", unseen[0][0]]
    assert {(own.review, own.review_reason) for own in quick.explain(texts)} == {(None, None)}
    for aim in ({"accuracy": 0.5}, {"recall": {unseen[1][0]: 0.5}}):
        found = quick.explain(texts, **aim)
        assert [own.review_reason for own in found] == ["unfamiliar", *["empty"] * 4, None]
        assert [Explanation.from_dict(own.to_dict()) for own in found] == found


def test_a_file_of_strangers_gets_one_notice_however_it_is_cut_up(cli, quick, unseen, tmp_path, caplog, monkeypatch):
    quick.explain(unseen[0] + [""] * 200)
    assert "unfamiliar" not in caplog.text
    quick.explain(STRANGERS * 2)
    assert caplog.text.count("10 of these 10 texts (100%) are unfamiliar") == 1
    for _ in range(3):
        assert quick.explain({"text": STRANGERS * 4})["unfamiliar"] == [True] * 20
    assert caplog.text.count("are unfamiliar") == 2
    monkeypatch.setattr("whyword.model.trained.CHUNK_ROWS", 7)
    quick.save(tmp_path / "model")
    (tmp_path / "in.txt").write_text("\n".join(STRANGERS * 6))
    said = cli("explain", tmp_path / "model", tmp_path / "in.txt", "--format", "lines")[2]
    assert (said.count("are unfamiliar"), "30 of these 30" in said) == (1, True)


@pytest.mark.parametrize("form", ["jsonl", "eraser", "label-studio", "prodigy", "displacy", "csv", "html"])
def test_every_format_has_the_mark_without_an_aim(cli, model_folder, tmp_path, form):
    data = tmp_path / "in.jsonl"
    data.write_text(json.dumps({"text": STRANGERS[0], "annotation_id": "a", "docid": "a"}))
    mark = {"csv": "unfamiliar,rationale", "html": ">unfamiliar<"}.get(form, '"unfamiliar": true')
    assert mark in cli("explain", model_folder, data, "--as", form)[1]


def test_a_users_columns_keep_their_names_unless_we_write_the_same(cli, model_folder, tmp_path):
    data = tmp_path / "in.jsonl"
    data.write_text(json.dumps({"text": STRANGERS[0], "review_reason": "spam", "unfamiliar": "no"}))
    record = json.loads(cli("explain", model_folder, data)[1])
    assert (record["review_reason"], record["unfamiliar"], record["input_unfamiliar"]) == ("spam", True, "no")
    record = json.loads(cli("explain", model_folder, data, "--accuracy", 0.5)[1])
    assert (record["review_reason"], record["input_review_reason"]) == ("unfamiliar", "spam")


def test_older_models_say_nothing():
    folders = [path.parent for path in (Path(__file__).parent / "released" / "format-3").rglob("whyword.json")]
    (found,) = next(own for own in map(load, folders) if own.model_.reader.task.name == "text").explain(STRANGERS[:1])
    assert (found.unfamiliar, "unfamiliar" in found.to_dict()) == (None, False)


def test_numbers_pairs_and_unlabelled_rows_count_too(reviews, unseen):
    texts, labels = reviews[0][:100], reviews[1][:100]
    numbers = RationaleRegressor(**QUICK).fit(texts, [float(label == labels[0]) for label in labels])
    pairs = RationaleClassifier(**QUICK).fit(list(zip(texts, texts[::-1], strict=True)), labels)
    assert marks(numbers, [STRANGERS[0], unseen[0][0]]) == [True, False]
    assert marks(pairs, [tuple(STRANGERS[:2]), tuple(unseen[0][:2])]) == [True, False]
    rng, words = np.random.default_rng(0), STRANGERS[0].split()
    more = [" ".join(rng.choice(words, 25)) for _ in range(65)]
    wider = RationaleClassifier(**QUICK).fit(texts, labels, unlabelled=more[:60])
    assert (sum(marks(wider, more[60:])) <= 1, all(marks(numbers, more[60:]))) == (True, True)


def test_no_centroid_stands_for_one_text_or_knows_its_words(reviews):
    lone = "Mrs Quibblesworth hated the trampoline."
    model = RationaleClassifier(**QUICK).fit(reviews[0][:60] + [lone] * 9, reviews[1][:60] + ["odd"] * 9)
    words, vector, *_ = measures(model, [lone])[0]
    assert (words < 0.3, vector < 0.9, measures(model, ["Quibblesworth trampoline"])[0, 2]) == (True, True, 0)


def test_texts_of_numbers_alone_and_a_few_repeated_ones_can_be_learned():
    for texts in (
        [f"#{row % 2}{'/1' * row}" for row in range(20)],
        ["good day", "bad night", "good one", "bad two"] * 5,
    ):
        model = RationaleClassifier(**QUICK).fit(texts, [0, 1] * 10)
        assert marks(model, [texts[0], STRANGERS[0]]) == [False, True]
        assert not model.model_.familiarity.centroids.centre.any()


def test_a_real_job_tells_its_own_texts_from_those_of_others(shared):
    def texts(name, part):
        return read_table(shared / name / f"{part}.jsonl", text="text", labelled=False).texts[:300]

    train = read_table(shared / "yelp_hat" / "train.jsonl")
    model = RationaleClassifier(**QUICK).fit(train.texts, train.labels)
    assert np.mean(marks(model, texts("yelp_hat", "test"))) <= 0.07
    assert min(np.mean(marks(model, texts(name, "test"))) for name in ("issues", "screening", "gnad")) >= 0.95
