"""`whyword explain-parquet`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from whyword.cli import options
from whyword.cli.console import say
from whyword.errors import InputError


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
