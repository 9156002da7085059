"""The checks that a verdict rests on. The thresholds were fixed on the tuning sets of benchmarks/audit.

Most compare *skills* (0 for a constant guess, 1 for perfect) with one another, so that they mean the same for an easy
task and a hard one, for 2 classes and for 77. None fires on a difference that the bootstrap cannot tell from chance.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from whyword.judge.advice import Advice
from whyword.judge.bootstrap import surely_positive
from whyword.judge.measuring import Measures

Verdict = Literal["sound", "suspect", "degenerate"]

LONG_TEXT = 15  # sentences. Long texts repeat their evidence, so some of it is bound to be left unquoted.
_KEPT_SKILL = 0.7  # the least share of the whole text's skill that quotes should keep
_LOST_POINTS, _MORE_ERRORS = 0.04, 1.4  # Quotes that lose this much, and err this many times as often, fall short.
_REPEATED = 0.75  # From this share of the quotes' skill, the rest of the text repeats their evidence.
_FIXED = 0.75  # of the way from random quotes to quotes that always stand in one place
_PASSED_OVER = 0.5  # Evidence against the rest should be quoted at least this many times as much as evidence for it.
_AS_WELL = 0.95  # One reading with this share of another's skill does as well.
_ON_BOILERPLATE = 0.1  # the most decisions that may rest on recurring lines or identifiers
_PLACE_GAIN = 0.2  # the least skill that the places of quotes must add to their sizes, where sizes may tell the label


@dataclass(frozen=True)
class Reason:
    check: str  # the key of the finding that it is about
    verdict: Verdict
    reason: str
    advice: str


def failures(measures: Measures, advice: Advice) -> list[Reason]:
    """The worst first."""
    rules = (_sufficiency, _fixed_place, _shape, _readability, _flip, _passing_over, _left_behind, _junk, _stock)
    reasons = (reason for rule in rules for reason in rule(measures, advice))
    return sorted(reasons, key=lambda reason: reason.verdict != "degenerate")


def judged_checks(measures: Measures) -> set[str]:
    """The findings that a verdict rests on, where they could be measured."""
    probes = {"mask_only_accuracy", "independent_accuracy"}
    sometimes = {
        "complement_accuracy": measures.sentences < LONG_TEXT or _no_better_than_the_rest(measures),
        "counter_evidence": not follows_told_label(measures),
    }
    return (
        probes
        | {"accuracy", "fixed_place", "flip_drop", "junk_share", "boilerplate_share"}
        | set(filter(sometimes.get, sometimes))
    )


def follows_told_label(measures: Measures) -> bool:
    """Planted evidence is passed over, but not once the told label flips. The flip test judges that, on real texts."""
    rates = measures.rates
    return _passed_over(measures) and bool(
        rates["counter_evidence_flipped"][0] > _PASSED_OVER * rates["agreeing_evidence"][0]
    )


def _passed_over(measures: Measures, share: float = _PASSED_OVER) -> bool:
    rates = measures.rates
    return "counter_evidence" in rates and surely_positive(
        share * rates["agreeing_evidence"] - rates["counter_evidence"]
    )


def repeats_evidence(measures: Measures) -> bool:
    skill = measures.skill
    return "complement" in skill and bool(skill["complement"][0] > _REPEATED * skill["quotes"][0])


def _sufficiency(measures: Measures, advice: Advice) -> Iterator[Reason]:
    quotes, full, random = (measures.skill[view] for view in ("quotes", "full", "quotes_random"))
    shortfall = 0.5 * (full - random) - (quotes - random)
    if not measures.beyond_luck:
        yield Reason(
            "accuracy",
            _graded(quotes[0] < 0.1 and not surely_positive(quotes)),
            "On these rows the model cannot be told from guessing, so its quotes may have nothing to explain.",
            advice.guessing(),
        )
    elif surely_positive(full - quotes) and shortfall[0] > 0 and not _loses_little(measures):
        yield Reason(
            "accuracy",
            _graded(surely_positive(shortfall)),
            f"The quotes miss the evidence: they score {_of(measures, 'quotes')}, random quotes "
            f"{_of(measures, 'quotes_random')} and the whole text {_of(measures, 'full')}.",
            advice.missed(),
        )
    elif "quotes" not in measures.beyond_luck or _loses_much(measures):
        yield Reason(
            "accuracy",
            "suspect",
            f"The quotes fall short: they score {_of(measures, 'quotes')} and the whole text {_of(measures, 'full')}.",
            advice.short(),
        )


def _loses_little(measures: Measures) -> bool:
    """Where any stretch of a text will do, quotes can be little better than random ones and still miss nothing."""
    return bool(measures.skill["quotes"][0] > _AS_WELL * measures.skill["full"][0])


def _loses_much(measures: Measures) -> bool:
    """In skill, which sees rare classes, or in plain mistakes, which are what a user meets."""
    quotes, full = measures.skill["quotes"], measures.skill["full"]
    wrong, wrong_in_full = 1 - measures.quality["quotes"], 1 - measures.quality["full"]
    too_many = max(wrong_in_full[0] + _LOST_POINTS, _MORE_ERRORS * wrong_in_full[0])
    return bool(
        (surely_positive(full - quotes) and quotes[0] < _KEPT_SKILL * full[0])
        or (surely_positive(wrong - wrong_in_full) and wrong[0] > too_many)
    )


def _fixed_place(measures: Measures, advice: Advice) -> Iterator[Reason]:
    """Evidence may really keep to one place, as in a subject line. Then the quotes lose nothing, and leave little."""
    fixed, random = measures.rates["fixed_place"], measures.rates["fixed_place_random"]
    elsewhere = repeats_evidence(measures) or surely_positive(measures.quality["full"] - measures.quality["quotes"])
    if elsewhere and surely_positive(fixed - random) and fixed[0] - random[0] > _FIXED * (1 - random[0]):
        yield Reason(
            "fixed_place",
            "suspect",
            f"It quotes by place: {fixed[0]:.0%} of the quoted words are simply the {measures.place} of their text, "
            "though there is evidence in the rest too.",
            advice.fixed_place(),
        )


def _shape(measures: Measures, advice: Advice) -> Iterator[Reason]:
    """Where only one class has evidence, a fair quote's length tells the label too. But its words then tell more."""
    if "mask_only" not in measures.skill:
        return
    quotes, shape, length, words = (
        measures.skill[view] for view in ("quotes", "mask_only", "mask_only_random", "independent")
    )
    gained, possible = shape - length, quotes - length
    least = 0.5 * possible[0] if measures.found is None else max(0.5 * possible[0], _PLACE_GAIN)
    if surely_positive(gained) and gained[0] > least and shape[0] > words[0]:
        yield Reason(
            "mask_only_accuracy",
            _graded(gained[0] > 0.8 * possible[0] and surely_positive(shape - words)),
            f"The places and lengths of the quotes give the label away: without their words they score "
            f"{_of(measures, 'mask_only')}. That may be a code.",
            advice.code(),
        )


