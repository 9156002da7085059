"""A model learns to stand in for a teacher, in whatever form that comes, and says how well it does."""

import json
import logging
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from whyword import InputError, RationaleClassifier, RationaleRegressor, load
from whyword.teaching.sources import teacher_of
from whyword.teaching.teacher import BATCH_ROWS


def asked(teacher, texts, regression=False):
    return teacher_of(teacher, regression=regression, device="cpu").ask(texts)


def on_food(texts):
    """A teacher that goes by one sentence, and not by the one that the sample's labels follow."""
    good, bad = ("delicious", "fresh", "tasty", "generous"), ("stale", "bland", "cold", "greasy")
    chances = [0.9 if any(w in text for w in good) else 0.1 if any(w in text for w in bad) else 0.45 for text in texts]
    return [{"eat": chance, "avoid": 1 - chance} for chance in chances]


@pytest.fixture(scope="module")
def pipeline(reviews):
    return make_pipeline(TfidfVectorizer(), LogisticRegression()).fit(reviews[0][:600], reviews[1][:600])


def test_the_stand_in_quotes_what_its_teacher_goes_by(reviews, unseen, tmp_path):
    sizes, stages = [], set()

    def teacher(texts):
        sizes.append(len(texts))
        return on_food(texts)

    model = RationaleClassifier(vectors="corpus", steps=120, hidden=32)
    model.fit(reviews[0][:600], teacher=teacher, progress=lambda state: stages.add(state.stage))
    assert max(sizes) == BATCH_ROWS
    assert {"asking the teacher", "asking the teacher about quotes", "checking with the teacher"} <= stages
    model.save(tmp_path / "model")
    loaded = load(tmp_path / "model")
    assert loaded.verify(model.explain(unseen[0])) == pytest.approx(model.predict_proba(unseen[0]), abs=1e-6)
    assert "stand-in" in (tmp_path / "model" / "README.md").read_text()

    figures, found = loaded.evaluate(unseen[0], teacher=on_food), loaded.explain(unseen[0])
    whole = np.array(asked(on_food, unseen[0]).labels)
    quotes = [" ".join(span.text for span in one.rationale) for one in found]
    assert figures["teacher_agreement"] == figures["accuracy"] == np.mean(loaded.predict(unseen[0]) == whole) > 0.97
    assert figures["teacher_keeps"] == np.mean(asked(on_food, quotes).labels == whole) > 0.97
    assert figures["teacher_loses"] == pytest.approx(np.mean(whole == "eat"), abs=0.03)
    assert min(loaded.held_out_["teacher_agreement"], loaded.held_out_["teacher_keeps"]) > 0.95


def test_every_form_of_one_teacher_gives_the_same_answers(pipeline, unseen, tmp_path):
    texts, classes = unseen[0], pipeline.classes_.tolist()
    chances = pipeline.predict_proba(texts)
    frame = pd.DataFrame(chances, columns=classes)
    table = frame.assign(text=texts, id=range(1000, 1200)).sample(frac=1, random_state=0)
    table.to_csv(tmp_path / "a.csv", index=False)
    table.to_csv(tmp_path / "b.csv", index=False, sep=";", decimal=",")
    table.assign(**{name: table[name].map("{:.4%}".format) for name in classes}).to_csv(tmp_path / "c.csv", index=False)
    records = frame.to_dict("records")
    lines = (json.dumps({"text": text, "probabilities": own}) for text, own in zip(texts, records, strict=True))
    (tmp_path / "d.jsonl").write_text("\n".join(lines))
    ranked = [[{"label": name, "score": own[name]} for name in sorted(own, key=own.get)] for own in records]
    files = sorted(tmp_path.iterdir())
    forms = [pipeline, pipeline.predict_proba, frame, frame[classes[::-1]], frame.to_dict("list"), records, ranked]
    for form in (*forms, [own[-1] for own in ranked], *files):
        answers = asked(form, texts)
        assert answers.classes == classes
        assert answers.chances == pytest.approx(chances, abs=1e-5)
    for form in (chances, chances[:, 1], chances.tolist()):
        assert asked(form, texts).labels == chances.argmax(axis=1).tolist()


