"""Rows for a person: the bound, the mark in every output, and users' own columns called review."""

import csv
import json
import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone

from whyword import InputError, RationaleRegressor, load, read_table
from whyword.data.columnar import explain_batch, explain_table
from whyword.explanation import Explanation
from whyword.io.earlier_output import is_explained
from whyword.model.review import Review
from whyword.model.trade_off import trade_off
from whyword.recipe import CONFIDENCE


def with_rows(model, scores, right):
    held_out = {"trade_off": trade_off(np.array(scores), np.array(right)), "held_out_rows": len(scores)}
    return replace(model.model_, held_out=held_out)


def table(path, **columns):
    rows = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def records(cli, *arguments):
    status, out, said = cli("explain", *arguments)
    assert status == 0, said
    return list(map(json.loads, out.splitlines()))


@pytest.mark.parametrize(
    ("chance", "least_decided"),
    [(lambda s: s, 0.6), (lambda s: s**1.5, 0.3), (lambda s: 0 * s + 0.897, 0)],
    ids=["calibrated", "too sure", "just under the aim"],
)
def test_the_chosen_threshold_keeps_its_confidence_and_still_decides(chance, least_decided):
    rng = np.random.default_rng(0)
    scores = rng.beta(3, 0.65, 20_000)
    missed, decided = [], []
    for _ in range(200):
        held = rng.choice(scores, 320)
        points = trade_off(held, rng.random(320) < chance(held))
        alone = scores[scores >= min((p["score"] for p in points if p["at_least"] >= 0.9), default=2)]
        missed.append(len(alone) > 0 and chance(alone).mean() < 0.9)
        decided.append(len(alone) / len(scores))
    assert np.mean(missed) <= 1 - CONFIDENCE
    assert np.median(decided) >= least_decided


@given(st.lists(st.tuples(st.floats(0, 1) | st.sampled_from([0.5, 1.0]), st.booleans()), min_size=1, max_size=120))
def test_each_point_tells_what_its_threshold_does(rows):
    scores, right = map(np.array, zip(*rows, strict=True))
    points = trade_off(scores, right)
    shares = [point["decided"] for point in points]
    assert (shares, shares[-1]) == (sorted(set(shares)), 1)
    for point in points:
        alone = scores >= point["score"] - 1e-12
        assert (point["decided"], point["accuracy"]) == pytest.approx((alone.mean(), right[alone].mean()))
        assert 0 <= point["at_least"] <= point["accuracy"]


def test_the_trade_off_is_that_of_explain_on_the_held_out_rows(model, reviews, unseen, tmp_path):
    model = clone(model).fit(reviews[0][:600], reviews[1][:600], dev=unseen[:2])
    model.save(tmp_path)
    texts, labels = ([column[row] for row in model.dev_rows_] for column in unseen[:2])
    point = [point for point in model.held_out_["trade_off"] if point["at_least"] >= 0.9][-1]
    figures = load(tmp_path).evaluate(texts, labels, aopc=False, accuracy=0.9)
    assert (figures["decided"], figures["decided_accuracy"]) == pytest.approx((point["decided"], point["accuracy"]))
    assert figures["by_class"] == model.held_out_["by_class"]


def test_doubtful_and_blank_rows_are_marked_only_when_asked(model):
    review = Review.of(with_rows(model, [0.95] * 100 + [0.6] * 100, [True] * 150 + [False] * 50), 0.9)
    found = [Explanation("Hi", "a", score, []) for score in (0.99, 0.95, 0.9)]
    found += [Explanation(" \n", "a", 0.99, []), Explanation("Hi", "a", 0.99, [], "", [])]
    marked = review.mark(found)
    assert [own.review for own in marked] == [False, False, True, True, True]
    assert [Explanation.from_dict(own.to_dict()) for own in marked] == marked
    assert "review" not in model.explain(["Hi"])[0].to_dict()


@pytest.mark.parametrize(
    ("right", "aim", "cause"),
    [
        ([True] * 8, 0.9, "8 held-out rows are too few"),
        ([True] * 37 + [False] * 3, 0.9, "40 held-out rows are too few"),
        ([True, False] * 200, 0.9, "out of this model's reach"),
        ([True] * 400, 1, "out of this model's reach"),
    ],
)
def test_an_aim_that_cannot_be_shown_is_said_and_marks_every_row(model, caplog, right, aim, cause):
    review = Review.of(with_rows(model, [0.95] * len(right), right), aim)
    assert cause in caplog.text
    assert review.mark([Explanation("Hi", "a", 1.0, [])])[0].review


