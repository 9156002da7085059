"""The audit of several labels, several aspects and a background: fair models pass, and built bad ones fail."""

import json
from dataclasses import fields, replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

import whyword
from whyword import RationaleClassifier
from whyword.judge import by_label, label_pass
from whyword.judge.bootstrap import interval, widened
from whyword.model.decider import Decider
from whyword.model.fingerprints import Fingerprints
from whyword.model.one_question import QuestionDecider
from whyword.sample import hotel_findings
from whyword.scorers.networks import Networks
from whyword.selection.selector import random_scores

_QUICK = {"vectors": "corpus", "hidden": 48, "steps": 240, "batch_size": 16, "learning_rate": 0.01, "unit": "sentence"}
_ROWS = hotel_findings(1100, seed=1)
_TEXTS = [row["text"] for row in _ROWS]
_LABELS = {
    "aspects": [row["aspects"] for row in _ROWS],
    "labels": [[name for name, verdict in row["aspects"].items() if verdict == "bad"] for row in _ROWS],
    "background": [row["aspects"].get("staff", "none") for row in _ROWS],
}
_NAMES = ["food", "place", "room", "staff"]


@pytest.fixture(scope="module")
def models():
    settings = {kind: _QUICK | ({"background": "none"} if kind == "background" else {}) for kind in _LABELS}
    return {kind: RationaleClassifier(**settings[kind]).fit(_TEXTS[:700], own[:700]) for kind, own in _LABELS.items()}


def audited(model, kind, **options):
    return whyword.audit(model, _TEXTS[700:], _LABELS[kind][700:], **options)


def recast(decider, kind):
    return kind(**{field.name: getattr(decider, field.name) for field in fields(decider)})


def with_scores(model, change):
    """`change` makes the word scores of the last label, or of a background model, from all the fair ones."""

    class Several(Decider):
        def propose(self, batch, *, flip=False):
            proposal = super().propose(batch)
            proposal.scores[:, -1] = change(self, batch, proposal.scores)
            return proposal

    class Background(QuestionDecider):
        def propose(self, batch, *, flip=False):
            proposal = super().propose(batch)
            return proposal._replace(scores=change(self, batch, proposal.scores[:, None]).astype(np.float32))

    core = model.model_
    return replace(core, decider=recast(core.decider, Background if core.decider.settings.background else Several))


def at_random(decider, batch, scores):
    return random_scores(batch) + decider.selector.threshold - 1


def of_another_label(decider, batch, scores):
    return scores[:, 0]


def openings(decider, batch, scores):
    return decider.selector.threshold - 1.0 - batch.position


def one_side_only(decider, batch, scores):
    """Sentences that disagree with the majority of those that have evidence are never quoted."""
    unit = decider.selector.units(batch)
    sentences = replace(batch, bounds=np.append(np.flatnonzero(np.diff(unit, prepend=-1)), len(unit)))
    good = decider.whole.outputs(sentences).argmax(axis=1)[unit] == 1
    mostly_good = 2 * batch.count(good) > batch.sizes
    return scores[:, 0] - 100 * (good != mostly_good[batch.text])


@pytest.mark.parametrize("kind", ["labels", "aspects"])
def test_each_label_of_a_fair_model_is_sound_and_has_the_dict_of_a_one_label_audit(models, kind):
    found, plain = audited(models[kind], kind), audited(models["background"], "background", quick=True).to_dict()
    report = json.loads(json.dumps(found.to_dict(), allow_nan=False))
    assert (found.verdict, found.reasons, list(report["by_label"])) == ("sound", [], _NAMES)
    for own in report["by_label"].values():
        assert (own["verdict"], own["measure"], own.keys()) == ("sound", "F1", plain.keys())
        assert own["findings"]["accuracy"]["random"] < 0.6 < 0.9 < own["accuracy"]
        assert own["findings"]["mask_only_accuracy"]["passed"] is own["findings"]["fixed_place"]["passed"] is True
        assert own["findings"]["counter_evidence"]["passed"] is (True if kind == "aspects" else None)
        assert own["sway"] < 0.1 < own["findings"]["sway"]["random"]
    assert list(found.top_phrases) == models[kind].model_.decider.target.choices
    assert found.figures() == {"verdict": "sound", "rows": found.rows}


