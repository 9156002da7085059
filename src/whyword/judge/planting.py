"""Does a model quote a piece of evidence as readily when it speaks against the rest of the text as when it agrees?

An *exhibit* is the rationale of a row that was decided rightly, so by the model's own lights it is evidence, and about
the right thing. Each is set among exhibits of its own kind, and again among those of another. A generator that ranks
evidence by its strength quotes it in both. One that decides first, openly or not, drops it where it is outvoted.
"""

import numpy as np

from whyword.arrays import Array, Floats, Mask
from whyword.batches.reader import Reading
from whyword.judge.bootstrap import Bootstrap
from whyword.model.trained import Model

_COMPANY = 4  # exhibits around the planted one. Fewer do not outvote it surely.
_TRIALS = 200
_LEAST_OF_A_KIND, _LEAST_TRIALS = _COMPANY + 1, 20
_LONGEST = 1000  # characters of an exhibit


def planted_rates(
    model: Model, reading: Reading, mask: Mask, right: Mask, kinds: Array, draws: Bootstrap, rng: np.random.Generator
) -> dict[str, Floats]:
    """The share of an exhibit's words that is quoted. Empty unless two kinds of row have enough exhibits."""
    exhibits = reading.joined(mask)
    usable = right & np.array([0 < len(exhibit) <= _LONGEST for exhibit in exhibits])
    pools = [rng.permutation(np.flatnonzero(usable & (kinds == kind))) for kind in np.unique(kinds)]
    pools = [pool for pool in pools if len(pool) >= _LEAST_OF_A_KIND]
    tried = [pool[: -(-_TRIALS // len(pools))] for pool in pools]
    if len(pools) < 2 or sum(map(len, tried)) < _LEAST_TRIALS:
        return {}

    texts, spans = [], []
    for kind, rows in enumerate(tried):
        for row in rows:
            other, slot = (kind + rng.integers(1, len(pools))) % len(pools), rng.integers(_COMPANY + 1)
            for pool in (pools[kind][pools[kind] != row], pools[other]):
                lines = [exhibits[chosen] for chosen in rng.choice(pool, _COMPANY, replace=False)]
                start = sum(len(line) + 1 for line in lines[:slot])
                texts.append("\n".join([*lines[:slot], exhibits[row], *lines[slot:]]))
                spans.append([(start, start + len(exhibits[row]))])

    made = model.reader.rows(texts)
    planted: Mask = made.marks(spans) == 1

    def quoted(*, flip: bool) -> Floats:
        """[2, trials] among its own kind, and among another."""
        words = made.batch.count(planted & model.choose(made, flip=flip).mask)
        return (words / np.maximum(made.batch.count(planted), 1)).reshape(-1, 2).T

    agreeing, against = quoted(flip=False)
    flipped = quoted(flip=True)[1] if model.decider.settings.introspect else against  # when told the runner-up label
    weights, *shares = by_row = np.zeros((4, len(exhibits)))
    # Kinds count alike: where one's evidence is stronger, it wins one trial as it loses the other.
    by_row[:, np.concatenate(tried)] = [1 / len(rows) for rows in tried for _ in rows], against, flipped, agreeing
    names = "counter_evidence", "counter_evidence_flipped", "agreeing_evidence"
    return {name: draws.ratio(weights * own, weights) for name, own in zip(names, shares, strict=True)}
