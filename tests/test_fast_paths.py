"""Short cuts give the same answers as the long way: plain loops, remembered words, stacked sentences and samples."""

import json
import pickle
from dataclasses import astuple
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special

from whyword import arrays
from whyword.arrays import Bags, bounds_of
from whyword.batches import word_memory
from whyword.batches.word_memory import WordMemory, word_table
from whyword.judge import evaluation
from whyword.scorers.layout import _stacked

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


SWITCHING = """
import json, sys
from whyword import compiling
from whyword.text.grams import Grams
from whyword.text.tokens import Tokens
tokens, found = Tokens.of(["unkind", "4711!", "服务员"]), set()
tokens.points
for left in range(150, -1, -1):  # The allowance runs out at every point of the work.
    compiling._LOOPS.left = left
    found.add(Grams.of(tokens).buckets.tobytes())
print(json.dumps([len(found), "numba" in sys.modules]))
"""


def test_the_switch_to_machine_code_may_come_at_any_point(python):
    ran = python("-c", SWITCHING)
    assert json.loads(ran.stdout or "null") == [1, True], ran.stderr


_WORDS = st.lists(st.text("ab1-,é服", min_size=1, max_size=70) | st.sampled_from(TEXTS[0].split()), unique=True)


@given(st.lists(_WORDS, max_size=6), st.integers(1, 30))
def test_remembered_words_are_the_same_to_the_last_bit(model, calls, room):
    lexicon = model.model_.reader.lexicon
    memory = WordMemory(lexicon, room)
    for words in calls:
        (*ours, our_grams), (*theirs, their_grams) = memory.table(words), word_table(lexicon, words)
        for own, other in zip((*ours, *astuple(our_grams)), (*theirs, *astuple(their_grams)), strict=True):
            assert np.array_equal(own, other)


def test_a_known_word_is_not_worked_out_again(model, monkeypatch):
    memory, asked = WordMemory(model.model_.reader.lexicon), []
    monkeypatch.setattr(word_memory, "word_table", lambda *given: asked.append(given[1]) or word_table(*given))
    for words in (["kind", "host"], ["host", "rude"], ["rude", "kind"]):
        memory.table(words)
    assert asked == [["kind", "host"], ["rude"]]


def test_huge_words_do_not_pile_up_in_the_memory(model):
    memory = WordMemory(model.model_.reader.lexicon, 1000)
    for number in range(50):
        memory.table([f"{number}{'x' * 10_000}"])
    assert 0 < sum(map(len, memory._rows)) <= 48_000


def test_a_pickle_holds_no_word_that_was_explained(model):
    found = model.explain(["Mrs Quaxlebury was kind."])
    pickled = pickle.dumps(model)
    assert b"Quaxlebury" not in pickled
    assert pickle.loads(pickled).explain(["Mrs Quaxlebury was kind."]) == found


@given(st.lists(st.integers(1, 64), min_size=1, max_size=400))
def test_stacked_sentences_keep_their_order_with_a_reset_on_both_sides(sizes):
    grid, slots = _stacked(np.array(sizes)).values()
    bounds, words, below = bounds_of(np.array(sizes)), sum(sizes), grid.shape[1]
    assert grid.ravel()[slots].tolist() == list(range(words))
    for start, end in pairwise(bounds):
        column = grid.ravel()[slots[start] - below : slots[end - 1] + below + 1 : below]
        assert column.tolist() == [words, *range(start, end), words]
