import pickle

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from whyword import InputError, RationaleClassifier, TrainingInterrupted, load
from whyword.data.copies import near_copies
from whyword.data.holdout import families, hold_out


@pytest.fixture
def small(reviews):
    return reviews[0][:60], reviews[1][:60]


def test_clone_pipeline_and_grid_search(small, tiny):
    estimator = RationaleClassifier(**tiny)
    assert is_classifier(estimator)
    assert clone(estimator).get_params() == estimator.get_params()
    pipeline = make_pipeline(FunctionTransformer(lambda texts: [text.upper() for text in texts]), estimator)
    search = GridSearchCV(
        pipeline, {"rationaleclassifier__keep": [0.2, 3]}, cv=2, scoring="roc_auc", error_score="raise"
    )
    search.fit(np.array(small[0]), np.array(small[1]))
    assert np.isfinite(search.cv_results_["mean_test_score"]).all()
    assert set(search.predict(small[0])) <= {"happy", "unhappy"}


def test_pickling_keeps_every_answer(model, unseen):
    assert pickle.loads(pickle.dumps(model)).explain(unseen[0]) == model.explain(unseen[0])


def test_a_seed_repeats_and_leaves_the_process_alone(small, tiny):
    state = torch.get_rng_state(), np.random.get_state()[1].copy()
    estimator = RationaleClassifier(random_state=5, **tiny)
    first = estimator.fit(*small).predict_proba(small[0])
    assert torch.equal(state[0], torch.get_rng_state())
    assert np.array_equal(state[1], np.random.get_state()[1])
    assert np.array_equal(estimator.fit(*small).predict_proba(small[0]), first)
    assert not np.array_equal(estimator.set_params(random_state=6).fit(*small).predict_proba(small[0]), first)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
def test_cuda_repeats_and_its_model_runs_on_a_cpu(small, tiny, tmp_path):
    first, second = (RationaleClassifier(device="cuda", **tiny).fit(*small) for _ in range(2))
    assert np.array_equal(first.predict_proba(small[0]), second.predict_proba(small[0]))
    first.save(tmp_path / "model")
    assert load(tmp_path / "model").verify(first.explain(small[0])) == pytest.approx(
        first.predict_proba(small[0]), abs=1e-2
    )


def test_an_unfitted_model_says_so():
    with pytest.raises(NotFittedError):
        RationaleClassifier().predict(["text"])


def test_no_texts_give_no_answers(model):
    assert model.explain([]) == []
    assert model.predict_proba([]).shape == model.verify([]).shape == (0, 2)


@given(st.lists(st.tuples(st.integers(0, 40), st.integers(0, 60), st.integers(0, 2)), min_size=60, max_size=150))
def test_the_held_out_part_splits_no_family_and_empties_no_class(rows):
    texts = [f"Text {text}" if group % 2 else f" text  {text}" for text, group, _ in rows] + list("abcdef")
    groups = [group if group < 10 else None for _, group, _ in rows] + [None] * 6
    labels = [label for *_, label in rows] + [0, 0, 1, 1, 2, 2]
    held = hold_out(families(near_copies(texts), groups), labels, seed=0)
    for keys in ([text.lower().split()[-1] for text in texts], groups):
        sides = [{key for key, out in zip(keys, held, strict=True) if out == side} - {None} for side in (True, False)]
        assert not sides[0] & sides[1]
    assert held.any()
    assert set(np.array(labels)[~held]) == set(labels)


def test_the_held_out_part_is_stratified():
    labels = np.array([0] * 4000 + [1] * 200)
    held = hold_out(np.arange(len(labels)), labels.tolist(), seed=0)
    assert np.bincount(labels[held]).tolist() == [400, 20]


def test_a_class_with_one_row_stays_in_training_with_a_notice(small, tiny, caplog):
    trained = RationaleClassifier(**tiny).fit([*small[0], "An odd one."], [*small[1], "odd"])
    assert "odd" in trained.classes_
    assert len(small[0]) not in trained.held_out_rows_
    assert "single row" in caplog.text


TEXTS = [f"text {number}" for number in range(20)]


