"""What the report says about the model, the file and the errors, in a browser."""

from dataclasses import replace
from datetime import date

import pytest
from sklearn.metrics import precision_recall_fscore_support

import whyword
from whyword.io.output import output_record
from whyword.io.tables.records import Record
from whyword.judge.origin import Origin
from whyword.judge.reporting import report_page
from whyword.model.targets import Classes

POINTS = [
    {"score": 0.95, "decided": 0.4, "accuracy": 0.99, "at_least": 0.96},
    {"score": 0.8, "decided": 0.7, "accuracy": 0.94, "at_least": 0.9},
    {"score": 0.5, "decided": 1.0, "accuracy": 0.85, "at_least": 0.8},
]


def table(page, card):
    return [row.split() for row in page.locator(f"{card} tbody tr").all_inner_texts()]


@pytest.fixture(scope="module")
def audited(model, unseen):
    """With an empty text first, which the audit leaves out."""
    texts, labels, spans = unseen
    return whyword.audit(model, ["", *texts], [labels[0], *labels], rationales=[None, *spans], quick=True)


def test_an_audit_shows_the_files_rows_columns_and_notices_and_no_folder(page, open_report, audited, numbers):
    columns = {f"c{number}": "x" for number in range(7)} | {"note": "long " * 30 + "needle", "score": 7.0}
    inputs = [Record("", columns=columns | {"ticket": f"T-{row}-z"}, row=2 * row + 4) for row in range(201)]
    notices = ["Left out 2 rows without a label (first at /home/private/in/<b>.csv, line 7)."]
    html = audited.to_html(
        Origin.of("/home/private/triage/", "/home/private/in/<b>.csv", inputs, notices, shown=["Note", "score"])
    )
    open_report(html)
    assert "private" not in html
    assert page.locator("#about b").all_inner_texts() == ["triage", "<b>.csv"]
    assert abs((date.fromisoformat(page.get_attribute("#about time", "datetime")) - date.today()).days) <= 1
    assert page.locator("#notices li").all_inner_texts() == [
        "Left out 2 rows without a label (first at <b>.csv, line 7).",
        "Empty or left out, between rows 4 and 404: 200 rows in all.",
    ]
    assert (page.inner_text(".row"), numbers()[:3]) == ("row 6", [6, 8, 10])
    assert page.locator(".columns").first.locator("span").all_inner_texts()[-2:] == ["input_score: 7", "ticket: T-1-z"]
    for query, found in (("t-150-z", "1 of 200 texts"), ("row 304", "1 of 200 texts"), ("needle", "200 texts")):
        page.fill("#search", query)
        assert page.inner_text("#shown") == found


@pytest.mark.parametrize("path", ["a/b/in.csv", "./a/b/in.csv", "a//b/in.csv", "/a/b/in.csv/", "../a/b/in.csv"])
def test_no_spelling_of_a_path_leaves_its_folder_in_a_notice(path):
    origin = Origin.of("hf://owner/name", path, [], [f"At {path.rstrip('/')}, line 2, and/or later."])
    assert (origin.model, origin.file, origin.notices) == ("name", "in.csv", ["At in.csv, line 2, and/or later."])


@pytest.mark.parametrize(
    ("cells", "named", "correct"),
    [
        ("xyzxy", False, None),
        ("xyzxy", True, None),
        ("12345", False, None),
        ("12345", True, "20.0%"),
        ("1101?", False, "60.0%"),
    ],
)
def test_a_column_of_other_labels_is_not_the_truth(page, open_report, record, model, cells, named, correct, tiles):
    core = replace(model.model_, decider=replace(model.model_.decider, target=Classes([0, 1], [5, 5], True)))
    rows = [record("It was fine.", "fine", 1, true_label=cell) for cell in cells]
    open_report(
        report_page(rows, model=core, origin=Origin(label_column="rating", label_named=named, shown=["rating"]))
    )
    assert tiles().get("decided correctly") == correct
    assert page.locator("#errors, #confusion, #classes").count() == (3 if correct else 0)
    assert page.locator(".columns").all_inner_texts() == ([] if correct else [f"rating: {cell}" for cell in cells])


def test_each_check_says_yes_or_no_and_why_beside_the_figure_it_is_judged_by(page, open_report, audited, model, unseen):
    open_report(audited.to_html())
    judged = {key: finding for key, finding in audited.findings.items() if finding.passed}
    assert {"accuracy", "junk_share"} <= set(judged)
    for key, finding in judged.items():
        assert page.inner_text(f"[data-check={key}] .outcome") == "✓ Yes"
        assert page.inner_text(f"[data-check={key}] .why") == finding.why != ""
    junk = judged["junk_share"]
    assert f"against {junk.random:.0%} in random quotes" in page.inner_text("[data-check=junk_share]")

    failing = whyword.audit(model, unseen[0], unseen[1][::-1], quick=True)
    open_report(failing.to_html())
    assert (page.inner_text(".outcome"), page.inner_text(".why")) == ("× No", failing.reasons[0].reason)


