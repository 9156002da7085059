"""The real server, on loopback, with models of several labels, of aspects and with a background."""

import pytest
from pydantic import TypeAdapter

from tests.deploy.test_serve import TOKEN, ask, running
from whyword import RationaleClassifier
from whyword.deploy.server import schemas
from whyword.sample import hotel_findings

ROWS = hotel_findings(400, seed=1)
TEXTS = ["😀 The bed was damp. We stayed for 3 nights. Our host was really kind.", "We stayed for 3 nights.", ""]
LABELS = {
    "labels": lambda aspects: [f"<i>{name}" for name in aspects],
    "aspects": dict,
    "background": lambda aspects: "food" if "food" in aspects else "none",
}


@pytest.fixture(scope="module")
def served(request):
    kind, settings = request.param, {"vectors": "corpus", "hidden": 16, "steps": 64, "learning_rate": 0.01}
    model = RationaleClassifier(unit="sentence", background="none" if kind == "background" else None, **settings)
    model.fit([row["text"] for row in ROWS], [LABELS[kind](row["aspects"]) for row in ROWS])
    with running(model) as port:
        yield kind, model, port


def explained(page, port, text, *, closest=False):
    page.goto(f"http://127.0.0.1:{port}/")
    page.fill("#text", text)
    page.set_checked("#all", closest)
    page.get_by_role("button").click()
    return page.inner_text("#answer h2")


@pytest.mark.parametrize("served", ["labels", "aspects"], indirect=True)
def test_several_decisions_are_explained_verified_and_shown(served, page):
    kind, model, port = served
    for options in ({}, {"accuracy": 0.5}, {"all": True}):
        records = ask(port, "/explain", {"texts": TEXTS} | options)[1]
        assert records == [found.to_dict() for found in model.explain(TEXTS, **options)]
    verified = ask(port, "/verify", {"rationales": records})[1]
    assert [own[kind] for own in verified] == list(model.predict(TEXTS))
    described = ask(port, "/openapi.json")[1]["paths"]
    for path, shape, answer in zip(("/explain", "/verify"), schemas.ANSWERS[kind], (records, verified), strict=True):
        adapter = TypeAdapter(shape)
        assert adapter.dump_python(adapter.validate_python(answer), exclude_unset=True) == answer
        assert f"/{shape.__args__[0].__name__}'" in str(described[path]["post"]["responses"]["200"])

    room, staff = model.explain(TEXTS)[0].decisions
    title = room.label if room.aspect is None else f"{room.aspect}: {room.label}"
    quotes = {room.aspect or room.label: [span.text for span in room.rationale]}
    (alone,) = ask(port, "/verify", {"rationales": [quotes]})[1]
    assert (len(alone[kind]), alone["probabilities"][title]) == (1, pytest.approx(room.score, abs=1e-6))
    assert ask(port, "/verify", {"rationales": [{"pool": ["Cold."]}]})[0] == 422
    assert ask(port, "/explain", {"texts": [], "all": "yes"}) == (422, {"detail": '"all" must be true or false.'})

    answer = explained(page, port, TEXTS[0], closest=True)
    assert (answer.startswith("Found: "), title in answer, answer.count(",")) == (True, True, 1)
    marks, spans = page.locator("mark"), [span.text for own in (room, staff) for span in own.rationale]
    assert (page.inner_text("#answer p"), marks.all_inner_texts()) == (TEXTS[0], spans)
    assert (page.locator("#labels li").count(), page.locator("#unfound li").count()) == (2, 2)
    assert "They are not reasons" in page.inner_text("#unfound")
    assert "0%" not in page.inner_text("#unfound").split()
    button = page.locator("#labels button", has_text=title)
    button.click()
    assert marks.all_inner_texts() == [span.text for span in room.rationale]
    assert button.inner_text() == title
    assert button.get_attribute("data-tags") == page.locator("mark b").last.get_attribute("data-tags")
    button.click()
    assert marks.all_inner_texts() == spans
    assert explained(page, port, TEXTS[1]) == "Nothing found"


@pytest.mark.parametrize("served", ["background"], indirect=True)
def test_the_background_has_no_quotes_unless_they_are_asked_for(served, page):
    _, _, port = served
    (record,) = ask(port, "/explain", {"texts": TEXTS[1:2]})[1]
    (verified,) = ask(port, "/verify", {"rationales": [record]})[1]
    assert (record["rationale"], verified["label"], verified["score"]) == ([], "none", record["score"])
    assert explained(page, port, TEXTS[1]).startswith("none (")
    assert "nothing is quoted" in page.inner_text("#answer")
    explained(page, port, TEXTS[1], closest=True)
    assert (page.locator("mark").count(), page.locator("#answer q").all_inner_texts()) == (0, TEXTS[1:2])
    assert page.locator("#sought .label").all_inner_texts() == ["food"]


@pytest.mark.parametrize("served", ["labels"], indirect=True)
def test_the_answer_and_the_review_stand_above_a_long_text_and_in_sight(served, page):
    _, model, port = served
    page.set_viewport_size({"width": 360, "height": 560})
    page.goto(f"http://127.0.0.1:{port}/")
    assert page.locator("#sought .label").all_inner_texts() == list(model.classes_)
    page.fill("#text", TEXTS[1] * 200 + " " + TEXTS[0])
    page.fill("#accuracy", "99.9")
    page.get_by_role("button").click()
    tops = [page.locator(f"#answer {part}").bounding_box()["y"] for part in ("h2", "strong", "#labels", ".text")]
    assert (tops, 0 <= tops[0] < tops[2] < 560) == (sorted(tops), True)


@pytest.mark.parametrize("served", ["labels"], indirect=True)
def test_the_page_warns_of_an_unfamiliar_text_and_gives_the_reason_for_review(served, page):
    for marks, said in (
        ({"unfamiliar": True}, "The model was not trained on texts of this kind"),
        ({"review": True, "review_reason": "spot check"}, "For review: a person should check this. It was drawn at"),
    ):
        record = {"text": "Hi", **marks, "decisions": []}
        page.route("**/explain", lambda route, _, record=record: route.fulfill(json=[record]))
        assert explained(page, served[2], "Hi") == "Nothing found"
        assert page.inner_text("#answer strong").startswith(said)


@pytest.mark.parametrize("served", ["aspects"], indirect=True)
def test_only_someone_with_the_token_learns_the_classes(served, page):
    with running(served[1], TOKEN) as port:
        assert "food" not in page.goto(f"http://127.0.0.1:{port}/").text()
        assert ask(port, "/", {})[0] == 401
        page.fill("#text", TEXTS[0])
        page.fill("#token", TOKEN)
        page.get_by_role("button").click()
        assert page.inner_text("#answer h2").startswith("Found: ")
        assert "food: bad" in page.locator("#sought .label").all_inner_texts()