@pytest.mark.parametrize(
    ("texts", "labels", "settings", "message"),
    [
        (TEXTS, ["a"] * 20, {}, "one class"),
        (TEXTS, range(20), {}, "look like ids"),
        (TEXTS[:4], "abab".replace("", " ").split(), {}, "Too few rows"),
        ("one text", ["a"], {}, "lone string"),
        (TEXTS, ["a", "b"], {}, "20 texts but 2 labels"),
        ([*TEXTS[1:], None], ["a", "b"] * 10, {}, r"texts\[19\] is None"),
        (TEXTS, ["a", float("inf")] * 10, {}, r"labels\[1\] is inf"),
        (TEXTS, ["a", 1] * 10, {}, "mix strings and numbers"),
        (["a"] * 10 + ["b"] * 10, ["a"] * 10 + ["b"] * 10, {}, "No rows can be held out"),
        ([*TEXTS[1:], "x" * 1_000_001], ["a", "b"] * 10, {}, "the limit is 1,000,000"),
        (TEXTS * 201, [n // 2 for n in range(4020)], {}, "the limit is 2,000"),
        (TEXTS, ["a", "b"] * 10, {"keep": 1.5}, "keep=1.5: give a share"),
        (TEXTS, ["a", "b"] * 10, {"pieces": 0}, "pieces=0"),
        (TEXTS, ["a", "b"] * 10, {"preset": "best"}, "preset must be"),
        (TEXTS, ["a", "b"] * 10, {"device": "cuda:99"}, "not available"),
        (TEXTS, ["a", "b"] * 10, {"supervise": True}, "needs human spans"),
    ],
)
def test_mistakes_are_named_before_training(texts, labels, settings, message):
    with pytest.raises(InputError, match=message):
        RationaleClassifier(vectors="corpus", **settings).fit(texts, labels, progress=pytest.fail)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: model.explain("text"), "lone string"),
        (lambda model: model.verify(["a quote"]), "a list of quotes"),
        (lambda model: model.evaluate(["text"], ["angry"]), "Unknown labels: 'angry'"),
        (lambda model: model.evaluate(["text"], ["happy"], rationales=[[(2, 9)]]), "out of range"),
    ],
)
def test_mistakes_with_a_trained_model_are_named(model, call, message):
    with pytest.raises(InputError, match=message):
        call(model)


@pytest.mark.parametrize("settings", [{}, {"preset": "paper"}])
def test_an_interrupted_run_keeps_its_best_and_resumes_to_the_same_model(small, tiny, tmp_path, settings):
    def interrupt(progress):
        if progress.done == 11:
            raise KeyboardInterrupt

    estimator = RationaleClassifier(**tiny | settings | {"steps": 16})
    unbroken = clone(estimator).fit(*small)
    with pytest.raises(TrainingInterrupted):
        estimator.fit(*small, progress=interrupt, checkpoint=tmp_path / "run")
    estimator.save(tmp_path / "partial")
    assert (load(tmp_path / "partial").held_out_["interrupted"], unbroken.held_out_["interrupted"]) == (True, False)
    assert load(tmp_path / "partial").evaluate(*small)["complement_accuracy"] is None

    with pytest.raises(InputError, match="other data"):
        clone(estimator).fit(small[0][1:], small[1][1:], checkpoint=tmp_path / "run")
    steps = []
    estimator.fit(*small, progress=lambda progress: steps.append(progress.done), checkpoint=tmp_path / "run")
    assert steps[0] == 11
    assert np.array_equal(estimator.predict_proba(small[0]), unbroken.predict_proba(small[0]))


def test_a_checkpoint_does_not_resume_with_other_vectors(small, tiny, tmp_path):
    vectors = tmp_path / "vectors.txt"
    vectors.write_text("rude 1 0\nkind 0 1\n")
    estimator = RationaleClassifier(**tiny | {"vectors": vectors}).fit(*small, checkpoint=tmp_path / "run")
    vectors.write_text("rude 0 1\nkind 1 0\n")
    with pytest.raises(InputError, match="other data, vectors"):
        estimator.fit(*small, checkpoint=tmp_path / "run")


def test_exact_labels_stay_apart(small, tiny):
    trained = RationaleClassifier(**tiny).fit(small[0], ["mW", "MW"] * 30, exact_labels=True)
    assert trained.classes_.tolist() == ["MW", "mW"]