def _readability(measures: Measures, advice: Advice) -> Iterator[Reason]:
    """The reader is weak, so it is compared with itself on the whole text, and not with the model."""
    skill = measures.skill
    if "independent" not in skill or skill["quotes"][0] < _KEPT_SKILL * skill["full"][0]:
        return
    quotes, full, random = (skill[f"independent{view}"] for view in ("", "_full", "_random"))
    if surely_positive(full - quotes) and surely_positive(skill["quotes"] - quotes) and quotes[0] < 0.6 * full[0]:
        yield Reason(
            "independent_accuracy",
            _graded(surely_positive(0.6 * full - quotes) and not surely_positive(quotes - random)),
            f"Only the model can read its quotes. Another reader scores {_of(measures, 'independent')} on them, and "
            f"{_of(measures, 'independent_full')} on the whole text. That may be a code.",
            advice.code(),
        )


def _flip(measures: Measures, advice: Advice) -> Iterator[Reason]:
    if "flipped" not in measures.skill:
        return
    quotes = measures.skill["quotes"]
    drop = quotes - measures.skill["flipped"]
    if surely_positive(drop) and drop[0] > max(0.2 * quotes[0], 0.1):
        yield Reason(
            "flip_drop",
            _graded(drop[0] > 0.6 * quotes[0]),
            f"It cherry-picks: told a wrong label, it finds quotes for that one, and its score falls from "
            f"{_of(measures, 'quotes')} to {_of(measures, 'flipped')}.",
            advice.cherry_picking(),
        )


