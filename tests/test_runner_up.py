"""Why this class, and not that one: what `all` adds to a model of classes, and that it changes nothing else."""

import json
import random
from dataclasses import replace
from itertools import permutations
from pathlib import Path

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from whyword import RationaleClassifier, RationaleRegressor, load, read_table
from whyword.explanation import Explanation
from whyword.report.terminal import highlighted

QUICK = {"vectors": "corpus", "encoder": "ngrams"}
SAYS = {"late": "The parcel came late.", "<b>broken": "The glass was smashed.", "billing": "You charged me twice."}
FILLER = ["I shop here often.", "It was for my aunt.", "This is my third order.", "We live by the sea."]
MIXED = f"{FILLER[0]} {SAYS['late']} {FILLER[1]} {SAYS['billing']}"
PARTS = st.sampled_from([*SAYS.values(), *FILLER, "not", "<br>", "服务员很友好。", "...", "\n"]) | st.text(max_size=5)
TEXTS = st.lists(st.lists(PARTS, max_size=8).map(" ".join), min_size=1, max_size=3)


def complaints(count=120):
    rng, labels = random.Random(0), list(SAYS) * (count // 3)
    parts = ([SAYS[label], *rng.sample(FILLER, 2), f"Order {rng.random():.6f}."] for label in labels)
    return [" ".join(rng.sample(own, 4)) for own in parts], labels


@pytest.fixture(scope="module")
def fitted():
    return RationaleClassifier(**QUICK, unit="sentence", pieces=1).fit(*complaints())


def check_only_adds(model, rows):
    whole, plain = model.explain(rows, all=True), model.explain(rows)
    assert [replace(found, runner_up=None) for found in whole] == plain
    for found, chances in zip(whole, model.predict_proba(rows), strict=True):
        second, classes = found.runner_up, model.classes_.tolist()
        assert second.label != found.label
        assert second.score == pytest.approx(chances[classes.index(second.label)], abs=1e-6)
        assert all(span.speaks_for in classes for span in (*found.rationale, *second.rationale))
        for span in second.rationale:
            assert found.text[span.start : span.end] == span.text
            assert all(span.end <= quote.start or quote.end <= span.start for quote in found.rationale)
        record = json.loads(json.dumps(found.to_dict()))
        assert Explanation.from_dict(record).to_dict() == record
        if not model.model_.decider.architecture.sees_positions:
            assert model.verify([record])[0] == pytest.approx(chances, abs=1e-5)
    return whole


@given(texts=TEXTS)
def test_all_only_adds_and_depends_on_the_text_alone(fitted, texts):
    alone = fitted.explain(texts[-1:], all=True)[0].runner_up
    assert check_only_adds(fitted, texts)[-1].runner_up.rationale == alone.rationale


@pytest.mark.parametrize("folder", ["1/default", "2/paper", "3/default", "3/frozen", "3/exported"])
def test_every_kind_of_scorer_has_it(folder):
    model = load(Path(__file__).parent / f"released/format-{folder}")
    found = check_only_adds(model, ["The staff was rude. We came by train. Dinner was lovely. " * 3, ""])
    assert [len(own.runner_up.rationale) for own in found] == [1, 0]


def test_each_quote_names_its_own_class():
    model = RationaleClassifier(**QUICK, unit="sentence", keep=0.3).fit(*complaints())
    [found] = model.explain([f"{SAYS['late']} {' '.join(FILLER)} {SAYS['billing']}"], all=True)
    assert {found.label, found.runner_up.label} == {"late", "billing"}
    assert [span.speaks_for for span in found.rationale] == ["late", "billing"]


def test_the_closest_evidence_is_the_runner_ups_own_sentence(fitted):
    for order in permutations(SAYS.values()):
        [found] = fitted.explain([f" {' '.join(FILLER)} ".join(order)], all=True)
        [span] = found.runner_up.rationale
        assert (span.text, span.speaks_for) == (SAYS[found.runner_up.label], found.runner_up.label)
        assert found.to_dict()["runner_up"]["used"] is False


def test_ignored_text_is_no_ones_evidence():
    model = RationaleClassifier(**QUICK, ignore=["Acme Ltd"]).fit(*complaints())
    for found in check_only_adds(
        model, [" ".join(order).replace("e ", "e Acme Ltd ") for order in permutations(FILLER)]
    ):
        assert "Acme" not in str([found.rationale, found.runner_up])


def test_pairs_have_it_for_each_text_and_numbers_not_at_all():
    texts, labels = complaints(60)
    pairs = RationaleClassifier(**QUICK).fit(list(zip(texts, texts, strict=True)), labels)
    [found] = check_only_adds(pairs, [(MIXED, MIXED[::-1])])
    assert [MIXED[::-1][span.start : span.end] == span.text for span in found.runner_up.rationale_pair] == [True]
    numbers = RationaleRegressor(**QUICK).fit(texts, list(map(len, labels)))
    assert numbers.explain([MIXED], all=True) == numbers.explain([MIXED])


@pytest.mark.parametrize("suffix", ["jsonl", "csv"])
def test_files_hold_it_and_never_pass_on_an_earlier_one_as_new(cli, fitted, tmp_path, suffix):
    data, folder, out = tmp_path / "data.jsonl", tmp_path / "model", tmp_path / f"out.{suffix}"
    data.write_text(json.dumps({"text": MIXED, "runner_up": "mine"}))
    fitted.save(folder)
    assert json.loads(cli("explain", folder, data)[1])["runner_up"] == "mine"
    whole = json.loads(cli("explain", folder, data, "--all")[1])
    assert whole == fitted.explain([MIXED], all=True)[0].to_dict() | {"input_runner_up": "mine"}
    assert cli("explain", folder, data, "--all", "--out", out)[0] == 0
    assert "speaks_for" in str(read_table(out, labelled=False).records[0].columns["input_input_runner_up"])
    assert "runner_up" not in json.loads(cli("explain", folder, out)[1])


def test_a_batch_has_the_same_types_whatever_it_holds(fitted):
    full, empty = (pa.table(fitted.explain({"text": [text]}, all=True)) for text in (MIXED, ""))
    assert full.schema == empty.schema
    assert full.to_pylist() == [fitted.explain([MIXED], all=True)[0].to_dict()]
    assert fitted.explain(full.to_pydict())["runner_up"] == [None]


def test_the_views_say_that_it_was_not_used(fitted):
    found = fitted.explain([" ".join(SAYS.values()), f"{SAYS['<b>broken']} {FILLER[0]}"], all=True)
    terminal = "".join(highlighted(own.to_dict()).plain for own in found)
    for view in (terminal, found.to_html(), found._repr_html_()):
        assert view.count("not used in the decision") == 2
        assert view.count("speaks for") == 4
        assert ("<b>broken" in view) is (view is terminal)
    assert "not used in the decision" not in fitted.explain([MIXED]).to_html()


def test_the_server_and_its_page_give_it(fitted, page):
    from fastapi.testclient import TestClient

    from whyword.deploy.server.app import create_app

    app = create_app(fitted.model_, token=None, max_texts=5, max_bytes=10_000)
    client, [found] = TestClient(app, base_url="http://localhost"), fitted.explain([MIXED], all=True)
    assert client.post("/explain", json={"texts": [MIXED], "all": True}).json() == [found.to_dict()]

    def answer(route):
        asked = route.request
        given = client.request(asked.method, asked.url, content=asked.post_data, headers=asked.headers)
        route.fulfill(body=given.content, content_type=given.headers["content-type"])

    page.route("**/*", answer)
    page.goto("http://localhost/")
    page.fill("#text", MIXED)
    page.check("#all")
    page.click("button")
    assert found.runner_up.label in page.inner_text("#answer h3")
    assert "not used in the decision" in page.inner_text("#answer")
