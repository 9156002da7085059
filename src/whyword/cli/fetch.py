"""`whyword fetch`."""

import logging
import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from whyword.cli import options
from whyword.cli.console import say
from whyword.errors import InputError


def fetch(
    name: Annotated[str, Argument(metavar="NAME", help="cebab: restaurant reviews, a 2 MB download.")],
    out: Annotated[Path, Option(metavar="FILE", help="The .csv or .jsonl table to write.")],
    aspect: Annotated[str, Option(help="What the label judges: service, food, ambiance or noise.")] = "service",
    split: Annotated[str, Option(help="train, dev or test.")] = "train",
    url: Annotated[str | None, Option(help="A mirror of the archive. The checksum still applies.")] = None,
    force: options.Force = False,
) -> None:
    """Download a real data set from its makers, and write a table that is ready for `train`."""
    import pooch

    from whyword.io.cebab import CREDIT, cebab_rows
    from whyword.io.earlier_output import check_replaceable, output_file
    from whyword.io.output import write_csv, write_jsonl

    if name.lower() != "cebab":
        raise InputError(f"There is no data set called {name!r}. The one to fetch is cebab.")
    write = {".csv": write_csv, ".jsonl": write_jsonl}.get(out.suffix.lower())
    if write is None:
        raise InputError("End the name of --out in .csv or .jsonl.")
    check_replaceable(out, force=force)
    pooch.get_logger().setLevel(logging.WARNING)
    rows = cebab_rows(aspect, split, url=url)
    with output_file(out, force=force) as file:
        write(rows, file)
    say(f"Wrote {len(rows):,} reviews to {out}, labelled by their opinion of the {aspect}.", CREDIT)
    if split == "train":
        say(f"Next: whyword train {shlex.quote(str(out))} --group group --keep 0.3 --out model")
