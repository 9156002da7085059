import pickle

from hypothesis import given
from hypothesis import strategies as st
from rich.console import Console

import whyword
from whyword import Explanation, Explanations, Span
from whyword.report.cases import layers
from whyword.report.terminal import audit_view, class_table, figure_table, highlighted, trade_off_table
from whyword.report.wording import score_percent


@given(st.text(max_size=30), st.data())
def test_layers_spell_the_text_and_follow_quotes_that_overlap(text, data):
    edges = st.sets(st.integers(0, len(text)), max_size=6).map(sorted)
    drawn = [list(zip(own[::2], own[1::2], strict=False)) for own in data.draw(st.lists(edges, max_size=3))]
    quotes = {code: [{"start": start, "end": end} for start, end in own] for code, own in enumerate(drawn)}
    done, ends = "", []
    for part, quoting, ending in layers(text, quotes):
        for letter in part:
            assert quoting == [code for code, own in enumerate(drawn) if any(a <= len(done) < b for a, b in own)]
            done += letter
        ends += [(code, len(done)) for code in ending]
    assert (done, sorted(ends)) == (text, [(code, end) for code, own in enumerate(drawn) for _, end in own])


def test_explanations_are_a_list_that_displays_itself(model, unseen):
    found = model.explain(unseen[0])
    assert pickle.loads(pickle.dumps(found)) == list(found)
    assert "175 more" in found._repr_html_()
    assert found[:2]._repr_html_().count("<mark") == len(found[0].rationale + found[1].rationale)
    assert f">{found[0].rationale[0].text}</mark>" in found[0]._repr_html_()
    assert found.to_html().count('<p class="text"') == 200


def test_a_notebook_gets_text_and_never_markup():
    found = Explanation("<b>a</b> \ud800", "<i>", 0.5, [Span(0, 4, "<b>a")], "<hr>", [])
    for html in (found._repr_html_(), Explanations([found]).to_html()):
        assert not any(tag in html for tag in ("<b>a", "<i>", "<hr>"))
        assert b"&lt;b&gt;a</mark>" in html.encode()


def test_an_audit_shows_every_finding_in_a_notebook_and_a_terminal(model, unseen):
    found = whyword.audit(model, *unseen[:2], quick=True)
    found.top_phrases["<x>"] = [("\x1b[31m[bold]", 2)]
    console = Console(width=200, color_system=None)
    with console.capture() as captured:
        console.print(audit_view(found.to_dict()))
    assert r"<x>: \x1b[31m[bold]" in captured.get()
    assert "<x>" not in found._repr_html_()
    for shown in (captured.get(), found._repr_html_()):
        assert all(finding.sentence in shown for finding in found.findings.values())


def test_a_terminal_marks_rows_for_review_and_empty_texts(record, lines):
    for review, head in ((True, "good 89% [for review]"), (False, "good 89%"), ("a user's cell", "good 89%")):
        found = record("It was fine.", "fine", score=0.897, review=review)
        assert lines(highlighted(found)) == [f"{head} It was fine."]
    assert lines(highlighted(record(" ", ""))) == ["(empty text)"]
    assert "good" not in Explanation(" ", "good", 0.5, [])._repr_html_()


@given(st.floats(0, 1).map(lambda score: round(score, 8)), st.integers(1, 100))
def test_a_score_reads_as_under_a_limit_just_when_it_is(score, limit):
    assert (score_percent(score) < limit) == (score < limit / 100)
    assert score_percent(limit / 100) == limit


def test_the_terminals_tables_of_classes_and_of_the_trade_off(lines):
    by_class = {"[b]\x1b": {"precision": 0.5, "recall": 1 / 3, "f1": 0.4, "count": 1200}}
    assert lines(class_table(by_class)) == ["Class Precision Recall F1 Count", r"[b]\x1b 50.0% 33.3% 40.0% 1,200"]
    points = [
        {"score": 1 - step / 400, "decided": step / 200, "accuracy": 1 - step / 1000, "at_least": 0.95 - step / 1000}
        for step in range(1, 201)
    ]
    shown = lines(trade_off_table(points))
    assert (len(shown), shown[1], shown[-1]) == (11, "95.0% 10% 90% 98.0% 93.0%", "50.0% 100% 0% 80.0% 75.0%")
    assert len(lines(trade_off_table(points[:3]))) == 4


def test_a_terminal_gives_each_label_a_line_with_its_own_quotes(findings, lines):
    text = "Rude and slow staff. A bed."
    decisions = (("room", "\x1b[b]"), "bed", 0.12, False), ("rude", "Rude and slow", 0.9, True), ("slow", "slow staff")
    assert lines(highlighted(findings(text, *decisions, review=True), brackets=True)) == [
        "[for review] [[Rude and slow staff]]. A bed.",
        "rude 90% “Rude and slow”",
        "slow 95% “slow staff”",
        r"room: \x1b[b] 12% (not found) “bed”",
    ]
    assert lines(highlighted(findings(text))) == [f"(nothing found) {text}"]
    assert lines(highlighted(findings(text, decisions[0]), brackets=True))[0] == f"(nothing found) {text}"
    assert lines(highlighted(findings(" "))) == ["(empty text)"]


def test_a_terminal_tells_the_background_from_an_empty_text(record, lines):
    found = record("Nice day.", "", "clean", aspect="a user's cell", decisions="another")
    assert lines(highlighted(found)) == ["clean 95% (nothing found) Nice day."]


def test_the_number_of_decisions_is_no_percentage(lines):
    figures = {"micro_f1": 0.5, "decisions": 1.25, "adversary_micro_f1": None, "by_class": {}}
    assert lines(figure_table(figures)) == ["micro_f1 50.0%", "decisions 1.25"]
