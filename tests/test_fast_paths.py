"""What spares a short job from loading Numba and SciPy gives the same answers as they do."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special

from whyword import arrays
from whyword.arrays import Bags, bounds_of
from whyword.judge import evaluation

TEXTS = ["Our host was really kind, but the bed 4711 was not clean!!", "服务员很友好。 👩‍👧 Ünïcode", "", "x" * 90]
SCRIPT = """
import json, sys
from whyword.saving.folder import load_model
model, _ = load_model(sys.argv[1], "cpu")
found = [model.explain([text])[0][0].to_dict() for text in json.loads(sys.argv[2])]
loaded = sorted({"numba", "scipy", "torch", "sklearn"} & set(sys.modules))
model.explain(["The staff was kind. " * 2000])
print(json.dumps([found, loaded, "numba" in sys.modules]))
"""


def test_short_texts_get_the_same_answers_before_anything_is_compiled(model, python, tmp_path):
    model.export(tmp_path / "exported")
    found, loaded, compiled_later = json.loads(python("-c", SCRIPT, tmp_path / "exported", json.dumps(TEXTS)).stdout)
    assert (loaded, compiled_later) == ([], True)
    for theirs, ours in zip(found, model.explain(TEXTS), strict=True):
        assert theirs == ours.to_dict() | {"score": pytest.approx(ours.score, abs=1e-5)}


@given(st.lists(st.integers(0, 4), max_size=6), st.integers(0, 99))
def test_small_bags_add_up_as_scipy_adds_them(sizes, seed):
    rng, count = np.random.default_rng(seed), sum(sizes)
    bags = Bags(rng.random(count, "f4"), rng.integers(5, size=count), bounds_of(np.array(sizes, int)), 5)
    table = rng.random((5, 3), "f4")
    assert bags @ table == pytest.approx(bags.matrix() @ table, abs=1e-5)
    assert (bags @ table).dtype == np.float32


@given(st.lists(st.floats(-1e4, 1e4), min_size=1, max_size=5))
def test_chances_are_scipys(logits):
    logits = np.array([logits])
    assert arrays.expit(logits) == pytest.approx(special.expit(logits))
    for name in ("softmax", "log_softmax"):
        assert getattr(arrays, name)(logits, 1) == pytest.approx(getattr(special, name)(logits, 1))


def test_the_erasure_metrics_sample_larger_data_unless_asked_not_to(model, unseen, monkeypatch):
    whole = model.evaluate(*unseen[:2])
    monkeypatch.setattr(evaluation, "ERASURE_CHARACTERS", sum(map(len, unseen[0])) // 2 + 1)
    monkeypatch.setattr(evaluation, "AOPC_CHARACTERS", 1)
    sampled = model.evaluate(*unseen[:2])
    assert (sampled["erasure_rows"], sampled["aopc_rows"], sampled["accuracy"]) == (100, 1, whole["accuracy"])
    assert sampled["comprehensiveness"] == pytest.approx(whole["comprehensiveness"], abs=0.1)
    assert model.evaluate(*unseen[:2], full=True) == whole
