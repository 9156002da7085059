"""`whyword evaluate`."""

import json
from typing import Annotated

from typer import Option

from whyword.cli import options
from whyword.cli.console import results
from whyword.report.terminal import figure_table


def evaluate(
    model: options.ModelFolder,
    data: options.Data,
    as_json: options.Json = False,
    text: options.Text = None,
    text_pair: options.TextPair = None,
    label: options.Label = None,
    group: Annotated[str | None, Option(metavar="COLUMN", help="For pairs, the query that each is ranked for.")] = None,
    device: options.Device = "cpu",
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
    format: options.Format = None,
    aspect: options.Aspect = None,
    split: options.Split = None,
) -> None:
    """Score a model on labelled rows, and its rationales against human spans where there are any."""
    reading = options.reading_options(locals())
    from whyword import load

    estimator = load(model, device=device)
    table, labels = options.read_for(estimator.model_, data, reading)
    figures = estimator.evaluate(table.texts, labels, rationales=options.human_spans(table), groups=table.groups)
    if as_json:
        print(json.dumps(figures, indent=1))
    else:
        results.print(figure_table(figures))
