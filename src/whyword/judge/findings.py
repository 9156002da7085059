"""Measurements as findings: a question, a figure with its interval, the figure for random quotes, and their meaning."""

from dataclasses import dataclass
from typing import NamedTuple

from whyword.judge.bootstrap import interval
from whyword.judge.measuring import Measures
from whyword.judge.rules import judged_checks
from whyword.judge.verdict import Judgement
from whyword.model.targets.base import Wording
from whyword.report.wording import figure


class _Words(NamedTuple):
    """A check asks its question so that yes is the good answer, and sets its figure beside the one it is judged by."""

    question: str
    sentence: str  # `right` reads "is right 80% of the time" or "explains 80% of the variance"
    passed: str = ""  # why


WORDING = {
    "accuracy": _Words(
        "Do the quotes suffice?",
        "From its quotes alone the model {right}, against {full} from the whole text and {random} from random quotes.",
        "The quotes beat guessing, and keep most of what the whole text gives.",
    ),
    "full_text_accuracy": _Words("What does the whole text give?", "From the whole text the model {right}."),
    "complement_accuracy": _Words(
        "Do the quotes hold the best evidence?",
        "A reader of only the unquoted words {right}, against {quotes} from the quotes.",
        "What was left out is not clearly better evidence than what was quoted.",
    ),
    "share": _Words("How much is quoted?", "The quotes hold {value:.0%} of the words."),
    "words": _Words("How long is a rationale?", "It has {value:.1f} words on average."),
    "pieces": _Words("In how many pieces?", "It comes in {value:.1f} pieces on average."),
    "fixed_place": _Words(
        "Do the quotes follow the evidence, wherever it stands?",
        "{value:.0%} of the quoted words are simply the {place} of their text, against {random} in random quotes.",
        "It would fail if nearly all the quotes stood in one place while the evidence did not.",
    ),
    "mask_only_accuracy": _Words(
        "Do their words count, rather than their places?",
        "A guess from the places and lengths of the quotes, without their words, {right}, against {quotes} with them.",
        "It would fail if the places did most of the work, and did it better than the words.",
    ),
    "independent_accuracy": _Words(
        "Would anyone else read them that way?",
        "Given the quotes, a simple reader that was trained apart {right}, against {independent_full} given the "
        "whole text.",
        "It would fail if only the model could make sense of its quotes.",
    ),
    "flip_drop": _Words(
        "Does it resist cherry-picking?",
        "When the model is pushed to find quotes for the {wrong}, {measure} {moves} by {points:.1f} points.",
        "A model that picks quotes to suit a ready answer would clearly lose more.",
    ),
    "counter_evidence": _Words(
        "Does it quote evidence against its decision too?",
        "When its own quotes are planted among evidence for {another}, it quotes {value:.0%} of their words again, "
        "against {agreeing_evidence} among evidence that agrees with them.",
        "It would fail if it dropped most of the evidence that disagrees with the rest of a text.",
    ),
    "sway": _Words(
        "Do decisions hold when the rest changes?",
        "Swapping the unquoted sentences for those of {another} changes {value:.0%} of the decisions. New "
        "sentences bring new evidence, so a fair model changes its mind too.",
    ),
    "junk_share": _Words(
        "Do the quotes avoid leaning on filler?",
        "{value:.0%} of the quoted words are punctuation or very common words, against {random} in random quotes.",
        "All writing is full of these. It would fail if the quotes had far more than random ones.",
    ),
    "boilerplate_share": _Words(
        "Are the quotes the writers' own words?",
        "{value:.0%} of the decisions rest mostly on lines that recur across texts, or on identifiers such as links "
        "and version numbers, against {random} with random quotes.",
        "It would fail if more than one decision in ten did.",
    ),
}
_BY_PRESENCE = {
    "share": "Where something is found, the quotes hold {value:.0%} of the words.",
    "mask_only_accuracy": "A guess from the places and lengths of the quotes, without their words, {right}, "
    "against {random} from their lengths alone. It is by design that more is quoted where something is found.",
}
_MEASURED_AS = {"accuracy": "quotes", "full_text_accuracy": "full"}
_TOO_ALIKE = "The rows are too few, or too alike, to train this probe on some and score it on others."
_LEFT_OUT = "The quick checks leave this one out."
_ABSENT = {
    "complement_accuracy": "The model has no complement probe, as its training was cut short.",
    "mask_only_accuracy": _TOO_ALIKE,
    "independent_accuracy": _TOO_ALIKE,
    "flip_drop": "The generator is not told a label, so there is none to flip.",
    "counter_evidence": "This needs single texts, and enough rightly decided rows of two classes that have quotes.",
    "sway": "This needs single texts that have sentences left unquoted.",
}


@dataclass(frozen=True)
class Finding:
    question: str
    value: float | None
    interval: tuple[float, float] | None  # 95%, by bootstrap
    random: float | None  # the figure for random rationales of the same size
    sentence: str
    passed: bool | None = None  # None where the verdict does not rest on this finding
    why: str = ""  # it passed or failed


def findings_of(measures: Measures, judgement: Judgement, wording: Wording, *, quick: bool) -> dict[str, Finding]:
    """A sentence may cite any measurement by its name. The checks that a verdict rests on say whether they passed."""
    failed = {reason.check: reason.reason for reason in judgement.reasons}
    judged = judged_checks(measures) if judgement.verdict else set()
    known = measures.quality | measures.rates
    if "flipped" in known:
        known["flip_drop"] = known["quotes"] - known["flipped"]
    cited = {name: figure(max(float(statistic[0]), 0)) for name, statistic in known.items()}
    cited |= {"measure": wording.measure, "wrong": wording.other_label, "another": wording.other_text}

    def finding(key: str, question: str, sentence: str) -> Finding:
        name = _MEASURED_AS.get(key, key.removesuffix("_accuracy").removesuffix("_share"))
        if name not in known:
            return Finding(question, None, None, None, _LEFT_OUT if quick and key == "sway" else _ABSENT[key])
        value = float(known[name][0])
        random = float(known[f"{name}_random"][0]) if f"{name}_random" in known else None
        own = {"value": value, "points": 100 * abs(value), "moves": "rises" if value < 0 else "falls"}
        own |= {"random": figure(random and max(random, 0)), "right": wording.achieves.format(max(value, 0))}
        sentence = sentence.format(**cited, **own, place=measures.place)
        outcome = (key not in failed, failed.get(key, WORDING[key].passed)) if key in judged else (None, "")
        return Finding(question, value, interval(known[name]), random, sentence, *outcome)

    others = {} if measures.found is None else _BY_PRESENCE
    return {key: finding(key, words.question, others.get(key, words.sentence)) for key, words in WORDING.items()}
