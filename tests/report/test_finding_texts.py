"""Searching, filtering, reloading and printing the report, in a browser."""

import random

from whyword.judge.origin import Origin
from whyword.judge.reporting import report_page

SHOWN = "#cases > li:not([hidden])"


def hits(page):
    return page.locator(".hit").all_text_contents()


def test_search_finds_what_is_shown_and_marks_it(page, open_report, record, numbers):
    rows = [
        record("😀 We didn’t like the Café, sadly.", "like the", group="A-1"),
        record("A group of <e1>rude</e1>, loud staff. Didn't stay.", "loud", group="B-2"),
        record("Große (a+b)* room", "room", group="C-3"),
    ]
    open_report(report_page(rows, origin=Origin(shown=["group"])))
    for view, query, found, marked in [
        ("whole", "group", [2], ["group"]),
        ("whole", "b-2", [2], ["B-2"]),
        ("whole", "didn't", [1, 2], ["didn’t", "Didn't"]),
        ("whole", "DIDN’T", [1, 2], ["didn’t", "Didn't"]),
        ("whole", "didnt  like", [1], ["didn’t ", "like"]),
        ("whole", "cafe sadly", [1], ["Café, sadly"]),
        ("whole", "rude loud", [2], ["rude</e1>, ", "loud"]),
        ("whole", "grosse (a+b)*", [3], ["Große (a+b)*"]),
        ("whole", "room c-3", [], []),
        ("whole", "#2", [2], []),
        ("quotes", "staff", [], []),
        ("quotes", "loud", [2], ["loud"]),
        ("complement", "loud", [], []),
        ("complement", "staff", [2], ["staff"]),
        ("whole", "", [1, 2, 3], []),
    ]:
        page.fill("#search", query)
        page.check(f"[value={view}]")
        assert (query, numbers(), hits(page)) == (query, found, marked)
    assert page.locator(f"{SHOWN} .text").all_text_contents() == [row["text"] for row in rows]


def test_punctuation_within_a_number_counts(page, open_report, record, numbers):
    amounts = "$250.00", "$2500", "$2,500.00", "$25,00", "$.25", "10-20"
    open_report(report_page(record(f"Sadly, {amount} went.", "went") for amount in amounts))
    for query, found in (("$2500", [2, 3]), ("sadly $250.00", [1]), ("$25", [1, 2, 3, 4]), ("1020", [])):
        page.fill("#search", query)
        assert (query, sorted(numbers())) == (query, found)


def test_any_stretch_of_a_text_is_found_and_marked_without_changing_the_text(page, open_report, record):
    rng, letters = random.Random(0), [*"abAB  ,.’'\"-—\\[éßΣς한か服😀ﬁ", "e\u0301", "\n"]
    texts = [rng.choices(letters, k=24) for _ in range(20)]
    open_report(report_page(record("".join(text), "".join(text[8:16])) for text in texts))
    queries = ["".join(text[rng.randrange(10) : rng.randrange(14, 24)]).replace("\n", " ").strip() for text in texts]
    search = """queries => queries.map((query, index) => {
        Object.assign(find("search"), {value: query}).dispatchEvent(new Event("input", {bubbles: true}));
        const { item } = cases[index];
        const marked = Array.from(item.querySelectorAll(".hit"), (hit) => hit.textContent).join("");
        return [item.querySelector(".text").textContent, marked.replaceAll("\\n", " ")];
    })"""
    for text, query, (shown, marked) in zip(texts, queries, page.evaluate(search, queries), strict=True):
        assert (shown, query in marked) == ("".join(text), True)


def test_a_phrase_opens_just_the_texts_that_it_counts(page, open_report, record, numbers):
    rows = [
        *[record("Excellent! It was excellent.", "Excellent!")] * 3,
        record("Excellent food, nice staff.", "nice"),
        record("Excellently run.", "Excellently"),
        record("Far from excellent.", "excellent", "bad"),
        *[record("Rude staff.", "Rude", "bad")] * 8,
    ]
    open_report(report_page(rows))
    page.get_by_role("button", name="excellent 3").click()
    assert (numbers(), hits(page)) == ([1, 2, 3], ["Excellent"] * 3)
    assert "quoting “excellent”" in page.inner_text(".status")
    page.click("#clear")
    assert len(numbers()) == 14


def test_a_new_order_or_filter_starts_at_its_first_text(page, open_report, record):
    open_report(report_page(record("Fine. " * 60, "Fine.", "ab"[row % 2], 0.5 + row / 200) for row in range(97)))
    first_is_seen = f"""() => {{
        const {{ top }} = document.querySelector("{SHOWN}").getBoundingClientRect();
        return find("controls").getBoundingClientRect().bottom - 1 <= top && top < innerHeight;
    }}"""
    for act in (
        lambda: page.select_option("#order", label="Most confident first"),
        lambda: page.select_option("#label", label="b"),
        lambda: page.fill("#search", "fine"),
        lambda: page.click("#clear"),
    ):
        page.evaluate("scrollTo(0, 2000)")
        assert not page.evaluate(first_is_seen)
        act()
        assert page.evaluate(first_is_seen)


def test_a_reload_keeps_the_filters_and_paper_gets_all_that_they_count(page, open_report, record, numbers):
    rows = [record("It was fine.", "fine", "ab"[row >= 97], 0.99 - row / 1000, true_label="c") for row in range(130)]
    open_report(report_page(rows))
    page.select_option("#label", label="a")
    page.select_option("#order", label="Least confident first")
    page.check("#errors")
    page.check("[value=quotes]")
    page.fill("#search", "fin")
    page.reload()
    assert (numbers(), page.inner_text("#shown")) == (list(range(97, 72, -1)), "97 of 130 texts")
    assert (page.input_value("#search"), page.is_checked("#errors")) == ("fin", True)
    assert page.inner_text(f"{SHOWN} .text") == "fine"

    page.evaluate(f"""addEventListener("beforeprint", () => {{
        window.printed = [document.querySelectorAll("{SHOWN}").length, find("chosen").textContent];
    }})""")
    page.pdf()
    assert page.evaluate("printed") == [97, "· containing “fin” · decision: a · errors only · quotes only"]
    assert len(numbers()) == 25


def test_the_confidence_filter_agrees_with_the_figures_on_show(page, open_report, record):
    open_report(report_page(record("Fine.", "Fine.", score=score) for score in (0.896, 0.89999999, 0.9, 0.9999)))
    for choice, shown in (("Under 90%", ["89%", "89%"]), ("90% and over", ["90%", "over 99%"])):
        page.select_option("#confidence", label=choice)
        heads = page.locator(f"{SHOWN} .head").all_text_contents()
        assert [head.removeprefix("good ").partition(" sure")[0] for head in heads] == shown


def test_human_spans_have_a_filter_and_those_missed_stand_beside_the_quotes(page, open_report, record, numbers):
    rows = [
        record("Nothing is marked.", "Nothing"),
        record("The host was kind but slow today.", "was kind", human_rationale=[{"start": 13, "end": 17}]),
        record("The host was kind but slow today.", "was kind", human_rationale=[{"start": 22, "end": 32}]),
    ]
    open_report(report_page(rows))
    page.check("#marked")
    page.check("[value=quotes]")
    assert (numbers(), page.locator(f"{SHOWN} .text").all_inner_texts()) == ([2, 3], ["was kind", "was kindslow today"])
    page.fill("#search", "slow")
    assert numbers() == [3]
    page.uncheck("#human")
    assert numbers() == []
