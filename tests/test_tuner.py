"""The tuner alone, on scorers whose evidence is known."""

import random
from dataclasses import dataclass, replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whyword import recipe
from whyword.batches.reader import Reader
from whyword.game.supervision import HELD_OUT, Supervision
from whyword.model.decider import Decider
from whyword.model.targets import Classes, Labels, Number
from whyword.selection.selector import Search, Selector
from whyword.settings import Settings
from whyword.tasks import TASKS
from whyword.text.lexicon import Lexicon
from whyword.text.words import split_words
from whyword.train.out_of_fold import OutOfFold
from whyword.train.tuner.plans import Plan
from whyword.train.tuner.tuner import Tuner
from whyword.train.tuner.weighing import fit_weights

EVEN = Classes([0, 1], [1, 1], balanced=False)
CUES = {"down": [1.0, -1.0], "up": [-1.0, 1.0]}


@dataclass(frozen=True)
class Known:
    """A linear scorer that knows what each word is worth."""

    table: np.ndarray

    def evidence(self, batch):
        by_word = self.table[batch.ids]
        return np.add.reduceat(by_word, batch.bounds[:-1]), by_word

    def outputs(self, batch):
        return self.evidence(batch)[0]


def job(texts, coded, cues=CUES, scale=0.1):
    words = split_words(texts)
    batch = Reader(TASKS["text"], Lexicon.fit(words, source="corpus", corpus=True, seed=0), None).rows(texts).batch
    nothing = [0.0] * len(next(iter(cues.values())))
    table = scale * np.array([nothing, *(cues.get(word, nothing) for word in words.types)], np.float32)
    batch = replace(batch, folds=np.full(len(texts), HELD_OUT))
    return Supervision(batch, np.array(coded), np.ones(len(texts))), Known(table)


def votes(rows, cues, right, seed=0, length=40):
    """Each text has that many cue words, each of which agrees with its label that often."""
    rng = random.Random(seed)
    labels = rng.choices((0, 1), k=rows)
    bags = ([list(CUES)[label ^ (rng.random() > right)] for _ in range(cues)] for label in labels)
    return [" ".join(rng.sample([*bag, *["plain"] * (length - cues)], length)) for bag in bags], labels


def tuned(rows, scorer, target=EVEN, **given):
    own = Settings(**given)
    plan = Plan.of(own, rows.batch)
    decider = Tuner(rows, plan).tune(Decider(own, target, plan.selector("anywhere"), ngrams=scorer), "anywhere")
    return decider, decider.choose(rows.batch, decider.propose(rows.batch))


def test_the_size_follows_the_evidence():
    one, many = (tuned(*job(*votes(400, *evidence)))[0].selector.keep for evidence in ((1, 1.0), (15, 0.65)))
    assert one <= 0.06
    assert many > 3 * one


@settings(max_examples=8)
@given(st.floats(0.1, 0.6), st.integers(0, 9))
def test_a_given_keep_is_met_with_the_widened_rows_included(keep, seed):
    rng = random.Random(seed)
    cues = {f"word{letter}{other}": np.multiply(rng.gauss(), [1, -1]) for letter in "abcdefgh" for other in "abcdefgh"}
    texts = [" ".join(rng.choices(list(cues), k=30)) for _ in range(120)]
    labels = [int(sum(cues[word][1] for word in text.split()) > 0) for text in texts]
    decider, choice = tuned(*job(texts, labels, cues), keep=keep)
    assert decider.selector.keep == keep
    assert choice.mask.mean() == pytest.approx(keep, rel=0.06)


@pytest.mark.parametrize("scale", [0.02, 0.5])
def test_scores_are_chances_whatever_the_scale_of_the_evidence(scale):
    rows, scorer = job(*votes(1500, 1, 0.8), scale=scale)
    decider, choice = tuned(rows, scorer)
    assert decider.target.values(choice.outputs).max(axis=1).mean() == pytest.approx(0.8, abs=0.025)


