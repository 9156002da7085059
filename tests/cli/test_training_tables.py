"""Training remembers a table's columns of text, and counts the dev labels that it lacks as misses."""

import json

import pandas as pd
import pytest

from whyword import RationaleClassifier, audit, load, read_table
from whyword.sample import hotel_findings

QUICK = {"vectors": "corpus", "encoder": "ngrams"}
FLAGS = "--vectors", "corpus", "--encoder", "ngrams"


@pytest.fixture
def frame(reviews):
    titles, _, bodies = zip(*(text.partition(". ") for text in reviews[0][:80]), strict=True)
    return pd.DataFrame({"title": titles, "body": [None, *bodies[1:]], "label": reviews[1][:80]})


@pytest.mark.parametrize("taught", [False, True])
def test_train_remembers_its_columns(cli, frame, tmp_path, taught):
    data, answers, out = tmp_path / "data.csv", tmp_path / "answers.csv", tmp_path / "model"
    frame.to_csv(data, index=False)
    frame[::-1].to_csv(answers, index=False)
    teacher = ("--teacher", answers) * taught
    assert cli("train", data, "--text", "title", "--text", "body", "--out", out, *FLAGS, *teacher)[0] == 0
    texts = [json.loads(line)["text"] for line in cli("explain", out, data)[1].splitlines()]
    assert texts[:2] == [frame.title[0], f"{frame.title[1]}\n\n{frame.body[1]}"]
    assert json.loads(cli("evaluate", out, data, "--json", *teacher)[1])["training_rows"] == 80


def test_python_joins_them_in_a_frame(frame, tmp_path):
    frame.to_csv(tmp_path / "data.csv", index=False)
    table = read_table(tmp_path / "data.csv", text=["title", "body"])
    model, two = RationaleClassifier(**QUICK, ignore=["Acme"]).fit(table.texts, table.labels), frame[["body", "title"]]
    assert model.explain(two) == model.explain(frame) == model.explain(table.texts)
    assert model.predict(two).tolist() == model.predict(table.texts).tolist()
    assert model.evaluate(frame, frame.label, aopc=False)["training_rows"] == 80
    assert audit(model, frame, frame.label, quick=True).rows == 80


@pytest.mark.parametrize("background", [(), ("--background", "happy")])
def test_a_dev_class_that_training_lacks_counts_as_a_miss(cli, reviews, tmp_path, background):
    rows = pd.DataFrame({"text": reviews[0][:140], "label": reviews[1][:140]})
    rows[:100].to_csv(tmp_path / "train.csv", index=False)
    figures = []
    for dev in (rows[100:130], pd.concat([rows[100:130], rows[130:].assign(label="rare")])):
        dev.to_csv(tmp_path / "dev.csv", index=False)
        files = tmp_path / "train.csv", "--dev", tmp_path / "dev.csv", "--out", tmp_path / "model"
        status, _, said = cli("train", *files, *FLAGS, *background)
        assert status == 0
        figures.append(load(tmp_path / "model").held_out_)
    assert "No training row has the labels 'rare'" in said
    assert figures[1]["held_out_rows"] == 40
    for name in ("accuracy", "full_text_accuracy", "baseline_accuracy"):
        assert figures[1][name] == pytest.approx(figures[0][name] * 30 / 40)
    found, last = load(tmp_path / "model").explain(dev["text"]), figures[1]["trade_off"][-1]
    right = [own.label == truth for own, truth in zip(found, dev["label"], strict=True) if not own.unfamiliar]
    assert (last["accuracy"], last["decided"]) == pytest.approx((sum(right) / len(right), len(right) / 40))


@pytest.mark.parametrize("form", [list, dict])
def test_so_does_one_of_several(caplog, form):
    rows = hotel_findings(160, seed=1)
    texts, known = [row["text"] for row in rows], [row["aspects"] for row in rows]
    labels = [form(own | {"rare": "bad"} if row >= 150 else own) for row, own in enumerate(known)]
    model = RationaleClassifier(**QUICK).fit(texts[:120], labels[:120], dev=(texts[120:], labels[120:]))
    assert "in 10 dev rows" in caplog.text
    ours, true = (
        {(row, name, form is list or own[name]) for row in model.dev_rows_ for own in [given[row]] for name in own}
        for given in (model.predict(texts[120:]), labels[120:])
    )
    assert model.held_out_["accuracy"] == pytest.approx(2 * len(ours & true) / (len(ours) + len(true)))
    assert model.held_out_["trade_off"][-1]["accuracy"] <= 30 / 40


def test_a_rationale_may_be_the_whole_text(reviews):
    """The complements then have no word to learn from."""
    model = RationaleClassifier(**QUICK, keep=1.0).fit(reviews[0][:60], reviews[1][:60])
    assert model.held_out_["share"] == pytest.approx(1, abs=0.02)


def test_train_takes_the_labels_of_a_second_table(cli, frame, tmp_path):
    data, answers, out = tmp_path / "data.csv", tmp_path / "labels.jsonl", tmp_path / "model"
    frame.drop(columns="label").to_csv(data, index=False)
    frame.assign(text=frame.title + "\n\n" + frame.body)[20:][["text", "label"]].to_json(
        answers, orient="records", lines=True
    )
    status, _, said = cli("train", data, answers, "--text", "title", "--text", "body", "--out", out, *FLAGS)
    assert (status, "Set aside 20 rows" in said) == (0, True)
    assert list(load(out).model_.columns) == ["title", "body"]
