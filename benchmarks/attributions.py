"""LIME's and SHAP's word scores for any function from texts to probabilities, and the quotes that word scores imply.

Texts are split at white space. Both explainers hide a word by deleting it, and need the `benchmarks` extra.
"""

import re
from collections.abc import Callable

import numpy as np
from scipy.ndimage import uniform_filter1d

from whyword.arrays import Array
from whyword.io.tables.records import Spans

Predict = Callable[[list[str]], Array]  # [texts, classes] probabilities
_HIDDEN = "\ue000"  # A private-use character, as SHAP takes no empty mask.


def word_spans(text: str) -> Spans:
    return [word.span() for word in re.finditer(r"\S+", text)]


def lime_scores(predict: Predict, text: str, target: int, *, calls: int = 5000, seed: int = 0) -> Array:
    """How much each word speaks for column `target`. `predict` is given `calls` texts; the default is LIME's own."""
    from lime.lime_text import LimeTextExplainer

    words = text.split()
    if len(words) < 2:
        return np.zeros(len(words))
    explainer = LimeTextExplainer(
        split_expression=str.split, bow=False, mask_string=_HIDDEN, feature_selection="none", random_state=seed
    )
    found = explainer.explain_instance(" ".join(words), _tidied(predict), labels=[target], num_samples=calls)
    return np.array([score for _, score in sorted(found.as_map()[target])])


def shap_scores(predict: Predict, text: str, target: int, *, calls: int = 500, seed: int = 0) -> Array:
    """The same from the partition explainer, SHAP's choice for text, in about `calls` texts. They add up to the gain in
    the target's log-odds over the empty text."""
    import shap

    words = text.split()
    if len(words) < 2:
        return np.zeros(len(words))

    def log_odds(texts: list[str]) -> Array:
        chance = _tidied(predict)(texts)[:, target].clip(1e-7, 1 - 1e-7)
        return np.log(chance / (1 - chance))

    masker = shap.maskers.Text(r"\s+", mask_token=_HIDDEN, collapse_mask_token=True)
    explainer = shap.PartitionExplainer(log_odds, masker, seed=seed)
    return explainer([" ".join(words)], max_evals=calls, silent=True).values[0]


def heaviest(text: str, scores: Array, keep: float, width: int = 1) -> Spans:
    """The share `keep` of the words, and at least one, by their mean score in a window of `width` words."""
    words = word_spans(text)
    order = np.argsort(-uniform_filter1d(scores, width, mode="constant", output=float), kind="stable")
    return [words[word] for word in sorted(order[: max(1, round(keep * len(words)))])]


def _tidied(predict: Predict) -> Predict:
    """The explainers pass NumPy strings, with a mark for each hidden word."""
    return lambda texts: np.asarray(predict([" ".join(text.replace(_HIDDEN, " ").split()) for text in texts]), float)
