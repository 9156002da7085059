"""What the views tell a person who checks the model's work."""

from dataclasses import replace

import pytest

import whyword
from whyword import Explanations
from whyword.explanation import Findings
from whyword.judge.reporting import report_page
from whyword.model.targets import Classes
from whyword.report.notebook import records_html
from whyword.report.terminal import highlighted, recall_plot, verdict_view
from whyword.report.wording import shown_record

HEADS = "#cases > li:not([hidden]) .head"
POINTS = [
    {"score": 0.9, "read": read, "recall": recall, "at_least": recall - 0.05}
    for read, recall in ((0.1, 0.6), (0.2, 0.85), (0.6, 0.96), (0.9, 1.0))
]
CURVES = {"<i>rare": {"share": 0.1, "points": POINTS}, "common": {"share": 0.9, "points": POINTS[-1:]}}


def marked(record, **marks):
    """With these marks where we write them."""
    quotes = {key: record[key] for key in record if key not in ("text", "label", "score")}
    return {key: record[key] for key in record if key not in quotes} | marks | quotes


def heads(page):
    return [" ".join(head.split()) for head in page.locator(HEADS).all_inner_texts()]


@pytest.fixture
def three(model):
    """A model of the classes good, bad and rare."""
    target = Classes(["bad", "good", "rare"], [5, 5, 5], True)
    return replace(model.model_, decider=replace(model.model_.decider, target=target))


def test_the_queue_gives_the_aim_the_unpredicted_classes_and_how_to_record_a_label(page, open_report, record, three):
    rows = [record("Fine.", "Fine.", label, review=label == "bad") for label in ("good", "bad")]
    open_report(report_page(rows, model=three, aims=["an accuracy of 90%"]))
    said = page.inner_text("#queue")
    assert all(part in said for part in ("an accuracy of 90%", "never predicted “rare” here", "whyword label DATA"))
    assert page.locator("#queue").bounding_box()["y"] < page.locator("#texts").bounding_box()["y"]


def test_a_partly_labelled_file_is_graded_on_those_rows_which_leave_the_queue(page, open_report, record, three, tiles):
    rows = [record("Fine.", "Fine.", review=row < 4) for row in range(10)]
    for row, truth in enumerate(("good", "bad", "godo")):
        rows[row]["true_label"] = truth
    open_report(report_page(rows, model=three))
    assert (tiles()["decided correctly, of the 3 labelled"], tiles()["for a person to review"]) == ("33.3%", "1")
    assert heads(page)[:2] == ["good 95% sure ✓ checked #1", "good 95% sure ✓ checked true label: bad #2"]
    assert "1 row (first at #3): “godo”" in page.inner_text("#notices")
    assert "godo" not in page.inner_text("#classes") + page.inner_text("#confusion") + page.inner_text("#controls")
    page.click("#reviewed button")
    assert heads(page) == ["good 95% sure for review #4"]


def test_a_sound_verdict_is_about_the_quotes_and_names_the_class_that_is_missed(
    page, open_report, model, three, unseen, record, lines
):
    found = whyword.audit(model, *unseen[:2], quick=True)
    open_report(found.to_html())
    green = page.eval_on_selector("#verdict h2", "e => getComputedStyle(e).color")
    assert (found.cautions, "judge the quotes" in page.inner_text("#verdict")) == ([], True)

    flipped = whyword.audit(
        model, unseen[0], ["happy" if own != "happy" else "unhappy" for own in unseen[1]], quick=True
    )
    found = replace(found, cautions=flipped.cautions)
    open_report(found.to_html())
    assert page.inner_text("#verdict h2") == "Verdict: sound"
    assert page.eval_on_selector("#verdict h2", "e => getComputedStyle(e).color") != green
    for view in (page.inner_text(".caution"), lines(verdict_view(found.to_dict()))[-1], found._repr_html_()):
        assert "finds under half of the texts of “" in view

    open_report(report_page([record("A.", "A.", true_label=truth) for truth in ("good", "rare") * 3], model=three))
    assert page.inner_text(".caution") == "The model finds under half of the texts of “rare” (0 of 3)."


def test_a_chosen_label_has_its_own_counts_errors_and_agreement(page, open_report, findings, tiles, numbers):
    text, rude, slow = "Rude and slow staff.", ("rude", "Rude"), ("slow", "slow")
    rows = [
        findings(text, rude, slow, true_labels=["rude", "damp"], human_rationales={"rude": [{"start": 0, "end": 4}]}),
        findings(text, rude, slow, true_labels=["slow"], human_rationales={"slow": [{"start": 14, "end": 20}]}),
        findings(text, slow, true_labels=["rude", "slow"]),
    ]
    open_report(report_page(rows))
    whole = tiles(), heads(page), page.inner_text("#agreement")
    page.select_option("#label", label="rude")
    assert list(tiles().values()) == ["2", "1", "1", "50.0%", "100%"]
    assert heads(page) == ["rude 95% #1", "rude 95% wrongly found #2"]
    assert page.inner_text("#agreement h2") == "Agreement with people on rude: 100%"
    page.click("#agreement button")
    assert numbers() == [1]
    page.click("#clear")
    page.uncheck("#human")
    assert (tiles(), heads(page), page.inner_text("#agreement")) == whole


