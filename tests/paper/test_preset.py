import json
import random
from pathlib import Path

import pytest

from benchmarks.degeneration import CODES, EVIDENCE, play, sample
from whyword import InputError, RationaleClassifier, load
from whyword.game.schedule import Schedule
from whyword.players.separate import SeparatePlayers
from whyword.saving import folder
from whyword.settings import Settings

SMALL = {"preset": "paper", "vectors": "corpus", "hidden": 32, "learning_rate": 1e-2, "policy_rate": 1e-2}


def test_the_preset_is_the_papers_and_explicit_settings_override_it():
    paper = Settings.resolve(preset="paper", encoder=None)
    assert (paper.encoder, paper.hidden, paper.selection, paper.steps) == ("lstm", 400, "independent", 40_000)
    assert Settings.resolve(preset="paper", encoder="gru").encoder == "gru"


def test_a_long_run_is_judged_often_and_spends_nearly_all_its_steps_on_the_game(model, reviews):
    batch = model.model_.reader.rows(reviews[0]).batch
    schedule = Schedule.plan(Settings.resolve(preset="paper"), batch, 2, SeparatePlayers.pace)
    assert (schedule.steps, schedule.round_steps, schedule.warm_rounds) == (40_000, 1000, 2)


def test_a_released_model_of_the_authors_reward_keeps_its_answers(monkeypatch):
    """In format 2 the reward did not change the networks, so the released folder stands for such a model too."""
    released = Path(__file__).parents[1] / "released" / "format-2" / "paper"
    texts = [record["text"] for record in json.loads((released / "answers.json").read_text())]
    expected, (manifest, parts) = load(released).explain(texts), folder.read_folder(released)
    manifest["settings"]["reward"] = "authors"
    monkeypatch.setattr(folder, "read_folder", lambda _: (manifest, parts))
    opened = load(released)
    assert opened.model_.decider.networks.engine.summary is not None
    assert opened.explain(texts) == expected


@pytest.mark.parametrize(("encoder", "reward"), [("lstm", "accuracy"), ("gru", "authors")])
def test_policy_gradient_finds_the_evidence_from_nothing(encoder, reward, tmp_path):
    texts, labels = sample(700, random.Random(0))
    model = RationaleClassifier(keep=1, pieces=1, encoder=encoder, reward=reward, steps=200, **SMALL)
    found = model.fit(texts[:600], labels[:600]).explain(texts[600:])
    right = [
        one.label == label and one.rationale[0].text in EVIDENCE[label]
        for one, label in zip(found, labels[600:], strict=True)
    ]
    assert sum(right) >= 90

    model.save(tmp_path)
    beside_a_long_one = load(tmp_path).explain([texts[600], "glass " * 200])[0]
    assert beside_a_long_one.rationale == found[0].rationale
    assert beside_a_long_one.score == pytest.approx(found[0].score, abs=1e-5)
    with pytest.raises(InputError, match=r"cannot be verified.*positions"):
        model.verify(found)


def test_a_cooperative_game_keeps_a_code_the_adversary_exposes_it_and_the_default_recipe_escapes():
    games = "paper, cooperative", "paper, three players", "default recipe"
    cooperative, three, default = (play(CODES["position"], game, seed=0, steps=120) for game in games)
    assert cooperative["code"] > 0.9
    assert cooperative["evidence"] < 0.5
    assert three["adversary_accuracy"] > 0.9
    assert default["code"] < 0.5
    assert default["evidence"] > 0.9
