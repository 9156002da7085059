"""Relations, pairs and numbers: each is learned, and saves, loads, explains, evaluates and verifies."""

import csv
import json
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from whyword import InputError, RationaleClassifier, RationaleRegressor, load
from whyword.recipe import Blend

QUICK = {"vectors": "corpus", "hidden": 48, "learning_rate": 1e-2}
FILLER = ["we", "saw", "that", "then", "today", "again", "there", "slowly"]
THINGS = ["fire", "smoke", "rain", "flood"]


def around(core, rng):
    return " ".join([*rng.choices(FILLER, k=rng.randrange(4)), core, *rng.choices(FILLER, k=rng.randrange(1, 4))])


def relation(rng):
    """Only the marks tell the two directions apart."""
    first, second = rng.sample(["e1", "e2"], 2)
    core = f"<{first}>{rng.choice(THINGS)}</{first}> caused <{second}>{rng.choice(THINGS)}</{second}>"
    return around(core, rng), f"Cause-Effect({first},{second})"


def pair(rng):
    first = rng.choice(THINGS)
    second = rng.choice([first, rng.choice([thing for thing in THINGS if thing != first])])
    return (around(first, rng), around(second, rng)), "same" if first == second else "other"


def number(rng):
    stars = rng.randrange(4)
    return around(["awful", "poor", "good", "superb"][stars], rng), 10 + 2.5 * stars


TASKS = {
    "relation": (relation, RationaleClassifier(keep=3, steps=48, **QUICK)),
    "pair": (pair, RationaleClassifier(keep=1, steps=160, **QUICK)),
    "number": (number, RationaleRegressor(keep=1, steps=80, **QUICK)),
}


@pytest.fixture(scope="module")
def trained():
    found = {}
    for name, (make, estimator) in TASKS.items():
        rng = random.Random(0)
        texts, labels = map(list, zip(*(make(rng) for _ in range(700)), strict=True))
        found[name] = estimator.fit(texts[:600], labels[:600]), texts[600:], labels[600:]
    return found


@pytest.mark.parametrize("task", TASKS)
def test_it_is_learned_and_verifies_after_loading(trained, task, tmp_path):
    model, texts, labels = trained[task]
    assert model.score(texts, labels) > 0.93
    model.save(tmp_path)
    loaded, found = load(tmp_path), model.explain(texts)
    assert type(loaded) is type(model)
    assert loaded.explain(texts) == found
    records = [json.loads(json.dumps(one.to_dict())) | {"text": "", "text_pair": ""} for one in found]
    expected = model.predict(texts) if task == "number" else model.predict_proba(texts)
    assert np.array_equal(loaded.verify(records), expected)


def test_each_text_of_a_pair_quotes_its_own_evidence(trained):
    model, texts, labels = trained["pair"]
    found = model.explain(texts)
    assert np.mean([a.text in THINGS for one in found for a in (*one.rationale, *one.rationale_pair)]) > 0.9
    assert model.evaluate(texts, labels, groups=[row // 10 for row in range(100)])["map"] > 0.95
    assert model.explain([("", "fire")])[0].rationale == []
    with pytest.raises(InputError, match="tuple"):
        model.explain(["one text"])


@given(st.lists(st.integers(0, 3), min_size=5, max_size=5))
def test_a_span_records_its_distance_to_the_entities(trained, sizes):
    before, first, between, second, after = (["we"] * size for size in sizes)
    entities = [f"<{name}>{' '.join(['fire', *more])}</{name}>" for name, more in (("e1", first), ("e2", second))]
    text = " ".join([*before, entities[0], *between, entities[1], *after])
    homes = [
        (len(text[: text.index(f"<{n}>")].split()), len(text[: text.index(f"</{n}>")].split()) - 1)
        for n in ("e1", "e2")
    ]
    for span in trained["relation"][0].explain([text])[0].rationale:
        word = len(text[: span.start].split())
        assert span.distances == tuple(word - min(max(word, start), end) for start, end in homes)


def test_a_relation_needs_its_marks_and_its_distances(trained):
    model = trained["relation"][0]
    with pytest.raises(InputError, match="needs one <e1>"):
        model.explain(["<e1>fire</e1> caused smoke"])
    with pytest.raises(InputError, match="need their distances"):
        model.verify([["caused"]])


@pytest.mark.parametrize(
    ("task", "figure"), [("relation", "semeval_macro_f1"), ("pair", "accuracy"), ("number", "mse")]
)
@pytest.mark.parametrize("preset", [[], ["--preset", "paper"]], ids=["default", "paper"])
def test_it_runs_from_an_ordinary_table(cli, trained, tmp_path, task, figure, preset):
    _, texts, labels = trained[task]
    with open(tmp_path / "rows.csv", "w", newline="") as file:
        rows = [[*text, label] if task == "pair" else [text, label] for text, label in zip(texts, labels, strict=True)]
        csv.writer(file).writerows([["text", "text_pair", "label"] if task == "pair" else ["text", "label"], *rows])
    flags = ["--vectors", "corpus", "--steps", "4", "--hidden", "8", *preset, *["--regression"] * (task == "number")]
    assert cli("train", tmp_path / "rows.csv", "--out", tmp_path / "m", *flags)[0] == 0
    records = [json.loads(line) for line in cli("explain", tmp_path / "m", tmp_path / "rows.csv")[1].splitlines()]
    assert [("rationale_pair" in record) for record in records] == [task == "pair"] * 100
    figures = json.loads(cli("evaluate", tmp_path / "m", tmp_path / "rows.csv", "--json")[1])
    assert figures[figure] == pytest.approx(load(tmp_path / "m").evaluate(texts, labels)[figure])


def test_a_pairs_words_are_not_ranked_by_the_label_that_they_lean_to(trained):
    """Alone, no word says whether two texts match. Ranking by that costs four points of MAP on duplicate questions."""
    decider = trained["pair"][0].model_.decider
    assert (Blend(*decider.networks.engine.blend.tolist()).strength, decider.ranking.linear_share) == (0, 0)
    assert Blend(*trained["number"][0].model_.decider.networks.engine.blend.tolist()).strength > 0
