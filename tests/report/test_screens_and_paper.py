"""Reading the report on a phone, while scrolling, on paper and without scripts."""

import pytest

from whyword.judge.reporting import report_page

SHOWN = "#cases > li:not([hidden])"
FIRST_IN_SIGHT = f"""Array.from(document.querySelectorAll("{SHOWN}"))
    .find((item) => item.getBoundingClientRect().bottom > Math.max(form.getBoundingClientRect().bottom, 0) + 1)
    .querySelector(".row").textContent"""


@pytest.fixture(scope="module")
def long_texts(record):
    return report_page(record("Some words. " * 90 + "Fine.", "Fine.") for _ in range(200))


@pytest.mark.parametrize("several", [False, True])
def test_a_phone_shows_every_row_and_each_figure_under_its_name(page, open_report, record, findings, several):
    rows = [
        findings("A.", (f"c{row}", "A."), true_labels=[f"c{row}"])
        if several
        else record("A.", "A.", f"c{row}", true_label=f"c{row}")
        for row in range(30)
    ]
    page.set_viewport_size({"width": 320, "height": 600})
    open_report(report_page(rows))
    assert page.locator(".long tbody tr:visible").count() == 10
    page.get_by_text("Show all 30").first.click()
    assert page.locator(".long tbody tr:visible").count() == 30
    cells = "all => all.map(e => [getComputedStyle(e, '::before').content, e.getBoundingClientRect().right <= 320])"
    titles = page.locator(".long thead th").evaluate_all("all => all.slice(1).map(e => e.firstChild.textContent)")
    assert page.locator(".long tbody tr").last.locator("td").evaluate_all(cells) == [[f'"{t}"', True] for t in titles]
    scrolling = "all => all.filter(e => /auto|scroll/.test(getComputedStyle(e).overflow)).length"
    assert page.eval_on_selector_all(".card, .card *", scrolling) == 0


def test_page_down_skips_no_line_and_the_controls_do_not_move_the_page(page, open_report, long_texts):
    open_report(long_texts)
    page.evaluate("scrollTo(0, 1000)")
    page.focus("[value=whole]")
    assert page.evaluate("scrollY") == 1000
    page.evaluate("find('texts').focus({ preventScroll: true })")
    page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
    page.evaluate("addEventListener('scrollend', () => { window.ended = scrollY })")
    page.keyboard.press("PageDown")
    while not page.evaluate("window.ended > 1000"):
        page.wait_for_timeout(20)
    assert page.evaluate("ended - 1000 <= innerHeight - form.offsetHeight - 30")


def test_another_view_keeps_the_readers_place(page, open_report, long_texts):
    open_report(long_texts)
    page.click("#more")
    page.evaluate("scrollTo(0, 6000)")
    place = page.evaluate(FIRST_IN_SIGHT)
    for view in ("quotes", "complement", "whole"):
        page.check(f"[value={view}]")
        assert page.evaluate(FIRST_IN_SIGHT) == place != "#1"


def test_the_texts_are_printed_only_when_asked_for(page, open_report, long_texts):
    open_report(long_texts)
    assert page.pdf().count(b"/Type /Page\n") == 1
    page.evaluate("() => { window.print = () => {} }")
    page.click("#print")
    assert page.pdf().count(b"/Type /Page\n") > 20
    assert page.locator(SHOWN).count() == 25


def test_without_scripts_each_text_is_followed_by_its_quotes(browser, record):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.set_content(report_page([record("😀 It was <b>fine.", "<b>fine")] * 30))
        assert page.locator("mark:visible").all_inner_texts() == ["<b>fine"] * 30
