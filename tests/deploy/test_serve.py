"""The real server, on loopback."""

import http.client
import json
import logging
import re
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest

from whyword import load
from whyword.deploy.server import listening, schemas
from whyword.deploy.server.app import create_app
from whyword.model.trained import Model
from whyword.tasks.relation import Relation

JSON = {"Content-Type": "application/json"}
TOKEN = "a-token-for-this-test"
BAD = [
    (b'{"texts": ["Zanzibar', 422),
    (b'{"texts": "Zanzibar"}', 422),
    (b'{"texts": ["Zanzibar", 7]}', 422),
    (b'{"texts": [["Zanzibar", "pair"]]}', 422),
    (b'["Zanzibar"]', 422),
    (b'{"texts": ["\xff"]}', 400),
    (b"[" * 9000, 400),
    (json.dumps({"texts": ["Zanzibar"] * 51}).encode(), 413),
]


@contextmanager
def running(estimator, token=None, **options):
    server = listening.http_server(create_app(estimator.model_, token=token, max_texts=50, max_bytes=20_000, **options))
    with listening.listen("127.0.0.1", 0) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield listener.getsockname()[1]
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="module")
def port(model):
    with running(model) as port:
        yield port


def ask(port, path, body=None, **headers):
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        content = json.dumps(body) if isinstance(body, dict) else body
        connection.request("GET" if body is None else "POST", path, content, JSON | headers)
        response = connection.getresponse()
        return response.status, json.loads(response.read())


def test_explain_returns_the_commands_records_and_verify_their_scores(port, cli, model, model_folder, unseen, jsonl):
    texts = [*unseen[0][:10], "", "😀 Our host was rude \ud800."]
    status, records = ask(port, "/explain", {"texts": texts})
    written = cli("explain", model_folder, jsonl({"text": text} for text in texts))[1]
    assert (status, records) == (200, list(map(json.loads, written.splitlines())))
    quotes = [[span["text"] for span in record["rationale"]] for record in records]
    for rationales in (records, quotes):
        verified = ask(port, "/verify", {"rationales": rationales})[1]
        assert [(v["label"], v["score"]) for v in verified] == [(r["label"], r["score"]) for r in records]
    assert list(verified[0]["probabilities"]) == list(model.classes_)
    assert ask(port, "/explain", {"texts": []}) == (200, [])
    assert ask(port, "/verify", {"rationales": ["a lone string"]})[0] == 422


def test_an_accuracy_comes_from_the_request_or_the_server(port, model, unseen, page):
    def marks(port, **fields):
        return [record.get("review") for record in ask(port, "/explain", {"texts": [unseen[0][0], ""]} | fields)[1]]

    assert (marks(port), marks(port, accuracy=0.5)) == ([None, None], [False, True])
    status, refusal = ask(port, "/explain", {"texts": ["Hi"], "accuracy": 90})
    assert (status, "between 0 and 1" in refusal["detail"]) == (422, True)
    with running(model, accuracy=0.999) as strict:
        assert (marks(strict), marks(strict, accuracy=0.5)) == ([True, True], [False, True])
        page.goto(f"http://127.0.0.1:{strict}/")
        page.fill("#text", unseen[0][0])
        page.get_by_role("button").click()
        assert "too few to show an accuracy of 99.9%" in page.inner_text("#answer strong")
        page.fill("#accuracy", "50")
        page.get_by_role("button").click()
        assert "without a person" in page.inner_text("#answer small")


def test_health_and_openapi_state_the_limits_and_shapes(port):
    assert ask(port, "/health") == (200, {"status": "ok", "task": "text", "max_texts": 50, "max_bytes": 20_000})
    described = ask(port, "/openapi.json")[1]
    assert set(described["paths"]) == {"/explain", "/verify", "/health"}
    assert "50 texts and 20,000 bytes" in described["info"]["description"]
    (record,) = ask(port, "/explain", {"texts": ["Our host was kind."]})[1]
    assert schemas.Record(**record).model_dump(exclude_unset=True) == record


