"""Audit every model, and print the tables: python -m benchmarks.audit DATA --cache FOLDER --old CHECKOUT"""

import argparse
import json
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.audit.saboteurs import KINDS, sabotaged
from benchmarks.audit.sets import OLD_COMMIT, SETS, ProofSet, failed_model, healthy_model, parts_of, sample
from benchmarks.data import FOLDER
from benchmarks.sets import Parts
from whyword import audit
from whyword.model.trained import Model

VERDICTS = ("sound", "suspect", "degenerate", None)
HEALTHY = ("healthy, trained in full", "healthy, trained briefly")
TRAINED = "trained failure"
BUILT_ROWS, TRAINED_ROWS = 600, 2000  # the most test rows that each sort of model is audited on
START, END = "<!-- table -->\n", "<!-- end of table -->"

Result = dict[str, Any]


def models(proof: ProofSet, parts: Parts, options: argparse.Namespace) -> Iterator[tuple[str, str, Model]]:
    """(kind, variant, model). A code hides one bit, so sets of many classes get only the other kinds."""
    seeds = map(str, range(options.seeds if proof.full else 0))
    for kind, variants in zip(HEALTHY, (seeds, proof.brief), strict=True):
        for variant in variants:
            yield kind, variant, healthy_model(proof, parts, variant, options.cache)
    for keep in proof.failures:
        yield TRAINED, f"keep {keep}", failed_model(proof, options.data, keep, options.cache, options.old)
    healthy = healthy_model(proof, parts, "brief", options.cache)
    for kind in KINDS:
        impossible = kind.endswith("code") and healthy.decider.target.width > 2
        if not impossible and (kind != "wrong aspect" or proof.several_topics):
            yield kind, "brief", sabotaged(healthy, kind, sample(parts.train, 100).texts)


def results(proof: ProofSet, options: argparse.Namespace) -> Iterator[Result]:
    parts = parts_of(options.data, proof)
    for kind, variant, model in models(proof, parts, options):
        test = sample(parts.test, BUILT_ROWS if kind in KINDS else TRAINED_ROWS, model.decider.target.choices)
        found = audit(model, test.texts, test.labels, groups=test.groups)
        flagged = [reason.check for reason in found.reasons]
        print(proof.name, kind, variant, found.verdict, *flagged, sep="; ", file=sys.stderr)
        figures = {key: round(own, 3) if isinstance(own, float) else own for key, own in found.figures().items()}
        yield {"part": proof.part, "set": proof.name, "kind": kind, "variant": variant, "flagged": flagged} | figures


def table(rows: list[Result]) -> str:
    """A bad model that gets no verdict counts as missed, and a healthy one as a false alarm."""
    counts = Counter((row["kind"], row["part"], row["verdict"]) for row in rows)
    lines = [
        "| Model | sound | suspect | degenerate | no verdict | Flagged on the tuning sets |",
        "|---" + "|--:" * 5 + "|",
    ]
    for kind in (*HEALTHY, TRAINED, *KINDS):
        tuning = [counts[kind, "tuning", verdict] for verdict in VERDICTS]
        cells = *(str(counts[kind, "test", verdict]) for verdict in VERDICTS), f"{sum(tuning[1:3])} of {sum(tuning)}"
        lines.append(f"| {kind} | {' | '.join(cells)} |")
    tested = [row for row in rows if row["part"] == "test"]
    caught = [row["verdict"] in VERDICTS[1:3] for row in tested if row["kind"] not in HEALTHY]
    alarms = [row["verdict"] != "sound" for row in tested if row["kind"] in HEALTHY]
    said = f"On the test sets, bad models caught: {_share(caught)}. False alarms on healthy ones: {_share(alarms)}."
    seeds = len({row["variant"] for row in rows if row["kind"] == HEALTHY[0]})
    return "\n".join([*lines, "", said, f"This run had `--seeds {seeds}`.", ""])


def _share(hits: list[bool]) -> str:
    return f"{sum(hits)} of {len(hits)} ({sum(hits) / max(len(hits), 1):.0%})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", default=FOLDER, help="the folder that holds the data sets")
    parser.add_argument("--cache", type=Path, required=True, help="where the trained models are kept between runs")
    parser.add_argument("--old", type=Path, help=f"a checkout of commit {OLD_COMMIT}, which trains the failures")
    parser.add_argument("--seeds", type=int, default=3, help="how many models of each set are trained in full")
    parser.add_argument("--sets", nargs="+", choices=[proof.name for proof in SETS], help="only these")
    parser.add_argument("--out", type=Path, help="a JSON Lines file for each model's figures")
    parser.add_argument("--page", type=Path, help="docs/audit.md, to write the table into it")
    options = parser.parse_args()
    options.cache.mkdir(parents=True, exist_ok=True)
    rows = [row for proof in SETS if proof.name in (options.sets or [proof.name]) for row in results(proof, options)]
    if options.out:
        options.out.write_text("".join(json.dumps(row) + "\n" for row in rows))
    if options.page:
        page = options.page.read_text(encoding="utf-8")
        before, after = page[: page.index(START)], page[page.index(END) :]
        options.page.write_text(before + START + table(rows) + after, encoding="utf-8")
    print(table(rows))


if __name__ == "__main__":
    main()
