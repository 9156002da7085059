"""`whyword demo` and `whyword fetch`, which give a newcomer some data to try."""

import csv
import logging
import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from whyword.cli import options
from whyword.cli.console import results, say, telling
from whyword.errors import InputError
from whyword.extras import require


def demo(
    out: Annotated[Path, Option(metavar="FOLDER", help="Where the sample and its model go.")] = Path("whyword-demo"),
) -> None:
    """Train on a small synthetic sample, with no download, and show the result."""
    require("Training", "torch")
    from whyword import RationaleClassifier
    from whyword.cli.training_run import train_and_save
    from whyword.disk.atomic import atomic_file
    from whyword.report.terminal import visible
    from whyword.sample import hotel_reviews
    from whyword.saving.store import check_destination

    model, table = out / "model", out / "reviews.csv"
    check_destination(model)
    reviews = hotel_reviews(1200)
    texts, labels = [review["text"] for review in reviews], [review["label"] for review in reviews]
    say(
        f"Training on {len(reviews):,} synthetic hotel reviews. Each is labelled by its opinion of the staff alone,",
        "and nothing tells the model which sentence that is.",
    )
    with telling():
        train_and_save(RationaleClassifier(keep=0.2, vectors="corpus", steps=400), texts, labels, model)
    if not table.exists():
        with atomic_file(table) as file:
            csv.writer(file).writerows([("text", "label"), *zip(texts, labels, strict=True)])

    results.print("\nNext, try a text of your own:", style="bold")
    review = "The bed was damp. Our host was really kind. Dinner was cold."
    results.print(visible(f'  echo "{review}" | whyword explain {shlex.quote(str(model))} -'))
    results.print(visible(f"Then train on your own table, shaped like {table}:"), style="bold")
    results.print("  whyword train your-table.csv --out your-model")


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
