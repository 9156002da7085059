"""The whole-text baseline, the summary of training, and scores that mean what they say."""

import csv

import numpy as np
import pytest

from whyword import RationaleClassifier, RationaleRegressor, load
from whyword.train.baseline import baseline_quality


def test_train_shows_and_saves_classes_trade_off_and_baseline(cli, reviews, tmp_path):
    texts, labels = reviews[0][:120], reviews[1][:120]
    with (tmp_path / "rows.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *zip(texts, labels, strict=True)])
    options = ["--vectors", "corpus", "--steps", 8, "--hidden", 16]
    status, shown, _ = cli("train", tmp_path / "rows.csv", "--out", tmp_path / "m", *options)
    assert status == 0
    assert all(title in shown for title in ("TF-IDF baseline", "Precision", "Right at least"))
    baseline = load(tmp_path / "m").held_out_["baseline_accuracy"]
    assert baseline < 1  # It fits its training rows perfectly, so it has not seen the held-out ones.
    assert f"reads the whole text | {baseline:.3f} |" in (tmp_path / "m" / "README.md").read_text()


@pytest.mark.parametrize("kind", ["chinese", "pairs", "number"])
def test_the_baseline_learns_every_kind_of_row(tiny, kind):
    rng = np.random.default_rng(0)
    labels = [0, 1] * 100
    if kind == "pairs":
        words = rng.permuted(np.tile([f"word{number}" for number in range(12)], (200, 1)), axis=1)
        rows = [(own[0], own[1 - label]) for own, label in zip(words.tolist(), labels, strict=True)]
    else:
        others = ["今天", "我们", "酒店", "房间", "早餐", "服务", "位置"]
        rows = ["".join([*rng.choice(others, 6), ("糟糕", "满意")[label]]) for label in labels]
    model = (RationaleRegressor if kind == "number" else RationaleClassifier)(**tiny).fit(rows[:40], labels[:40])
    assert baseline_quality(model.model_, rows[:160], labels[:160], rows[160:], labels[160:]) > 0.85
    if kind == "chinese":
        assert baseline_quality(model.model_, ["?", "!"], [0, 1], rows, labels) is None


@pytest.fixture(scope="module")
def flags():
    """For three seeds, the score and the truth of each row that is flagged.

    One row in twenty is rare. Its cue words also stand in some common rows, so many flags must be wrong.
    """
    rng = np.random.default_rng(0)
    rare = rng.random(9000) < 0.05
    plain, cues = [f"plain{letter}" for letter in "abcdefghijklmnopqrst"], ["leak", "smoke", "sparks"]
    texts = []
    for is_rare in rare:
        words = rng.choice(plain, 10).tolist()
        if rng.random() < (0.8 if is_rare else 0.06):
            words[rng.integers(10)] = rng.choice(cues)
        texts.append(" ".join(words))
    labels = np.where(rare, "rare", "common")
    by_seed = []
    for seed in range(3):
        model = RationaleClassifier(vectors="corpus", steps=160, hidden=32, random_state=seed)
        found = zip(model.fit(texts[:3000], labels[:3000]).explain(texts[3000:]), rare[3000:], strict=True)
        by_seed.append(np.array([(own.score, truth) for own, truth in found if own.label == "rare"]))
    return by_seed


def test_a_rare_class_is_flagged_often(flags):
    assert len(flags[0]) > 200


def test_scores_of_a_rare_class_are_its_chances(flags):
    for flagged in flags:
        score, right = flagged.mean(axis=0)
        assert abs(score - right) < 0.12
    assert np.mean(list(map(len, flags))) > 200
