"""Rows without a label are used, and `next` picks those that are worth one."""

import csv
import json
import random
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whyword import InputError, RationaleClassifier, RationaleRegressor, load, read_table
from whyword.model.targets import Classes
from whyword.recipe import PENALTY
from whyword.sample import hotel_findings
from whyword.train.self_training import Guesser

EVEN = Classes([0, 1], [20, 20], False)


def jargon(count, seed, words=150):
    """Each of three classes has its own made-up words, too many for a few labels to cover."""
    rng, spelling = random.Random(seed), random.Random(0)
    vocabulary = [["".join(spelling.choices("bcdfghklmnpaeiou", k=6)) for _ in range(words)] for _ in range(3)]
    labels = [row % 3 for row in range(count)]
    return [" ".join(rng.choices(vocabulary[label], k=5)) for label in labels], labels


@pytest.fixture(scope="module")
def first(tiny):
    return RationaleClassifier(**tiny).fit(*jargon(30, 0))


def test_unlabelled_rows_make_a_better_model(first, tiny):
    model = RationaleClassifier(**tiny).fit(*jargon(30, 0), unlabelled=jargon(900, 1)[0])
    assert first.score(*jargon(3000, 2)) < 0.7
    assert model.score(*jargon(3000, 2)) > 0.9
    assert model.held_out_["unlabelled_rows"] == 900


@pytest.mark.parametrize("blank", [None, float("nan"), "", " ", pd.NA])
def test_a_missing_label_marks_an_unlabelled_row(tiny, blank):
    (texts, labels), more = jargon(30, 0), jargon(40, 1)[0]
    labels = [f"class {label}" for label in labels]
    mixed = RationaleClassifier(**tiny).fit(more + texts, [blank] * 40 + labels)
    apart = RationaleClassifier(**tiny).fit(texts, labels, unlabelled=more)
    assert mixed.classes_.tolist() == ["class 0", "class 1", "class 2"]
    assert mixed.predict_proba(more) == pytest.approx(apart.predict_proba(more))
    assert mixed.held_out_rows_ == [40 + row for row in apart.held_out_rows_]


def test_numbers_and_several_labels_take_unlabelled_rows(tiny):
    rows = hotel_findings(200)
    texts, labels = [row["text"] for row in rows], [list(row["aspects"]) for row in rows]
    several = RationaleClassifier(**tiny).fit(texts, labels[:80] + [None] * 120)
    number = RationaleRegressor(**tiny).fit(texts, [*map(len, labels[:80]), *[np.nan] * 120])
    assert several.held_out_["unlabelled_rows"] == number.held_out_["unlabelled_rows"] == len(set(texts[80:]))
    assert len(several.next_rows(texts, 5)) == len(number.next_rows(texts, 5)) == 5


def test_no_label_at_all_is_refused(tiny):
    for labels in (None, [None] * 30):
        with pytest.raises(InputError, match="teacher="):
            RationaleClassifier(**tiny).fit(jargon(30, 0)[0], labels)


def test_guessing_is_judged_on_labels_that_it_never_saw():
    texts, labels = jargon(400, 0)[0], np.random.default_rng(0).integers(2, size=200).tolist()
    model = RationaleClassifier(vectors="corpus", encoder="ngrams").fit(texts[:200], labels, unlabelled=texts[200:])
    assert list(model.held_out_["cross_validated"]) == ["builtin", "builtin, self-trained"]
    assert max(model.held_out_["cross_validated"].values()) < 0.6


def test_guessing_wins_where_the_classes_form_clusters():
    rng, coded = np.random.default_rng(0), np.arange(900) % 2
    points = (rng.normal(size=(900, 200)) + 0.13 * (2 * coded[:, None] - 1)).astype("f4") / 14
    guesser, known = Guesser(points @ points.T, EVEN), (np.arange(40), np.eye(2)[coded[:40]], np.ones(40))
    right = [np.mean(way(*known)[40:].argmax(axis=1) == coded[40:]) for way in (guesser.estimates, guesser.guesses)]
    assert right[1] > right[0] + 0.03


@given(st.integers(0, 99))
def test_leaving_one_row_out_equals_fitting_without_it(seed):
    rng = np.random.default_rng(seed)
    points, columns = rng.normal(size=(12, 5)), rng.normal(size=(12, 2))
    likenesses = points @ points.T
    without = (likenesses[0, 1:] + 1) @ np.linalg.solve(likenesses[1:, 1:] + 1 + PENALTY * np.eye(11), columns[1:])
    assert Guesser(likenesses, EVEN).leave_one_out(columns)[0] == pytest.approx(without, abs=1e-5)


def test_a_handful_of_held_out_rows_is_measured_first_and_learned_from_afterwards(tiny):
    texts, labels = jargon(100, 0)[0], np.random.default_rng(0).integers(3, size=100).tolist()
    model = RationaleClassifier(keep=1.0, **tiny).fit(texts, labels)
    held = [[column[row] for row in model.held_out_rows_] for column in (texts, labels)]
    assert model.held_out_["accuracy"] < 0.6
    assert model.evaluate(*held)["training_rows"] == 20
    given = RationaleClassifier(**tiny).fit(texts[:80], labels[:80], dev=(texts[80:], labels[80:]))
    assert given.evaluate(texts[80:], labels[80:])["training_rows"] == 0


