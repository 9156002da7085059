"""`whyword export`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from whyword.cli import options
from whyword.cli.console import say


def export(
    model: options.ModelFolder,
    out: Annotated[Path, Option(metavar="FOLDER", help="The folder to write. It is used like any MODEL.")],
) -> None:
    """Write a copy of a model that runs on ONNX Runtime, without torch."""
    from whyword.saving.export import export_model
    from whyword.saving.folder import load_model

    export_model(*load_model(model, "cpu"), out)
    say(f"Exported the model to {out}.")
