"""The real command, with its server and training processes."""

import http.client
import json
import re
import threading
from urllib.parse import urlsplit

import pytest

from whyword import load
from whyword.label.server import Server

expect = pytest.importorskip("playwright.sync_api", reason="needs playwright to drive a browser").expect
SLOW = 120_000  # milliseconds: the first training compiles its kernels
MARKUP = "🙂 <img src=x onerror=alert(1)> The staff were lovely & kind. Sent from my phone"


@pytest.fixture
def serve(open_tab, write_table, tmp_path):
    """The page for some texts, with no training behind it. Gives its address."""
    servers = []

    def start(*texts):
        data = write_table(tmp_path / "data.csv", [[text] for text in texts], ["text"])
        session = open_tab(data, tmp_path / "out").session
        session.shown.clear()
        servers.append(Server(session, 0, data.name))
        threading.Thread(target=servers[-1].serve_forever).start()
        return servers[-1].url

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def lines(folder):
    return [json.loads(line) for line in (folder / "labels.jsonl").read_text().splitlines()]


def press(page, key):
    """And wait until the page has its reply."""
    page.keyboard.press(key)
    page.wait_for_function("() => !busy")


def centre_of(page, word):
    return page.evaluate(
        """(word) => {
            const walker = document.createTreeWalker(document.getElementById("text"), NodeFilter.SHOW_TEXT);
            const range = new Range();
            while (!walker.nextNode().data.includes(word));
            const at = walker.currentNode.data.indexOf(word);
            range.setStart(walker.currentNode, at), range.setEnd(walker.currentNode, at + word.length);
            const { x, y, width, height } = range.getBoundingClientRect();
            return [x + width / 2, y + height / 2];
        }""",
        word,
    )


def test_from_a_table_to_a_model_with_a_kill_in_the_middle(browser, page, launch, cli, write_table, messages, tmp_path):
    truth, folder, asked = dict(zip(*messages, strict=True)), tmp_path / "out", []
    names = sorted(set(messages[1]))
    data = write_table(tmp_path / "data.csv", [[text] for text in [*messages[0][:150], MARKUP]], ["text"])
    process, url = launch(data, folder)
    page.on("request", lambda request: asked.append(request.url))
    page.goto(url)
    for name in names:
        page.get_by_label("Class name").fill(name)
        page.get_by_role("button", name="Add class").click()
        expect(page.get_by_role("button", name=name, exact=True)).to_be_visible()

    def label(count):
        for _ in range(count):
            text = page.get_by_role("group", name="Text", exact=True).text_content()
            press(page, str(1 + names.index(truth[text])) if text in truth else "s")

    label(20)
    code, _, said = cli("label", data, "--out", folder)
    assert (code, "Another whyword label" in said) == (2, True)
    shown = page.locator("#text").text_content()
    press(page, "s")
    press(page, "u")
    expect(page.locator("#text")).to_have_text(shown)
    confirmed = int(page.locator("#progress").text_content().split()[0])
    process.kill()
    process.wait()
    press(page, "1")
    expect(page.get_by_role("alert")).to_contain_text("nothing more is saved")
    assert len(lines(folder)) == confirmed >= 19

    _, url = launch(data, folder)
    page.goto(url)
    expect(page.locator("#progress")).to_contain_text(f"{confirmed} of 151")
    label(20)
    expect(page.get_by_text("has learned every answer")).to_be_visible(timeout=SLOW)
    expect(page.locator("#range")).to_contain_text("random texts")
    page.get_by_label("Queue").select_option("review")
    expect(page.locator("#text mark").first).to_be_visible(timeout=SLOW)
    press(page, "Enter")
    assert not any("rationale" in line for line in lines(folder))

    def find_markup(tab):
        tab.get_by_label("Queue").select_option("search")
        tab.get_by_label("Search the texts").fill("onerror")
        expect(tab.locator("#text")).to_have_text(MARKUP)
        tab.keyboard.press("Enter")

    def quotes():
        return [MARKUP[start:end] for line in lines(folder) for start, end in line.get("rationale", ())]

    find_markup(page)
    page.mouse.move(*centre_of(page, "Sent"))
    page.mouse.down()
    page.mouse.move(*centre_of(page, "phone"), steps=3)
    page.mouse.up()
    page.get_by_role("button", name="Ignore everywhere").click()
    expect(page.get_by_role("button", name="Take back Sent from my phone")).to_be_visible()
    for key in ["t", "ArrowRight", "q", "1"]:
        press(page, key)
    assert quotes() == ["🙂"]

    phone = browser.new_page(viewport={"width": 390, "height": 844}, has_touch=True)
    phone.goto(url)
    find_markup(phone)
    for word in ("kind", "lovely"):
        phone.touchscreen.tap(*centre_of(phone, word))
    phone.get_by_role("button", name="Add quote").tap()
    phone.get_by_role("button", name=names[1], exact=True).tap()
    expect(phone.get_by_role("status")).to_contain_text("Saved")
    assert phone.evaluate("document.documentElement.scrollWidth") <= 390
    phone.close()
    assert "lovely & kind" in quotes()[-1]

    page.get_by_role("button", name=f"Edit {names[0]}").click()
    page.get_by_label("Class name").fill("<b>new</b>")
    page.get_by_role("button", name="Save class").click()
    expect(page.get_by_role("button", name="Edit <b>new</b>")).to_be_visible()
    with page.expect_download(timeout=SLOW) as download:
        page.get_by_role("button", name="Download CSV").click()
    assert "<b>new</b>" in download.value.path().read_text()
    model = load(folder / "model")
    assert (sorted(model.classes_), model.ignore) == (["<b>new</b>", names[1]], ["Sent from my phone"])
    with page.expect_popup(timeout=SLOW) as audit:
        page.get_by_role("button", name="Open the audit").click()
    expect(audit.value.locator("mark").first).to_be_visible(timeout=SLOW)
    assert all(re.match(r"(blob:)?http://127\.0\.0\.1:", own) for own in asked)


