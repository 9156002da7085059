import random

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from whyword import RationaleClassifier
from whyword.players.tensors import to_tensors
from whyword.players.topic import hardness, position_loss, topic_loss
from whyword.sample import hotel_findings, hotel_reviews


@given(st.integers(0, 2**32 - 1))
def test_of_two_unquoted_words_the_harder_negative_is_pushed_down_more(seed):
    rng = random.Random(seed)
    estimate, dull = rng.uniform(0.1, 0.9), rng.uniform(0, 2)
    topic = torch.full((4,), estimate, requires_grad=True)
    chosen = torch.tensor([False, False, True, True])
    topic_loss(topic, chosen, torch.tensor([dull, dull + 1, dull, dull + 1])).backward()
    assert topic.grad[1] > topic.grad[0] > 0 > topic.grad[2] == topic.grad[3]


def hardness_of(clauses, model):
    decider, batch = model.model_.decider, model.model_.reader.rows(clauses).batch
    inputs = to_tensors(decider.architecture.inputs("generator", batch), torch.device("cpu"))
    found = hardness(decider.networks.engine.adversary, inputs).numpy()[batch.bounds[:-1]]
    assert not decider.networks.engine.adversary.training
    return found


def test_both_blame_and_praise_of_other_aspects_are_harder_negatives_than_asides(model):
    """On average: a few hundred rows, whose aspects agree only 60% of the time, cannot settle each word."""
    rows = [row for row in hotel_findings(400) if "staff" not in row["aspects"]]
    opinions = [
        (verdict, row["text"][slice(*row["rationales"][aspect][0])])
        for row in rows
        for aspect, verdict in row["aspects"].items()
    ]
    asides = [
        form.format(number) for form in ("We stayed for {} nights.", "There were {} of us.") for number in range(2, 10)
    ]
    kinds, clauses = zip(*opinions, *(("aside", aside) for aside in asides), strict=True)
    found = hardness_of(list(clauses), model)
    blame, praise, aside = (found[np.array(kinds) == kind].mean() for kind in ("bad", "good", "aside"))
    assert min(blame, praise) > 2 * aside


def test_with_rows_to_learn_from_opinions_are_far_harder_negatives_than_asides():
    rows = hotel_reviews(4000, seed=1)
    model = RationaleClassifier(vectors="corpus", keep=0.25, steps=400, hidden=32, batch_size=64)
    clauses = ["The view was terrible.", "The coffee was wonderful.", "We stayed for 3 nights.", "There were 4 of us."]
    found = hardness_of(clauses, model.fit([row["text"] for row in rows], [row["label"] for row in rows]))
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
