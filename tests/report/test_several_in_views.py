"""Several labels or aspects a text, and a background class, in the report and the notebook."""

import json
from dataclasses import replace

import pytest
from rich.console import Console

from whyword import Explanations, RationaleClassifier, audit
from whyword.explanation import Findings
from whyword.io.output import output_record
from whyword.io.tables.records import Record
from whyword.judge.origin import Origin
from whyword.judge.reporting import report_page
from whyword.judge.rules import Reason
from whyword.report.notebook import records_html
from whyword.report.terminal import audit_view
from whyword.sample import hotel_findings

TEXT = "😀 Rude and slow staff. A damp bed."
RUDE, SLOW, DAMP = ("rude", "Rude and slow", 0.7), ("slow", "slow staff", 0.99), ("<i>damp", "damp bed", 0.8)


@pytest.fixture
def rows(findings):
    human = {"Rude": [{"start": 2, "end": 6}], "<i>damp": [{"start": 25, "end": 34}]}
    return [
        findings(TEXT, RUDE, SLOW, review=False, true_labels=["rude", "<i>damp"], human_rationales=human),
        findings(TEXT, (*SLOW[:2], 0.8), DAMP, review=True, true_labels=["Slow", "<i>damp"]),
        findings("All was well.", review=False, true_labels=[]),
        findings("So rude.", ("rude", "rude", 0.2, False), review=False, true_labels=["rude"]),
        findings(" ", review=True, true_labels=["rude"]),
    ]


def shown(page, parts):
    return page.locator(f"#cases > li:not([hidden]) {parts}").all_inner_texts()


def test_overlapping_quotes_carry_their_labels_numbers_and_a_label_can_stand_alone(page, open_report, rows, numbers):
    open_report(report_page(rows))
    layers = page.locator("#cases > li").first.locator("mark b")
    seen = layers.evaluate_all("all => all.map(e => [e.textContent, e.dataset.tags, getComputedStyle(e).background])")
    assert [own[:2] for own in seen] == [["Rude and ", None], ["slow", "2"], [" staff", "3"]]
    assert len({own[2] for own in seen}) == 3
    chips = page.locator("#cases .label").evaluate_all("all => all.map(e => [e.textContent, e.dataset.tags])")
    assert chips[:2] == [["rude", "2"], ["slow", "3"]]
    page.select_option("#label", label="slow")
    assert (numbers(), shown(page, "mark"), shown(page, ".text")) == ([1, 2], ["slow staff"] * 2, [TEXT] * 2)
    page.select_option("#order", "1")
    assert numbers() == [2, 1]
    page.select_option("#confidence", "90 101")
    assert numbers() == [1]
    page.select_option("#confidence", "")
    page.fill("#search", "damp")
    for view, expected in (("quotes", []), ("complement", [2, 1])):
        page.check(f"[value={view}]")
        assert numbers() == expected
    page.select_option("#label", "")
    assert numbers() == [1]
    page.check("[value=whole]")
    page.click("#clear")
    assert shown(page, "mark") == ["Rude and slow staff", "slow staff", "damp bed"]


def test_each_count_of_errors_opens_its_own_texts(page, open_report, rows, numbers, tiles):
    open_report(report_page(rows))
    heads = [" ".join(head.split()) for head in shown(page, ".head")]
    assert heads[0] == "rude 70% slow 99% wrongly found missed: <i>damp #1"
    assert heads[2:] == ["nothing found #3", "nothing found missed: rude #4", "empty text for review #5"]
    table = [" ".join(line.split()) for line in page.locator("#labels tbody tr").all_inner_texts()]
    assert table == [
        "slow 1 2 0 1 50.0% 100.0% 66.7% n/a",
        "<i>damp 2 1 1 0 100.0% 50.0% 66.7% n/a",
        "rude 2 1 1 0 100.0% 50.0% 66.7% 50%",
    ]
    assert (tiles()["micro-F1"], tiles()["with every label right"]) == ("66.7%", "50.0%")
    assert "33.3% were decided correctly" in page.inner_text("#reviewed")
    for line, cell, expected in ((0, 3, [1]), (0, 1, [1, 2]), (2, 2, [4]), (1, 2, [1])):
        page.locator("#labels tbody tr").nth(line).locator("button").nth(cell).click()
        assert numbers() == expected
    assert (shown(page, "mark"), shown(page, "u")) == ([], ["damp bed."])
    page.click("#labels .link")
    assert (numbers(), shown(page, "mark")) == ([3, 4], [])
    assert page.text_content(".closest div") == "rude (20% likely) rude"
    page.click(".phrase")
    assert (numbers(), shown(page, ".hit")) == ([1, 2], ["slow staff"] * 2)


