"""Mark the rows that a person should check: for an accuracy, for a recall, or as a sample of the others."""

import hashlib
import logging
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any, Self

import numpy as np
import regex

from whyword.arrays import Ints, Mask
from whyword.errors import InputError
from whyword.explanation import Explanation
from whyword.io.tables.labels import label_key
from whyword.io.tables.names import counted, listed
from whyword.model.recall import leanings, rows_lacking
from whyword.model.targets import Target
from whyword.model.trade_off import lower_bound, trade_off
from whyword.model.trained import Model
from whyword.report.marks import NO_WORD, SPOT_CHECK, UNFAMILIAR, UNSURE
from whyword.report.wording import Point
from whyword.text.ignoring import Ignored
from whyword.text.markup import as_seen

_IN_A_WORD = regex.compile(r"[\p{L}\p{N}\p{So}]")  # An emoji is a word too.


def is_right(target: Target, found: Explanation, truth: Any) -> bool:
    return not target.is_wrong(found.answer, truth)


def has_no_word(found: Explanation, ignored: Ignored) -> bool:
    """Either text of a pair counts, as the model was never measured on such rows."""
    texts = [text for text in (found.text, found.text_pair) if text is not None]
    left = ignored.seen(texts) if ignored.entries else texts
    return not all(_IN_A_WORD.search(as_seen(f"{text} .")) for text in left)  # Markup by itself would stay.


def measured_trade_off(model: Model, found: Sequence[Explanation], truths: Sequence[Any], copies: Ints) -> list[Any]:
    """What `held_out["trade_off"]` holds. Rows that go to a person whatever their score are never decided."""
    ignored = model.reader.ignored
    rows = [row for row, own in enumerate(found) if not (own.unfamiliar or has_no_word(own, ignored))]
    right = np.array([is_right(model.decider.target, found[row], truths[row]) for row in rows])
    points = trade_off(np.array([found[row].sureness for row in rows]), right, copies[rows])
    return [point | {"decided": point["decided"] * len(rows) / len(found)} for point in points]


@dataclass(frozen=True)
class Review:
    """Which of a model's rows go to a person."""

    model: Model
    accuracy: float | None = None
    recall: Mapping[str, float] = field(default_factory=dict)  # by the names in `by_class`
    spot_check: float | None = None
    threshold: float = -math.inf  # the lowest sureness that is decided alone
    cuts: Mapping[int, float] = field(default_factory=dict)  # by class, the margin from which a row is for review
    notice: str | None = None  # why an aim cannot be shown

    @classmethod
    def of(
        cls, model: Model, accuracy: Any = None, recall: Any = None, spot_check: Any = None, *, quiet: bool = False
    ) -> Self:
        """Logs the notice, unless `quiet`. If nothing is asked for, nothing is marked."""
        threshold, cuts, aims, notices = -math.inf, {}, {}, list[str]()
        if accuracy is not None:
            accuracy = _share("accuracy", accuracy, 0.9)
            threshold = _threshold(_measured(model, "trade_off", "accuracy"), model, accuracy, notices)
        if recall is not None and not isinstance(recall, Mapping):
            raise InputError(f'The recall is {recall!r:.40}. Give a share for a class, such as {{"include": 0.95}}.')
        for given, aim in (recall or {}).items():
            curves = _measured(model, "recall_curves", "recall")
            name = _class_called(given, list(curves))
            aims[name] = _share(f"recall of {name!r:.40}", aim, 0.95)
            cuts[list(curves).index(name)] = _recall_cut(curves[name], name, aims[name], notices)
        spot_check = None if spot_check is None else _share("spot check", spot_check, 0.02, zero=True)
        if notices and not quiet:
            logging.getLogger("whyword").warning(" ".join(notices))
        return cls(model, accuracy, aims, spot_check, threshold, cuts, " ".join(notices) or None)

    @property
    def aims(self) -> list[str]:
        """What was asked for, in words."""
        aims = [] if self.accuracy is None else [f"an accuracy of {100 * self.accuracy:g}%"]
        aims += [f"a recall of {100 * aim:g}% for {name}" for name, aim in self.recall.items()]
        return aims + ([] if self.spot_check is None else [f"spot checks of {100 * self.spot_check:g}%"])

    @property
    def asked(self) -> bool:
        return bool(self.aims)

    @property
    def recorded_aim(self) -> float | None:
        """A file with spot checks holds its aim, so that `evaluate` can test it later."""
        return None if self.spot_check is None else self.accuracy

    def mark(self, explanations: list[Explanation]) -> list[Explanation]:
        if not self.asked:
            return explanations
        reasons = map(self._reason, explanations, self._needed_for_recall(explanations).tolist())
        return [
            replace(found, review=reason is not None, review_reason=reason, accuracy_aim=self.recorded_aim)
            for found, reason in zip(explanations, reasons, strict=True)
        ]

    def _reason(self, found: Explanation, for_recall: bool) -> str | None:
        if has_no_word(found, self.model.reader.ignored):
            return NO_WORD
        if found.unfamiliar and (self.accuracy is not None or self.recall):
            return UNFAMILIAR
        if for_recall or found.sureness < self.threshold:
            return UNSURE
        return SPOT_CHECK if self.spot_check and _random_number(found) < self.spot_check else None

    def _needed_for_recall(self, explanations: list[Explanation]) -> Mask:
        """The rows that lean towards a class with a recall target, and were not decided as it."""
        if not (self.cuts and explanations):
            return np.zeros(len(explanations), bool)
        decider, classes = self.model.decider, list(self.cuts)
        rows = [own.text if own.text_pair is None else (own.text, own.text_pair) for own in explanations]
        leaning = np.concatenate([leanings(decider, read.batch)[:, classes] for read in self.model.readings(rows)])
        decided = decider.target.columns(decider.target.encode([own.answer for own in explanations]))[:, classes]
        return ((leaning >= list(self.cuts.values())) & (decided == 0)).any(axis=1)


