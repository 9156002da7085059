"""The rules on figures made up for one question, and the advice that goes with them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from whyword.judge.advice import Advice
from whyword.judge.measuring import Measures
from whyword.judge.rules import failures
from whyword.judge.verdict import HeldOut, judgement_of
from whyword.selection.selector import Selector
from whyword.settings import Settings

_ADVICE = Advice(Settings(), Selector(0.2))
_FAIR = {"constant": 0.5, "quotes": 0.94, "full": 0.95, "quotes_random": 0.7, "complement": 0.6}
_RATES = {
    "junk": 0.3,
    "junk_random": 0.3,
    "fixed_place": 0.3,
    "fixed_place_random": 0.2,
    "sway": 0.1,
    "boilerplate": 0.02,
}
_PLANTED = {"counter_evidence": 0.5, "counter_evidence_flipped": 0.2, "agreeing_evidence": 0.6}


def measured(**figures):
    rng = np.random.default_rng(0)

    def drawn(values):
        return {key: figures.get(key, value) + np.append(0, rng.normal(0, 0.005, 500)) for key, value in values.items()}

    quality, rates = drawn(_FAIR), drawn(_RATES | _PLANTED)
    skill = {view: 2 * own - 1 for view, own in quality.items()}
    return Measures(quality, skill, rates, 500, True, 5, "opening", {"quotes", "full"})


@pytest.mark.parametrize(
    ("figures", "checks"),
    [
        ({}, set()),
        ({"quotes": 0.89}, {"accuracy"}),
        ({"quotes": 0.72, "full": 0.77, "quotes_random": 0.55}, set()),  # as many points, but few more mistakes
        ({"quotes": 0.935, "quotes_random": 0.93, "complement": 0.93, "sway": 0.6}, set()),  # repeated evidence
        ({"fixed_place": 0.98, "quotes": 0.95}, set()),  # The evidence is in the subject line.
        ({"fixed_place": 0.98, "quotes": 0.95, "complement": 0.93}, {"fixed_place"}),
        ({"fixed_place": 0.98, "quotes": 0.92}, {"fixed_place"}),
        ({"quotes": 0.72, "full": 0.77, "quotes_random": 0.55, "complement": 0.72}, {"complement_accuracy"}),
        ({"boilerplate": 0.18}, {"boilerplate_share"}),
        ({"boilerplate": 0.08}, set()),
        ({"counter_evidence": 0.2}, {"counter_evidence"}),
        ({"counter_evidence": 0.2, "counter_evidence_flipped": 0.6}, set()),  # left to the flip test
        ({"counter_evidence": 0.2, "agreeing_evidence": 0.2}, set()),  # Short quotes leave much out, on both sides.
    ],
)
def test_each_rule_tells_a_failure_from_its_innocent_twin(figures, checks):
    assert {reason.check for reason in failures(measured(**figures), _ADVICE)} == checks


@pytest.mark.parametrize(
    ("held_out", "reader", "verdict"), [(0.6, 0.5, None), (0.6, 0.62, "sound"), (0.65, 0.5, "sound"), (0.5, 0.62, None)]
)
def test_modest_skill_counts_only_if_something_else_confirms_it(held_out, reader, verdict):
    measures = measured(quotes=0.65, full=0.65, quotes_random=0.55, complement=0.5)
    measures.skill["independent_full"] = measures.skill["constant"] + 2 * reader - 1
    assert judgement_of(measures, 500, _ADVICE, HeldOut(held_out, 160)).verdict == verdict


@given(
    st.fixed_dictionaries(
        {
            "encoder": st.sampled_from(["builtin", "lstm", "some/encoder"]),
            "introspect": st.booleans(),
            "adversary": st.booleans(),
            "selection": st.sampled_from(["exact", "random"]),
            "max_words": st.sampled_from([None, 7]),
            "keep": st.sampled_from(["auto", 1, 10, 0.2, 1.0]),
        }
    ),
    st.sampled_from([None, "word", "clause", "sentence"]),
    st.booleans(),
    st.booleans(),
)
def test_advice_names_every_change_that_is_open_and_none_that_is_made(options, unit, old, exported):
    keep = 0.15 if options["keep"] == "auto" else options["keep"]
    advice = Advice(Settings(**options), Selector(keep, unit=unit), old, exported)
    kinds = ("guessing", "missed", "short", "fixed_place", "code", "cherry_picking", "left_behind", "junk")
    said = " ".join(getattr(advice, kind)() for kind in kinds)
    expected = {
        "--encoder builtin": options["encoder"] != "builtin",
        "--no-introspect": options["introspect"],
        "--adversary": not options["adversary"],
        "--selection exact": options["selection"] != "exact",
        "--max-words above 7": options["max_words"] is not None,
        f"--keep above {keep:g}": keep != 1.0 or isinstance(keep, int),
        "--unit clause": unit in (None, "word"),
        "--unit sentence": unit == "clause",
        "this release": old,
        "export": exported,
    }
    assert {words: words in said for words in expected} == expected
    assert options["keep"] != "auto" or "auto" not in said
