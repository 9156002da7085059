"""Take the report's picture, and time it with 10,000 texts: python -m benchmarks.audit.report docs/report.png"""

import argparse
import shutil
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from whyword import RationaleClassifier, audit
from whyword.sample import hotel_reviews

_SEARCH = """() => {
  const box = document.getElementById("search"), start = performance.now();
  box.value = "porter was rude";
  box.dispatchEvent(new Event("input", { bubbles: true }));
  document.body.offsetHeight;
  return performance.now() - start;
}"""


def columns(rows: int, seed: int) -> list[list[object]]:
    reviews = hotel_reviews(rows, seed)
    return [[review[key] for review in reviews] for key in ("text", "label", "rationale")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", type=Path)
    picture = parser.parse_args().picture
    texts, labels, _ = columns(1200, 0)
    model = RationaleClassifier(keep=0.19, vectors="corpus", steps=240).fit(texts, labels)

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
        page = browser.new_page()
        started = time.perf_counter()
        page.set_content(large)
        print(f"{len(large.encode()) / 1e6:.1f} MB, opened in {time.perf_counter() - started:.1f} s")
        print(f"First search {page.evaluate(_SEARCH):.0f} ms, the next {page.evaluate(_SEARCH):.0f} ms")


if __name__ == "__main__":
    main()
