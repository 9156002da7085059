"""`whyword audit`."""

import json
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from whyword.cli import options
from whyword.cli.console import results
from whyword.errors import InputError
from whyword.report.terminal import audit_view

FAILED = 3  # 1 and 2 are errors.
_PASSING = {"suspect": ("sound",), "degenerate": ("sound", "suspect")}


@options.reads_table(group="Rows that share it are not independent.")
def audit(
    model: options.ModelFolder,
    data: options.Data,
    as_json: options.Json = False,
    out: Annotated[Path | None, Option(metavar="FILE", help="Also write the report, as a .html file.")] = None,
    fail_on: Annotated[
        str | None,
        Option(metavar="VERDICT", help=f"suspect or degenerate: exit with {FAILED} on that, worse, or no verdict."),
    ] = None,
    force: options.Force = False,
    *,
    shown: options.Shown = None,
    reading: options.Reading,
    seed: Annotated[int, Option(help="For the random comparisons and the bootstrap.")] = 0,
    device: options.Device = "cpu",
) -> None:
    """Check whether a model's quotes can be trusted, on labelled rows that it was not trained on."""
    from whyword.judge import auditing
    from whyword.judge.origin import Origin
    from whyword.saving.folder import load_model

    if fail_on is not None and fail_on not in _PASSING:
        raise InputError(f"--fail-on takes suspect or degenerate, not {fail_on}.")
    options.check_page(out, data, model, force=force)
    loaded, _ = load_model(model, device)
    table, labels = options.read_for(loaded, data, reading)
    origin = Origin.of(model, data, table.records, table.notices, shown=shown or ())
    spans = options.human_spans(table)
    found = auditing.audit(loaded, table.texts, labels, groups=table.groups, rationales=spans, random_state=seed)
    if out is not None:
        options.write_page(out, found.to_html(origin), force=force)
    if as_json:
        print(json.dumps(found.to_dict(), indent=1))
    else:
        results.print(audit_view(found.to_dict()), soft_wrap=False)
    if fail_on is not None and found.verdict not in _PASSING[fail_on]:
        raise typer.Exit(FAILED)
