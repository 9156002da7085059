"""`whyword demo`."""

import csv
import shlex
from pathlib import Path
from typing import Annotated

from typer import Option

from whyword.cli.console import results, say, telling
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
