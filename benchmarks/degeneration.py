"""Section 2.3: does a generator that starts with a code keep it? python -m benchmarks.degeneration

The texts are synthetic: filler, a comma, a full stop, and one word that gives the label. The generator and the
predictor are first taught a code that never quotes that word. Then the paper's game is played from there.
"""

import argparse
import random
import re
from collections.abc import Callable
from typing import Any

from benchmarks.runs import Result, print_table, spread
from whyword import RationaleClassifier

EVIDENCE = {"positive": ("good", "great", "fine"), "negative": ("bad", "poor", "awful")}
FILLER = ["the", "beer", "head", "pours", "with", "a", "glass", "and", "colour", "some", "of", "it"]
Code = Callable[[list[str], str], int]
CODES: dict[str, Code] = {
    "position": lambda words, label: 0 if label == "negative" else len(words) - 1,
    "punctuation": lambda words, label: words.index("," if label == "negative" else "."),
}


def sample(rows: int, rng: random.Random) -> tuple[list[str], list[str]]:
    labels = rng.choices(list(EVIDENCE), k=rows)
    middles = (rng.sample([rng.choice(EVIDENCE[label]), ",", ".", *rng.choices(FILLER, k=5)], 8) for label in labels)
    return [" ".join([rng.choice(FILLER), *middle, rng.choice(FILLER)]) for middle in middles], labels


_PAPER: dict[str, Any] = {"preset": "paper", "policy_rate": 1e-2}
GAMES: dict[str, dict[str, Any]] = {
    "paper, cooperative": _PAPER | {"adversary": False},
    "paper, three players": _PAPER,
    "authors' code, three players": _PAPER | {"encoder": "gru", "reward": "authors"},
    "default recipe": {},
}


def play(code: Code, game: str, *, seed: int, steps: int) -> Result:
    """On unseen texts, `code` is how much more often a rationale holds its label's code word than the other label's."""
    texts, labels = sample(1200, random.Random(seed))

    def coded(labels: list[str]) -> list[list[tuple[int, int]]]:
        spans = ([word.span() for word in re.finditer(r"\S+", text)] for text in texts)
        return [[own[code(text.split(), label)]] for own, text, label in zip(spans, texts, labels, strict=True)]

    right, wrong = coded(labels), coded(["negative" if label == "positive" else "positive" for label in labels])
    model = RationaleClassifier(
        keep=2,
        pieces=2,
        supervise="start",
        vectors="corpus",
        hidden=32,
        steps=steps,
        learning_rate=2e-2,
        random_state=seed,
    )
    model.set_params(**GAMES[game]).fit(texts[:1000], labels[:1000], rationales=right[:1000])
    figures, other = (
        model.evaluate(texts[1000:], labels[1000:], rationales=spans[1000:], aopc=False) for spans in (right, wrong)
    )
    quoted = [{word for span in one.rationale for word in span.text.split()} for one in model.explain(texts[1000:])]
    evidence = sum(bool(words & set(EVIDENCE[label])) for words, label in zip(quoted, labels[1000:], strict=True))
    return figures | {"code": figures["recall"] - other["recall"], "evidence": evidence / len(quoted)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--steps", type=int, default=300)
    options = parser.parse_args()

    def row(name: str, game: str) -> list[str]:
        found = [play(CODES[name], game, seed=seed, steps=options.steps) for seed in range(options.seeds)]
        return [
            name,
            game,
            *(spread(found, key, digits=0) for key in ("code", "evidence", "accuracy", "complement_accuracy")),
        ]

    header = ["Code", "Game", "Code left", "Quotes the evidence", "Accuracy", "Complement accuracy"]
    print_table(header, (row(name, game) for name in CODES for game in GAMES))