@pytest.mark.parametrize(
    "rest",
    [b"Content-Length: 20001\r\n\r\n", b"Transfer-Encoding: chunked\r\n\r\n4e21\r\n" + b" " * 20_001 + b"\r\n"],
    ids=["declared", "chunked"],
)
def test_a_large_body_is_refused_without_waiting_for_it(port, rest):
    with socket.create_connection(("127.0.0.1", port), timeout=30) as client:
        client.sendall(b"POST /explain HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n" + rest)
        assert client.recv(12) == b"HTTP/1.1 413"


def test_without_a_token_only_loopback_names_are_answered(port):
    statuses = [ask(port, "/health", Host=name)[0] for name in ("localhost:80", "[::1]:80", "other.invalid")]
    assert statuses == [200, 200, 403]


def test_a_token_is_checked(model):
    with running(model, TOKEN) as port:
        given = ["", "Bearer wrong", "Bearer é", TOKEN, f"Bearer {TOKEN}"]
        assert [ask(port, "/explain", {"texts": ["Hi"]}, Authorization=a)[0] for a in given] == [401] * 4 + [200]
        assert (ask(port, "/verify", {"rationales": []})[0], ask(port, "/health")[0]) == (401, 200)


@pytest.mark.parametrize(
    "options", [["--host", "0.0.0.0"], ["--host", "::"], ["--host", ""], ["--host", "a.invalid"], ["--token", "short"]]
)
def test_another_address_without_a_good_token_never_starts(cli, model_folder, monkeypatch, options):
    monkeypatch.delenv("WHYWORD_TOKEN", raising=False)
    monkeypatch.setattr(listening, "listen", lambda *_: pytest.fail("went on to bind"))
    status, _, said = cli("serve", model_folder, *options)
    assert (status, "WHYWORD_TOKEN" in said) == (2, True)


def test_a_port_in_use_is_named(cli, model_folder, port):
    status, _, said = cli("serve", model_folder, "--port", port)
    assert (status, f"port {port}" in said) == (2, True)


def test_a_failure_is_logged_without_its_text(port, monkeypatch, caplog):
    monkeypatch.setattr(Model, "explain", lambda _, rows, closest: {}[rows[0]])
    with caplog.at_level(logging.DEBUG):
        assert ask(port, "/explain", {"texts": ["Zanzibar"]})[0] == 500
    assert "KeyError" in caplog.text
    assert "Zanzibar" not in caplog.text