@given(st.lists(st.lists(st.floats(0.01, 1), min_size=3, max_size=3), min_size=1, max_size=5))
def test_rounded_probabilities_are_mended_and_keep_their_order(rows):
    chances = (np.array(rows) / np.sum(rows, axis=1, keepdims=True)).round(2)
    answers = asked(chances, [""] * len(rows))
    assert answers.chances.sum(axis=1) == pytest.approx(1)
    assert answers.labels == chances.argmax(axis=1).tolist()


@pytest.mark.parametrize("kind", ["svm", "labels", "table", "background"])
def test_teachers_without_probabilities_or_questions_serve_too(reviews, unseen, tiny, kind):
    texts = reviews[0][:400]
    svm = make_pipeline(TfidfVectorizer(), LinearSVC()).fit(texts, asked(on_food, texts).labels)
    teacher = {"svm": svm, "labels": lambda rows: asked(on_food, rows).labels, "table": on_food(texts)}.get(
        kind, on_food
    )
    options = tiny | ({"background": "avoid", "steps": 80} if kind == "background" else {})
    model = RationaleClassifier(**options).fit(texts, teacher=teacher)
    assert model.score(unseen[0], asked(on_food, unseen[0]).labels) > 0.9
    assert (model.held_out_["teacher_keeps"] is None) == (kind == "table")


def test_a_class_that_the_teacher_never_decides_keeps_its_column(reviews, tiny):
    def teacher(texts):
        return [{name: 0.95 * chance for name, chance in own.items()} | {"ask": 0.05} for own in on_food(texts)]

    model = RationaleClassifier(**tiny).fit(reviews[0][:100], teacher=teacher, dev=reviews[0][100:150])
    assert (model.classes_.tolist(), model.held_out_rows_) == (["ask", "avoid", "eat"], [])
    assert model.held_out_["held_out_rows"] == 49  # One dev row nearly copies a training row.


def test_a_regressor_learns_from_a_regressor(reviews, unseen, tiny):
    texts = reviews[0][:400]
    teacher = make_pipeline(TfidfVectorizer(), Ridge()).fit(texts, [own["eat"] for own in on_food(texts)])
    model = RationaleRegressor(**tiny).fit(texts, teacher=teacher)
    assert model.score(unseen[0], teacher.predict(unseen[0])) > 0.7
    with pytest.raises(InputError, match="RationaleRegressor"):
        RationaleClassifier(**tiny).fit(texts, teacher=teacher)


@pytest.mark.parametrize(
    ("teacher", "message"),
    [
        (make_pipeline(TfidfVectorizer(), LogisticRegression()), "not been fitted"),
        (lambda texts: [[0.5, 0.5]], "1 answers for 40 texts"),
        (lambda texts: [[2.0, -1.0]] * len(texts), "add up to 1"),
        (lambda texts: [[0.9, 0.8]] * len(texts), "several labels"),
        (lambda texts: [[np.nan, 0.5]] * len(texts), "add up to 1"),
        (lambda texts: [[0.9, 0.1]] * len(texts), "0 for every text"),
        (lambda texts: [None] * len(texts), "cannot be learned from"),
        (7, "The teacher is 7"),
    ],
)
def test_an_unusable_teacher_is_refused_with_the_cause(reviews, tiny, teacher, message):
    with pytest.raises(InputError, match=message):
        RationaleClassifier(**tiny).fit(reviews[0][:40], teacher=teacher)


def test_a_hugging_face_classifier_by_folder_and_as_a_pipeline(small_bert, reviews, tiny, caplog):
    from transformers import pipeline

    folder, texts = small_bert("classifier", ["no", "yes"]), [*reviews[0][:59], "the bed " * 100]
    own = pipeline("text-classification", model=str(folder))
    expected = [found["label"] for found in own(texts, truncation=True, max_length=128)]
    assert asked(folder, texts).labels == asked(own, texts).labels == expected
    with caplog.at_level(logging.WARNING, "whyword"):
        model = RationaleClassifier(**tiny).fit(texts, teacher=folder)
    assert "cannot read 1 of the 60 texts whole" in caplog.text
    assert model.held_out_["teacher"] == "./classifier"


