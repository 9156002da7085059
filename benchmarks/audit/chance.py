"""Train on coin-flip labels over many seeds, and count the verdicts: python -m benchmarks.audit.chance"""

import argparse
import random
from collections import Counter

from sklearn.base import clone

from whyword import RationaleClassifier, audit
from whyword.sample import hotel_reviews

_TEXTS = 800


def verdicts(seed: int, copies: int, steps: int = 8) -> dict[str, str | None]:
    """By the rows that were audited. Each text stands `copies` times with one label, under other ticket numbers."""
    rng = random.Random(seed)
    originals = [(review["text"], rng.choice(("heads", "tails"))) for review in hotel_reviews(_TEXTS, seed)]
    rows = [(f"{text} Ticket {rng.randrange(10**6)}.", label) for text, label in originals for _ in range(copies)]
    model = RationaleClassifier(vectors="corpus", steps=steps, hidden=16, random_state=seed)
    held = set(clone(model).set_params(steps=2).fit(*zip(*rows, strict=True)).held_out_rows_)
    train, dev = ([row for number, row in enumerate(rows) if (number in held) == side] for side in (False, True))
    texts, labels = zip(*dev, strict=True)
    model.fit(*zip(*train, strict=True), dev=(texts, labels))  # so that they are not learned afterwards
    audited = {
        "the rows that chose the checkpoint": dev,
        "the training file": rows,
        "its texts, reworded": [(f"{text} Regards, Ann.", label) for text, label in originals],
    }
    return {name: audit(model, *zip(*own, strict=True), quick=True).verdict for name, own in audited.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--steps", type=int, default=40)
    options = parser.parse_args()
    for copies in (1, 2):
        runs = [verdicts(seed, copies, options.steps) for seed in range(options.seeds)]
        for name in runs[0]:
            print(f"{copies} of each text, {name}: {dict(Counter(run[name] for run in runs))}")


if __name__ == "__main__":
    main()
