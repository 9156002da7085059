import pytest
from rich.console import Console

from whyword import Explanation, Span
from whyword.explanation import Decision, Findings


@pytest.fixture
def open_report(page, tmp_path):
    def visit(html):
        page.goto("about:blank")  # The same address again would count as a reload, which keeps the filters.
        (tmp_path / "report.html").write_text(html, encoding="utf-8")
        page.goto((tmp_path / "report.html").as_uri())

    return visit


@pytest.fixture(scope="session")
def record():
    """An output record that quotes the first `quote` in its text."""

    def make(text, quote, label="good", score=0.95, **others):
        start = text.index(quote)
        spans = [Span(start, start + len(quote), quote)] if quote else []
        review = others.pop("review") if isinstance(others.get("review"), bool) else None
        return Explanation(text, label, score, spans, review=review).to_dict() | others

    return make


@pytest.fixture(scope="session")
def findings():
    """An output record of several decisions, each as (label or (aspect, label), quote, score, found)."""

    def decision(text, name, quote, score=0.95, found=None):
        aspect, label = name if isinstance(name, tuple) else (None, name)
        return Decision(label, score, [Span(text.index(quote), text.index(quote) + len(quote), quote)], aspect, found)

    def make(text, *decisions, review=None, **others):
        return Findings(text, [decision(text, *own) for own in decisions], review).to_dict() | others

    return make


@pytest.fixture
def tiles(page):
    """The figures at the head of the page, by their titles."""
    return lambda: dict(zip(*(page.locator(f".tiles {tag}").all_inner_texts() for tag in ("dt", "dd")), strict=True))


@pytest.fixture(scope="session")
def lines():
    """What a terminal shows of a view, without its padding."""

    def shown(view):
        console = Console(width=200, color_system=None)
        with console.capture() as captured:
            console.print(view)
        return [" ".join(line.split()) for line in captured.get().splitlines()]

    return shown


@pytest.fixture
def numbers(page):
    """The row numbers of the texts on show."""
    rows = page.locator("#cases > li:not([hidden]) .row")
    return lambda: [int(text.removeprefix("row").removeprefix("#")) for text in rows.all_inner_texts()]