def test_the_command_line_opens_no_pickle_and_no_untrained_head(cli, small_bert, pipeline, reviews, tmp_path):
    (tmp_path / "texts.txt").write_text("\n".join(reviews[0][:40]))
    (tmp_path / "model.pkl").write_bytes(pickle.dumps(pipeline))
    pickled = small_bert("pickled", ["no", "yes"])
    (pickled / "model.safetensors").rename(pickled / "pytorch_model.bin")
    cases = {tmp_path / "model.pkl": "pickle", pickled: "safetensors", small_bert("bare"): "no trained classification"}
    for teacher, message in cases.items():
        status, _, said = cli("train", tmp_path / "texts.txt", "--out", tmp_path / "model", "--teacher", teacher)
        assert (status, message in said) == (2, True)


def test_train_and_evaluate_from_a_table_of_probabilities(cli, reviews, tmp_path):
    table, model = tmp_path / "llm.csv", tmp_path / "model"
    pd.DataFrame(on_food(reviews[0][:300])).assign(text=reviews[0][:300], weight=0.5).to_csv(table, index=False)
    command = "train", table, "--out", model, "--teacher", table, "--vectors", "corpus", "--steps", 8
    assert "add up to 1" in cli(*command)[2]
    named = "--teacher-column", "eat", "--teacher-column", "Avoid"
    status, out, _ = cli(*command, *named)
    assert (status, "stand-in for its teacher, llm.csv" in " ".join(out.split())) == (0, True)
    assert json.loads(cli("evaluate", model, table, "--teacher", table, *named, "--json")[1])["teacher_agreement"] > 0.9
    assert cli("explain", model, table, "--out", tmp_path / "report.html")[0] == 0
    assert "stand-in" in (tmp_path / "report.html").read_text()


def test_rows_without_a_text_are_left_out_and_never_asked_about(cli, reviews, tmp_path):
    texts, table, model = reviews[0][:60], tmp_path / "llm.csv", tmp_path / "model"
    pd.DataFrame(on_food(texts)).assign(text=["", *texts[1:-1], " "]).to_csv(table, index=False)
    status, _, said = cli("train", table, "--out", model, "--teacher", table, "--vectors", "corpus", "--steps", 8)
    assert (status, "Left out 2 rows" in said) == (0, True)
    _, out, said = cli("evaluate", model, table, "--teacher", table, "--json")
    assert (json.loads(out)["rows"], "Left out 2 rows without a text" in said) == (58, True)


def test_a_pair_with_one_blank_text_gets_its_own_answer(reviews, tiny):
    pairs, seen = [(text, "Why?") for text in reviews[0][:60]] + [("", "The bread was fresh.")], []

    def teacher(rows):
        seen.extend(map(tuple, rows))
        return ["long" if len(first) > 140 else "short" for first, _ in rows]

    RationaleClassifier(**tiny).fit(pairs, teacher=teacher)
    assert seen[: len(pairs)] == pairs


def test_the_authors_game_learns_from_a_teacher_too(reviews, tiny):
    """Its predictor also learns the classifier's decisions, which are classes and not probabilities."""
    model = RationaleClassifier(preset="paper", reward="authors", **tiny).fit(reviews[0][:80], teacher=on_food)
    assert model.history_[-1]["stage"] == "game"
    assert 0 < model.history_[-1]["losses"]["predictor"] < 2


def test_a_table_of_numbers_is_read_as_regression_labels_are(tmp_path):
    table, texts = tmp_path / "prices.csv", ["a small flat", "a large house"]
    table.write_text("text;price\na small flat;950\na large house;1,200\n")
    with pytest.raises(InputError, match="decimals or thousands"):
        asked(table, texts, regression=True)
    table.write_text("text;price\na small flat;950,5\na large house;1,200\n")
    assert asked(table, texts, regression=True).labels == [950.5, 1.2]


def test_the_decimal_option_reaches_a_teachers_own_table(cli, reviews, tmp_path):
    texts = list(dict.fromkeys(reviews[0]))[:60]
    pd.DataFrame({"text": texts}).to_csv(tmp_path / "rows.csv", index=False)
    pd.DataFrame({"text": texts, "price": [f"1,{200 + row}" for row in range(60)]}).to_csv(
        tmp_path / "prices.csv", index=False
    )
    train = "train", tmp_path / "rows.csv", "--teacher", tmp_path / "prices.csv", "--out", tmp_path / "model"
    options = "--regression", "--vectors", "corpus", "--steps", 4
    assert "--decimal" in cli(*train, *options)[2]
    assert cli(*train, *options, "--decimal", ".")[0] == 0
    assert 1200 < load(tmp_path / "model").predict(texts).mean() < 1260
