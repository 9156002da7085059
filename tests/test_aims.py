"""Recall targets and spot checks."""

import csv
import json
import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from whyword import InputError, RationaleClassifier, RationaleRegressor, read_table
from whyword.explanation import Explanation
from whyword.model.recall import recall_curve, rows_lacking
from whyword.model.review import Review
from whyword.recipe import CONFIDENCE
from whyword.sample import hotel_findings

QUICK = {"vectors": "corpus", "encoder": "ngrams"}


def papers(count, seed):
    """One in eight is wanted, and leans only somewhat towards words of its own."""
    rng, words = np.random.default_rng(seed), [a + b + c for a in "bdfgk" for b in "aeiou" for c in "lmnprstvxz"]
    wanted = rng.random(count) < 1 / 8
    chances = [np.where(np.arange(250) < 20, weight, 1) / (230 + 20 * weight) for weight in (1, 4)]
    texts = [" ".join(rng.choice(words, 25, p=chances[int(own)])) for own in wanted]
    return texts, np.where(wanted, "include", "exclude").tolist()


TRAINING, TEST = papers(800, 0), papers(2000, 1)


@pytest.fixture(scope="module")
def screener():
    return RationaleClassifier(**QUICK).fit(*TRAINING)


def curve(leaning, true):
    return recall_curve(np.asarray(leaning, float), np.asarray(true), np.zeros(len(true), bool))


def test_the_chosen_cut_keeps_its_confidence():
    rng, recalls = np.random.default_rng(0), []
    for _ in range(400):
        points = curve(rng.random(140), [True] * 140)["points"]
        recalls.append(1 - max(point["score"] for point in points if point["at_least"] >= 0.95))
    assert (np.mean(np.array(recalls) < 0.95) <= 1 - CONFIDENCE, np.mean(recalls) < 0.975) == (True, True)


@given(st.lists(st.tuples(st.floats(-1, 1, width=32), st.booleans()), min_size=1, max_size=80), st.floats(0.5, 0.99))
def test_each_point_tells_what_its_cut_does_and_the_rows_said_to_lack_are_just_enough(rows, aim):
    leaning, true = map(np.array, zip(*rows, strict=True))
    own = curve(leaning, true)
    for point in own["points"]:
        read = leaning >= point["score"] - 1e-12 * (point["score"] != 0)
        assert (point["read"], point["recall"]) == pytest.approx((read.mean(), read[true].mean()))
    if (lacking := rows_lacking(own, aim)) > 1:
        sizes = own["count"] + lacking - 1, own["count"] + lacking
        assert [curve([0] * n, [True] * n)["points"][-1]["at_least"] >= aim - 1e-6 for n in sizes] == [False, True]


@pytest.mark.parametrize("settings", [{}, {"background": "exclude"}, {"encoder": "builtin", "steps": 8, "hidden": 16}])
def test_a_recall_target_is_reached_from_a_part_of_the_rows(screener, settings):
    model = RationaleClassifier(**QUICK | settings).fit(*TRAINING) if settings else screener
    assert model.held_out_["recall_curves"]["include"]["count"] == TRAINING[1].count("include")
    found, wanted = model.explain(TEST[0], recall={"Include": 0.9}), np.array(TEST[1]) == "include"
    read = np.array([own.review or own.label == "include" for own in found])
    assert read[wanted].mean() >= 0.88
    assert read.mean() <= 0.7
    assert not any(own.review_reason == "unsure" for own in found if own.label == "include")
    assert [own.review for own in model.explain(TEST[0][:50][::-1], recall={"include": 0.9})][::-1] == [
        own.review for own in found[:50]
    ]


def test_several_aims_mark_what_each_would_alone(screener):
    aims = [{"recall": {"include": 0.9}}, {"recall": {"exclude": 0.98}}, {"accuracy": 0.95}]
    together = {"recall": {"include": 0.9, "exclude": 0.98}, "accuracy": 0.95}
    *each, both = ([own.review for own in screener.explain(TEST[0][:300], **aim)] for aim in (*aims, together))
    assert both == np.any(each, axis=0).tolist()


@pytest.mark.parametrize(("kind", "name"), [(list, "staff"), (dict, "staff: bad")])
def test_a_label_or_an_aspects_class_can_have_a_target_and_its_csv_a_column_to_fill(cli, tmp_path, kind, name):
    texts, labels = zip(*((row["text"], kind(row["aspects"])) for row in hotel_findings(400, seed=3)), strict=True)
    model = RationaleClassifier(**QUICK).fit(texts[:250], labels[:250])
    reached = model.evaluate(texts[250:], labels[250:], recall={name: 0.9})["recall_targets"][name]
    assert (reached["recall"] >= 0.9, reached["read"] < 0.7) == (True, True)
    model.save(tmp_path / "model")
    (tmp_path / "in.txt").write_text("\n".join(texts[250:260]))
    out = tmp_path / "out.csv"
    cli("explain", tmp_path / "model", tmp_path / "in.txt", "--recall", f"{name}=0.9", "--out", out)
    column, typed = ("true_labels", '["staff", "room"]') if kind is list else ("true_aspects", "staff: bad")
    rows = cells(out)
    assert {row[column] for row in rows} == {""}
    rows[0][column] = typed
    back = read_table(saved(out, rows))
    assert (back.labels, len(back.unlabelled)) == ([["staff", "room"] if kind is list else {"staff": "bad"}], 9)


