"""From the measurements of one question to a verdict on it, or to the reason that there can be none."""

from collections.abc import Iterator
from math import isclose, sqrt
from typing import NamedTuple

from whyword.arrays import Floats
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
