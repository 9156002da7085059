import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from whyword import RationaleClassifier
from whyword.sample import hotel_reviews

settings.register_profile(
    "quick", derandomize=True, deadline=None, max_examples=40, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the benchmark data in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def reviews():
    """Synthetic (texts, labels, spans): the first 600 train `model`, and the other 200 are unseen."""
    rows = hotel_reviews(800, seed=1)
    return tuple([row[key] for row in rows] for key in ("text", "label", "rationale"))


@pytest.fixture(scope="session")
def unseen(reviews):
    return tuple(column[600:] for column in reviews)


@pytest.fixture(scope="session")
def model(reviews):
    """One trained classifier for every test that only reads it."""
    return RationaleClassifier(vectors="corpus", steps=240, hidden=64).fit(reviews[0][:600], reviews[1][:600])


@pytest.fixture(scope="session")
def model_folder(model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved") / "model"
    model.save(folder)
    return folder


@pytest.fixture(scope="session")
def tiny():
    """Settings for tests that need some trained model, and not a good one."""
    return {"vectors": "corpus", "steps": 8, "hidden": 16}


@pytest.fixture
def cli(capsys, monkeypatch):
    """Run the command line in this process. Gives (exit status, stdout, stderr)."""
    import logging

    from whyword.cli import main

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["whyword", *map(str, arguments)])
        monkeypatch.setattr(logging.getLogger("whyword"), "handlers", [])
        capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *capsys.readouterr()

    return run


@pytest.fixture(scope="session")
def python():
    """Run Python in a new process."""

    def run(*arguments, env=None, **options):
        command = [sys.executable, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, env=os.environ | (env or {}), **options)

    return run


@pytest.fixture(scope="session")
def browser():
    """Headless Chromium, the one on PATH."""
    from shutil import which

    api = pytest.importorskip("playwright.sync_api", reason="needs playwright to drive a browser")
    program = which("chromium") or which("chromium-browser") or which("google-chrome")
    if program is None:
        pytest.skip("needs chromium on PATH")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser):
    """A fresh tab. An error that a script does not catch fails the test."""
    tab, errors = browser.new_page(viewport={"width": 1200, "height": 900}), []
    tab.on("pageerror", lambda error: errors.append(error))
    yield tab
    tab.close()
    assert not errors
