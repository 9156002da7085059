"""The README's examples, run as written on the synthetic sample, and the docs' links."""

import csv
import re
import shlex
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
README = (ROOT / "README.md").read_text()


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", README, re.DOTALL)


@pytest.fixture(autouse=True)
def _tables(reviews, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = list(zip(*reviews[:2], strict=True))
    for name, part in (("reviews.csv", rows[:400]), ("new.csv", rows[600:])):
        with open(name, "w", newline="") as file:
            csv.writer(file).writerows([("text", "label"), *part])


@pytest.fixture(autouse=True)
def _page_closes_at_once(monkeypatch):
    """tests/label drives the page itself."""
    monkeypatch.setattr("whyword.label.server.Server.serve_forever", lambda _: None)
    monkeypatch.setattr("whyword.label.training.start_training", lambda *_: None)
    monkeypatch.setattr("signal.signal", lambda *_: None)


def test_the_commands(cli):
    commands = [shlex.split(line, comments=True) for block in blocks("sh") for line in block.splitlines()]
    ours = [command[1:] for command in commands if command[0] == "whyword"]
    assert [cli(*command)[0] for command in ours] == [0] * 6
    assert "Verdict: sound" in Path("report.html").read_text()
    assert len(Path("explained.csv").read_text().splitlines()) == 201


def test_the_python_example():
    example, _ = blocks("python")
    names = {}
    exec(example, names)
    assert names["found"].label == "happy"
    assert "kind" in " ".join(names["quotes"])
    assert names["model"].verify([names["quotes"]]).max() == pytest.approx(names["found"].score)


def test_the_example_of_several_labels():
    names = {}
    exec(blocks("python")[1], names)
    quotes = {label: " ".join(own) for label, own in names["quotes"].items()}
    assert set(quotes) == {"room", "staff"}
    assert "bed" in quotes["room"]
    assert "host" not in quotes["room"]
    assert "host" in quotes["staff"]
    assert "bed" not in quotes["staff"]


def test_the_walk_through(cli):
    page = (ROOT / "docs" / "walk-through.md").read_text()
    Path("reviews.csv").rename("messages.csv")
    shutil.copy("new.csv", "checked.csv")
    label, train, *others = (shlex.split(line)[1:] for line in re.findall(r"^whyword .*", page, re.MULTILINE))
    assert [cli(*own)[0] for own in (label, [*train, "--vectors", "corpus", "--steps", 40], *others)] == [0] * 4
    with open("decided.csv", encoding="utf-8-sig") as file:
        assert {"label", "score", "review", "rationale"} <= next(csv.DictReader(file)).keys()
    names = {}
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], names)
    assert names["model"].verify([names["quotes"]]).max() == pytest.approx(names["found"].score)


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w-]", "", heading.lower().replace(" ", "-")) for heading in headings]
