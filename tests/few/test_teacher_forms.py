"""A teacher's decisions are what it predicts, in whatever form it answers. Nothing here trains."""

import json
from functools import partial
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, LinearSVC

from whyword import InputError, RationaleClassifier
from whyword.cli.teachers import open_teacher
from whyword.model.targets import Classes
from whyword.settings import Settings
from whyword.teaching.answers import Habits
from whyword.teaching.forms import Said
from whyword.teaching.sources import teacher_of
from whyword.teaching.taught_rows import prepare_taught
from whyword.teaching.teacher import BATCH_ROWS

CLASSES = ["food", "money", "sport"]


@pytest.fixture(scope="module")
def rows(topics):
    pairs = dict(zip(*topics(90, 0), strict=True))
    return list(pairs), list(pairs.values())


def made(teacher):
    return teacher_of(teacher, regression=False, device="cpu")


def taught(teacher, texts, **options):
    options |= {"settings": Settings(), "progress": None, "kind": Classes, "seed": 0}
    return prepare_taught(texts, None, made(teacher), **options)


def learns(data, decisions):
    """Whether the labels, the held-out labels and the chances are all these decisions."""
    learned = (
        data.labels + data.dev_labels
        if data.chances is None
        else [data.target.classes[code] for code in data.chances.argmax(1)]
    )
    return [*learned, *data.labels, *data.dev_labels] == [decisions[row] for row in (data.trained + data.held_out) * 2]


def test_a_threshold_of_the_teachers_own_decides(reviews):
    texts, labels = reviews[0][:200], reviews[1][:200]
    model = make_pipeline(TfidfVectorizer(), FixedThresholdClassifier(LogisticRegression(), threshold=0.35))
    plain, decided = model.fit(texts, labels).predict_proba(texts)[:, 1], model.predict(texts).tolist()
    assert np.mean(model.classes_[(plain > 0.5) * 1] != decided) > 0.1
    teacher = made(model)
    assert teacher.ask(texts).labels == decided
    data = taught(teacher, texts)
    assert learns(data, decided)
    assert (np.diff(data.chances[plain[data.trained].argsort(), 1]) >= 0).all()  # The order of the scores is kept,
    assert teacher.ask(data.rows[:1]).chances == pytest.approx(data.chances[:1])  # and later answers are alike.


@pytest.mark.parametrize("kind", [SVC(decision_function_shape="ovo"), LinearSVC(), KNeighborsClassifier(4)], ids=str)
def test_an_estimators_decisions_are_what_it_predicts(rows, topics, kind):
    model, texts = make_pipeline(TfidfVectorizer(), kind).fit(*rows), topics(90, 0, seed=1)[0]
    assert learns(taught(model, texts), model.predict(texts).tolist())


@given(
    st.lists(st.tuples(st.integers(0, 2), st.lists(st.integers(0, 3), min_size=3, max_size=3).filter(any)), max_size=9)
)
def test_the_chances_agree_with_any_decisions(answers):
    said = [Said(label, dict(enumerate(np.divide(own, sum(own)).tolist()))) for label, own in answers]
    habits = Habits()
    for _ in range(2):
        found = habits.read(said)
        assert (
            found.labels == found.over([0, 1, 2]).reshape(-1, 3).argmax(axis=1).tolist() == [own[0] for own in answers]
        )
        assert found.over([0, 1, 2]).reshape(-1, 3).sum(axis=1) == pytest.approx(1)
        habits.learn(said, [], exact=False)


@pytest.mark.parametrize("named", [True, False])
def test_setfit_has_its_names_in_labels(rows, named):
    def codes(texts):
        return torch.tensor([CLASSES.index(rows[1][rows[0].index(text)]) for text in texts])

    model = SimpleNamespace(
        labels=CLASSES,
        predict=lambda texts: [CLASSES[code] for code in codes(texts)] if named else codes(texts),
        predict_proba=lambda texts: (3 * torch.eye(3)[codes(texts)]).softmax(dim=1),
    )
    data = taught(model, rows[0])
    assert (data.target.classes, learns(data, rows[1]), data.chances is None) == (CLASSES, True, False)


