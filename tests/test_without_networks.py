"""A job gets networks only if it may need them. Without them the model is whole all the same."""

import logging
import random
import string

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import whyword
from whyword import InputError, RationaleClassifier, RationaleRegressor, load
from whyword.sample import hotel_findings
from whyword.train.scorers import Scorers

LINEAR = {"vectors": "corpus", "encoder": "ngrams"}
_RNG = random.Random(0)
WORDS = ["".join(_RNG.choices(string.ascii_lowercase, k=6)) for _ in range(260)]
FILLER, TOPICS = WORDS[:200], {"bank": WORDS[200:220], "phone": WORDS[220:240], "power": WORDS[240:]}


def sentence(rng, *words):
    return " ".join(rng.sample([*words, *rng.sample(FILLER, 4)], 4 + len(words))).capitalize() + "."


def topical(rng):
    label = rng.choice(list(TOPICS))
    hints = (rng.choice(TOPICS[label if rng.random() < 0.7 else rng.choice(list(TOPICS))]) for _ in range(4))
    return " ".join(sentence(rng, hint) for hint in hints), label


def negated(rng):
    """Both texts of a pair have the same words."""
    label = rng.choice(["good", "bad"])
    other = "bad" if label == "good" else "good"
    return f"{sentence(rng)} Very {label} and not {other} really. {sentence(rng)}", label


def one_aspect(rng):
    """A verdict counts only in the sentence with a word about the bank, and never stands in a fixed place."""
    verdicts = {"good": FILLER[:8], "bad": FILLER[8:16]}
    label = rng.choice(list(verdicts))
    said = {name: label if name == "bank" or rng.random() < 0.3 else rng.choice(list(verdicts)) for name in TOPICS}
    parts = [[rng.choice(verdicts[said[name]]), *rng.sample(TOPICS[name], 4)] for name in rng.sample(list(TOPICS), 3)]
    return " ".join(" ".join(rng.sample(own, 5)).capitalize() + "." for own in parts), label


def rows(kind, count, seed=0):
    rng = random.Random(seed)
    return tuple(map(list, zip(*(kind(rng) for _ in range(count)), strict=True)))


class NetworksAsked(Exception):
    pass


@pytest.fixture
def gets_networks(monkeypatch):
    def stop(self):
        raise NetworksAsked

    def ask(data, **settings):
        try:
            RationaleClassifier(vectors="corpus", **settings).fit(*data)
        except NetworksAsked:
            return True
        return False

    monkeypatch.setattr(Scorers, "_more_supervision", stop)
    return ask


@pytest.fixture(scope="module")
def linear():
    return RationaleClassifier(vectors="corpus").fit(*rows(topical, 1200))


@pytest.mark.parametrize(("kind", "count"), [(negated, 1200), (one_aspect, 1200), (topical, 300)])
def test_word_order_context_and_doubt_each_ask_for_networks(gets_networks, kind, count):
    assert gets_networks(rows(kind, count))


@pytest.mark.parametrize("setting", [{"encoder": "builtin"}, {"steps": 8}, {"adversary": True}, {"introspect": False}])
def test_any_setting_of_the_networks_or_the_game_asks_for_them(gets_networks, setting):
    assert gets_networks(rows(topical, 1200), **setting)


def test_ngrams_rules_them_out_and_names_what_it_cannot_use(gets_networks, caplog):
    assert not gets_networks(rows(negated, 200), encoder="ngrams", steps=8)
    assert "these settings do nothing: steps" in caplog.text
    with pytest.raises(InputError, match="has none"):
        RationaleClassifier(encoder="ngrams", preset="paper").fit(*rows(negated, 200))


def test_a_job_of_topics_does_without_them_and_says_so(linear, caplog, tmp_path):
    assert (linear.held_out_["networks"], linear.history_) == (False, [])
    assert linear.score(*rows(topical, 400, 1)) > 0.88
    linear.save(tmp_path)
    assert not list(tmp_path.glob("players*"))
    with caplog.at_level(logging.INFO, "whyword"):
        RationaleClassifier(**LINEAR).fit(*rows(topical, 50))
    assert "No networks were trained" in caplog.text


