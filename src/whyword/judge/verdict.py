"""From measurements to a verdict, or to the reason for none: on one question, on each of several, and on them all."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from math import isclose, sqrt
from typing import NamedTuple

from whyword.arrays import Floats
from whyword.io.tables.names import listed
from whyword.judge.advice import Advice
from whyword.judge.bootstrap import surely_positive
from whyword.judge.measuring import Measures
from whyword.judge.rules import Reason, Verdict, failures, follows_told_label, repeats_evidence
from whyword.model.trained import Model

MIN_FAMILIES = 100

SUMMARIES = {
    "sound": (
        "These checks judge the quotes, and not how often the model is right. They found nothing wrong on {rows}. "
        "That is not proof: read some of the quotes as well."
    ),
    "suspect": "The checks on {rows} give reason to doubt {quotes}. Read a sample before you rely on them.",
    "degenerate": "The checks on {rows} show that {quotes} do not explain the decisions. Do not rely on them.",
}
MIN_LABEL_ROWS = 20
_LOW_SKILL = 0.25


class HeldOut(NamedTuple):
    """How the quotes did in training."""

    quality: float
    rows: int

    @classmethod
    def of(cls, model: Model) -> "HeldOut | None":
        """None for a model that learned from no labels."""
        quality = model.held_out.get("accuracy")
        return None if quality is None else cls(quality, model.held_out["held_out_rows"])


class Judgement(NamedTuple):
    verdict: Verdict | None
    summary: str
    reasons: list[Reason]
    notes: list[str]


def no_verdict(why: str) -> Judgement:
    return Judgement(None, why, [], [])


def judgement_of(measures: Measures, rows: int, advice: Advice, held_out: HeldOut | None) -> Judgement:
    if refusal := too_few(measures.families, rows):
        return refusal
    if not measures.varied:
        return no_verdict("Every row has the same label. A verdict takes rows of two labels or more.")
    reasons, quality = failures(measures, advice), measures.quality
    if not reasons and (refusal := remembered(quality["quotes"], quality["constant"], [measures], held_out)):
        return refusal
    return concluded(measures, rows, reasons)


def concluded(measures: Measures, rows: int, reasons: list[Reason]) -> Judgement:
    verdict: Verdict = reasons[0].verdict if reasons else "sound"
    summary = SUMMARIES[verdict].format(rows=f"{rows:,} rows", quotes="the quotes")
    return Judgement(verdict, summary, reasons, [] if reasons else list(_notes(measures)))


def too_few(families: int, rows: int) -> Judgement | None:
    if families >= MIN_FAMILIES:
        return None
    alike = f", or {families} with groups and near-duplicates counted once" * (families < rows)
    return no_verdict(f"Too few rows for a verdict: {rows:,}{alike}. It takes {MIN_FAMILIES}.")


def remembered(
    quotes: Floats, constant: Floats, questions: list[Measures], held_out: HeldOut | None
) -> Judgement | None:
    """Fingerprints miss a training row with a word changed. Skill that only these rows show gives such rows away."""
    if held_out is None:
        return None
    error = 0.5 / sqrt(held_out.rows)  # the most that a share's standard error can be
    same_rows = isclose(quotes[0], held_out.quality, abs_tol=1e-6)
    if same_rows or held_out.quality > constant[0] + 4 * error:
        return None
    readers = (measures.skill.get("independent_full") for measures in questions)
    unlearnable = all(reader is not None and not surely_positive(reader) for reader in readers)
    if surely_positive(quotes - held_out.quality - 2 * error) or (unlearnable and surely_positive(quotes - constant)):
        return no_verdict(
            f"The model scores {quotes[0]:.0%} on these rows, but on the rows held out in training it scored "
            f"{max(held_out.quality, 0):.0%}, which guessing could. These may be reworded training rows. "
            "Audit it on rows from another time or source."
        )
    return None


def _notes(measures: Measures) -> Iterator[str]:
    """What a sound verdict should not hide."""
    if repeats_evidence(measures) or ("sway" in measures.rates and measures.rates["sway"][0] > 0.3):
        yield "These texts repeat their evidence: the quotes are a sample of it, and the rest can change a decision."
    if follows_told_label(measures):
        yield "In a text with strong evidence for both sides, it quotes the side it expects. See the flip test."
    if "independent" not in measures.skill:
        yield "The rows are too alike to train the mask-only probe and the independent reader, so neither was run."


@dataclass(frozen=True)
class LabelReason(Reason):
    label: str  # its key in `by_label`


def label_judgement(measures: Measures, rows: int, advice: Advice, tests: int) -> Judgement:
    """On one of `tests` labels. Some of many will lack the rows to prove their skill, and that is no failure."""
    if refusal := too_few(measures.families, rows):
        return refusal
    strict = measures.among(tests)
    reasons = failures(strict, advice)
    if "quotes" not in measures.beyond_luck and not _surely_fails(measures, strict):
        reasons = [reason for reason in reasons if reason.check != "accuracy"]
        if not reasons:
            return no_verdict(
                "The model finds it too seldom for these rows to tell skill from luck. "
                "Train on more rows that have it, or audit on more."
            )
    return concluded(strict, rows, reasons)


def _surely_fails(measures: Measures, strict: Measures) -> bool:
    """The whole text shows what the quotes miss, or the label is found often and at random."""
    quotes, full = strict.skill["quotes"], strict.skill["full"]
    if measures.beyond_luck:
        return surely_positive(full - quotes)
    often = (measures.found or 0) >= MIN_LABEL_ROWS
    return often and surely_positive(_LOW_SKILL - quotes) and not surely_positive(measures.skill["quotes"])


def overall_judgement(each: dict[str, Judgement], rows: int) -> Judgement:
    """The worst of the labels' verdicts, each of which has allowed for their number."""
    if not each:
        return no_verdict(
            f"No label has enough rows for a verdict. It takes {MIN_LABEL_ROWS} with it, and as many without."
        )
    judged = [name for name, own in each.items() if own.verdict]
    remarks: defaultdict[str, list[str]] = defaultdict(list)
    for name, own in each.items():
        for remark in own.notes if own.verdict else [f"No verdict. {own.summary}"]:
            remarks[remark].append(name)
    notes = [f"{listed(names)}: {remark}" for remark, names in remarks.items()]
    if not judged:
        return Judgement(None, "These rows cannot support a verdict on any label.", [], notes)
    reasons: list[Reason] = [
        LabelReason(reason.check, reason.verdict, f"{listed([name])}: {reason.reason}", reason.advice, name)
        for name, own in each.items()
        for reason in own.reasons
    ]
    reasons.sort(key=lambda reason: reason.verdict != "degenerate")
    verdict = reasons[0].verdict if reasons else "sound"
    worst = [name for name in judged if each[name].verdict == verdict]
    summary = SUMMARIES[verdict].format(rows=f"{rows:,} rows", quotes=f"the quotes for {listed(worst)}")
    sound = sum(own.verdict == "sound" for own in each.values())
    return Judgement(verdict, f"{summary} Sound: {sound} of the {len(judged)} judged.", reasons, notes)