FORMS = {
    "top class": lambda label: {"label": label, "score": 0.9},
    "top class in a list": lambda label: [{"label": label, "score": 0.9}],
    "unsure": lambda label: {"label": label, "confidence": 0.2, "reason": "It says so."},
    "no confidence": lambda label: {"label": label},
    "json": lambda label: json.dumps({"answer": label, "confidence": 0.7}),
    "tuple": lambda label: (label, 0.6),
    "list of one": lambda label: [label],
    "zero-shot": lambda label: {
        "sequence": "...",
        "labels": sorted(CLASSES, key=label.__ne__),
        "scores": [0.5, 0.3, 0.2],
    },
}


@pytest.mark.parametrize("form", FORMS)
def test_a_label_serves_with_or_without_its_confidence(rows, form):
    answers = {text: FORMS[form](label) for text, label in zip(*rows, strict=True)}
    teacher = made(lambda texts: list(map(answers.get, texts)))
    assert teacher.ask(rows[0][:1]).labels == rows[1][:1]
    data = taught(teacher, rows[0])
    assert (data.target.classes, learns(data, rows[1])) == (CLASSES, True)
    assert data.chances is None or teacher.ask(data.rows[:1]).over(CLASSES) == pytest.approx(data.chances[:1])


TABLES = {
    "labels": lambda own: {"label": own},
    "any name": lambda own: {"team": own},
    "score": lambda own: {"label": own, "score": np.linspace(0.1, 1, len(own))},
    "some confidences": lambda own: {"category": own, "confidence": [None, *["90%"] * (len(own) - 1)], "urgent": 1},
    "confidence in words": lambda own: {"llm_label": own, "confidence": "high", "true_label": "other"},
    "prediction": lambda own: {"label": "other", "prediction": own},
    "zero-shot": lambda own: pd.DataFrame(map(FORMS["zero-shot"], own)).drop(columns="sequence").to_dict("list"),
    "beside a person's": lambda own: {"label": "other", **{name: 0.1 + 0.7 * (own == name) for name in CLASSES}},
}


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
@pytest.mark.parametrize("form", TABLES)
def test_a_table_of_labels_serves(rows, tmp_path, form, suffix):
    frame, path = pd.DataFrame({"text": rows[0], **TABLES[form](np.array(rows[1]))}), tmp_path / f"llm.{suffix}"
    frame.to_csv(path, index=False) if suffix == "csv" else frame.to_json(path, orient="records", lines=True)
    for teacher in (path, frame) if form in ("labels", "score", "prediction", "zero-shot") else (path,):
        data = taught(teacher, rows[0])
        assert (data.target.classes, learns(data, rows[1])) == (CLASSES, True)


def test_a_score_that_may_be_one_classs_chance_is_not_guessed_at(rows, tmp_path):
    texts, path, chances = rows[0][:40], tmp_path / "llm.csv", np.linspace(0.02, 0.98, 40)

    def labels(*columns):
        return open_teacher(str(path), list(columns), str(path), {}, regression=False, device="cpu").ask(texts).labels

    pd.DataFrame({"text": texts, "label": np.where(chances > 0.3, "a", "b"), "score": chances}).to_csv(
        path, index=False
    )
    assert labels() == np.where(chances > 0.3, "a", "b").tolist()
    pd.DataFrame({"text": texts, "label": ["a", "b"] * 20, "score": chances}).to_csv(path, index=False)
    with pytest.raises(InputError, match="--teacher-column"):
        labels()
    assert labels("label") == labels("label", "score") == ["a", "b"] * 20
    assert labels("score") == [0] * 20 + [1] * 20


@pytest.mark.parametrize(
    ("cell", "message"),
    [("", "no answer for 1 of"), ("['food', 'money']", "line 3: .*several"), ("food;money", "several")],
)
def test_an_odd_cell_of_a_table_is_named(rows, tmp_path, cell, message):
    pd.DataFrame({"text": rows[0], "label": [rows[1][0], cell, *rows[1][2:]]}).to_csv(tmp_path / "a.csv", index=False)
    with pytest.raises(InputError, match=message):
        taught(tmp_path / "a.csv", rows[0])


