"""Where a class is rare, people read down a ranking, so the scores must rank and not only decide."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score

from whyword import RationaleClassifier, load, read_table, recipe
from whyword.model.targets import Classes
from whyword.train.tuner.criteria import criterion


@given(st.integers(0, 99))
def test_the_ranking_term_is_the_rare_classs_average_precision(seed):
    rng = np.random.default_rng(seed)
    coded, values = np.append(rng.random(40) < 0.2, True).astype(int), rng.dirichlet([1, 1], 41)
    rare, even = (criterion(Classes([0, 1], counts, False)) for counts in ([90, 10], [60, 40]))
    expected = recipe.RANKING_WEIGHT * average_precision_score(coded, values[:, 1])
    assert rare.ranking(values, np.eye(2)[coded]) == pytest.approx(expected)
    assert even.ranking(values, np.eye(2)[coded]) == 0


def test_rows_of_a_background_are_ranked_by_their_closest_evidence(tmp_path):
    rng = np.random.default_rng(0)
    risks = {"": 0.0, "odd": 0.25, "alarm": 0.95}
    cues = rng.choice(list(risks), 900, p=[0.6, 0.3, 0.1])
    texts = [" ".join(rng.permutation([cue, *rng.choice(list("abcdefghij"), 6)])).strip() for cue in cues]
    labels = ["fault" if rng.random() < risks[cue] else "fine" for cue in cues]
    RationaleClassifier(background="fine", encoder="ngrams", vectors="corpus").fit(texts[:600], labels[:600]).save(
        tmp_path / "m"
    )
    model, texts, cues = load(tmp_path / "m"), texts[600:], cues[600:]
    chances, found = model.predict_proba(texts), model.explain(texts)
    rejected = np.array([not own.rationale for own in found]) & (cues != "alarm")
    assert average_precision_score(cues[rejected] == "odd", chances[rejected, 0]) > 0.8
    assert model.verify(found) == pytest.approx(chances, abs=1e-5)


def test_screening_is_ranked_nearly_as_well_from_quotes_as_from_whole_texts(shared):
    train, test = (
        read_table(shared / "screening" / f"{part}.jsonl", text="text", label="label") for part in ("train", "test")
    )
    model = RationaleClassifier().fit(train.texts, train.labels)
    assert average_precision_score(np.equal(test.labels, "include"), model.predict_proba(test.texts)[:, 1]) > 0.74
