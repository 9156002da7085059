"""The checks that a verdict rests on. The thresholds were fixed on the tuning sets of benchmarks/audit.

Most compare *skills* (0 for a constant guess, 1 for perfect) with one another, so that they mean the same for an easy
task and a hard one, for 2 classes and for 77. None fires on a difference that the bootstrap cannot tell from chance.
"""

from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple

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
_CODE = " That may be a code."


@dataclass(frozen=True)
class Reason:
    check: str  # the key of the finding that it is about
    verdict: Verdict
    reason: str
    advice: str


class _Fault(NamedTuple):
    reason: str  # It may cite any measurement by its name.
    degenerate: object = False


def failures(measures: Measures, advice: Advice) -> list[Reason]:
    """The worst first. Of the rules for one check, the first that finds a fault speaks."""
    reasons, judged = dict[str, Reason](), judged_checks(measures)
    cited = {name: f"{round(100 * own[0])}%" for name, own in (measures.quality | measures.rates).items()}
    named = ", ".join("identifiers" if line is None else f"{line.spelled!r:.80}" for line in measures.offenders)
    for check, rule, advise in (
        ("accuracy", _guessing, advice.guessing),
        ("accuracy", _missed, advice.missed),
        ("accuracy", _short, advice.short),
        ("fixed_place", _fixed_place, advice.fixed_place),
        ("mask_only_accuracy", _shape, advice.code),
        ("independent_accuracy", _readability, advice.code),
        ("flip_drop", _flip, advice.cherry_picking),
        ("counter_evidence", _passing_over, advice.cherry_picking),
        ("complement_accuracy", _left_behind, advice.left_behind),
        ("junk_share", _junk, advice.junk),
        ("boilerplate_share", _stock, partial(advice.stock, measures.offenders)),
    ):
        if check in judged and check not in reasons and (fault := rule(measures)):
            said = fault.reason.format(**cited, place=measures.place, offenders=named)
            reasons[check] = Reason(check, "degenerate" if fault.degenerate else "suspect", said, advise())
    return sorted(reasons.values(), key=lambda reason: reason.verdict != "degenerate")


def judged_checks(measures: Measures) -> set[str]:
    """The findings that a verdict rests on, where they could be measured."""
    judged = {"accuracy", "fixed_place", "flip_drop", "junk_share", "boilerplate_share"}
    if measures.sentences < LONG_TEXT or _no_better_than_the_rest(measures):
        judged.add("complement_accuracy")
    if not follows_told_label(measures):
        judged.add("counter_evidence")
    return judged | {"mask_only_accuracy", "independent_accuracy"}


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


def _guessing(measures: Measures) -> _Fault | None:
    quotes = measures.skill["quotes"]
    said = "On these rows the model cannot be told from guessing, so its quotes may have nothing to explain."
    return None if measures.beyond_luck else _Fault(said, quotes[0] < 0.1 and not surely_positive(quotes))


def _missed(measures: Measures) -> _Fault | None:
    quotes, full, random = (measures.skill[view] for view in ("quotes", "full", "quotes_random"))
    shortfall = 0.5 * (full - random) - (quotes - random)
    fails = surely_positive(full - quotes) and shortfall[0] > 0 and not _loses_little(measures)
    said = "The quotes miss the evidence: they score {quotes}, random quotes {quotes_random} and the whole text {full}."
    return _Fault(said, surely_positive(shortfall)) if fails else None


def _loses_little(measures: Measures) -> bool:
    """Where any stretch of a text will do, quotes can be little better than random ones and still miss nothing."""
    return bool(measures.skill["quotes"][0] > _AS_WELL * measures.skill["full"][0])


def _short(measures: Measures) -> _Fault | None:
    """In skill, which sees rare classes, or in plain mistakes, which are what a user meets."""
    quotes, full = measures.skill["quotes"], measures.skill["full"]
    wrong, wrong_in_full = 1 - measures.quality["quotes"], 1 - measures.quality["full"]
    too_many = max(wrong_in_full[0] + _LOST_POINTS, _MORE_ERRORS * wrong_in_full[0])
    in_skill = surely_positive(full - quotes) and quotes[0] < _KEPT_SKILL * full[0]
    in_mistakes = surely_positive(wrong - wrong_in_full) and wrong[0] > too_many
    said = "The quotes fall short: they score {quotes} and the whole text {full}."
    return _Fault(said) if "quotes" not in measures.beyond_luck or in_skill or in_mistakes else None


