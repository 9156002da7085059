"""The script that draws a text with its quotes on every page."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from whyword.report.rendering import source

DRAW = """([text, quotes, human]) => {
    const drawn = drawText(document.querySelector("p"), text, quotes, human);
    const letters = Array.from(drawn.querySelectorAll("u, span:not(:has(*))"), (leaf) =>
        Array.from(leaf.textContent, (letter) => [letter, Boolean(leaf.closest("mark")), leaf.localName === "u"]));
    const marks = Array.from(drawn.querySelectorAll("mark"), (mark) => {
        getSelection().selectAllChildren(mark);
        return [selectedSpan(drawn), { start: Number(mark.dataset.start), end: Number(mark.dataset.end) }];
    });
    const ends = Array.from(drawn.querySelectorAll("[data-tags]"), (own) =>
        own.dataset.tags.split(",").map((tag) => [tag - 1, offsetAt(drawn, own, own.childNodes.length)]));
    getSelection().selectAllChildren(document.body);
    return [letters.flat(), marks, ends.flat(), selectedSpan(drawn)];
}"""


@pytest.fixture
def blank(page):
    page.set_content(f"<div>before</div><p></p><div>after</div><script>{source('quotes.js')}</script>")
    return page


@settings(max_examples=40, deadline=None, derandomize=True, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from([*"a 😀𠮷é<&\r\nك", "<b>"]), min_size=1, max_size=20).map("".join), st.data())
def test_a_drawn_text_is_unchanged_follows_its_spans_and_maps_back_to_python_offsets(blank, text, data):
    def spans(**others):
        edges = sorted(data.draw(st.sets(st.integers(0, len(text)), max_size=6)))
        return [{"start": start, "end": end} | others for start, end in zip(edges[::2], edges[1::2], strict=False)]

    def inside(spans):
        return [any(span["start"] <= place < span["end"] for span in spans) for place in range(len(text))]

    several, human = data.draw(st.booleans()), spans() + spans()
    quotes = spans(code=0) + spans(code=4) if several else spans()
    letters, marks, ends, whole = blank.evaluate(DRAW, [text, quotes, human])
    assert letters == list(map(list, zip(text, inside(quotes), inside(human), strict=True)))
    assert all(selected == stated for selected, stated in marks)
    assert several or [selected for selected, _ in marks] == quotes
    assert sorted(ends) == [[span["code"], span["end"]] for span in quotes if several]
    assert whole == {"start": 0, "end": len(text)}