def test_rows_of_several_labels_are_ordered_by_their_own_chance(page, open_report, findings, numbers):
    given = ((0.7, [("rude", "Rude", 0.99)]), (0.98, []), (0.55, []), (0.8, [("rude", "Rude", 0.85)]))
    found = [replace(Findings.from_dict(findings("Rude.", *own)), answer=[], sureness=sure) for sure, own in given]
    open_report(report_page(map(shown_record, found)))
    page.select_option("#order", label="Least confident first")
    assert (numbers(), heads(page)[0]) == ([3, 1, 4, 2], "nothing found 55% sure of the whole row #3")
    page.select_option("#label", label="rude")
    assert numbers() == [4, 1]
    assert "whole row" not in Explanations(Findings.from_dict(own.to_dict()) for own in found).to_html()


@pytest.mark.parametrize(
    ("marks", "said"),
    [
        ({"unfamiliar": False}, []),
        ({"unfamiliar": True}, ["unfamiliar"]),
        ({"unfamiliar": True, "review_reason": "unfamiliar", "review": True}, ["for review: unfamiliar"]),
        ({"unfamiliar": False, "review_reason": "spot check", "review": True}, ["for review: spot check"]),
    ],
)
def test_every_view_shows_an_unfamiliar_text_and_the_reason_for_review(page, open_report, record, lines, marks, said):
    row = marked(record("Fine.", "Fine."), **marks)
    assert lines(highlighted(row)) == [" ".join(["good 95%", *(f"[{own}]" for own in said), "Fine."])]
    page.set_content(records_html([row]))
    assert page.inner_text("body").split() == " ".join(["good 95%", *said, "Fine."]).split()
    open_report(report_page([row, record("Fine.", "Fine.", unfamiliar=True)]))  # The second is a user's column.
    assert heads(page) == [" ".join(["good 95% sure", *said, "#1"]), "good 95% sure #2"]
    if marks["unfamiliar"]:
        page.click("#queue [data-unfamiliar]")
        assert page.inner_text("#shown") == "1 of 2 texts"


def test_recall_is_plotted_against_rows_read_for_the_rare_class(page, open_report, record, three, lines):
    held_out = {"recall_curves": CURVES}
    shown = lines(recall_plot(held_out))
    assert shown[-3:] == ["<i>rare 20.0% 85.0% 80.0%", "<i>rare 60.0% 96.0% 91.0%", "<i>rare 90.0% 100.0% 95.0%"]
    assert (shown[2].count("*"), "common" in "".join(shown), lines(recall_plot({}))) == (6, False, [])
    open_report(report_page([record("Fine.", "Fine.")], model=replace(three, held_out=held_out)))
    place = "texts => texts.map(text => [text.textContent, text.x.baseVal[0].value, text.y.baseVal[0].value])"
    ticks = {text: (x, y) for text, x, y in page.eval_on_selector_all("#recall .chart text", place)}
    line = [tuple(map(float, own.split(","))) for own in page.get_attribute("#recall polyline", "points").split()]
    assert (line[3][0], page.inner_text("#recall .legend")) == (pytest.approx(ticks["60%"][0]), "<i>rare")


def test_a_model_with_no_measured_accuracy_says_so_and_can_be_audited(page, open_report, model, unseen, record):
    unmeasured = replace(model.model_, held_out={}, history=[])
    open_report(report_page([record("Fine.", "Fine.", "happy")], model=unmeasured))
    assert "its accuracy is not known" in page.inner_text("#verdict")
    assert whyword.audit(unmeasured, *unseen[:2], quick=True).verdict == "sound"


def test_the_closest_evidence_of_the_background_is_no_quote(page, open_report, lines):
    spans = [whyword.Span(2, 6, "nice")]
    found = whyword.Explanation("A nice day.", "clean", 0.9, spans, closest=spans)
    for html in (report_page([found.to_dict()]), found._repr_html_()):
        open_report(html)
        assert (page.locator("mark").count(), page.text_content(".closest q")) == (0, "nice")
    assert lines(highlighted(found.to_dict(), brackets=True)) == [
        "clean 90% (nothing found) A nice day.",
        "Closest evidence, and no finding: “nice”",
    ]