@pytest.fixture(scope="module")
def aspects(tiny):
    """A model, and texts that it has not seen with their aspects and human spans."""
    rows = hotel_findings(300, seed=3)
    texts, truths, spans = ([row[key] for row in rows] for key in ("text", "aspects", "rationales"))
    return RationaleClassifier(keep=3, **tiny).fit(texts[:180], truths[:180]), texts[180:], truths[180:], spans[180:]


def test_the_audit_of_each_label_is_in_every_view(page, open_report, aspects):
    found = audit(*aspects[:3], quick=True)
    each, reason = found.by_label, Reason("accuracy", "degenerate", "Because <b>\x1b.", "Try again.")
    each["[b]<i>\x1b"] = replace(each["room"], verdict="degenerate", reasons=[reason])
    each["room"] = replace(each["room"], verdict="sound", reasons=[])
    verdicts = {name: own.verdict or "no verdict" for name, own in each.items()}
    assert len(verdicts) == 5

    console = Console(width=200, color_system=None)
    with console.capture() as captured:
        console.print(audit_view(found.to_dict()))
    lines = [" ".join(line.split()) for line in captured.get().splitlines()]
    assert (lines[0], "room sound" in lines) == ("Label Verdict Why", True)
    assert r"[b]<i>\x1b degenerate Because <b>\x1b." in lines
    page.set_content(found._repr_html_())
    assert dict(line.split("\t")[:2] for line in page.locator("tr").all_inner_texts()[1:]) == verdicts

    open_report(found.to_html())
    names, outcomes = (page.locator(f".audited > summary {part}").all_inner_texts() for part in ("bdi", ".outcome"))
    assert dict(zip(names, outcomes, strict=True)) == verdicts
    assert (outcomes[0], outcomes[-1], page.locator("#checks").count()) == ("degenerate", "sound", 0)
    page.locator(".audited > summary", has_text="<i>").click()
    assert reason.reason in page.inner_text(".audited[open]")
    assert each["room"].findings["accuracy"].sentence in page.inner_text(".audited[open]")
    assert 'id="checks"' in each["room"].to_html()

    page.emulate_media(media="print")
    page.wait_for_selector("#unprinted")
    assert page.locator(".finding:visible").count() == page.locator(".finding").count() > 20
    assert page.locator(".finding .key:visible").count() == page.locator(".finding .key").count() > 0
    assert (page.is_visible("#labels"), page.is_visible("#texts")) == (True, False)
    page.emulate_media(media="screen")
    page.wait_for_selector(".audited:not([open])")
    assert page.locator(".audited[open]").count() == 1


def test_a_verdict_names_the_labels_that_it_did_not_judge(page, open_report, tiny):
    rows = hotel_findings(420, seed=3)
    texts, truths = (
        [row["text"] for row in rows],
        [[*row["aspects"]] + ["pool"] * (at % 30 == 0) for at, row in enumerate(rows)],
    )
    fitted = RationaleClassifier(**tiny).fit(texts[:240], truths[:240])
    open_report(audit(fitted, texts[240:], truths[240:], quick=True).to_html())
    assert page.locator(".caution").last.inner_text() == "Not judged: “pool”."


