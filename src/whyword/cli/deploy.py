"""The commands that put a model to work elsewhere: exported, served, on a cluster or in Label Studio."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from whyword.cli import options
from whyword.cli.console import say
from whyword.errors import InputError
from whyword.extras import require


def export(
    model: options.ModelFolder,
    out: Annotated[Path, Option(metavar="FOLDER", help="The folder to write. It is used like any MODEL.")],
) -> None:
    """Write a copy of a model that runs on ONNX Runtime, without torch."""
    from whyword.saving.export import export_model
    from whyword.saving.folder import load_model

    export_model(*load_model(model, "cpu"), out)
    say(f"Exported the model to {out}.")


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


def explain_parquet(
    model: options.ModelFolder,
    data: Annotated[Path, Argument(metavar="DATA", help="A Parquet file, or a folder of them.")],
    out: Annotated[Path, Option(metavar="FOLDER", help="A new folder for the Parquet files of records.")],
    workers: Annotated[int | None, Option(min=1, help="One CPU each. Default: follows the load.")] = None,
    address: Annotated[str | None, Option(help="A Ray cluster, such as auto. Default: this machine.")] = None,
    text: options.Text = None,
    text_pair: options.TextPair = None,
    label: options.Label = None,
    accuracy: options.Accuracy = None,
    recall: options.Recall = None,
    spot_check: options.SpotCheck = None,
    all_: options.All = False,
) -> None:
    """Explain a Parquet data set of any size, in parallel, with Ray Data."""
    if not data.exists():
        raise InputError(f"There is no file or folder at {data}. Check the path.")
    if out.is_file() or (out.is_dir() and any(out.iterdir())):
        raise InputError(f"{out} already exists. Choose a new or empty folder.")
    if data.resolve() in out.resolve().parents:
        raise InputError(f"{out} lies inside {data}, so it would be read as input. Choose a folder outside it.")
    from whyword import load
    from whyword.deploy import cluster
    from whyword.model.review import Review

    estimator, aims = load(model), options.aims(accuracy, recall, spot_check)
    Review.of(estimator.model_, **aims, quiet=True)  # A mistake is told before Ray starts.
    columns = {"text": text, "text_pair": text_pair, "label": label}
    with cluster.connected(address, workers):
        cluster.explain_parquet(estimator, data, out, workers=workers, all=all_, **aims, **columns)
    say(f"Wrote {out}.")


def label_studio_config(model: options.ModelFolder) -> None:
    """Print the labelling config that fits the tasks of `explain --as label-studio`."""
    from whyword.io.spans.label_studio import labelling_config, several_config
    from whyword.saving.folder import load_model

    loaded, _ = load_model(model, "cpu")
    if questions := loaded.questions:
        print(several_config(questions))
    else:
        print(labelling_config(loaded.decider.target.choices, loaded.reader.task.parts))