def test_a_fair_background_model_is_sound_and_shows_no_quotes_for_the_background(models):
    found = audited(models["background"], "background")
    assert (found.verdict, list(found.top_phrases), found.by_label) == ("sound", ["bad", "good"], None)
    assert all(found.findings[key].passed for key in ("mask_only_accuracy", "fixed_place", "counter_evidence"))
    assert all((record["label"] == "none") == (not record["rationale"]) for record in found.records)
    assert "the" not in dict(found.top_phrases["bad"])


@pytest.mark.parametrize("kind", ["labels", "aspects"])
@pytest.mark.parametrize("change", [at_random, of_another_label, openings])
def test_bad_quotes_for_one_label_are_blamed_on_that_label(models, kind, change):
    found = audited(with_scores(models[kind], change), kind, quick=True)
    assert [name for name, own in found.by_label.items() if own.verdict == "sound"] == _NAMES[:3]
    # Where the food has no complaint, its closest evidence is often the complaint about the staff.
    flags = {"degenerate", "suspect"} if (kind, change) == ("labels", of_another_label) else {"degenerate"}
    assert found.verdict == found.by_label["staff"].verdict in flags
    assert "the quotes for 'staff'" in found.summary
    assert all(own["label"] == "staff" and own["reason"].startswith("'staff': ") for own in found["reasons"])
    assert all(reason.advice for reason in found.reasons)
    assert found.by_label["staff"].findings["fixed_place"].passed is (change is not openings)


@pytest.mark.parametrize(
    ("change", "check"), [(at_random, "accuracy"), (openings, "fixed_place"), (one_side_only, "counter_evidence")]
)
def test_a_bad_background_model_fails_its_check(models, change, check):
    found = audited(with_scores(models["background"], change), "background", quick=True)
    assert (found.verdict, found.findings[check].passed) == ("degenerate", False)


