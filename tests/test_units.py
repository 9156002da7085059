"""What quotes are made of, whatever the scores."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from whyword import RationaleClassifier
from whyword.selection.selector import Selector
from whyword.selection.units import unit_ends

WORDS = ["not", "never", "wasn't", "the", "a", "of", ",", "...", "good", "staff", "very", "kind,", "left.", "but", "we"]
TEXT = st.lists(st.sampled_from(WORDS), min_size=1, max_size=20).map(lambda words: " ".join([*words, "fine."]))


def quotes(model, text, selector, seed):
    reading = model.model_.reader.rows([text])
    scores = 3 * np.random.default_rng(seed).standard_normal(len(reading.batch.ids))
    return reading.spans(selector.select(scores, reading.batch))[0]


def units(model, text, unit):
    batch = model.model_.reader.rows([text]).batch
    return [" ".join(own) for own in np.split(text.split(), np.flatnonzero(unit_ends(batch, unit))[:-1] + 1)]


@given(TEXT, st.sampled_from(["word", "clause", "sentence"]), st.floats(-3, 6), st.integers(0, 99))
def test_a_quote_keeps_its_negation_and_says_something(model, text, unit, threshold, seed):
    found = quotes(model, text, Selector(0.2, threshold=threshold, unit=unit), seed)
    assert found
    for span in found:
        assert text[: span.start].split()[-1:] not in (["not"], ["never"], ["wasn't"])
        assert set(span.text.split()) - {"the", "a", "of", ",", "..."}


@given(TEXT, st.sampled_from(["clause", "sentence"]), st.floats(-3, 6), st.integers(0, 99))
def test_quotes_are_whole_units(model, text, unit, threshold, seed):
    edges = np.cumsum([0, *(len(own) + 1 for own in units(model, text, unit))])
    for span in quotes(model, text, Selector(0.2, threshold=threshold, unit=unit), seed):
        assert {span.start, span.end + 1} <= set(edges)


@given(TEXT, st.sampled_from(["word", "clause", "sentence"]), st.integers(1, 6), st.integers(0, 99))
def test_the_hard_limits_win_over_the_unit(model, text, unit, most, seed):
    found = quotes(model, text, Selector(0.2, max_words=most, pieces=1, threshold=-1, unit=unit), seed)
    assert len(found) == 1
    assert len(found[0].text.split()) <= most


def test_clauses_end_at_punctuation_and_before_a_new_subject(model):
    text = "However, THE ACCOUNTS DISPUTED DO NOT BELONG TO ME AND I WANT THEM GONE because they list bread and butter."
    assert units(model, text, "clause") == [
        "However, THE ACCOUNTS DISPUTED DO NOT BELONG TO ME",
        "AND I WANT THEM GONE",
        "because they list bread and butter.",
    ]
    assert units(model, f"{text} So there.", "sentence") == [text, "So there."]


def test_a_text_without_strong_evidence_gets_its_best_clause_and_not_its_shortest(model):
    reading = model.model_.reader.rows(["Thanks. The long one is a little better than that."])
    scores = np.array([-2.0] + [-1.0] * 9)
    assert reading.spans(Selector(0.2, unit="clause").select(scores, reading.batch))[0][0].start == 8


@pytest.mark.parametrize(
    ("settings", "unit"), [({}, "clause"), ({"keep": 2}, "word"), ({"unit": "sentence"}, "sentence")]
)
def test_auto_takes_clauses_where_there_is_room_for_them(reviews, tiny, settings, unit):
    trained = RationaleClassifier(**settings, **tiny).fit(reviews[0][:80], reviews[1][:80])
    assert trained.held_out_["unit"] == unit
