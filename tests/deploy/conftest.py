import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from whyword import RationaleClassifier, RationaleRegressor

_WITHOUT = """
import sys

class Missing:
    def find_spec(self, name, *_):
        if name.partition(".")[0] in {packages!r}:
            raise ModuleNotFoundError(f"No module named {{name!r}}", name=name)

sys.meta_path.insert(0, Missing())
"""


@pytest.fixture(scope="session")
def without():
    """Source code that makes `packages` look uninstalled to the rest of its script."""
    return lambda *packages: _WITHOUT.format(packages=packages)


@pytest.fixture(scope="session")
def exported_folder(model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("exported") / "model"
    model.export(folder)
    return folder


@pytest.fixture(scope="session")
def pair_regressor(reviews, tiny):
    texts, labels, _ = reviews
    return RationaleRegressor(**tiny).fit(
        list(zip(texts[:60], texts[60:120], strict=True)), [float(label == labels[0]) for label in labels[:60]]
    )


@pytest.fixture(scope="session")
def odd_labels(reviews, tiny):
    """A classifier whose classes mean something to HTML, XML, YAML and Label Studio."""
    return RationaleClassifier(**tiny).fit(reviews[0][:60], ['<img src="x"> & co', "over $5: #1"] * 30)


@pytest.fixture
def jsonl(tmp_path):
    def write(rows):
        path = tmp_path / "rows.jsonl"
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
        return path

    return write


@pytest.fixture
def local_site():
    """Serve `respond(path) -> (status, headers, body)` on loopback. Gives the URL, and the paths that were asked."""

    @contextmanager
    def start(respond):
        asked = []

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                asked.append(self.path)
                status, headers, body = respond(self.path)
                self.send_response(status)
                for name, value in (headers | {"Content-Length": len(body)}).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body if self.command == "GET" else b"")

            do_HEAD = do_GET

            def log_message(self, *_):
                pass

        with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
            threading.Thread(target=server.serve_forever, args=(0.02,)).start()
            try:
                yield f"http://127.0.0.1:{server.server_port}", asked
            finally:
                server.shutdown()

    return start
