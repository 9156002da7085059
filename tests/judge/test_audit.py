import json
from dataclasses import fields, replace

import numpy as np
import pytest
from sklearn.base import clone

import whyword
from benchmarks.audit.saboteurs import CherryPicker, sabotaged
from whyword import InputError, RationaleClassifier, RationaleRegressor
from whyword.judge import auditing
from whyword.model.fingerprints import Fingerprints


@pytest.fixture(scope="module")
def found(model, unseen):
    return whyword.audit(model, *unseen[:2])


def test_a_healthy_model_is_sound_and_the_figures_are_those_of_evaluate(model, unseen, found):
    assert (found.verdict, found.reasons) == ("sound", [])
    assert "found nothing" in found.summary
    figures = model.evaluate(*unseen[:2])
    for key in ("accuracy", "full_text_accuracy", "complement_accuracy", "flip_drop", "share", "words", "pieces"):
        assert found[key] == pytest.approx(figures[key])
    for finding in found.findings.values():
        assert finding.interval[0] <= finding.value <= finding.interval[1]
    assert found.findings["accuracy"].random < 0.75 < found["accuracy"]
    assert found["sway"] < 0.15 < 0.4 < found.findings["sway"].random


def test_a_healthy_model_quotes_counter_evidence(found):
    assert found["counter_evidence"] > 0.3  # It ignores the other aspects, and that is not held against it.


def test_with_room_for_its_evidence_a_model_quotes_most_counter_evidence(model, reviews, unseen):
    roomy = clone(model).set_params(keep=0.25).fit(reviews[0][:600], reviews[1][:600])
    assert whyword.audit(roomy, *unseen[:2], quick=True)["counter_evidence"] > 0.7


def test_human_spans_change_nothing_and_a_seed_fixes_everything(model, unseen, found):
    assert whyword.audit(model, *unseen[:2], rationales=unseen[2]).to_dict() == found.to_dict()
    assert callable(whyword.audit)


@pytest.mark.parametrize(
    ("kind", "check"),
    [
        ("position code", "mask_only_accuracy"),
        ("length code", "mask_only_accuracy"),
        ("punctuation code", "mask_only_accuracy"),
        ("cherry-picker", "flip_drop"),
        ("silent cherry-picker", "counter_evidence"),
        ("silent partisan", "counter_evidence"),
        ("openings", "fixed_place"),
        ("wrong aspect", "accuracy"),
        ("random", "accuracy"),
    ],
)
def test_each_kind_of_degenerate_model_fails_its_check(model, unseen, kind, check):
    found = whyword.audit(sabotaged(model.model_, kind, unseen[0]), *unseen[:2], quick=True)
    assert found.verdict == "degenerate"
    assert found.findings[check].passed is False
    assert all(reason.advice for reason in found.reasons)
    assert (found["flip_drop"] is None) == (kind != "cherry-picker")


def test_a_cherry_picker_that_ignores_its_told_label_passes_the_flip_test_and_is_still_caught(model, unseen):
    class Deaf(CherryPicker):
        def propose(self, batch, *, flip=False):
            return super().propose(batch)

    core = sabotaged(model.model_, "cherry-picker", unseen[0])
    deaf = Deaf(**{field.name: getattr(core.decider, field.name) for field in fields(core.decider)})
    found = whyword.audit(replace(core, decider=deaf), *unseen[:2], quick=True)
    assert (found["flip_drop"], found.findings["counter_evidence"].passed) == (0, False)


def test_labels_that_the_model_cannot_predict_are_not_sound(model, unseen):
    found = whyword.audit(model, unseen[0], np.random.default_rng(0).permutation(unseen[1]), quick=True)
    assert found.verdict != "sound"
    assert "guessing" in found.reasons[0].reason


