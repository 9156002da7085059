"""Thin commands over the public API. Each imports the library when it runs, so `--help` is instant."""

import io
import logging
import os
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from whyword.cli.audit import audit
from whyword.cli.console import NoticeHandler, say
from whyword.cli.deploy import explain_parquet, export, label_studio_config, serve
from whyword.cli.evaluate import evaluate
from whyword.cli.explain import explain
from whyword.cli.label import label
from whyword.cli.samples import demo, fetch
from whyword.cli.study import study
from whyword.cli.train import train
from whyword.errors import InputError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (
    demo,
    label,
    train,
    explain,
    evaluate,
    audit,
    export,
    serve,
    explain_parquet,
    label_studio_config,
    fetch,
):
    app.command()(command)
app.add_typer(study, name="study")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"whyword {version('whyword')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Train a text classifier that quotes its evidence and decides from those quotes alone."""


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Redirected on Windows, it has an encoding without emoji.
            stream.reconfigure(errors="backslashreplace")
    logging.getLogger("whyword").handlers = [NoticeHandler()]
    try:
        app(prog_name="whyword")
    except InputError as error:
        say(f"Error: {error}", style="red")
        sys.exit(2)
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        say(f"Error: {error}", style="red")
        sys.exit(1)
