"""What the classifier and the regressor share: their settings, training, explaining and saving."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypedDict, Unpack, overload

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from whyword import defaults
from whyword.arrays import Floats
from whyword.data import checks
from whyword.errors import InputError
from whyword.model.familiarity import UnfamiliarCount
from whyword.model.next_rows import next_rows
from whyword.model.review import Review
from whyword.model.targets import Target
from whyword.model.trained import Model
from whyword.progress import Reporter
from whyword.results import Explanations
from whyword.saving.folder import save_model

if TYPE_CHECKING:
    from whyword.train.measuring import Fitted


class _Asked(TypedDict, total=False):
    accuracy: float | None
    recall: Mapping[Any, float] | None
    spot_check: float | None
    all: bool


class TrainingInterrupted(KeyboardInterrupt):
    """Ctrl-C during `fit`. The estimator is fitted with the best checkpoint so far, and can be used or saved."""


class RationaleEstimator(BaseEstimator):
    """What the classifier and the regressor share."""

    _kind: ClassVar[type[Target]]

    def __init__(
        self,
        *,
        keep: float | int | str = defaults.KEEP,
        unit: str = defaults.UNIT,
        background: Any = None,
        ignore: Sequence[str | re.Pattern[str]] | None = None,
        boilerplate: str = defaults.BOILERPLATE,
        max_words: int | None = None,
        pieces: int | None = None,
        adversary: bool | None = None,
        introspect: bool | None = None,
        class_weight: str | Mapping[Any, float] | None = defaults.CLASS_WEIGHT,
        vectors: str | Path = defaults.VECTORS,
        encoder: str | Path | None = None,
        preset: str | None = None,
        supervise: bool | str = defaults.SUPERVISE,
        selection: str | None = None,
        reward: str | None = None,
        corpus_vectors: bool | None = None,
        hidden: int | None = None,
        steps: int | None = None,
        batch_size: int | None = None,
        learning_rate: float | None = None,
        policy_rate: float | None = None,
        device: str = defaults.DEVICE,
        random_state: int | np.random.RandomState | None = defaults.SEED,
    ) -> None:
        """Store the settings, which `fit` checks. Those left at None follow the preset and the data.

        Args:
            keep: The average size of a rationale: a share of the text up to 1.0, or a whole number of words.
                "auto" takes the smallest size that loses nothing on the held-out rows.
            unit: What a quote is made of: "word", "clause" or "sentence". "auto" chooses.
            background: The class that means that nothing was found. It gets no quotes, and `keep` does not count it.
            ignore: Text that is not evidence, and that no player reads: phrases, which match whole words in any case,
                and patterns from `re.compile`. They are saved with the model, as typed.
            boilerplate: "ignore" or "keep" stock lines, such as footers. "auto" drops them, or makes you choose if
                they predict the label well. With several labels or a `background` it keeps them.
            max_words: The most words in any rationale.
            pieces: The most quotes in any rationale.
            adversary: Whether a third player reads what was left unquoted. By default it does.
            introspect: Whether the generator is told the label that the whole text suggests. By default it is.
            class_weight: "auto" gives true chances, and favours rare classes as far as held-out macro-F1 supports.
                "balanced" (equal priors), None (the data's) and a dict of weights by class give the likeliest class.
            vectors: Word vectors: a hub name, a folder, a GloVe or word2vec text file, or "corpus" for no download.
            encoder: "ngrams" for no network; "builtin" for small ones; "frozen", which reads in context with the
                `vectors` model; the paper's "lstm" or "gru"; or a Hugging Face encoder to fine-tune. By default the
                rows choose among the first three, but any setting of the networks or the game asks for networks.
            preset: "paper" for the published architecture and training. Other settings override it.
            supervise: Whether to learn from human spans too. "start" uses them only in the warm-up.
            selection: "exact" search, the paper's "independent" sampling, or the "random" baseline.
            reward: "likelihood", the paper's "accuracy", or "authors" for that of their code.
            corpus_vectors: Whether to join `vectors` with ones learned from the training texts.
            hidden: The width of the recurrent encoder's two directions together.
            steps: Training steps.
            batch_size: The most rows in a step.
            learning_rate: Adam's rate.
            policy_rate: Adam's rate for the weights that only the generator's reward trains.
            device: "cpu", "cuda" or "cuda:N".
            random_state: The seed.
        """
        self.keep = keep
        self.unit = unit
        self.background = background
        self.ignore = ignore
        self.boilerplate = boilerplate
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
        y: Any = None,
        *,
        descriptions: Mapping[Any, str] | None = None,
        unlabelled: Any = None,
        teacher: Any = None,
        dev: tuple[Any, Any] | None = None,
        groups: Any = None,
        rationales: Any = None,
        sample_weight: Any = None,
        exact_labels: bool = False,
        progress: Reporter | None = None,
        checkpoint: str | Path | None = None,
        cache: str | Path | None = None,
    ) -> Self:
        """Train on texts, with labels, a line about each class, a teacher, or any mix of those.

        Args:
            X: The texts: strings, or (text, text_pair) tuples.
            y: A label for each. For several: lists of labels, dicts from aspect to label, a 0/1 matrix or a frame.
                None, NaN or an empty string marks a row without one.
            descriptions: What each class means, by its name. An empty one leaves the name to speak.
            unlabelled: More texts of the same kind, without labels.
            teacher: A model that labels the rows without a label: a fitted scikit-learn pipeline, a transformers
                pipeline, folder or hub name, a function from texts to labels or probabilities, or a table of those.
            dev: (texts, labels) that tune and measure the model, and are never learned. By default, a part of `X`.
            groups: A group for each row. The rows of a group, like copies of a text, are held out together.
            rationales: Human spans for each row: [start, end] pairs, quotes or None. Read only under `supervise`.
            sample_weight: How much each row counts. A row of weight 0 is left out.
            exact_labels: Take each class as it stands, even "mW" beside "MW", or "a;b" beside "a".
            progress: Called with (stage, done, total) as training goes.
            checkpoint: A file that is written as training goes, and resumed from if it exists.
            cache: A folder that keeps what the frozen encoder read, for the next `fit`. It can give the texts away.

        Returns:
            This estimator.

        Raises:
            InputError: With the cause and the fix, if a setting or the data cannot be used.
            TrainingInterrupted: After Ctrl-C, with the estimator fitted as far as it came.
        """
        options = {"dev": dev, "groups": groups, "rationales": rationales, "sample_weight": sample_weight}
        options |= {"unlabelled": unlabelled, "exact_labels": exact_labels, "descriptions": descriptions}
        self._fit(X, y, teacher=teacher, progress=progress, checkpoint=checkpoint, cache=cache, **options)
        return self

    def _fit(self, texts: Any, labels: Any, **options: Any) -> "Fitted":
        """What it gives holds the texts, so the estimator does not keep it."""
        from whyword.train.fit import fit  # A loaded model never imports the trainer.

        given = self.get_params()
        learned = fit(given, self._kind, texts, labels, **options)
        self.model_, self.fitted_params_ = learned.model, given
        self.held_out_rows_, self.dev_rows_ = learned.data.held_out, learned.data.counted_dev
        if self.held_out_["interrupted"]:
            raise TrainingInterrupted
        return learned

    @overload
    def explain(self, texts: Mapping[str, Any], **options: Unpack[_Asked]) -> dict[str, Any]: ...
    @overload
    def explain(self, texts: Any, *, next: int | None = None, **options: Unpack[_Asked]) -> Explanations: ...
    def explain(
        self,
        texts: Any,
        *,
        accuracy: float | None = None,
        recall: Mapping[Any, float] | None = None,
        spot_check: float | None = None,
        all: bool = False,
        next: int | None = None,
    ) -> Explanations | dict[str, Any]:
        """Decide each text, and quote the evidence.

        Args:
            texts: A list of texts or pairs, or a batch of columns as `datasets.map` gives it.
            accuracy: Adds `review`, true for the rows that a person should check so that the others are this accurate.
            recall: A share by class or label. Adds `review`, so that its decided rows and those for review hold that
                share of it.
            spot_check: The share of the other rows that is also for review, as a fair sample for `evaluate`.
            all: Adds the class that each quote `speaks_for`, and the `runner_up` with its closest evidence. With
                several labels or a `background`, adds instead what was not found, each with its closest evidence.
            next: Explain only this many of the texts: those that `next_rows` picks.

        Returns:
            An explanation for each text, with `text`, `label`, `score` and `rationale`, or for several labels with
            `text` and `decisions`. `unfamiliar` marks those unlike the training texts. Columns give columns.
        """
        review = Review.of(self._model(), accuracy, recall, spot_check)
        if next is not None:
            rows = self._rows(texts)
            texts = [rows[row] for row in self.next_rows(rows, next)]
        if isinstance(texts, Mapping):
            from whyword.data.columnar import explain_batch

            return explain_batch(self._model(), texts, review, closest=all)
        found = review.mark(self._model().explain(self._rows(texts), closest=all)[0])
        if next is None:  # The rows that it picks are no sample of the texts.
            checks.warn(UnfamiliarCount().add((own.text, own.unfamiliar) for own in found).notices)
        return Explanations(found)

    def next_rows(self, texts: Any, count: int) -> list[int]:
        """Pick the texts that are most worth labelling next: unsure ones that are unlike each other.

        Args:
            texts: A list of texts or pairs. Blanks, copies and training rows are passed over.
            count: How many to pick.

        Returns:
            Their positions in `texts`, the most doubtful first.
        """
        rows = self._rows(texts)
        self._model().reader.task.check(rows)
        return next_rows(self._model(), enumerate(rows), count)

    def verify(self, rationales: Any) -> Any:
        """Decide again from quotes alone.

        Args:
            rationales: For each row a list of quoted strings, an explanation or its record. Full texts are ignored.
                With several labels, also a decision, or a dict from label or aspect to its quotes.

        Returns:
            What `predict_proba`, or a regressor's `predict`, gave for the texts that were quoted.
        """
        return self._model().decider.target.shaped(self._model().verify(checks.as_list(rationales, "rationales")))

    def word_scores(self, texts: Any) -> list[Any]:
        """Score every word. A score above 0 speaks for quoting it.

        Args:
            texts: A list of texts or pairs.

        Returns:
            For each text, (start, end, score) for each word. A pair's two texts come in turn.
            With several labels, each text has a dict of those by label or aspect.
        """
        return self._model().word_scores(self._rows(texts))

    def evaluate(
        self,
        texts: Any,
        labels: Any = None,
        *,
        teacher: Any = None,
        rationales: Any = None,
        groups: Any = None,
        aopc: bool = True,
        full: bool = False,
        accuracy: float | None = None,
        recall: Mapping[Any, float] | None = None,
        spot_check: float | Sequence[bool] | None = None,
        against: "RationaleEstimator | None" = None,
    ) -> dict[str, Any]:
        """Score the decisions, and the quotes against human spans.

        Args:
            texts: A list of texts or pairs that the model was not trained on.
            labels: Their true labels. Without them, the teacher's decisions count as true. `against` needs neither.
            teacher: As in `fit`. Adds how well this model stands in for it.
            rationales: Human spans for each row: [start, end] pairs, quotes or None.
            groups: For pairs, the query that each is ranked for.
            aopc: False leaves out the two AOPC figures.
            full: Work out the erasure metrics on every row, and not on a sample of larger data.
            accuracy: Adds how many rows are decided without a person under this aim, and how right those are.
            recall: Adds the recall that is reached under these targets, and the share of rows that are read.
            spot_check: The share that `explain` was given with the same aims, or for each row whether it was drawn.
                Only those rows then count as decided, and the figures say whether `accuracy` still holds.
            against: An older model. Adds which decisions changed, and with labels whether that is for the better.

        Returns:
            The figures of `whyword evaluate --json`, which docs/metrics.md describes.
        """
        from whyword.judge.evaluation import evaluate
        from whyword.teaching.sources import teacher_of

        if teacher is not None:
            teacher = teacher_of(teacher, regression=not self._kind.scored, device=self.device)
        options = {"rationales": rationales, "groups": groups, "aopc": aopc, "full": full, "accuracy": accuracy}
        if against is not None and not isinstance(against, RationaleEstimator):
            raise InputError(f"against is {against!r:.40}. Give a whyword model, such as whyword.load(FOLDER).")
        options |= {"recall": recall, "spot_check": spot_check, "against": against and against._model()}
        return evaluate(self._model(), texts, labels, teacher=teacher, **options)

    def save(self, folder: str | Path) -> None:
        """Write the model, whole or not at all, for `whyword.load`.

        Args:
            folder: A new or empty folder, or one that holds a whyword model to replace.
        """
        save_model(self._model(), self.fitted_params_, Path(folder))

    def export(self, folder: str | Path) -> None:
        """Write a copy that `whyword.load` runs on ONNX Runtime, without torch.

        Args:
            folder: A new or empty folder, or one that holds an earlier export.
        """
        from whyword.saving.export import export_model

        export_model(self._model(), self.fitted_params_, Path(folder))

    @property
    def held_out_(self) -> dict[str, Any]:
        """The model's figures on the held-out rows, and what training chose."""
        return self._model().held_out

    @property
    def history_(self) -> list[dict[str, Any]]:
        """The held-out figures after each round of the game, with the mean of each loss. Empty without networks."""
        return self._model().history

    def _values(self, texts: Any) -> Floats:
        return self._model().values(self._rows(texts))

    def _rows(self, texts: Any) -> list[Any]:
        return checks.as_rows(texts, self._model().columns)

    def _model(self) -> Model:
        if not hasattr(self, "model_"):  # The check is slow beside one short text.
            check_is_fitted(self, "model_")
        return self.model_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.one_d_array, tags.input_tags.two_d_array = True, True, False
        return tags
