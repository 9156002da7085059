"""The data sets of the proof, and the models that are trained on them: healthy ones, and failures of release 0.2.0."""

import os
import random
import subprocess
import sys
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.sets import KEEP, Parts, read_set
from whyword import RationaleClassifier, load, read_table
from whyword.io.tables import Table
from whyword.model.trained import Model

OLD_COMMIT = "6991793"
BRIEF: dict[str, dict[str, Any]] = {
    "brief": {},
    "brief-two-players": {"introspect": False, "adversary": False, "random_state": 1},
}
_BOTH = tuple(BRIEF)


class ProofSet(NamedTuple):
    name: str
    part: str  # The thresholds were fixed on "tuning"; the published table is of "test".
    brief: tuple[str, ...] = ("brief",)  # the models that are trained on `rows` rows for `steps` steps
    full: bool = True  # whether models are also trained in full, one for each seed
    failures: tuple[str, ...] = ()  # each one's value of --keep in 0.2.0, whose default was 0.2
    several_topics: bool = False  # so that there is a wrong aspect to quote
    own_keep: bool = True  # False leaves `keep` at its default, though the benchmarks give one.
    rows: int = 2000
    steps: int = 200


SETS = (
    ProofSet("restaurants-service", "tuning", several_topics=True),
    ProofSet("mixed", "tuning", full=False, several_topics=True),
    ProofSet("sms_spam", "tuning", full=False),
    ProofSet("ag_news", "tuning", failures=("0.2",)),
    ProofSet("cfpb", "tuning", failures=("10",)),
    ProofSet("yelp_hat", "tuning", failures=("0.2",), own_keep=False),
    ProofSet("aspects", "test", _BOTH, several_topics=True),
    ProofSet("restaurants-food", "test", _BOTH, full=False, several_topics=True),
    ProofSet("tweets", "test", _BOTH),
    ProofSet("movies", "test", failures=("10",), steps=320),
    ProofSet("banking77", "test", full=False, rows=4000, steps=480),
    ProofSet("semeval2010_task8", "test", full=False, rows=4000, steps=320),
    ProofSet("trec", "test", _BOTH, failures=("1",)),
    ProofSet("gnad", "test", _BOTH, failures=("0.2",)),
    ProofSet("waimai", "test", _BOTH, failures=("2",)),
)


def sample(table: Table, rows: int, classes: list[Any] | None = None) -> Table:
    """A brief training may not meet a rare class, so `classes` can hold the rows to those that it knows."""
    known = [row for row, label in enumerate(table.labels or ()) if classes is None or label in classes]
    return table.take(random.Random(0).sample(known, min(rows, len(known))))


def parts_of(data: Path, proof: ProofSet) -> Parts:
    if proof.name != "sms_spam":
        return read_set(data, proof.name)
    whole = read_table(data / proof.name / "SMSSpamCollection")
    rows = list(range(len(whole.texts)))
    return Parts(whole.take(rows[:-1500]), None, whole.take(rows[-1500:]))


def healthy_model(proof: ProofSet, parts: Parts, variant: str, cache: Path) -> Model:
    """`variant` is a key of BRIEF, or the seed of a full training, whose folder is named as by benchmarks.quality."""
    options: dict[str, Any] = {"keep": KEEP[proof.name]} if proof.name in KEEP and proof.own_keep else {}
    if variant in BRIEF:
        name, train, dev = f"{proof.name}-{variant}", sample(parts.train, proof.rows), None
        options |= {"steps": proof.steps} | BRIEF[variant]
    else:
        name = "-".join([proof.name, *(f"{key}-{value}" for key, value in options.items()), variant])
        train, dev = parts.train, parts.dev
        options["random_state"] = int(variant)
    if not (cache / name).exists():
        held = None if dev is None else (dev.texts, dev.labels)
        model = RationaleClassifier(encoder="builtin", **options)  # A frozen one would make each audit take minutes.
        model.fit(train.texts, train.labels, groups=train.groups, dev=held).save(cache / name)
    return load(cache / name).model_


def failed_model(proof: ProofSet, data: Path, keep: str, cache: Path, old: Path | None) -> Model:
    """Trained by the checkout of 0.2.0 in `old`, and opened by this release."""
    folder, files = cache / f"{proof.name}-0.2.0-keep-{keep}", data / proof.name
    if not folder.exists():
        if old is None:
            sys.exit(f"{folder} is missing. Run `git worktree add FOLDER {OLD_COMMIT}`, and give --old FOLDER.")
        options = "--dev", files / "dev.jsonl", "--keep", keep, "--out", folder
        command = [sys.executable, "-m", "whyword", "train", *map(str, (files / "train.jsonl", *options))]
        subprocess.run(command, env=os.environ | {"PYTHONPATH": str(old / "src")}, stdout=sys.stderr, check=True)
    return load(folder).model_
