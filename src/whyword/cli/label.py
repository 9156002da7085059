"""`whyword label`."""

import json
import os
import signal
import sys
import tempfile
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Option

from whyword.cli import options
from whyword.cli.console import say


@options.reads_table()
def label(
    data: options.Data,
    out: Annotated[Path, Option(metavar="FOLDER", help="Gets labels.jsonl and model/. Give it again to go on.")],
    model: Annotated[str | None, Option("--model", metavar="MODEL", help="A model to start from.")] = None,
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 0,
    browser: Annotated[bool, Option(help="Open the page, when started from a terminal.")] = True,
    *,
    reading: options.Reading,
    encoder: Annotated[str, Option(help="For the saved model, as in train. Others than ngrams are slower.")] = "ngrams",
    vectors: Annotated[str | None, Option(help="As in train. corpus needs no download.")] = None,
) -> None:
    """Label texts on a local page, while a model learns from the answers."""
    from whyword.io.tables import read_table
    from whyword.label.opening import open_session, own_folder
    from whyword.label.server import Server
    from whyword.label.store import LABELS, SETUP
    from whyword.label.training import start_training

    with own_folder(out, data), tempfile.TemporaryDirectory(prefix="whyword-") as private:
        with suppress(OSError, ValueError, KeyError, TypeError):
            earlier = json.loads((out / SETUP).read_bytes())["model"]
            model = model or (earlier if earlier.startswith("hf:") or os.path.isdir(earlier) else None)
        start = None
        if model is not None:
            from whyword import load

            start, model = load(model, device="cpu"), os.path.abspath(model) if os.path.exists(model) else model
            reading = options.reading_for(start.model_, reading)
        table = read_table(data, **reading, labelled=None)
        session = open_session(table, out, {"vectors": vectors} if vectors else {}, start, model or "")
        say(*table.notices, *session.project.store.notices)
        if not session.project.given:
            say("Found no labels in the table. If a column holds some, name it with --label.")
        with Server(session, port, Path(data).name) as server:
            start_training(session, encoder, private)
            signal.signal(signal.SIGTERM, signal.default_int_handler)
            with suppress(KeyboardInterrupt):
                say("Open this address to label. Ctrl-C stops the page, and every answer is kept.")
                print(server.url, flush=True)
                if browser and sys.stdout.isatty():
                    _open(server.url, Path(private) / "open.html")
                server.serve_forever()
        with session.lock:
            say(f"The answers are in {out / LABELS}.")
            if session.report and session.report["version"] != session.project.version:
                say("The saved model lacks the last of them. It catches up when the page runs again.")


def _open(url: str, file: Path) -> None:
    """Through a private file, since other users can read a browser's command line."""
    file.write_text(f'<meta http-equiv="refresh" content="0; url={url}">')
    webbrowser.open(file.as_uri())
