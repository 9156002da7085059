"""What the classifier and the regressor share: their settings, training, explaining and saving."""

import logging
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self, overload

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from whyword import checks
from whyword.arrays import Floats
from whyword.dataset import prepare
from whyword.errors import InputError
from whyword.explanation import Explanations
from whyword.extras import require
from whyword.io.folder import save_model
from whyword.model import Model
from whyword.settings import DEFAULT_VECTORS, Settings

if TYPE_CHECKING:
    from whyword.game.training import Progress

log = logging.getLogger("whyword")


class TrainingInterrupted(KeyboardInterrupt):
    """Ctrl-C during `fit`. The estimator is fitted with the best checkpoint so far, and can be used or saved."""


class RationaleEstimator(BaseEstimator):
    """docs/settings.md describes the settings. Those that default to None follow the preset and the data."""

    _numbers: ClassVar[bool]

    def __init__(
        self,
        *,
        keep: float | int = 0.2,
        max_words: int | None = None,
        pieces: int | None = None,
        adversary: bool = True,
        introspect: bool = True,
        class_weight: str | None = "balanced",
        vectors: str | Path = DEFAULT_VECTORS,
        encoder: str | Path | None = None,
        preset: str | None = None,
        supervise: bool | str = False,
        selection: str | None = None,
        reward: str | None = None,
        corpus_vectors: bool | None = None,
        hidden: int | None = None,
        steps: int | None = None,
        batch_size: int | None = None,
        learning_rate: float | None = None,
        policy_rate: float | None = None,
        device: str = "cpu",
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.keep = keep
        self.max_words = max_words
        self.pieces = pieces
        self.adversary = adversary
        self.introspect = introspect
        self.class_weight = class_weight
        self.vectors = vectors
        self.encoder = encoder
        self.preset = preset
        self.supervise = supervise
        self.selection = selection
        self.reward = reward
        self.corpus_vectors = corpus_vectors
        self.hidden = hidden
        self.steps = steps
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.policy_rate = policy_rate
        self.device = device
        self.random_state = random_state

    def fit(
        self,
        X: Any,
        y: Any,
        *,
        dev: tuple[Any, Any] | None = None,
        groups: Any = None,
        rationales: Any = None,
        progress: "Callable[[Progress], None] | None" = None,
        checkpoint: str | Path | None = None,
    ) -> Self:
        """Train on texts `X` and labels `y`.

        `dev` is (texts, labels) for choosing and calibrating the checkpoint. Without it, a stratified part is held
        out, with copies of a text and the rows of each of `groups` on one side. `rationales` are human spans, read
        only under `supervise`. `checkpoint` is a file that is written as training goes, and resumed from if it exists.
        """
        given = self.get_params()
        settings = Settings.resolve(**{name: given[name] for name in Settings.model_fields})
        try:
            seed = int(check_random_state(self.random_state).randint(2**31))
        except ValueError as error:
            raise InputError(f"The seed (random_state) is not usable: {error}.") from None
        data = prepare(
            X, y, dev=dev, groups=groups, rationales=rationales, settings=settings, numbers=self._numbers, seed=seed
        )
        for notice in data.notices:
            log.warning(notice)

        require("Training", "torch")
        from whyword.fitting import fit_model

        self.model_, interrupted = fit_model(
            data, settings, seed=seed, device=self.device, progress=progress, checkpoint=checkpoint
        )
        self.held_out_rows_ = data.held_out
        self.fitted_params_ = given
        if interrupted:
            raise TrainingInterrupted
        return self

    @overload
    def explain(self, texts: Mapping[str, Any]) -> dict[str, Any]: ...
    @overload
    def explain(self, texts: Any) -> Explanations: ...
    def explain(self, texts: Any) -> Explanations | dict[str, Any]:
        """Each text's decision, with its quotes. A batch of columns, as from `datasets.map`, gives columns."""
        if isinstance(texts, Mapping):
            from whyword.deploy.columns import explain_batch

            return explain_batch(self._model(), texts)
        return Explanations(self._model().explain(checks.as_rows(texts))[0])

    def verify(self, rationales: Any) -> Floats:
        """`predict_proba`, or a regressor's `predict`, from quotes alone: lists of strings, explanations or records."""
        return self._model().verify(checks.as_list(rationales, "rationales"))

    def word_scores(self, texts: Any) -> list[list[tuple[int, int, float]]]:
        """(start, end, score) for each word; above 0 speaks for quoting it. A pair's two texts come in turn."""
        model, found = self._model(), []
        for reading in model.readings(checks.as_rows(texts)):
            scores = model.decider.propose(reading.batch).scores[reading.batch.real] - model.decider.selector.threshold
            words = reading.words
            scored = list(zip(words.starts.tolist(), words.ends.tolist(), scores.tolist(), strict=True))
            found += [scored[start:end] for start, end in zip(words.bounds[:-1], words.bounds[1:], strict=True)]
        return found

    def evaluate(
        self, texts: Any, labels: Any, *, rationales: Any = None, groups: Any = None, aopc: bool = True
    ) -> dict[str, Any]:
        """The figures of `whyword evaluate --json`. `rationales` are human spans; `groups` are ranking queries.

        `aopc=False` leaves out the two figures that take most of the time.
        """
        from whyword.judge.evaluation import evaluate

        return evaluate(self._model(), texts, labels, rationales=rationales, groups=groups, aopc=aopc)

    def save(self, folder: str | Path) -> None:
        """Write a self-contained folder, atomically. Only a whyword model is ever replaced."""
        save_model(self._model(), self.fitted_params_, Path(folder))

    def export(self, folder: str | Path) -> None:
        """Write a folder that `load` runs on ONNX Runtime, without torch."""
        from whyword.deploy.export import export_model

        export_model(self._model(), self.fitted_params_, Path(folder))

    @property
    def held_out_(self) -> dict[str, Any]:
        """The kept checkpoint's figures on the held-out rows."""
        return self._model().held_out

    @property
    def history_(self) -> list[dict[str, Any]]:
        """The held-out figures after each round of training."""
        return self._model().history

    def _values(self, texts: Any) -> Floats:
        return self._model().explain(checks.as_rows(texts))[1]

    def _model(self) -> Model:
        check_is_fitted(self, "model_")
        return self.model_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.one_d_array, tags.input_tags.two_d_array = True, True, False
        return tags