@pytest.mark.parametrize("kind", ["labels", "aspects"])
def test_each_of_several_answers_gets_its_own_quotes_and_keeps_them_in_a_merge(page, serve, tmp_path, kind):
    page.goto(serve("The van was late and the box was wet"))
    page.get_by_label("Each text gets").select_option(kind)
    for aspect, name in ("van", "late"), ("box", "wet"), ("box", "damp"):
        if kind == "aspects":
            page.get_by_label("Aspect", exact=True).fill(aspect)
        page.get_by_label("Class name").fill(name)
        page.keyboard.press("Enter")
        expect(page.locator("#classes")).to_contain_text(name)
    page.keyboard.press("Escape")
    for key, word in ("1", "late"), ("2", "wet"):
        press(page, key)
        page.mouse.click(*centre_of(page, word))
        press(page, "q")
    for _ in range(2):  # Enter saves, and does not press the button that was last clicked.
        page.locator("#choices button").first.click()
    press(page, "Enter")
    page.get_by_role("button", name=re.compile("Edit .*wet")).click()
    page.get_by_label("Class to merge into").select_option(index=1)
    page.get_by_role("button", name="Merge into").click()
    expect(page.get_by_role("status")).to_contain_text("Merged")
    (line,) = lines(tmp_path / "out")
    assert line[kind] == (["damp", "late"] if kind == "labels" else {"box": "damp", "van": "late"})
    assert line["rationales"] == dict(zip(line[kind], ([[33, 36]], [[12, 16]]), strict=True))


def test_words_typed_after_choosing_the_search_are_no_commands(page, serve, tmp_path):
    page.goto(serve("A refund, please", "Another refund"))
    for name in "ab":
        page.get_by_label("Class name").fill(name)
        page.get_by_role("button", name="Add class").click()
        expect(page.get_by_role("button", name=name, exact=True)).to_be_visible()
    press(page, "1")
    page.get_by_label("Queue").focus()
    page.get_by_label("Queue").select_option("search")
    page.keyboard.type("refund")  # U would undo.
    expect(page.locator("#left")).to_contain_text("2 left")
    assert len(lines(tmp_path / "out")) == 1


def test_only_this_runs_page_may_ask(serve):
    url = urlsplit(serve("A secret text"))

    def status(method, path, body='{"action": "open"}', **headers):
        connection = http.client.HTTPConnection(url.netloc)
        connection.request(method, path, body if method == "POST" else None, headers)
        return connection.getresponse().status

    assert url.hostname == "127.0.0.1"
    for method, path in [("POST", "/api"), ("GET", "/"), ("GET", "/labels.csv"), ("GET", "/labels.xlsx")]:
        assert status(method, f"{path}?{url.query}", Origin=f"http://{url.netloc}") == 200
        assert status(method, path) == status(method, f"{path}?token=%C3%A9") == 403
        for headers in ({"Origin": "http://example.com"}, {"Origin": "null"}, {"Host": f"example.com:{url.port}"}):
            assert status(method, f"{path}?{url.query}", **headers) == 403
    assert status("POST", f"/api?{url.query}", "[") == 400