def test_bad_aims_and_models_without_the_figures_are_refused(model, reviews, tiny):
    for aim in (90, 0, float("nan"), True, "0.9"):
        with pytest.raises(InputError, match="between 0 and 1"):
            model.explain(["Hi"], accuracy=aim)
    with pytest.raises(InputError, match="Train it again"):
        Review.of(replace(model.model_, held_out={}), 0.9)
    with pytest.raises(InputError, match="number has no score"):
        RationaleRegressor(**tiny).fit(reviews[0][:30], list(range(30))).explain(["Hi"], accuracy=0.9)


@pytest.mark.parametrize(
    ("form", "mark"),
    [
        *((form, '"review": true') for form in ("jsonl", "eraser", "label-studio", "prodigy", "displacy")),
        ("csv", ",empty,true,[]"),
        ("html", '<b class="review">'),
    ],
)
def test_every_format_has_the_mark_and_is_known_as_ours(cli, model_folder, tmp_path, form, mark):
    data = table(tmp_path / "in.jsonl", text=["Our host was kind.", ""], annotation_id=["a", "b"], docid=["a", "b"])
    assert cli("explain", model_folder, data, "--accuracy", 0.9, "--as", form, "--out", tmp_path / "out")[0] == 0
    assert mark in (tmp_path / "out").read_text()
    assert is_explained(tmp_path / "out")
    assert mark not in cli("explain", model_folder, data, "--as", form)[1]


@pytest.mark.parametrize("theirs", ["five stars", True])
def test_a_users_review_column_keeps_its_name_unless_ours_was_asked_for(cli, model_folder, unseen, tmp_path, theirs):
    data = table(tmp_path / "in.jsonl", text=unseen[0][:1], review=[theirs])
    cli("explain", model_folder, data, "--out", tmp_path / "out.jsonl")
    for source in (data, tmp_path / "out.jsonl"):
        assert records(cli, model_folder, source)[0]["review"] == theirs
    header = next(csv.reader(cli("explain", model_folder, data, "--as", "csv")[1].splitlines()))
    assert header[1:] == ["label", "score", "unfamiliar", "rationale", "review"]
    assert '<b class="review">' not in cli("explain", model_folder, data, "--as", "html")[1]
    (asked,) = records(cli, model_folder, data, "--accuracy", 0.5)
    assert (asked["review"], asked["input_review"]) == (False, theirs)


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl"])
def test_output_of_a_text_column_called_review_reads_back(cli, model_folder, unseen, tmp_path, name):
    data, out = table(tmp_path / "in.jsonl", review=unseen[0][:5], label=unseen[1][:5]), tmp_path / name
    cli("explain", model_folder, data, "--accuracy", 0.9, "--out", out)
    for options in ({}, {"text": "review"}):
        assert (read_table(out, **options).texts, read_table(out).labels) == (unseen[0][:5], unseen[1][:5])
    again = records(cli, model_folder, out)[0]
    assert ("review" in again, "input_review" in again) == (False, True)


def test_columns_get_the_mark_and_keep_the_users(model, unseen):
    batch = {"text": [unseen[0][0], ""], "review": ["a", "b"]}
    asked, unasked = Review.of(model.model_, 0.5), Review.of(model.model_, None)
    columns = explain_table(model.model_, pa.table(batch), {"text": "text"}, asked).to_pydict()
    for found in (columns, model.explain(batch, accuracy=0.5)):
        assert (found["review"], found["input_review"]) == ([False, True], ["a", "b"])
    assert explain_table(model.model_, pa.table(batch), {"text": "text"}, unasked)["review"].to_pylist() == ["a", "b"]
    assert not {"review", "input_review"} & model.explain(batch).keys()
    del columns["input_review"]
    again = explain_batch(model.model_, columns, unasked)
    assert (again["review"], again["input_review"]) == ([None, None], [False, True])


def test_evaluate_tells_how_many_were_decided_and_each_classs_figures(cli, model, model_folder, unseen, tmp_path):
    label = unseen[1][0]
    texts = [text for text, own in zip(*unseen[:2], strict=True) if own == label][:20]
    data = table(tmp_path / "in.jsonl", text=texts, label=[label] * 20)
    figures = json.loads(cli("evaluate", model_folder, data, "--accuracy", 0.9, "--json")[1])
    assert figures["decided_rows"] == sum(not found.review for found in model.explain(texts, accuracy=0.9))
    own, (other,) = figures["by_class"].pop(label), figures["by_class"].values()
    assert (own["precision"], own["recall"], own["count"]) == (1, figures["accuracy"], 20)
    assert (other["recall"], other["count"]) == (None, 0)
    shown = cli("evaluate", model_folder, data, "--accuracy", 0.9)[1]
    assert "decided_accuracy" in shown
    assert re.search(rf"{label} +100.0% .* 20", shown)