def test_32_clients_with_bad_requests_each_get_their_own_answers_and_nothing_is_logged(
    exported_folder, unseen, without
):
    texts = [f"{text} Zanzibar {number}." for number, text in enumerate(unseen[0])]
    expected = [found.to_dict() for found in load(exported_folder).explain(texts)]

    def client(number):
        for turn in range(3):
            own = slice(6 * number + turn, 6 * number + 2 * turn + 1)
            status, records = ask(port, "/explain?text=Zanzibar", {"texts": texts[own]})
            assert status == 200
            assert records == [r | {"score": pytest.approx(r["score"], abs=1e-5)} for r in expected[own]]
            body, refusal = BAD[(number + turn) % len(BAD)]
            assert ask(port, "/explain", body)[0] == refusal

    script = without("torch") + "from whyword.cli import main; main()"
    command = [sys.executable, "-c", script, "serve", exported_folder, "--port", "0", "--max-texts", "50"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        try:
            port = int(re.search(r"http://127\.0\.0\.1:(\d+)", server.stdout.readline())[1])
            with ThreadPoolExecutor(32) as pool:
                list(pool.map(client, range(32)))
        finally:
            server.send_signal(signal.SIGINT)
        assert server.stdout.read().strip() == ""


def test_the_page_marks_the_quotes_and_keeps_text_as_text(page, port, model):
    text = "😀😀 The <b>bed</b> was damp <img src=x>. Our host was really rude. Dinner was 👍🏽."
    (found,) = model.explain([text])
    page.goto(f"http://127.0.0.1:{port}/")
    page.get_by_label("Text").fill(text)
    page.get_by_role("button").click()
    assert page.locator("#answer h2").text_content().startswith(found.label)
    assert page.locator("mark").all_text_contents() == [span.text for span in found.rationale]
    assert page.locator("#answer p").text_content() == text
    assert page.locator("#answer b, #answer img").count() == 0

    page.get_by_label("Text").fill("word " * 4100)
    page.get_by_role("button").click()
    page.get_by_text("too long for this server. Try a shorter part of it. About 97% of it would fit.").wait_for()
    assert page.locator("mark").count() == 0


def test_the_page_shows_a_blank_text_as_empty(page, port, model):
    page.goto(f"http://127.0.0.1:{port}/")
    page.fill("#text", " \n\u00a0")
    page.get_by_role("button").click()
    assert page.inner_text("#answer h2") == "Empty text"
    assert not any(word in page.inner_text("#answer") for word in (*model.classes_, "%"))


def test_the_page_says_that_it_waits_and_never_shows_another_texts_answer(page, port):
    page.goto(f"http://127.0.0.1:{port}/")
    page.fill("#text", "Our host was rude.")
    page.get_by_role("button").click()
    page.wait_for_selector("#answer h2")
    assert page.inner_text("#waiting") == ""

    held = []
    page.route("**/explain", lambda route: held.append(route))
    page.get_by_role("button").click()
    assert (page.inner_text("#waiting"), page.inner_text("#answer")) == ("Reading the text…", "")
    page.fill("#text", "Our host was kind.")
    page.get_by_role("button").click()
    while len(held) < 2:
        page.wait_for_timeout(10)
    held[1].continue_()
    page.wait_for_selector("#answer h2")
    with page.expect_event("requestfinished"):
        held[0].continue_()
    assert (page.inner_text("#answer p"), page.inner_text("#waiting")) == ("Our host was kind.", "")
    page.fill("#text", "Something else.")
    assert page.inner_text("#answer") == ""


def test_the_pages_errors_are_for_people(page, port, monkeypatch):
    def problem():
        page.get_by_role("button").click()
        return page.wait_for_selector("#problem:not(:empty)").inner_text()

    page.goto(f"http://127.0.0.1:{port}/")
    page.fill("#text", "Our host: 'rude'.")
    monkeypatch.setattr("whyword.tasks.single.MAX_TEXT_CHARS", 10)
    assert problem() == "The text has 17 characters; the limit is 10."
    monkeypatch.undo()
    monkeypatch.setattr(Model, "explain", lambda _, rows, closest: Relation().check(rows))
    assert problem() == "The text needs one <e1>..</e1> and one <e2>..</e2>."
    page.route("**/explain", lambda route: route.fulfill(status=502, body="<h1>Bad Gateway</h1>"))
    assert problem().startswith("The server could not answer.")


def test_the_page_takes_a_pair_and_a_token(page, pair_regressor):
    with running(pair_regressor, TOKEN) as port:
        page.goto(f"http://127.0.0.1:{port}/")
        for field, value in {"#text": "Kind staff.", "#text_pair": "A damp bed.", "#token": "wrong"}.items():
            page.fill(field, value)
        page.get_by_role("button").click()
        page.get_by_text("not the server's").wait_for()
        page.fill("#token", TOKEN)
        page.get_by_role("button").click()
        shown = float(page.locator("#answer h2").text_content())
        assert shown == pytest.approx(pair_regressor.predict([("Kind staff.", "A damp bed.")])[0], rel=1e-3)
        assert page.locator("#answer p").all_text_contents() == ["Kind staff.", "A damp bed."]


def test_recall_spot_checks_and_unfamiliar_texts_are_answered_as_in_python(model, unseen):
    aims = {"recall": {unseen[1][0]: 0.9}, "spot_check": 0.3}
    texts = unseen[0][:20] + [f"Der Anbieter haftet nicht für Schäden der Art {kind}." for kind in "ABCDEFGHIJKL"]
    expected = [found.to_dict() for found in model.explain(texts, **aims)]
    assert {record["review_reason"] for record in expected} >= {None, "unfamiliar", "spot check"}
    with running(model, recall=aims["recall"]) as port:
        assert ask(port, "/explain", {"texts": texts, "spot_check": 0.3}) == (200, expected)
        assert ask(port, "/explain", {"texts": texts, "recall": {"pool": 0.9}})[0] == 422