@pytest.mark.parametrize("rows", [20, 60, 600])
@pytest.mark.parametrize("seed", range(3))
def test_widening_keeps_to_the_flip_bound_with_few_rows_or_many(rows, seed):
    known, scorer = job(*votes(rows, 15, 0.65, seed))
    decider, _ = tuned(known, scorer)
    assert Tuner(known, Plan.of(decider.settings, known.batch)).flip_drop(decider) <= recipe.MAX_FLIP_DROP


def test_several_labels_each_get_their_own_words():
    rng, cues = random.Random(0), {"leak": [1.0, 0.0], "noise": [0.0, 1.0]}
    labels = [[name for name in cues if rng.random() < 0.4] for _ in range(300)]
    texts = [" ".join(rng.sample([*own, *["plain"] * 20], 20 + len(own))) for own in labels]
    target = Labels.fit(labels, Settings())
    rows, scorer = job(texts, target.encode(labels), cues, scale=1.0)
    decider, choice = tuned(rows, scorer, target)
    assert decider.target.quality(choice.outputs, rows.coded) == 1
    assert (choice.mask >= (scorer.table[rows.batch.ids] > 0)).all()
    assert decider.selector.keep < 0.15


def test_a_number_is_put_on_its_scale():
    texts, labels = votes(300, 1, 1.0)
    rows, scorer = job(texts, 2.0 * np.array(labels) - 1, {"down": [-1.0], "up": [1.0]}, scale=0.25)
    assert tuned(rows, scorer, Number(0.0, 1.0))[1].outputs[:, 0] == pytest.approx(rows.coded, abs=0.02)


def test_networks_get_no_credit_for_rows_that_they_have_learned():
    rows, scorer = job(*votes(600, 1, 0.8))
    rng, held = np.random.default_rng(0), np.arange(600) < 200
    rows = replace(rows, batch=replace(rows.batch, folds=np.where(held, HELD_OUT, 1)))
    remembered, noise = 6 * EVEN.columns(rows.coded), 3 * rng.standard_normal((600, 2))
    memorising, knowing = (
        fit_weights(network, scorer.outputs(rows.batch), rows, EVEN).network
        for network in (np.where(held[:, None], noise, remembered), remembered)
    )
    assert memorising < 0.1 < 0.5 < knowing


@given(st.lists(st.integers(0, 2), min_size=12, max_size=12))
def test_each_row_is_answered_by_its_own_folds_scorer(folds):
    rows, scorer = job(*votes(12, 3, 0.9, length=6))
    batch, scales = replace(rows.batch, folds=np.array(folds)), np.add(folds, 1)
    crossed = OutOfFold({fold: Known(scorer.table * (fold + 1)) for fold in range(3)})
    assert crossed.outputs(batch) == pytest.approx(scorer.outputs(batch) * scales[:, None], abs=1e-6)
    assert crossed.evidence(batch)[1] == pytest.approx(scorer.evidence(batch)[1] * scales[batch.row, None])


def test_a_threshold_of_our_own_choosing_lets_in_a_second_passage_and_no_filler():
    rows, _ = job(["We came by train. Our host was kind. It rained all day."] * 20, [0] * 20)
    scores = np.where(rows.batch.position // 4 == 1, 3.0, -3.0)
    threshold = Search(Selector(1 / 3, unit="sentence"), scores, rows.batch).threshold_amid(80, 12)
    assert -2 < threshold < 2


@pytest.mark.parametrize("skew", [-0.9, 0.0, 0.5])
def test_the_weight_of_the_classes_skew_is_found(skew):
    rows, scorer = job(["plain"] * 20_000, [0] * 20_000)
    target = Classes([0, 1], [800, 200], balanced=False)
    rare = round(20_000 / (1 + 4 ** (1 + skew)))
    rows = replace(rows, coded=(np.arange(20_000) < rare).astype(int))
    assert fit_weights(None, scorer.outputs(rows.batch), rows, target).skew == pytest.approx(skew, abs=0.03)
