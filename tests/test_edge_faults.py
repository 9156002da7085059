"""Copies in the bounds, `all` beside a background, unknown dev labels, two labels, many labels and float64."""

import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.utils import get_tags

from whyword import InputError, RationaleClassifier, load
from whyword.model import decider
from whyword.model.trade_off import trade_off
from whyword.sample import hotel_findings

QUICK = {"vectors": "corpus", "encoder": "ngrams"}
RELEASED = Path(__file__).parent / "released/format-3"


@pytest.fixture(scope="module")
def findings():
    rows = hotel_findings(260, seed=1)
    return [row["text"] for row in rows], [row["aspects"] for row in rows]


def test_copies_count_once_in_every_bound():
    """The scores are true chances, so a threshold's accuracy is known. With 80% confidence, 8 of 40 may miss."""
    misses = 0
    for seed in range(40):
        rng = np.random.default_rng(seed)
        sureness = rng.uniform(0.6, 1, 300)
        right = rng.random(300) < sureness
        once = trade_off(sureness, right)
        copied = trade_off(sureness.repeat(5), right.repeat(5), np.arange(300).repeat(5))
        assert [point["at_least"] for point in copied] == pytest.approx([point["at_least"] for point in once], abs=2e-3)
        misses += (min((point["score"] for point in copied if point["at_least"] >= 0.9), default=1) + 1) / 2 < 0.9
    assert misses <= 8


def test_a_fitted_model_counts_copies_of_its_dev_rows_once(reviews):
    texts, labels = reviews[0], reviews[1]
    bounds = []
    for times in (1, 5):
        dev = texts[100:130] * times, labels[100:130] * times
        points = RationaleClassifier(**QUICK).fit(texts[:100], labels[:100], dev=dev).held_out_["trade_off"]
        bounds.append(max(point["at_least"] for point in points))
    assert bounds[1] <= max(bounds[0], 0.2 ** (1 / 30)) + 1e-9  # the most that 30 rows can show


def test_all_only_adds_evidence_beside_a_background(findings):
    texts, labels = findings[0], [own.get("staff", "none") for own in findings[1]]
    fitted = RationaleClassifier(**QUICK, background="none").fit(texts[:200], labels[:200])
    for model in (fitted, load(RELEASED / "background")):
        plain, whole = (model.explain(texts[200:], accuracy=0.8, all=everything) for everything in (False, True))
        assert any(not own.rationale for own in plain)
        assert all(own.rationale for own in whole)
        assert plain == [
            new if old.rationale else replace(new, rationale=[]) for old, new in zip(plain, whole, strict=True)
        ]
        assert model.verify(whole) == pytest.approx(model.predict_proba(texts[200:]), abs=1e-6)


def test_a_dev_set_of_mostly_unknown_labels_is_refused(reviews):
    with pytest.raises(InputError, match="Unknown labels: 'glad'"):
        RationaleClassifier(**QUICK).fit(reviews[0][:60], reviews[1][:60], dev=(reviews[0][60:80], ["glad"] * 20))


def test_exactly_two_labels_are_not_taken_for_two_classes(findings):
    texts, matrix = findings[0][:120], np.array([["staff" in own, "room" in own] for own in findings[1][:120]], int)
    model = RationaleClassifier(**QUICK)
    assert min(cross_val_score(model, texts, matrix, scoring="roc_auc", cv=2, error_score="raise")) > 0.7
    assert get_tags(model).classifier_tags.multi_label
    assert not any(hasattr(own, "decision_function") for own in (model, load(RELEASED / "default")))


def test_too_many_words_for_the_labels_are_refused_quickly(monkeypatch):
    model = load(RELEASED / "aspects")
    monkeypatch.setattr(decider, "MAX_TEXT_CELLS", decider.MAX_TEXT_CELLS * model.model_.decider.target.width // 900)
    model.predict(["The staff was rude."])
    started = time.process_time()
    with pytest.raises(InputError, match=r"200,000 words is too long for .* Split the text"):
        model.predict(["room " * 200_000])
    assert time.process_time() - started < 3


@pytest.fixture
def float64():
    import torch

    torch.set_default_dtype(torch.float64)
    yield
    left = torch.get_default_dtype()
    torch.set_default_dtype(torch.float32)
    assert left == torch.float64


@pytest.mark.parametrize("folder", ["default", "frozen", "paper", "aspects"])
def test_a_folder_answers_alike_under_float64(request, folder):
    texts = ["The staff was rude. We came by train."]
    usual = np.hstack(load(RELEASED / folder).predict_proba(texts))
    request.getfixturevalue("float64")
    assert np.hstack(load(RELEASED / folder).predict_proba(texts)) == pytest.approx(usual, abs=1e-6)
