"""No "sound" for a model that guesses, or on rows that it has seen."""

from dataclasses import replace

import numpy as np
import pytest

import whyword
from benchmarks.audit.chance import verdicts
from whyword.judge.bootstrap import Bootstrap, surely_positive
from whyword.judge.credit import beyond_luck, skill
from whyword.judge.evaluation import evaluate
from whyword.model.fingerprints import Fingerprints
from whyword.model.targets.classes import Classes


@pytest.mark.parametrize(("seed", "copies"), [(0, 1), (1, 2)])
def test_a_model_trained_on_coin_flips_is_never_sound(seed, copies):
    found = verdicts(seed, copies)
    assert "sound" not in found.values()
    assert found["the rows that chose the checkpoint"] in ("suspect", "degenerate")


@pytest.mark.parametrize(("shares", "copies"), [((0.5, 0.5), 1), ((0.5, 0.5), 4), ((0.9, 0.1), 1), ((0.2,) * 5, 1)])
def test_the_luckiest_of_fifty_guessers_is_not_beyond_luck(shares, copies):
    target = Classes(list(range(len(shares))), [1] * len(shares), balanced=False)
    family = np.repeat(np.arange(150), copies)
    draws, fooled = Bootstrap(family, np.random.default_rng(0)), 0
    for seed in range(100):
        rng = np.random.default_rng(seed)
        coded = rng.choice(len(shares), 150, p=shares)[family]
        guessers = rng.choice(len(shares), (50, 150), p=shares if seed % 2 else None)[:, family]
        best = max(guessers, key=lambda guesses: skill(target, guesses, coded)[0].sum())
        assert not beyond_luck(best, coded, target, draws, rng)
        fooled += surely_positive(draws.ratio(*skill(target, best, coded)))
    assert fooled > 10  # A 95% interval would not do.


def test_finding_two_thirds_of_a_rare_class_is_beyond_luck():
    rng, rows = np.random.default_rng(0), np.arange(300)
    coded, decided = (rows < 15).astype(int), ((rows >= 5) & (rows < 20)).astype(int)
    assert beyond_luck(decided, coded, Classes([0, 1], [285, 15], balanced=False), Bootstrap(rows, rng), rng)


def test_training_rows_and_their_near_copies_are_left_out(model, reviews, unseen):
    trained = [row for row in range(600) if row not in model.held_out_rows_][:50]
    known, labels = ([column[row] for row in trained] for column in reviews[:2])
    texts = [*map(str.upper, known), *(f"{text} Regards, Ann." for text in known), *unseen[0]]
    found = whyword.audit(model, texts, labels * 2 + unseen[1], quick=True)
    assert (found.verdict, min(found.numbers), found.rows > 190) == ("sound", 101, True)
    assert f"near-copies of them, were left out: {300 - found.rows}." in found.notes[0]


def test_too_few_other_rows_give_no_verdict_and_say_why(model, unseen):
    core = replace(model.model_, trained_on=Fingerprints.of(unseen[0][:150]))
    found = whyword.audit(core, *unseen[:2], quick=True)
    assert (found.verdict, found.rows) == (None, 200)
    assert "was trained on 15" in found.summary
    assert all(finding.passed is None for finding in found.findings.values())


def test_evaluate_counts_training_rows_and_says_so(model, unseen, caplog):
    def counted(known):
        core = replace(model.model_, trained_on=Fingerprints.of(known))
        return evaluate(core, unseen[0][:9], unseen[1][:9], aopc=False)["training_rows"]

    assert (counted([]), counted(unseen[0][9:20]), caplog.messages) == (None, 0, [])
    assert counted(unseen[0][5:20]) == 4
    assert "trained on 4 of these 9 rows" in caplog.text


def test_skill_that_the_held_out_rows_never_showed_gets_no_verdict(model, unseen):
    core = replace(model.model_, held_out=model.held_out_ | {"accuracy": 0.55})
    found = whyword.audit(core, *unseen[:2], quick=True)
    assert (found.verdict, "reworded training rows" in found.summary) == (None, True)
