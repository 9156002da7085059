"""`whyword study write` and `whyword study score`."""

import csv
import json
import random
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from whyword.cli import options
from whyword.cli.console import results, say
from whyword.errors import InputError
from whyword.report.terminal import figure_table, visible

study = Typer(no_args_is_help=True, rich_markup_mode=None, help="Ask people what two or more models left unquoted.")
Key = Annotated[Path, Option(metavar="FILE", help="Which model and label stand behind each item. Not for the raters.")]


@study.command()
@options.reads_table()
def write(
    data: options.Data,
    models: Annotated[list[Path], Argument(metavar="MODEL...", help="Two or more classifiers with the same labels.")],
    out: Annotated[Path, Option(metavar="FILE", help="The CSV sheet for the raters.")],
    key: Key,
    rows: Annotated[int, Option(min=2, help="Texts for each model.")] = 100,
    seed: int = 0,
    *,
    reading: options.Reading,
) -> None:
    """Write a shuffled, blinded sheet of texts with their rationales hidden."""
    from whyword import RationaleClassifier, load
    from whyword.disk.atomic import atomic_file, check_output
    from whyword.io.labelling.own_output import protect
    from whyword.judge.study import blind_sheet

    for path in (out, key):
        check_output(path, inputs=[data])
        if path.exists() or out.resolve() == key.resolve():  # It may hold answers, or the only key to some.
            raise InputError(f"{path} is taken. Give --out and --key two new file names.")
    loaded = {str(folder): load(folder) for folder in models}
    for name, model in loaded.items():
        if questions := model.model_.questions:
            raise InputError(
                f"{name} decides several {questions.kind} a text, and a study asks raters for one. "
                "Train one-label models for the one that you want to study."
            )
    classes = [tuple(m.classes_.tolist()) if isinstance(m, RationaleClassifier) else () for m in loaded.values()]
    if len(set(classes)) > 1 or not classes[0]:
        raise InputError("A study needs classifiers that share their labels.")
    table, labels = options.read_for(loaded[str(models[0])].model_, data, reading)
    drawn = random.Random(seed).sample(range(len(table)), min(rows * len(loaded), len(table)))
    found = {name: model.explain([table.texts[row] for row in drawn]) for name, model in loaded.items()}
    items, answers = blind_sheet(found, [labels[row] for row in drawn], classes[0], seed)

    with atomic_file(key) as file:
        json.dump(answers, file, indent=1)
    with atomic_file(out, encoding="utf-8-sig", errors="replace") as file:
        csv.writer(file).writerows([items[0].keys(), *(map(protect, item.values()) for item in items)])
    say(
        f"Wrote {len(items):,} items to {out}. Give each rater a copy, and keep {key} from them.",
        f"Under guess they write one of: {', '.join(map(str, classes[0]))}. Under unknown, yes for a blind guess.",
    )


@study.command()
def score(
    sheets: Annotated[list[str], Argument(metavar="SHEET...", help="The returned sheets, one for each rater.")],
    key: Key,
    as_json: options.Json = False,
) -> None:
    """Score the returned sheets. A model that leaves little behind has many unknowns and a low accuracy."""
    from whyword.io.tables import open_table
    from whyword.judge.study import score_answers

    try:
        answers = json.loads(key.read_bytes())
        answers = {name: answers[name] for name in ("models", "classes", "items")}
    except (ValueError, LookupError, TypeError):
        raise InputError(f"{key} is not a key written by `whyword study write`.") from None
    given = []
    for sheet in sheets:
        for record in open_table(sheet, text="text", label="guess", labelled=False, pairs=False):
            cells = {name.strip().casefold(): value for name, value in record.columns.items()}
            if "item" not in cells:
                raise InputError(f"{record.where}: the item column is missing. Raters must leave it in the sheet.")
            given.append((record.where, cells["item"], record.label, cells.get("unknown")))
    figures = score_answers(answers, given)
    if as_json:
        print(json.dumps(figures, indent=1))
        return
    for model, own in figures.items():
        results.print(visible(model), style="bold")
        results.print(figure_table(own))
