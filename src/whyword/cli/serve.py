"""`whyword serve`."""

from typing import Annotated

from typer import Option

from whyword.cli import options
from whyword.cli.console import say
from whyword.extras import require


def serve(
    model: options.ModelFolder,
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    host: Annotated[str, Option(help="Any address but loopback needs a token.")] = "127.0.0.1",
    token: Annotated[
        str | None, Option(envvar="WHYWORD_TOKEN", help="Safer in WHYWORD_TOKEN, where other users cannot see it.")
    ] = None,
    max_texts: Annotated[int, Option(min=1, help="The most texts in a request.")] = 1000,
    max_bytes: Annotated[int, Option(min=1, help="The largest request body.")] = 2_000_000,
    accuracy: options.Accuracy = None,
    recall: options.Recall = None,
    spot_check: options.SpotCheck = None,
    device: options.Device = "cpu",
) -> None:
    """Answer over HTTP, with a page for trying texts."""
    require("Serving", "fastapi", "uvicorn")
    from whyword.compiling import compile_loops
    from whyword.deploy.server.app import create_app
    from whyword.deploy.server.listening import check_access, http_server, listen, url_of
    from whyword.saving.folder import load_model

    check_access(host, token)
    aims = options.aims(accuracy, recall, spot_check)
    loaded, _ = load_model(model, device)
    text = "<e1>Warm</e1> <e2>upqz</e2>."  # Kernels are compiled at first use, which no client should wait for.
    compile_loops()
    loaded.explain([text if loaded.reader.task.parts == 1 else (text, text)])
    app = create_app(loaded, token=token, max_texts=max_texts, max_bytes=max_bytes, **aims)
    with listen(host, port) as listener:
        say(f"Serving {model} at {url_of(listener)} until Ctrl-C.")
        http_server(app).run(sockets=[listener])
