"""Take the report's picture, and time it with 10,000 texts: python -m benchmarks.audit.report docs/report.png"""

import argparse
import shutil
import time
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from whyword import RationaleClassifier, audit
from whyword.sample import hotel_reviews


def columns(rows: int, seed: int) -> list[list[object]]:
    reviews = hotel_reviews(rows, seed)
    return [[review[key] for review in reviews] for key in ("text", "label", "rationale")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", type=Path)
    picture = parser.parse_args().picture
    texts, labels, _ = columns(1200, 0)
    model = RationaleClassifier(keep=0.2, vectors="corpus", steps=400).fit(texts, labels)

    texts, labels, spans = columns(10_000, 5)
    small = audit(model, texts[:400], labels[:400], rationales=spans[:400]).to_html()
    started = time.process_time()
    audit(model, texts, labels, quick=True)
    quick = time.process_time()
    large = audit(model, texts, labels, rationales=spans).to_html()
    print(f"CPU time: quick checks {quick - started:.1f} s, audit and report {time.process_time() - quick:.1f} s")

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1200, "height": 815}, device_scale_factor=1.5)
        page.set_content(small)
        page.screenshot(path=picture)
        time_page(browser.new_page(), large)


def time_page(page: Page, html: str) -> None:
    """In CPU time of the page's main thread, which other work on the machine does not inflate."""
    tools = page.context.new_cdp_session(page)
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def busy() -> float:
        metrics = tools.send("Performance.getMetrics")["metrics"]
        return next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")

    page.set_content(html)
    opened = busy()
    while not page.evaluate("cases.at(-1).forms"):  # The page prepares its search in the background.
        page.wait_for_timeout(200)
    page.fill("#search", "")
    ready = busy()
    page.fill("#search", "porter was rude")
    print(f"{len(html.encode()) / 1e6:.1f} MB. Opening {opened:.2f} s, a search {busy() - ready:.2f} s")


if __name__ == "__main__":
    main()
