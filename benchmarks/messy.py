"""Quotes on text with forms and footers: python -m benchmarks.messy [forms|footer] [--encoder ngrams]"""

import argparse
import random
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.runs import Result, arguments, print_table, recorded, spread
from benchmarks.sets import read_set
from whyword import InputError, RationaleClassifier, audit
from whyword.explanation import Explanation

FORM_SHARE = 0.01  # A form line stands, to the letter, in this share of the training texts or more.


def forms(data: Path, settings: dict[str, Any]) -> Result:
    parts = read_set(data, "issues")
    train, test = parts.train, parts.test
    model = RationaleClassifier(**settings).fit(train.texts, train.labels)
    counts = Counter(line for text in train.texts for line in set(map(str.strip, text.splitlines())))
    form_lines = {line for line, count in counts.items() if count >= FORM_SHARE * len(train)}
    found, checks = model.explain(test.texts), audit(model, test.texts, test.labels)
    return {
        "accuracy": float(np.mean([own.label == label for own, label in zip(found, test.labels, strict=True)])),
        "form": float(np.mean([mostly(form_lines, own) for own in found])),
        "stock": checks["boilerplate_share"],
        "quotes": max(len(own.rationale) for own in found),
        "words": max(sum(len(span.text.split()) for span in own.rationale) for own in found),
        "verdict": checks.verdict,
    }


def mostly(lines: set[str], found: Explanation) -> bool:
    """Whether over half of the quoted words stand in these lines."""
    inside = np.array([line.strip() in lines for line in found.text.splitlines()], bool)
    ends = np.cumsum(list(map(len, found.text.splitlines(keepends=True))))
    lead = 0
    for span in found.rationale:
        first = int(ends.searchsorted(span.start, "right"))
        for line, part in enumerate(span.text.splitlines(), first):
            lead += len(part.split()) * (1 if inside[line] else -1)
    return lead > 0


def footer(data: Path, settings: dict[str, Any]) -> Result:
    """Each complaint ends with a line that names its product's desk. When it changes, the desks are drawn by lot."""
    parts, chance = read_set(data, "cfpb"), random.Random(0)
    train, test = parts.train, parts.test

    def signed(texts: list[str], desks: list[str]) -> list[str]:
        return [
            f"{text}\n\nRouted to the {desk} desk under ticket {chance.randrange(10**6)}."
            for text, desk in zip(texts, desks, strict=True)
        ]

    started = time.process_time()
    try:
        model = RationaleClassifier(**settings).fit(signed(train.texts, train.labels), train.labels)
    except InputError:
        return {"asked": time.process_time() - started}
    desks = {"same": test.labels, "changed": chance.sample(test.labels, len(test))}
    return {name: model.score(signed(test.texts, own), test.labels) for name, own in desks.items()}


def _results(job: Callable[..., Result], boilerplate: str, options: argparse.Namespace) -> list[Result]:
    runs = ({"boilerplate": boilerplate, "encoder": options.encoder, "random_state": n} for n in range(options.seeds))
    return [recorded({"messy": job.__name__} | run, options, job, options.data, run) for run in runs]


def forms_table(options: argparse.Namespace) -> None:
    def row(boilerplate: str) -> list[str]:
        results = _results(forms, boilerplate, options)
        shares = (spread(results, name) for name in ("accuracy", "form", "stock"))
        sizes = (spread(results, name, scale=1, digits=0) for name in ("quotes", "words"))
        return [boilerplate, *shares, *sizes, ", ".join(dict.fromkeys(str(own["verdict"]) for own in results))]

    shares = "Accuracy", "Mostly form lines", "Mostly boilerplate or identifiers"
    print_table(["boilerplate", *shares, "Most quotes", "Most words", "Verdict"], map(row, ("auto", "keep")))


def footer_table(options: argparse.Namespace) -> None:
    def row(boilerplate: str) -> list[str]:
        results = _results(footer, boilerplate, options)
        return [boilerplate, spread(results, "asked", scale=1), spread(results, "same"), spread(results, "changed")]

    header = "boilerplate", "Seconds until it asks", "Accuracy with the same footer", "With a changed one"
    print_table(header, map(row, ("auto", "ignore", "keep")))


def main() -> None:
    tables, parser = {"forms": forms_table, "footer": footer_table}, arguments(__doc__, seeds=1)
    parser.add_argument("table", choices=tables, nargs="?", help="by default, both")
    parser.add_argument("--encoder")
    options = parser.parse_args()
    for name in [options.table] if options.table else tables:
        tables[name](options)


if __name__ == "__main__":
    main()