def _random_number(found: Explanation) -> float:
    """From 0 to 1, by the text alone. Spacing is left out, as a spreadsheet may change it."""
    words = " ".join(f"{found.text} {found.text_pair or ''}".split()).encode(errors="surrogatepass")
    return int.from_bytes(hashlib.blake2b(words, digest_size=6, person=b"spot check").digest()) / 2**48


def _share(what: str, given: Any, usual: float, *, zero: bool = False) -> float:
    if isinstance(given, bool) or not isinstance(given, Real) or not (0 < float(given) <= 1 or (zero and given == 0)):
        raise InputError(f"The {what} is {given!r:.40}. Give a share between 0 and 1, such as {usual} for {usual:.0%}.")
    return float(given)


def _measured(model: Model, key: str, aim: str) -> Any:
    """The held-out figures that an aim needs."""
    if not model.decider.target.scored:
        raise InputError(f"A predicted number has no score, so no row can be marked for review. Leave out {aim}.")
    if model.held_out.get("held_out_rows") == 0:
        raise InputError(
            f"This model learned without labelled rows, so nothing shows its {aim}. "
            f"Label some rows and train it again, or leave out {aim}."
        )
    if key not in model.held_out:
        raise InputError(
            f"This model was saved without the held-out figures that mark rows for review by {aim}. "
            f"Train it again, or leave out {aim}."
        )
    return model.held_out[key]


def _class_called(given: Any, names: list[str]) -> str:
    alike = [name for name in names if name == str(given)] or [n for n in names if label_key(n) == label_key(given)]
    if len(alike) != 1:
        raise InputError(f"The recall is for {given!r:.40}, but the model decides {listed(names)}.")
    return alike[0]


def _recall_cut(curve: dict[str, Any], name: str, aim: float, notices: list[str]) -> float:
    if enough := [point["score"] for point in curve["points"] if point["at_least"] >= aim]:
        return max(enough)
    rows, fix = counted(curve["count"], "labelled row"), "No number of rows can show 100%: ask for less."
    if aim < 1:
        fix = f"Train with at least {rows_lacking(curve, aim):,} more of them, or ask for less."
    most = f" The most that they can promise is {_best(curve['points'])}." if curve["points"] else ""
    notices.append(
        f"{name!r:.60} has {rows}, too few to show a recall of {100 * aim:g}%, so every row that is not decided as it "
        f"is marked for review.{most} {fix}"
    )
    return -math.inf


def _threshold(points: Sequence[Point], model: Model, aim: float, notices: list[str]) -> float:
    """The lowest sureness whose bound meets the aim. If none does, the notice says whether more rows would help."""
    if enough := [point["score"] for point in points if point["at_least"] >= aim]:
        return min(enough)
    rows = model.held_out["held_out_rows"]

    def could_show(share: float) -> bool:
        count = max(round(share * rows), 1)
        return bool(lower_bound(count, count) >= aim)

    # They would if these rows could not show the aim even when all are right, or if enough of them meet it.
    met = any(point["accuracy"] >= aim and could_show(point["decided"]) for point in points)
    if aim < 1 and (met or not could_show(points[-1]["decided"] if points else 0)):
        cause = f"The {rows:,} held-out rows are too few to show an accuracy of {100 * aim:g}%"
        fix = "Train with more held-out rows (--dev), or ask for less."
    else:
        cause, fix = f"An accuracy of {100 * aim:g}% is out of this model's reach", "Ask for less."
    notices.append(
        f"{cause}, so every row is marked for review. The most that it can promise is {_best(points)}. {fix}"
    )
    return math.inf


def _best(points: Sequence[Point]) -> str:
    return f"{math.floor(1000 * max((point['at_least'] for point in points), default=0) + 1e-9) / 10:g}%"