@pytest.mark.parametrize("form", [str, FORMS["top class"]], ids=["bare", "scored"])
def test_spellings_are_merged_as_those_of_labels_are(rows, form):
    answers = {
        text: f"{label.title()}." if row % 4 == 0 else label
        for row, (text, label) in enumerate(zip(*rows, strict=True))
    }
    teacher = made(lambda texts: [form(answers[text]) for text in texts])
    data = taught(teacher, rows[0])
    assert (data.target.classes, learns(data, rows[1]), "as one class" in data.notices[0]) == (CLASSES, True, True)
    assert teacher.ask(rows[0][:1]).labels == rows[1][:1]
    assert len(taught(teacher, rows[0], exact_labels=True).target.classes) == 6


@pytest.mark.parametrize("kind", [LinearSVC(), LogisticRegression()], ids=str)
def test_an_estimator_of_several_labels_is_refused(rows, kind):
    model = make_pipeline(TfidfVectorizer(), OneVsRestClassifier(kind))
    with pytest.raises(InputError, match="several labels"):
        taught(model.fit(rows[0], pd.get_dummies(rows[1]).to_numpy(int)), rows[0])


@pytest.mark.parametrize(
    "answer", [None, "", ["a", "b"], [0.9, 0.8], {"a": 0.2, "b": 0.1}, {"label": "a", "score": 85}]
)
def test_an_unusable_teacher_is_refused_on_its_first_batch(answer):
    asked = []
    with pytest.raises(InputError, match="teacher"):
        taught(lambda texts: asked.extend(texts) or [answer] * len(texts), ["A text."] * 300)
    assert len(asked) == BATCH_ROWS


def test_a_teacher_that_fails_on_the_quotes_costs_two_figures_and_no_more(model, unseen, caplog):
    known = dict(zip(*unseen[:2], strict=True))
    figures = model.evaluate(unseen[0][:20], teacher=lambda texts: [known[text] for text in texts])
    assert (figures["teacher_agreement"], figures["teacher_keeps"]) == (figures["accuracy"], None)
    assert "could not be asked" in caplog.text


@pytest.mark.parametrize("kind", ["roberta", "xlnet"])
def test_a_classifier_whose_tokenizer_states_no_length(small_bert, rows, tmp_path, kind):
    from transformers import AutoConfig, AutoModelForSequenceClassification, AutoTokenizer, TextClassificationPipeline

    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2}
    sizes = sizes | {"max_position_embeddings": 40} if kind == "roberta" else {"d_model": 8, "n_layer": 1, "n_head": 2}
    network = AutoModelForSequenceClassification.from_config(AutoConfig.for_model(kind, vocab_size=500, **sizes))
    tokenizer = AutoTokenizer.from_pretrained(small_bert("classifier", CLASSES))
    network.save_pretrained(tmp_path), tokenizer.save_pretrained(tmp_path)
    texts, subclass = [*rows[0][:3], "the bed " * 40], type("Mine", (TextClassificationPipeline,), {})
    for teacher in map(made, (tmp_path, subclass(model=network.eval(), tokenizer=tokenizer, device="cpu"))):
        assert teacher.ask(texts).chances.shape == (4, 2)
        assert (teacher.too_long(texts) is None) == (kind == "xlnet")


def test_a_zero_shot_pipeline_serves_once_it_has_its_classes(small_bert, rows):
    from transformers import pipeline

    folder, texts = str(small_bert("nli", ["contradiction", "entailment"])), rows[0][:4]
    made_with = partial(pipeline, "zero-shot-classification", folder)
    bare, ready = made_with(), made_with(candidate_labels=CLASSES)
    expected = [found["labels"][0] for found in ready(texts)]
    assert (
        made(ready).ask([*texts, ""]).labels[:4] == made(lambda own: bare(own, CLASSES)).ask(texts).labels == expected
    )
    with pytest.raises(InputError, match="candidate_labels"):
        made(bare)


def test_a_device_that_is_not_there_gets_our_message(rows, tmp_path):
    with pytest.raises(InputError, match="device 'cuda:99' is not available"):
        RationaleClassifier(device="cuda:99").fit(rows[0], teacher=tmp_path)
