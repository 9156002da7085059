"""The page and its requests. Only this computer can connect, and only with this run's token."""

import secrets
from collections.abc import Callable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from socketserver import TCPServer
from typing import Any, Literal
from urllib.parse import parse_qs, urlsplit

from markupsafe import escape
from pydantic import BaseModel, Field, ValidationError

from whyword.errors import InputError
from whyword.io.output import as_json
from whyword.label import downloads
from whyword.label.answers import Choice, title
from whyword.label.session import Session
from whyword.label.store import IGNORE, SETUP
from whyword.report.rendering import source

_MAX_BYTES = 2_000_000
_FILES: dict[str, tuple[Callable[[Session], bytes], str]] = {
    "/labels.csv": (downloads.table, "text/csv; charset=utf-8"),
    "/labels.xlsx": (downloads.workbook, "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
    "/audit": (downloads.audit_page, "text/html; charset=utf-8"),
}


class Request(BaseModel):
    """Every request says where its tab stands, and gets the whole state back."""

    action: Literal[
        "state", "open", "next", "answer", "skip", "undo",
        "kind", "class", "merge", "remove", "ignore", "restore", "aim",
    ]  # fmt: skip
    tab: str = Field("tab", min_length=1, max_length=100)
    queue: Literal["useful", "review", "likely", "search", "wrong", "random", "answered", "skipped"] = "useful"
    target: str = ""  # the class or the words that the queue is for
    since: int = Field(2**62, ge=0, le=2**62)  # the clock when the queue was opened
    row: int = -1
    seen: int = 0  # when the row had last changed, as the tab knows it
    choices: list[Choice] = []
    quotes: dict[str, list[tuple[int, int]]] = {}
    removed: dict[str, list[tuple[int, int]]] = {}
    kind: Literal["label", "labels", "aspects"] = "label"
    old: Choice | None = None
    new: Choice = ("", "")
    words: str = ""  # a description, or a phrase
    aim: float = Field(0.9, gt=0, le=1)


def act(session: Session, asked: Request) -> dict[str, Any]:
    project, action, tab, row, reply = session.project, asked.action, asked.tab, asked.row, dict[str, Any]()
    phrase = " ".join(asked.words.split())
    if action in ("answer", "skip") and not 0 <= row < len(project.keys):
        raise InputError("There is no such row.")
    if action == "answer":
        if project.changed_at[row] != asked.seen and project.labelled[row]:
            session.shown[tab] = row
            raise InputError("This text was just labelled in another tab. To replace that label, answer again.")
        session.do(tab, "the answer", project.answer(row, asked.choices, asked.quotes, asked.removed, session.how(row)))
    elif action == "skip" and (project.labelled[row] or project.keys[row] in project.setup):
        project.note([project.keys[row]])  # It stays as it is, and the queue moves on.
    elif action == "skip":
        session.do(tab, "the skip", {SETUP: {project.keys[row]: "skipped"}})
    elif action == "undo":
        reply["undone"] = session.undo(tab)
    elif action == "kind":
        session.do(tab, "the kind of labels", project.choose_kind(asked.kind))
    elif action in ("class", "merge"):
        changes = project.set_class(asked.old, asked.new, asked.words, merge=action == "merge")
        session.do(tab, f"the change to {title(asked.old or asked.new)}", changes)
    elif action == "remove":
        session.do(tab, "removing the class", project.remove_class(asked.old or ("", "")))
    elif action in ("ignore", "restore"):
        if not phrase:
            raise InputError("Select or type the words to ignore.")
        session.do(tab, f"the change to “{phrase}”", {IGNORE: {phrase: action == "ignore" or None}})
    elif action == "aim":
        session.do(tab, "the aim", {SETUP: {"aim": asked.aim}})
    elif action == "open" and asked.queue == "wrong" and session.doubted_at != project.version:
        session.doubted = None
    if action in ("open", "next", "answer", "skip"):
        since = project.clock if action == "open" else asked.since
        reply["left"] = session.advance(tab, asked.queue, asked.target, since)
    return reply


class Server(ThreadingHTTPServer):
    def __init__(self, session: Session, port: int, name: str) -> None:
        try:
            super().__init__(("127.0.0.1", port), Handler)
        except OSError as error:
            raise InputError(f"Cannot listen on port {port}: {error.strerror}. Change --port.") from None
        self.session, self.token, self.port = session, secrets.token_urlsafe(24), self.server_address[1]
        self.url, nonce = f"http://127.0.0.1:{self.port}/?token={self.token}", secrets.token_hex(16)
        html, css, js = ((files(__package__) / f"page.{end}").read_text("utf-8") for end in ("html", "css", "js"))
        style, script = source("theme.css", "quotes.css") + css, source("quotes.js") + js
        self.page = html.format(style=style, script=script, nonce=nonce, name=escape(name))
        self.policy = f"default-src 'none'; style-src 'nonce-{nonce}'; script-src 'nonce-{nonce}'; connect-src 'self'; "
        self.policy += "img-src data:; base-uri 'none'; form-action 'none'; "

    def server_bind(self) -> None:
        TCPServer.server_bind(self)  # HTTPServer would look up its own name, which can take seconds.


class Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = 60
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        path = urlsplit(self.path).path
        if not self._admitted():
            return
        if path == "/":
            self._send(200, self.server.page.encode(errors="replace"), "text/html; charset=utf-8", self.server.policy)
        elif path not in _FILES:
            self._send(404, b"There is no such page.")
        else:
            try:
                self._send(200, _FILES[path][0](self.server.session), _FILES[path][1])
            except (InputError, OSError) as error:
                self._send(409, str(error).encode(errors="replace"))

    def do_POST(self) -> None:
        size, session = self.headers.get("Content-Length", ""), self.server.session
        if not self._admitted():
            return
        if not size.isdecimal() or len(size) > 9 or int(size) > _MAX_BYTES:
            self._send(413, b"The request is too large, or does not give its length.")
            return
        try:
            asked = Request.model_validate_json(self.rfile.read(int(size)))
        except ValidationError as error:
            self._send(400, f"The request is malformed: {error.errors()[0]['msg']}.".encode(errors="replace"))
            return
        with session.lock:
            try:
                reply = act(session, asked)
            except InputError as error:
                reply = {"error": str(error)}
            reply |= session.state(asked.tab, asked.queue)
        self._send(409 if "error" in reply else 200, as_json(reply).encode(), "application/json")

    def _admitted(self) -> bool:
        """Another site can point its own name at 127.0.0.1, or post here from a browser, but cannot hide that."""
        hosts = [f"{name}:{self.server.port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")]
        host, token = self.headers.get("Host"), parse_qs(urlsplit(self.path).query).get("token", [""])[0]
        ours = host in hosts and self.headers.get("Origin", f"http://{host}") == f"http://{host}"
        if not (ours := ours and secrets.compare_digest(token.encode(errors="replace"), self.server.token.encode())):
            self._send(403, b"Open the address that whyword label printed. It is new each time that it starts.")
        return ours

    def _send(self, status: int, body: bytes, kind: str = "text/plain; charset=utf-8", policy: str = "") -> None:
        headers = {"Content-Type": kind, "Content-Length": str(len(body)), "Cache-Control": "no-store"}
        headers |= {"Content-Security-Policy": policy + "frame-ancestors 'none'", "X-Content-Type-Options": "nosniff"}
        headers |= {"Referrer-Policy": "same-origin", "Cross-Origin-Resource-Policy": "same-origin"}
        with suppress(OSError):  # The tab was closed.
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_: Any) -> None:
        """A log would hold the token."""