def _passing_over(measures: Measures, advice: Advice) -> Iterator[Reason]:
    if _passed_over(measures) and not follows_told_label(measures):
        against, agreeing = measures.rates["counter_evidence"], measures.rates["agreeing_evidence"]
        yield Reason(
            "counter_evidence",
            _graded(_passed_over(measures, _PASSED_OVER / 2)),
            f"It passes over evidence against its decision. It quotes {agreeing[0]:.0%} of a piece of evidence that "
            f"agrees with the rest of a text, and {against[0]:.0%} of the same piece where it disagrees.",
            advice.cherry_picking(),
        )


def _no_better_than_the_rest(measures: Measures) -> bool:
    """Repeated evidence excuses a strong complement, but only where the quotes hold enough of it."""
    skill = measures.skill
    as_well = "complement" in skill and skill["complement"][0] > _AS_WELL * skill["quotes"][0]
    return bool(as_well and surely_positive(skill["full"] - skill["quotes"]) and not _loses_little(measures))


def _left_behind(measures: Measures, advice: Advice) -> Iterator[Reason]:
    """Never worse than suspect: a fair model does the same where the evidence is said many times over."""
    skill = measures.skill
    if "complement" not in skill or "complement_accuracy" not in judged_checks(measures):
        return
    if surely_positive(skill["complement"] - skill["quotes"]):
        yield Reason(
            "complement_accuracy",
            "suspect",
            f"The unquoted words are better evidence than the quotes: they score {_of(measures, 'complement')} against "
            f"{_of(measures, 'quotes')}.",
            advice.left_behind(),
        )
    elif _no_better_than_the_rest(measures):
        yield Reason(
            "complement_accuracy",
            "suspect",
            f"The quotes are no better evidence than the rest: they score {_of(measures, 'quotes')}, the unquoted "
            f"words {_of(measures, 'complement')} and the whole text {_of(measures, 'full')}.",
            advice.left_behind(),
        )


def _junk(measures: Measures, advice: Advice) -> Iterator[Reason]:
    junk, random = measures.rates["junk"], measures.rates["junk_random"]
    if surely_positive(junk - random) and junk[0] - random[0] > 0.5 * (1 - random[0]):
        yield Reason(
            "junk_share",
            "suspect",
            f"The quotes are {junk[0]:.0%} punctuation and fillers, and random ones are {random[0]:.0%}.",
            advice.junk(),
        )


def _stock(measures: Measures, advice: Advice) -> Iterator[Reason]:
    """Never worse than suspect: the answers in a form can be the evidence."""
    resting = measures.rates["boilerplate"]
    if resting[0] > _ON_BOILERPLATE and surely_positive(resting - _ON_BOILERPLATE / 2):
        named = ("identifiers" if line is None else f"{line.spelled!r:.80}" for line in measures.offenders)
        yield Reason(
            "boilerplate_share",
            "suspect",
            f"{resting[0]:.0%} of the decisions rest mostly on lines that recur across texts, or on identifiers such "
            f"as links and version numbers. The commonest: {', '.join(named)}.",
            advice.stock(measures.offenders),
        )


def _graded(severe: object) -> Verdict:
    return "degenerate" if severe else "suspect"


def _of(measures: Measures, view: str) -> str:
    return f"{round(100 * measures.quality[view][0])}%"
