"""Spot checks, recall targets and old against new, in a terminal and a browser."""

import pytest

from whyword.report.evaluation import comparison_page, comparison_view, recall_view, spot_check_view

TEXT = "😀 Kind host, <b>damp bed."
UNLABELLED = dict.fromkeys(("measure", "old", "new", "difference", "interval", "fixed", "broken", "verdict"))


@pytest.fixture
def against(record):
    old, new = record(TEXT, "Kind host", "good"), record(TEXT, "<b>damp bed", "<i>bad", 0.7)
    changes = [
        {
            "row": row,
            "truth": "good" if row else "<i>bad",
            "outcome": "broken" if row else "fixed",
            "old": old,
            "new": new,
        }
        for row in range(40)
    ]
    good = {"old_rows": 80, "new_rows": 40, "gained": 0, "lost": 39, "old": {"f1": 0.9}, "new": {"f1": 0.6}}
    bad = {"old_rows": 20, "new_rows": 60, "gained": 1, "lost": 0, "old": {"f1": None}, "new": {"f1": 0.5}}
    return {
        "rows": 100, "changed": 40, "fixed": 1, "broken": 39, "verdict": "worse", "changes": changes,
        "measure": "accuracy", "old": 0.9, "new": 0.52, "difference": -0.38, "interval": [-0.48, -0.28],
        "moves": [{"old": "good", "new": "<i>bad", "count": 40}], "by_class": {"<i>bad": bad, "good": good},
    }  # fmt: skip


def test_a_terminal_gives_the_losses_the_moves_and_the_interval(against, lines):
    shown = lines(comparison_view(against))
    assert shown[4:6] == ["good 80 40 0 39 90.0% 60.0%", "<i>bad 20 60 1 0 n/a 50.0%"]
    assert "good → <i>bad 40" in shown
    said = " ".join(shown)
    assert all(part in said for part in ("clearly worse", "from 90.0% to 52.0%", "-38.0 points", "-48.0 to -28.0"))
    said = " ".join(lines(comparison_view(against | UNLABELLED)))
    assert ("changed on 40 of 100 rows." in said, "Lost" in said) == (True, False)
    errors = {"measure": "mae", "old": 1.5, "new": 2.25, "difference": 0.75, "by_class": {}, "moves": []}
    assert "from 1.5 to 2.25, a change of +0.75 (" in " ".join(lines(comparison_view(against | errors)))


def test_both_models_quotes_stand_side_by_side(page, open_report, against, numbers):
    open_report(comparison_page(against, new="b", old="a", file="in.csv"))
    assert (page.inner_text("#verdict h2"), len(numbers())) == ("The new model is clearly worse", 25)
    page.click("#more")
    assert len(numbers()) == 40
    page.select_option("#outcome", "fixed")
    texts = page.locator(".text:visible")
    assert (numbers(), texts.all_inner_texts()) == ([1], [TEXT] * 2)
    assert texts.locator("mark").all_inner_texts() == ["Kind host", "<b>damp bed"]
    left, right = (own.bounding_box() for own in texts.all())
    assert (left["y"], left["x"] + left["width"] < right["x"]) == (right["y"], True)
    page.set_viewport_size({"width": 320, "height": 600})
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_several_labels_and_numbers_are_compared_without_labels(page, open_report, against, findings, record):
    for old, new, quotes in (
        (findings(TEXT), findings(TEXT, (("room", "bad"), "damp"), (("staff", "good"), "Kind")), ["Kind", "damp"]),
        (record(TEXT, "Kind", 4.5, None), record(TEXT, "damp", 1.25, None), ["Kind", "damp"]),
    ):
        change = {"row": 6, "place": "row 8", "truth": None, "outcome": None, "old": old, "new": new}
        given = against | UNLABELLED | {"changes": [change], "by_class": {}, "moves": []}
        open_report(comparison_page(given, new="b", old="a", file="in.csv"))
        assert (page.locator("mark").all_inner_texts(), page.inner_text(".row")) == (quotes, "row 8")


@pytest.mark.parametrize(
    ("changed", "said"),
    [
        ({"verdict": "holds"}, "The aim of 90% still holds."),
        ({"verdict": "fails"}, "no longer holds"),
        ({"verdict": "unclear"}, "35 of 40 were right (87.5%)"),
        ({"verdict": None, "aim": None}, "Give --accuracy"),
        ({"rows": 0, "verdict": None}, "none has a true label yet"),
    ],
)
def test_spot_checks_say_whether_the_aim_holds(lines, changed, said):
    own = {"rows": 40, "right": 35, "accuracy": 0.875, "at_least": 0.81, "at_most": 0.92, "aim": 0.9}
    assert said in " ".join(lines(spot_check_view(own | changed)))


def test_a_recall_target_stands_beside_what_was_reached(lines):
    targets = {"[b]in": {"aim": 0.95, "recall": None, "read": 0.55, "count": 1400}}
    assert lines(recall_view(targets))[-1] == "[b]in 95.0% n/a 55.0% 1,400"
