"""What the adversary and introspection each add, on texts that are made to show it."""

import random
import re

import numpy as np
import pytest

from benchmarks.degeneration import FILLER
from whyword import RationaleClassifier

PAPER = {"preset": "paper", "vectors": "corpus", "hidden": 32, "learning_rate": 1e-2, "policy_rate": 1e-2}
OTHER = {"up": "down", "down": "up"}


def shuffled(telling, fillers):
    """Training and unseen (texts, labels). `telling(label, rng)` gives the words that are not filler."""
    rng = random.Random(0)
    labels = rng.choices(list(OTHER), k=800)
    bags = ([*telling(label, rng), *rng.choices(FILLER, k=fillers)] for label in labels)
    texts = [" ".join(rng.sample(bag, len(bag))) for bag in bags]
    return (texts[:600], labels[:600]), (texts[600:], labels[600:])


def hints_quoted(train, unseen, settings, spans=None):
    """The share of the rationales that hold a hint, without the adversary and with it."""
    for adversary in (False, True):
        model = RationaleClassifier(keep=2, adversary=adversary, introspect=False, **settings)
        assert model.fit(*train, rationales=spans).score(*unseen) > 0.96
        yield np.mean([any("hint" in span.text for span in one.rationale) for one in model.explain(unseen[0])])


@pytest.mark.parametrize(("reward", "pieces"), [("accuracy", 4), ("authors", 2)])
def test_the_papers_adversary_draws_in_evidence_that_the_predictor_can_do_without(reward, pieces):
    """Two words give the label. The game starts from quoting one of them and a decoy, which satisfies the predictor."""
    train, unseen = shuffled(lambda label, rng: [label, f"hint{label}", "decoy"], 7)
    spans = [[word.span() for word in re.finditer(r"\b(up|down|decoy)\b", text)] for text in train[0]]
    settings = PAPER | {"reward": reward, "pieces": pieces, "steps": 200, "supervise": "start"}
    cooperative, three_players = hints_quoted(train, unseen, settings, spans)
    assert cooperative < 0.2
    assert three_players > 0.75


def test_the_default_recipes_adversary_draws_in_weaker_evidence():
    """One word gives the label, so the predictor has no use for a hint that is right 85% of the time."""
    train, unseen = shuffled(lambda label, rng: [label, f"hint{label if rng.random() < 0.85 else OTHER[label]}"], 3)
    settings = {"vectors": "corpus", "hidden": 16, "learning_rate": 3e-2, "steps": 240}
    cooperative, three_players = hints_quoted(train, unseen, settings)
    assert three_players > cooperative + 0.1


def test_the_authors_introspection_quotes_for_the_label_that_it_is_told():
    """The label wins two votes of three, and only one word may be quoted. Any vote at all is right 67% of the time."""
    train, unseen = shuffled(lambda label, rng: [label, label, OTHER[label]], 3)
    settings = PAPER | {"reward": "authors", "policy_rate": 3e-3, "steps": 320}
    figures = RationaleClassifier(keep=1, pieces=1, adversary=False, **settings).fit(*train).evaluate(*unseen)
    assert figures["accuracy"] > 0.95
    assert figures["flip_drop"] > 0.3