def test_it_has_every_figure_and_check(linear, model, unseen):
    texts, labels = rows(topical, 400, 1)
    assert {key for key, value in model.held_out_.items() if value is not None} <= {
        key for key, value in linear.held_out_.items() if value is not None
    }
    figures, found = linear.evaluate(texts, labels), whyword.audit(linear, texts, labels)
    assert figures["accuracy"] > figures["complement_accuracy"] == figures["adversary_accuracy"]
    assert found.verdict == "sound"
    assert [key for key, finding in found.findings.items() if finding.value is None] == []
    assert "<mark" in linear.explain(texts[:5]).to_html()


def test_it_is_saved_exported_and_run_without_torch(linear, python, tmp_path):
    texts = rows(topical, 30, 1)[0]
    linear.save(tmp_path / "saved")
    linear.export(tmp_path / "exported")
    assert (
        load(tmp_path / "saved").explain(texts) == load(tmp_path / "exported").explain(texts) == linear.explain(texts)
    )
    script = "import sys, whyword; whyword.load(sys.argv[1]).explain(['Hello']); print('torch' in sys.modules)"
    assert python("-c", script, tmp_path / "saved").stdout.strip() == "False"
    with pytest.raises(InputError, match="trainable model"):
        load(tmp_path / "exported").save(tmp_path / "saved")


@given(
    st.lists(
        st.lists(st.sampled_from([*WORDS[195:245], ".", ",", "\n", "服务员"]), max_size=40), min_size=1, max_size=4
    )
)
def test_the_promises_hold(linear, words):
    texts = list(map(" ".join, words))
    found = linear.explain(texts)
    assert linear.verify(found) == pytest.approx(linear.predict_proba(texts), abs=1e-6)
    assert [linear.explain([text])[0].rationale for text in texts] == [one.rationale for one in found]
    assert [bool(one.rationale) for one in found] == [bool(text.strip()) for text in texts]


def test_the_linear_scorers_learn_the_held_out_rows_but_never_a_dev_set():
    texts, labels = rows(topical, 200)
    secrets = [f"{text} {word} {word}" for text, word in zip(texts, WORDS[:200], strict=True)]
    labels = np.random.default_rng(0).permutation(labels).tolist()
    model = RationaleClassifier(keep=1.0, **LINEAR)

    def lean(rows):
        decider = model.model_.decider
        outputs = decider.ngrams.outputs(model.model_.reader.rows([secrets[row] for row in rows]).batch)
        return np.mean(outputs.argmax(axis=1) == decider.target.encode([labels[row] for row in rows]))

    assert lean(model.fit(secrets, labels).held_out_rows_) > 0.8
    assert (model.held_out_["held_out_learned"], model.held_out_["accuracy"] < 0.55) == (True, True)
    model.fit(secrets[:140], labels[:140], dev=(secrets[140:], labels[140:]))
    assert (model.held_out_["held_out_learned"], lean(range(140, 200)) < 0.55) == (False, True)


def test_every_kind_of_job_can_do_without_them():
    findings = hotel_findings(500)
    texts, aspects = ([row[key] for row in findings] for key in ("text", "aspects"))
    several = RationaleClassifier(**LINEAR).fit(texts[:400], list(map(list, aspects[:400])))
    figures = several.evaluate(texts[400:], list(map(list, aspects[400:])))
    assert figures["micro_f1"] > 0.9 > figures["complement_micro_f1"]
    staff = [own.get("staff", "none") for own in aspects]
    background = RationaleClassifier(background="none", **LINEAR).fit(texts[:400], staff[:400])
    assert background.score(texts[400:], staff[400:]) > 0.8
    texts, labels = rows(topical, 600)
    numbers = [float(label == "bank") for label in labels]
    assert RationaleRegressor(**LINEAR).fit(texts[:500], numbers[:500]).score(texts[500:], numbers[500:]) > 0.5
    for given_rows in ([(text, "Which one?") for text in texts], [f"<e1>a</e1> {text} <e2>b</e2>" for text in texts]):
        model = RationaleClassifier(**LINEAR).fit(given_rows[:500], labels[:500])
        assert model.verify(model.explain(given_rows[500:])) == pytest.approx(model.predict_proba(given_rows[500:]))
        assert model.score(given_rows[500:], labels[500:]) > 0.6