def test_evidence_in_every_sentence_is_not_called_degenerate(model):
    def review(rng, words):
        people = rng.choice(["The staff", "Our host", "The manager", "The concierge", "The receptionist"], 16)
        return " ".join(
            f"{person} was {rng.choice(words)}. Room {rng.integers(10**6)} of {rng.integers(999)}." for person in people
        )

    rng = np.random.default_rng(0)
    words = {"happy": ["friendly", "helpful", "kind"], "unhappy": ["rude", "careless", "surly"]}
    labels = ["happy", "unhappy"] * 60
    core = model.model_
    brief = replace(core, decider=replace(core.decider, selector=replace(core.decider.selector, max_words=5)))
    found = whyword.audit(brief, [review(rng, words[label]) for label in labels], labels)
    assert found.verdict == "sound"
    assert found["sway"] > 0.3
    assert found.findings["sway"].passed is None
    assert "repeat their evidence" in found.notes[0]


@pytest.mark.parametrize(("rows", "copies"), [(1, 1), (40, 1), (20, 10)])
def test_too_few_different_rows_give_no_verdict(model, unseen, rows, copies):
    texts = [f"{text} Ticket {copy}" for copy in range(copies) for text in unseen[0][:rows]]
    found = whyword.audit(model, texts, unseen[1][:rows] * copies)
    assert found.verdict is None
    assert "Too few rows" in found.summary
    assert json.loads(json.dumps(found.to_dict(), allow_nan=False))["accuracy"] > 0.8


def test_one_label_gives_no_verdict(model, unseen):
    assert "same label" in whyword.audit(model, unseen[0], ["happy"] * 200, quick=True).summary


def test_a_sample_and_empty_rows_are_owned_up_to(model, unseen, monkeypatch):
    monkeypatch.setattr(auditing, "_FULL", (120, 10**6))
    found = whyword.audit(model, [*unseen[0], " "], [*unseen[1], "happy"])
    assert found.rows == 120
    assert found.notes[:2] == [
        "Rows without a word were left out: 1.",
        "The audit looked at a random 120 of the 201 rows.",
    ]


@pytest.mark.parametrize("task", ["pair", "relation", "number", "paper"])
def test_other_tasks_have_null_where_a_check_has_no_meaning(reviews, tiny, task):
    texts, labels = reviews[0][:260], reviews[1][:260]
    estimator = RationaleClassifier(**tiny, preset="paper" if task == "paper" else None)
    if task == "pair":
        texts = list(zip(texts, reviews[0][260:520], strict=True))
    elif task == "relation":
        texts = [f"<e1>Ann</e1> {text} <e2>Inn</e2>" for text in texts]
    elif task == "number":
        estimator, labels = RationaleRegressor(**tiny), [len(text) / 10 for text in texts]
    fitted = replace(estimator.fit(texts[:130], labels[:130]).model_, trained_on=Fingerprints())
    found = whyword.audit(fitted, texts[130:], labels[130:])
    nulls = [key for key, value in found.figures().items() if value is None]
    assert nulls == (["counter_evidence", "sway"] if task in ("pair", "relation") else [])
    assert found.measure == ("variance explained" if task == "number" else "accuracy")
    assert json.dumps(found.to_dict(), allow_nan=False)
    assert found.to_html().count('<p class="text"') == (260 if task == "pair" else 130)
    assert ("aopc_sufficiency" in estimator.evaluate(texts[:9], labels[:9])) == (task != "number")


def test_mistakes_are_named(model):
    for arguments, message in [
        ((RationaleClassifier(), ["a"], ["happy"]), "fitted"),
        ((model, "a text", ["happy"]), "lone string"),
        ((model, [], []), "no rows"),
        ((model, ["a"], ["glad"]), "Unknown labels"),
    ]:
        with pytest.raises(InputError, match=message):
            whyword.audit(*arguments)


def test_the_audit_and_the_report_do_not_import_torch(python):
    modules = "whyword.judge.auditing, whyword.judge.evaluation, whyword.judge.reporting, whyword.report.notebook"
    assert python("-c", f"import sys, {modules}; sys.exit('torch' in sys.modules)").returncode == 0