def test_too_few_rows_are_counted_and_all_the_others_go_for_review(screener, caplog):
    found = screener.explain(TEST[0][:40], recall={"include": 0.99})
    assert f"at least {161 - TRAINING[1].count('include')} more" in caplog.text
    assert all(own.review or own.label == "include" for own in found)


def test_aims_that_make_no_sense_are_refused(cli, screener, model_folder):
    for aim, said in (
        ({"recall": 0.9}, "a share for a class"),
        ({"recall": {"inclde": 0.9}}, "decides 'exclude', 'include'"),
        ({"recall": {"include": 95}}, "between 0 and 1"),
        ({"spot_check": 2}, "between 0 and 1"),
    ):
        with pytest.raises(InputError, match=said):
            screener.explain(["Hi"], **aim)
    for aim in ({"accuracy": 0.9}, {"recall": {"include": 0.9}}):
        for held_out, said in (({"held_out_rows": 0}, "without labelled rows"), ({}, "Train it again")):
            with pytest.raises(InputError, match=said):
                Review.of(replace(screener.model_, held_out=held_out), **aim)
    with pytest.raises(InputError, match="number has no score"):
        RationaleRegressor(**QUICK).fit(TEST[0][:30], list(range(30))).explain(["Hi"], recall={"a": 0.9})
    assert "as in --recall include=0.95" in cli("explain", model_folder, "-", "--recall", "0.9")[2]


@given(st.floats(0, 1), st.floats(0, 1))
def test_spot_checks_are_that_share_and_a_larger_one_holds_a_smaller(screener, one, other):
    found = [Explanation(text, "exclude", 1.0, []) for text in TEST[0][:500]]
    few, many = (
        np.array([own.review for own in Review.of(screener.model_, spot_check=share).mark(found)])
        for share in sorted((one, other))
    )
    assert (few <= many).all()
    assert many.mean() == pytest.approx(max(one, other), abs=0.06)


def cells(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def saved(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
    return path


def test_a_filled_in_file_grades_the_decided_rows_by_its_spot_checks_alone(cli, screener, tmp_path):
    folder, out = tmp_path / "model", tmp_path / "out.csv"
    screener.save(folder)
    data = saved(tmp_path / "in.csv", [{"text": text} for text in TEST[0][:600]])
    said = cli("explain", folder, data, "--accuracy", 0.93, "--spot-check", 0.2, "--out", out)[2]
    rows = cells(out)
    assert ("accuracy of 93%" in said, {row["true_label"] for row in rows}) == (True, {""})
    assert f"{sum(row['review'] == 'true' for row in rows)} of 600 rows are for review" in said
    assert ("whyword evaluate" in said, "Fill in its column true_label" in cli("evaluate", folder, out)[2]) == (
        True,
        True,
    )
    assert {row["review_reason"] for row in rows} == {"", "unsure", "unfamiliar", "spot check"}
    drawn, other = [row for row in rows if row["review_reason"] == "spot check"], {"include": "exclude"}
    for wrong, verdict in ((0, "holds"), (round(0.07 * len(drawn)), "unclear"), (len(drawn) // 4, "fails")):
        for row in rows[:300]:  # Doubtful rows, and decided ones that someone happened to correct.
            row["true_label"] = other.get(row["label"], "include")
        for number, row in enumerate(drawn):
            row["true_label"] = other.get(row["label"], "include") if number < wrong else row["label"]
        figures = json.loads(cli("evaluate", folder, saved(out, rows), "--json")[1])
        own = figures["spot_check"]
        assert (own["rows"], own["rows"] - own["right"], own["aim"], own["verdict"]) == (
            len(drawn),
            wrong,
            0.93,
            verdict,
        )
        assert own["at_least"] < own["accuracy"] == figures["decided_accuracy"] <= own["at_most"]
    table = read_table(out)
    assert screener.evaluate(table.texts, table.labels, accuracy=0.93, spot_check=0.2, aopc=False)["spot_check"] == own
    assert re.search(r"aim\s+of\s+50%\s+still\s+holds", cli("evaluate", folder, out, "--accuracy", 0.5)[1])
    for row in drawn[-5:]:
        row["true_label"] = ""
    _, shown, said = cli("evaluate", folder, saved(out, [row | {"accuracy_aim": "93%"} for row in rows]), "--json")
    assert (json.loads(shown)["spot_check"]["aim"], "spot checks, 5 have no true label" in said) == (0.93, True)
    for row in drawn[wrong:]:  # Someone typed only the corrections.
        row["true_label"] = ""
    assert "Fill in the right decisions too" in cli("evaluate", folder, saved(out, rows))[2]
