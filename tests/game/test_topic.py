import random

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from whyword import RationaleClassifier
from whyword.players.tensors import to_tensors
from whyword.players.topic import hardness, position_loss, topic_loss
from whyword.sample import hotel_reviews


@given(st.integers(0, 2**32 - 1))
def test_of_two_unquoted_words_the_more_tempting_is_pushed_down_harder(seed):
    rng = random.Random(seed)
    estimate, dull = rng.uniform(0.1, 0.9), rng.uniform(0, 2)
    topic = torch.full((4,), estimate, requires_grad=True)
    chosen = torch.tensor([False, False, True, True])
    topic_loss(topic, chosen, torch.tensor([dull, dull + 1, dull, dull + 1])).backward()
    assert topic.grad[1] > topic.grad[0] > 0 > topic.grad[2] == topic.grad[3]


def temptations(model):
    """Of a complaint, of praise, and of two asides."""
    clauses = ["The view was terrible.", "The coffee was wonderful.", "We stayed for 3 nights.", "There were 4 of us."]
    decider, batch = model.model_.decider, model.model_.reader.rows(clauses).batch
    inputs = to_tensors(decider.architecture.inputs("generator", batch), torch.device("cpu"))
    found = hardness(decider.networks.engine.adversary, inputs).numpy()[batch.bounds[:-1]]
    assert not decider.networks.engine.adversary.training
    return found


@pytest.mark.xfail(
    reason="A known miss: on most seeds the adversary is tempted by praise or by blame, and not by both."
)
def test_the_adversary_is_tempted_by_other_opinions_and_not_by_asides(model):
    found = temptations(model)
    assert found[:2].min() > found[2:].max()


def test_with_rows_to_learn_from_opinions_tempt_the_adversary_far_more_than_asides():
    rows = hotel_reviews(4000, seed=1)
    model = RationaleClassifier(vectors="corpus", keep=0.25, steps=400, hidden=32, batch_size=64)
    found = temptations(model.fit([row["text"] for row in rows], [row["label"] for row in rows]))
    assert found[:2].mean() > 3 * found[2:].mean()


@pytest.mark.parametrize(("size", "least"), [({"keep": 45, "unit": "word"}, 5.75), ({"keep": 72}, 5)])
def test_scattered_evidence_in_long_texts_is_gathered(size, least):
    """Six telling words in 250, too far apart for one quote. As whole clauses, they need 72 words."""
    rng = random.Random(0)
    labels = rng.choices(["up", "down"], k=120)

    def text(label):
        words = [f"filler{rng.randrange(60)}" + "." * (place % 12 == 11) for place in range(250)]
        for start in range(0, 240, 40):
            words[start + rng.randrange(40)] = f"{label}{rng.randrange(5)}"
        return " ".join(words)

    texts = [text(label) for label in labels]
    trained = RationaleClassifier(**size, vectors="corpus", hidden=16, steps=64).fit(texts[:100], labels[:100])
    quoted = [" ".join(span.text for span in found.rationale) for found in trained.explain(texts[100:])]
    assert np.mean([quote.count(label) for quote, label in zip(quoted, labels[100:], strict=True)]) > least
    assert trained.held_out_["kind"] == "anywhere"


@given(st.integers(0, 99), st.floats(0.1, 3))
def test_position_is_held_back_only_where_it_outweighs_the_words(seed, ratio):
    words = torch.from_numpy(np.random.default_rng(seed).standard_normal(50))
    place = (ratio * words.flip(0)).requires_grad_()
    position_loss(words + place, place).backward()
    assert ((place - place.mean()) @ place.grad > 1e-6) == (ratio > 1) or ratio == pytest.approx(1)