def test_errors_by_class_stand_above_the_texts_and_open_them(page, open_report, record, numbers):
    truths, decided = "aaaabbbccc", "aaabbbaaab"
    open_report(report_page(record("A.", "A.", d, true_label=t) for t, d in zip(truths, decided, strict=True)))
    *figures, counts = precision_recall_fscore_support(list(truths), list(decided), zero_division=float("nan"))
    expected = [
        [name, str(counts[code]), missed, *(f"{own[code]:.1%}".replace("nan%", "n/a") for own in figures)]
        for name, code, missed in (("c", 2, "3"), ("a", 0, "1"), ("b", 1, "1"))
    ]
    assert table(page, "#classes") == expected
    assert page.locator("#classes").bounding_box()["y"] < page.locator("#texts").bounding_box()["y"]
    page.locator("#classes button").nth(1).click()
    assert numbers() == [4]


def test_agreement_with_people_is_that_of_evaluate(page, open_report, model, unseen, tiles):
    texts, labels = unseen[0][:30], unseen[1][:30]
    spans = [[(5, 70)] if row % 3 else None for row in range(30)]
    inputs = map(Record, texts, labels, spans)
    open_report(report_page(map(output_record, (found.to_dict() for found in model.explain(texts)), inputs)))
    figures = model.evaluate(texts, labels, rationales=spans, aopc=False)
    assert tiles()["agreement with people"] == f"{figures['f1']:.0%}"
    assert page.locator("#agreement b").all_inner_texts() == [f"{figures[key]:.0%}" for key in ("recall", "precision")]
    page.click("#agreement button")
    assert page.inner_text("#shown") == "20 of 30 texts"


def test_an_empty_text_has_no_decision_and_is_not_graded(page, open_report, record, numbers, tiles):
    rows = [record(" \n", "", "bad", 0.5, true_label="good"), record("Fine.", "Fine.", true_label="good")]
    open_report(report_page([*rows, record("Rude.", "Rude.", "bad", 0.55, true_label="bad")]))
    assert page.text_content(".head") == "empty text #1"
    assert (tiles()["of them empty"], tiles()["decided correctly"]) == ("1", "100.0%")
    page.select_option("#order", label="Least confident first")
    assert numbers() == [3, 2, 1]
    for control, choice in (("#label", "bad"), ("#confidence", "Under 60%")):
        page.select_option(control, label=choice)
        assert numbers() == [3]
        page.click("#clear")


def test_rows_for_review_are_marked_counted_and_shown_with_the_trade_off(
    page, open_report, record, numbers, model, tiles
):
    rows = [record("Fine.", "Fine.", "happy", true_label="happy", review=row in (1, 4)) for row in range(6)]
    rows[0]["true_label"] = rows[1]["true_label"] = "unhappy"
    open_report(report_page(rows, model=replace(model.model_, held_out={"trade_off": POINTS})))
    assert (tiles()["for a person to review"], page.locator(".columns").count()) == ("2", 0)
    assert "Of the others that have a true label, 75.0% were decided correctly" in page.inner_text("#reviewed")
    page.check("#review")
    assert (numbers(), page.locator("#cases .review").count()) == ([2, 5], 2)
    assert table(page, "#trade-off")[1] == ["80.0%", "70%", "30%", "94.0%", "90.0%"]

    place = "texts => texts.map(text => [text.textContent, text.x.baseVal[0].value, text.y.baseVal[0].value])"
    ticks = {text: (x, y) for text, x, y in page.eval_on_selector_all("#trade-off .chart text", place)}
    line = [tuple(map(float, p.split(","))) for p in page.get_attribute("#trade-off .chart .line1", "points").split()]
    assert (line[0][0], line[1][1]) == pytest.approx((ticks["40%"][0], ticks["90%"][1] - 3), abs=0.1)

    open_report(
        report_page(
            [record("Fine.", "Fine.", review="five stars")],
            model=replace(model.model_, held_out={}),
            origin=Origin(shown=["review"]),
        )
    )
    assert (page.locator("#review, #trade-off").count(), page.inner_text(".columns")) == (0, "review: five stars")


def test_nothing_scrolls_sideways_on_a_small_phone(page, open_report, record, audited):
    long, human = "W" * 70, [{"start": 0, "end": 3}]
    rows = [
        record(*[f"{long}{row % 8}"] * 3, true_label=f"{long}{row % 7}", human_rationale=human, review=True)
        | {long: long}
        for row in range(40)
    ]
    core = replace(audited.model, held_out={"trade_off": POINTS})
    page.set_viewport_size({"width": 320, "height": 600})
    for html in (replace(audited, model=core).to_html(), report_page(rows, origin=Origin(long, long, (), [long]))):
        open_report(html)
        page.locator(".phrase").first.click()
        assert page.evaluate("document.documentElement.scrollWidth") == 320
        assert page.eval_on_selector_all(".card", "all => all.every(e => e.scrollWidth <= e.clientWidth)")