def test_next_picks_unsure_rows_that_are_unlike_each_other(tiny, topics):
    model = RationaleClassifier(**tiny).fit(*topics(90, 0))
    sure = topics(300, 0, seed=1)[0]
    torn = [(a, b) for a, b in (("football", "bread"), ("bank", "cheese"), ("referee", "shares"))]
    unsure = [
        f"{first} {second} {'the ' * n}{'and ' * m}" for first, second in torn for n in range(6) for m in range(6)
    ]
    picked = [one.text for one in model.explain(sure + unsure, next=6)]
    assert set(picked) <= set(unsure)
    assert {text.split()[0] for text in picked} == {"football", "bank", "referee"}


def test_two_rounds_of_next_beat_as_many_random_labels(tiny):
    texts, labels = jargon(1500, 0, words=40)
    texts, labels = zip(
        *((t, y) for n, (t, y) in enumerate(zip(texts, labels, strict=True)) if y == 0 or n % 30 < 3), strict=True
    )

    def trained(rows):
        return RationaleClassifier(keep=1.0, **tiny).fit([texts[row] for row in rows], [labels[row] for row in rows])

    rows = list(range(40))
    for _ in range(2):
        rows += trained(rows).next_rows(texts, 20)
    test = jargon(600, 1, words=40)
    assert trained(rows).score(*test) > trained(range(80)).score(*test) + 0.05


@settings(max_examples=15)
@given(st.lists(st.sampled_from(["", " ", *jargon(30, 0)[0][:3], *jargon(12, 5)[0]]), max_size=30), st.integers(1, 15))
def test_next_never_picks_a_blank_a_copy_or_a_training_row(first, texts, count):
    picked = [texts[row] for row in first.next_rows(texts, count)]
    new = set(texts) & set(jargon(12, 5)[0])
    assert len(picked) == len(set(picked) & new) == min(count, len(new))


@pytest.mark.parametrize("count", [0, -1, 1.5, True, 10**6])
def test_next_needs_a_sensible_count(first, count):
    with pytest.raises(InputError, match="from 1 to"):
        first.next_rows(["some text"], count)


def test_from_a_partly_labelled_table_to_the_next_rows_and_back(cli, tmp_path):
    texts, labels = jargon(200, 0)
    table, model = tmp_path / "rows.csv", tmp_path / "model"
    rows = [(row, text, f"c{label}" * (row < 45)) for row, (text, label) in enumerate(zip(texts, labels, strict=True))]
    with table.open("w", newline="") as file:
        csv.writer(file).writerows([("id", "text", "label"), *rows])
    (tmp_path / "more.txt").write_text("\n".join(jargon(20, 1)[0]))
    assert read_table(table).unlabelled == texts[45:]
    options = "--vectors", "corpus", "--steps", 8, "--unlabelled", tmp_path / "more.txt"
    status, out, _ = cli("train", table, "--out", model, *options)
    assert (status, "175 unlabelled rows" in " ".join(out.split())) == (0, True)

    status, out, _ = cli("explain", model, table, "--next", 10)
    picked = [int(json.loads(line)["id"]) for line in out.splitlines()]
    assert picked == [45 + row for row in load(model).next_rows(texts[45:], 10)]
    for name, *how in (["a.csv"], ["a.html"], ["a.json", "--as", "label-studio"], ["a.jsonl", "--as", "prodigy"]):
        assert cli("explain", model, table, "--next", 10, "--out", tmp_path / name, *how)[0] == 0
        written = re.sub("</?(mark|span)>", "", (tmp_path / name).read_text())
        assert {row for row in range(200) if texts[row] in written} == set(picked)
    frame = pd.read_csv(tmp_path / "a.csv").assign(true_label=[f"c{labels[row]}" for row in picked])
    frame.to_csv(tmp_path / "done.csv", index=False)
    assert read_table(tmp_path / "done.csv").labels == [f"c{labels[row]}" for row in picked]


@pytest.mark.parametrize(("doubt", "winner"), [(1, 0), (0.01, 1)])
def test_self_training_heeds_the_rows_weights(tiny, doubt, winner):
    """One word stands in nine doubtful rows of class 0, and in three sure ones of class 1."""
    texts, labels = jargon(90, 0)
    doubtful, sure = range(0, 27, 3), range(1, 9, 3)
    texts = [f"{text} zyzzyva" if row in (*doubtful, *sure) else text for row, text in enumerate(texts)]
    weights = [doubt if row in doubtful else 1 for row in range(90)]
    model = RationaleClassifier(**tiny).fit(texts, labels, sample_weight=weights, unlabelled=jargon(600, 1)[0])
    assert model.held_out_["reading"] == "builtin, self-trained"
    assert model.predict(["zyzzyva"]) == [winner]
