"""What each part of the recipe earns: python -m benchmarks.ablation

Every run has the same size of quotes, and a random sample of the training rows. No dev file is given.
"""

import time
from argparse import Namespace
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks.runs import Result, print_table, recorded, run_table, spread
from benchmarks.scoring import score
from benchmarks.sets import read_set
from whyword import RationaleClassifier, recipe

ROWS = 3000
JOBS: dict[str, dict[str, Any]] = {
    "ag_news": {"keep": 0.25},
    "aspects": {"keep": 0.1},
    "semeval2010_task8": {"keep": 6, "pieces": 3, "class_weight": None},
}
_NO_TOPIC = {kind: blend._replace(topic=0.0) for kind, blend in recipe.BLENDS.items()}
VARIANTS: dict[str, tuple[dict[str, Any], dict[str, Any]]] = {  # other settings, and what is replaced in the code
    "N-grams and networks": ({}, {}),
    "Without the adversary": ({"adversary": False}, {}),
    "Without the generator's reward": ({}, {"whyword.recipe.REWARD_WEIGHT": 0.0}),
    "Without introspection": ({"introspect": False}, {}),
    "Without the topic model": ({}, {"whyword.recipe.BLENDS": _NO_TOPIC}),
    "Without the n-grams": ({}, {"whyword.train.scorers.Scorers._learn_linear": lambda self: {"networks": True}}),
    "Without the networks": ({"encoder": "ngrams"}, {}),
    "With the frozen encoder": (
        {"encoder": "frozen"},
        {"whyword.train.scorers.network_need": lambda *_: {"networks": True}},
    ),
}


def ablation(options: Namespace) -> None:
    sets = options.sets or list(JOBS)
    columns = [(name, figure) for name in sets for figure in ("accuracy", "f1")[: 1 + (name == "aspects")]]

    def row(variant: str) -> list[str]:
        def results(name: str) -> list[Result]:
            runs = ({"ablation": variant, "set": name, "seed": seed} for seed in range(options.seeds))
            return [recorded(run, options, _perform, run, options.data) for run in runs]

        return [variant, *(spread(results(name), figure) for name, figure in columns)]

    titles = (f"{name}, {'word F1' if figure == 'f1' else figure}" for name, figure in columns)
    print_table(["Model", *titles], map(row, VARIANTS))


def _perform(run: Result, data: Path) -> Result:
    parts, (settings, replaced) = read_set(data, run["set"]), VARIANTS[run["ablation"]]
    for name, value in replaced.items():  # Each run has a process of its own.
        patch(name, value).start()
    texts, labels = parts.train.texts, parts.train.labels
    rows = np.random.default_rng(run["seed"]).permutation(len(texts))[:ROWS]
    settings = {"encoder": "builtin"} | JOBS[run["set"]] | settings
    model = RationaleClassifier(**settings, random_state=run["seed"])
    started = time.process_time()
    model.fit([texts[row] for row in rows], [labels[row] for row in rows])
    cost, test = time.process_time() - started, parts.test
    return score(test, model.explain(test.texts)) | {"cpu_seconds": cost, "kind": model.held_out_["kind"]}


if __name__ == "__main__":
    run_table(__doc__, {"ablation": ablation})