def test_the_figures_of_aspects_are_those_of_evaluate(page, open_report, aspects, tiles):
    model, texts, truths, spans = aspects
    inputs = [Record(text, truth, rationales=own) for text, truth, own in zip(texts, truths, spans, strict=True)]
    records = list(map(output_record, (found.to_dict() for found in model.explain(texts, all=True)), inputs))
    open_report(report_page(records, model=model.model_))
    figures, seen = model.evaluate(texts, truths, rationales=spans), tiles()
    assert [seen["micro-F1"], seen["with every label right"]] == [f"{figures[k]:.1%}" for k in ("micro_f1", "accuracy")]
    assert seen["agreement with people"] == f"{figures['f1']:.0%}"
    assert seen["of the words quoted for a label"] == f"{figures['share']:.0%}"
    page.select_option("#truth", label="staff: bad")
    assert page.inner_text("#shown") == f"{figures['by_class']['staff: bad']['count']} of 120 texts"
    others = [record | {"true_aspects": {"colour": "red"}} for record in records]
    open_report(report_page(others, model=model.model_, origin=Origin(label_column="tags")))
    assert "'tags' does not hold" in page.inner_text("#notices")
    assert "micro-F1" not in tiles()
    assert "0</dd>" in report_page([], model=model.model_)


def test_the_command_grades_a_file_of_aspects(page, cli, aspects, tmp_path, tiles):
    model, texts, truths, spans = aspects
    model.save(tmp_path / "model")
    data, lines = tmp_path / "rows.jsonl", zip(texts, truths, spans, strict=True)
    data.write_text("\n".join(json.dumps({"text": t, "aspects": a, "rationales": s}) for t, a, s in lines))
    assert cli("explain", tmp_path / "model", data, "--all", "--out", tmp_path / "out.html")[0] == 0
    page.goto((tmp_path / "out.html").as_uri())
    figures = model.evaluate(texts, truths, rationales=spans)
    assert tiles()["micro-F1"] == f"{figures['micro_f1']:.1%}"
    assert tiles()["agreement with people"] == f"{figures['f1']:.0%}"
    assert (page.locator(".columns").count(), page.locator(".closest").count() > 0) == (0, True)


def test_a_hundred_labels_fit_a_phone(page, open_report, findings, numbers):
    rows = [findings(TEXT, *((f"topic {row + n}", "damp") for n in range(3))) for row in range(98)]
    page.set_viewport_size({"width": 320, "height": 600})
    for given in ([row | {"true_labels": ["topic 1"]} for row in rows], rows):
        open_report(report_page(given))
        assert page.evaluate("document.documentElement.scrollWidth") == 320
    colours = page.locator("#labels .label").evaluate_all("all => all.map(e => e.style.background)")
    assert len(set(colours)) == 100
    page.locator("#labels button", has_text="topic 57").click()
    assert numbers() == [56, 57, 58]


def test_the_background_is_a_decision_without_quotes(page, open_report, record, tiles):
    rows = [record("Nice day.", "", "clean", true_label="clean"), record(" ", "", "clean")]
    open_report(report_page(rows))
    assert [" ".join(head.split()) for head in shown(page, ".head")] == [
        "clean 95% sure nothing found #1",
        "empty text #2",
    ]
    assert tiles()["decided correctly"] == "100.0%"
    page.set_content(records_html(rows[:1]))
    assert " ".join(page.inner_text("body").split()) == "clean 95% nothing found Nice day."


def test_a_notebook_numbers_each_labels_quotes(page, rows):
    found = Explanations(map(Findings.from_dict, rows))
    page.set_content(found._repr_html_())
    assert page.locator("[dir=auto]").first.inner_text() == "😀 Rude and slow2 staff3. A damp bed."
    assert page.locator("i").all_inner_texts() == ["nothing found", "nothing found", "empty text"]
    assert "<i>damp1 80%" in page.inner_text("body")
    assert found.to_html().count('<p class="text"') == 5