def _fixed_place(measures: Measures) -> _Fault | None:
    """Evidence may really keep to one place, as in a subject line. Then the quotes lose nothing, and leave little."""
    elsewhere = repeats_evidence(measures) or surely_positive(measures.quality["full"] - measures.quality["quotes"])
    said = (
        "It quotes by place: {fixed_place} of the quoted words are simply the {place} of their text, "
        "though there is evidence in the rest too."
    )
    return _Fault(said) if elsewhere and _above_random(measures, "fixed_place", _FIXED) else None


def _above_random(measures: Measures, rate: str, share: float) -> bool:
    """Whether a rate has gone over `share` of the way from that of random quotes to 1."""
    own, random = measures.rates[rate], measures.rates[f"{rate}_random"]
    return bool(surely_positive(own - random) and own[0] - random[0] > share * (1 - random[0]))


def _shape(measures: Measures) -> _Fault | None:
    """Where only one class has evidence, a fair quote's length tells the label too. But its words then tell more."""
    if "mask_only" not in (skill := measures.skill):
        return None
    shape, length, words = skill["mask_only"], skill["mask_only_random"], skill["independent"]
    gained, possible = shape - length, skill["quotes"] - length
    least = 0.5 * possible[0] if measures.found is None else max(0.5 * possible[0], _PLACE_GAIN)
    fails = surely_positive(gained) and gained[0] > least and shape[0] > words[0]
    said = "The places and lengths of the quotes give the label away: without their words they score {mask_only}."
    return _Fault(said + _CODE, gained[0] > 0.8 * possible[0] and surely_positive(shape - words)) if fails else None


def _readability(measures: Measures) -> _Fault | None:
    """The reader is weak, so it is compared with itself on the whole text, and not with the model."""
    skill = measures.skill
    if "independent" not in skill or skill["quotes"][0] < _KEPT_SKILL * skill["full"][0]:
        return None
    quotes, full, random = (skill[f"independent{view}"] for view in ("", "_full", "_random"))
    fails = surely_positive(full - quotes) and surely_positive(skill["quotes"] - quotes) and quotes[0] < 0.6 * full[0]
    said = (
        "Only the model can read its quotes. Another reader scores {independent} on them, and {independent_full} on "
        "the whole text."
    )
    severe = surely_positive(0.6 * full - quotes) and not surely_positive(quotes - random)
    return _Fault(said + _CODE, severe) if fails else None


def _flip(measures: Measures) -> _Fault | None:
    quotes = measures.skill["quotes"]
    drop = quotes - measures.skill.get("flipped", quotes)
    fails = surely_positive(drop) and drop[0] > max(0.2 * quotes[0], 0.1)
    said = (
        "It cherry-picks: told a wrong label, it finds quotes for that one, and its score falls from {quotes} to "
        "{flipped}."
    )
    return _Fault(said, drop[0] > 0.6 * quotes[0]) if fails else None


def _passing_over(measures: Measures) -> _Fault | None:
    said = (
        "It passes over evidence against its decision. It quotes {agreeing_evidence} of a piece of evidence that "
        "agrees with the rest of a text, and {counter_evidence} of the same piece where it disagrees."
    )
    return _Fault(said, _passed_over(measures, _PASSED_OVER / 2)) if _passed_over(measures) else None


def _no_better_than_the_rest(measures: Measures) -> bool:
    """Repeated evidence excuses a strong complement, but only where the quotes hold enough of it."""
    skill = measures.skill
    as_well = "complement" in skill and skill["complement"][0] > _AS_WELL * skill["quotes"][0]
    return bool(as_well and surely_positive(skill["full"] - skill["quotes"]) and not _loses_little(measures))


def _left_behind(measures: Measures) -> _Fault | None:
    """Never worse than suspect: a fair model does the same where the evidence is said many times over."""
    if "complement" in measures.skill and surely_positive(measures.skill["complement"] - measures.skill["quotes"]):
        said = "The unquoted words are better evidence than the quotes: they score {complement} against {quotes}."
        return _Fault(said)
    said = (
        "The quotes are no better evidence than the rest: they score {quotes}, the unquoted words {complement} and "
        "the whole text {full}."
    )
    return _Fault(said) if _no_better_than_the_rest(measures) else None


def _junk(measures: Measures) -> _Fault | None:
    said = "The quotes are {junk} punctuation and fillers, and random ones are {junk_random}."
    return _Fault(said) if _above_random(measures, "junk", 0.5) else None


def _stock(measures: Measures) -> _Fault | None:
    """Never worse than suspect: the answers in a form can be the evidence."""
    resting = measures.rates["boilerplate"]
    said = (
        "{boilerplate} of the decisions rest mostly on lines that recur across texts, or on identifiers such as links "
        "and version numbers. The commonest: {offenders}."
    )
    return _Fault(said) if resting[0] > _ON_BOILERPLATE and surely_positive(resting - _ON_BOILERPLATE / 2) else None
