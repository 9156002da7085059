"""The report's picture and its speed.

python -m benchmarks.audit.report picture MODEL cfpb/test.jsonl docs/report.png
python -m benchmarks.audit.report speed
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from whyword import RationaleClassifier, audit
from whyword.sample import hotel_reviews


def columns(rows: int, seed: int) -> list[list[object]]:
    reviews = hotel_reviews(rows, seed)
    return [[review[key] for review in reviews] for key in ("text", "label", "rationale")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    jobs = parser.add_subparsers(required=True)
    picture = jobs.add_parser("picture")
    picture.set_defaults(job=take_picture)
    for name in ("model", "data", "out"):
        picture.add_argument(name, type=Path)
    jobs.add_parser("speed").set_defaults(job=measure_speed)
    arguments = vars(parser.parse_args())
    arguments.pop("job")(**arguments)


@contextmanager
def new_page(width: int = 1280, height: int = 720, scale: float = 1) -> Iterator[Page]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser.new_page(viewport={"width": width, "height": height}, device_scale_factor=scale)


def take_picture(model: Path, data: Path, out: Path) -> None:
    """The top of the audit's report, without two cards that would push the texts out. Check it for people's names."""
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.html")
        subprocess.run([sys.executable, "-m", "whyword", "audit", model, data, "--out", report], check=True)
        with new_page(1200, 930, 1.5) as page:
            page.goto(report.as_uri())
            page.screenshot(path=out, style="#notices, #classes { display: none }")


def measure_speed() -> None:
    texts, labels, _ = columns(1200, 0)
    model = RationaleClassifier(keep=0.2, vectors="corpus", steps=400).fit(texts, labels)
    texts, labels, spans = columns(10_000, 5)
    html = audit(model, texts, labels, rationales=spans).to_html()
    with new_page() as page:
        time_page(page, html)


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
