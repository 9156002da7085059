"""The report: one HTML file that needs no network."""

from base64 import b64encode
from collections import Counter
from collections.abc import Iterable, Mapping
from hashlib import sha256
from statistics import fmean, pstdev
from typing import IO, TYPE_CHECKING, Any

from whyword.explanation import Explanation
from whyword.game.targets import Classes
from whyword.judge.phrases import decision_names, top_phrases
from whyword.report import charts
from whyword.report.cases import Case, cases_of
from whyword.report.rendering import render, source
from whyword.text.words import split_words

if TYPE_CHECKING:
    from whyword.judge.result import Audit
    from whyword.model import Model

PAGE = 25  # Texts on show at first. The others are hidden, which keeps a long report quick.


def write_html(records: Iterable[Mapping[str, Any]], stream: IO[str], *, model: "Model | None" = None) -> None:
    stream.write(report_page(records, model=model))


def report_page(
    records: Iterable[Mapping[str, Any]], *, model: "Model | None" = None, audit: "Audit | None" = None
) -> str:
    """`records` are like those that `explain` writes. `model` adds its training curves and its own quick checks."""
    records = list(records)
    explanations = [Explanation.from_dict(record) for record in records]
    target = None if model is None else model.decider.target
    numbers = bool(explanations) and explanations[0].score is None
    spread = getattr(target, "spread", None) or (pstdev(found.label for found in explanations) if numbers else 0)
    cases = cases_of(records, target.classes if isinstance(target, Classes) else (), tolerance=spread / 2)
    labelled = [case for case in cases if case.truth is not None]
    names = decision_names(explanations, [case.truth for case in labelled])
    order = list(dict.fromkeys(names.values()))
    script = source("report.js")
    return render(
        "report.html",
        audit=audit,
        checks=None if model is None else model.held_out.get("checks"),
        positions=model is not None and model.decider.settings.recurrent,
        cases=cases,
        page=PAGE,
        numbers=numbers,
        tolerance=spread / 2,
        names=names,
        codes={name: code for code, name in enumerate(order)},
        decided=Counter(names[case.label] for case in cases),
        labelled=bool(labelled),
        marked=any(case.marked for case in cases),
        tiles=_tiles(explanations, labelled, numbers),
        phrases=top_phrases(explanations, names) if audit is None else audit.top_phrases,
        confusion=charts.confusion([(names[case.truth], names[case.label]) for case in labelled], order),
        curves=None if model is None else charts.training_curves(model.history, model.held_out.get("step")),
        plot=charts,
        style=source("report.css"),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )


def _tiles(explanations: list[Explanation], labelled: list[Case], numbers: bool) -> list[tuple[str, str]]:
    """The few figures at the head of the page."""
    tiles = [(f"{len(explanations):,}", "text" if len(explanations) == 1 else "texts")]
    if labelled and numbers:
        tiles.append((f"{fmean(abs(case.label - case.truth) for case in labelled):.3g}", "mean error"))
    elif labelled:
        tiles.append((f"{fmean(not case.wrong for case in labelled):.1%}", "decided correctly"))
    texts = [text for found in explanations for text in (found.text, found.text_pair or "")]
    quotes = [span.text for found in explanations for span in (*found.rationale, *(found.rationale_pair or ()))]
    if words := len(split_words(texts).ids):
        tiles.append((f"{len(split_words(quotes).ids) / words:.0%}", "of the words quoted"))
    return tiles