def test_sizes_may_tell_what_was_found_but_places_may_not(models):
    def coded(place):
        class Code(QuestionDecider):
            def choose(self, batch, proposal, **_):
                choice = super().choose(batch, proposal, closest=True)
                decided = self.target.decide(self.target.values(choice.outputs))[batch.text]
                if place:
                    return choice._replace(mask=batch.position // 2 == decided)
                unit = self.selector.units(batch)
                first = batch.piece_starts(choice.mask)
                return choice._replace(mask=np.isin(unit, unit[first]) & ((decided != self.target.absent) | first))

        core = models["background"].model_
        return audited(replace(core, decider=recast(core.decider, Code)), "background", quick=True)

    sized, placed = coded(False).findings["mask_only_accuracy"], coded(True).findings["mask_only_accuracy"]
    assert (sized.passed, placed.passed) == (True, False)
    assert sized.value > 0.65 < placed.value


def test_a_sample_of_the_plain_rows_leaves_the_f1_exact(models, monkeypatch):
    monkeypatch.setattr(label_pass, "PLAIN_ROWS", 50)
    model, labels = replace(models["labels"].model_, trained_on=Fingerprints()), _LABELS["labels"][700:]
    noisy = [[] if row % 5 == 0 else own for row, own in enumerate(labels)]
    found, figures = (
        whyword.audit(model, _TEXTS[700:], noisy, quick=True),
        models["labels"].evaluate(_TEXTS[700:], noisy),
    )
    for name, own in found.by_label.items():
        assert len(own.records) < 300
        assert own["accuracy"] == pytest.approx(figures["by_class"][name]["f1"])
        assert own["accuracy"] < 0.95


def test_the_generator_reads_each_text_once_for_all_labels(models, monkeypatch):
    read, generate = [], Networks.generate
    monkeypatch.setattr(
        Networks, "generate", lambda self, batch, **own: read.append(len(batch)) or generate(self, batch)
    )
    found = audited(models["labels"], "labels", quick=True)
    assert (sum(read), len(found.by_label)) == (found.rows, 4)


def test_labels_that_are_left_out_are_named_with_the_reason(models, monkeypatch):
    monkeypatch.setattr(by_label, "QUICK_LABELS", 2)
    labels = [[name for name in own if name != "room" or row < 30] for row, own in enumerate(_LABELS["labels"][700:])]
    found = whyword.audit(models["labels"], _TEXTS[700:], labels, quick=True)
    (passed_over,) = set(_NAMES) - {"room", *found.by_label}
    assert any("under 20" in note and note.endswith(": 'room'.") for note in found.notes)
    assert any("quick" in note and note.endswith(f": {passed_over!r}.") for note in found.notes)


def test_rows_that_cannot_support_a_verdict_get_none(models):
    for texts, labels, why in [
        (_TEXTS[:300], _LABELS["labels"][:300], "was trained on"),
        (_TEXTS[700:790], _LABELS["labels"][700:790], "Too few rows"),
        (_TEXTS[700:], [[]] * 400, "No label has enough rows"),
    ]:
        found = whyword.audit(models["labels"], texts, labels, quick=True)
        assert (found.verdict, why in found.summary) == (None, True)
        assert not any(own.verdict for own in found.by_label.values())


def test_shuffled_labels_are_called_guessing_and_a_label_that_is_never_found_is_not_judged(models):
    shuffled = whyword.audit(models["labels"], _TEXTS[700:], _LABELS["labels"][:400], quick=True)
    assert shuffled.verdict == "degenerate"
    assert "guessing" in shuffled.reasons[0].reason
    core = models["labels"].model_
    deaf = replace(core.decider.target, bars=[*core.decider.target.bars[:3], 2.0])
    found = audited(replace(core, decider=replace(core.decider, target=deaf)), "labels", quick=True)
    assert (found.verdict, found.by_label["staff"].verdict) == ("sound", None)
    assert found.notes[-1].startswith("'staff': No verdict.")


def test_skill_that_the_held_out_rows_did_not_show_gets_no_verdict(models):
    core = models["labels"].model_
    found = audited(replace(core, held_out=core.held_out | {"accuracy": 0.4}), "labels", quick=True)
    assert (found.verdict, "reworded training rows" in found.summary) == (None, True)
    assert not any(own.verdict for own in found.by_label.values())


def test_records_hold_the_decisions_and_the_truth_even_of_a_class_that_is_new(models):
    truths = [{"staff": "mixed"}, *_LABELS["aspects"][701:]]
    model = replace(models["aspects"].model_, trained_on=Fingerprints())
    found = whyword.audit(
        model, _TEXTS[700:], truths, rationales=[row["rationales"] for row in _ROWS[700:]], quick=True
    )
    for record, own, truth in zip(found.records, models["aspects"].explain(_TEXTS[700:]), truths, strict=True):
        assert [d["rationale"] for d in record["decisions"]] == [d["rationale"] for d in own.to_dict()["decisions"]]
        assert record["true_aspects"] == truth
    assert all(own.get("human_rationales", {}).keys() == own["true_aspects"].keys() for own in found.records[1:])
    assert found.by_label["staff"].numbers[0] == 2


def test_the_command_audits_each_label(cli, models, tmp_path):
    models["labels"].save(tmp_path / "model")
    rows = ({"text": text, "labels": own} for text, own in zip(_TEXTS[700:], _LABELS["labels"][700:], strict=True))
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    flags = "--json", "--fail-on", "suspect", "--out", tmp_path / "a.html"
    status, out, _ = cli("audit", tmp_path / "model", tmp_path / "rows.jsonl", *flags)
    assert "Verdict: sound" in (tmp_path / "a.html").read_text(encoding="utf-8")
    assert (status, list(json.loads(out)["by_label"])) == (0, _NAMES)


@given(st.integers(1, 1000))
def test_the_intervals_of_many_labels_hold_together(tests):
    low, high = interval(widened(np.append(0, norm.ppf(np.linspace(0.0005, 0.9995, 1000))), tests))
    assert tests * (norm.cdf(low) + norm.sf(high)) == pytest.approx(0.05, rel=0.1)
