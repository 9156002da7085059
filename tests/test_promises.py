"""Promises 1 to 5, on arbitrary text."""

import itertools
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from whyword import RationaleClassifier
from whyword.text.words import split_words

FRAGMENTS = [
    *["The staff was rude.", "Our host was really kind.", "the bed", "but", "but,", "dirty", "...", "\n", "\r\n", "\t"],
    *[
        "服务员很友好。",
        "ร้านอาหารอร่อยมาก",
        "הצוות היה אדיב",
        "👩‍👩‍👧",
        "e\u0301",
        "İß",
        "\u00a0",
        "\x85",
        "\ud83d",
        "[SEP]",
    ],
]
TEXT = st.lists(st.sampled_from([*FRAGMENTS, " ", " ", " ", " "]) | st.text(max_size=8), max_size=25).map("".join)
TEXTS = st.lists(TEXT, min_size=1, max_size=5)


@pytest.fixture(scope="module")
def limited(reviews, tiny):
    return RationaleClassifier(keep=0.6, max_words=5, pieces=2, **tiny).fit(reviews[0][:80], reviews[1][:80])


@pytest.fixture(scope="module")
def scattered(reviews, tiny):
    """Random single words give the most pieces, and so the most gap marks."""
    return RationaleClassifier(keep=0.5, selection="random", **tiny).fit(reviews[0][:80], reviews[1][:80])


@pytest.fixture(params=["model", "scattered"], scope="module")
def either(request):
    return request.getfixturevalue(request.param)


@given(texts=TEXTS)
def test_the_score_can_be_recomputed_from_the_quotes(either, texts):
    found = either.explain(texts)
    expected = either.predict_proba(texts)
    blind = [json.loads(json.dumps(one.to_dict())) | {"text": "something else"} for one in found if one.text.isascii()]
    assert either.verify([[span.text for span in one.rationale] for one in found]) == pytest.approx(expected, abs=1e-6)
    assert either.verify(found) == pytest.approx(expected, abs=1e-6)
    assert either.verify(blind) == pytest.approx(expected[[text.isascii() for text in texts]], abs=1e-6)
    assert [one.score for one in found] == pytest.approx(expected.max(axis=1))


def test_verify_reads_the_quotes_and_their_gaps(model):
    kind, rude, split = model.verify([["Our host was kind."], ["Our host was rude."], ["Our host", "was kind."]])
    assert model.classes_[[kind.argmax(), rude.argmax()]].tolist() == ["happy", "unhappy"]
    assert split.tolist() != kind.tolist()


@given(texts=TEXTS)
def test_quotes_are_exact_whole_words_in_order(either, texts):
    for text, found in zip(texts, either.explain(texts), strict=True):
        words = split_words([text])
        assert found.text == text
        for span in found.rationale:
            assert text[span.start : span.end] == span.text
            assert span.start in words.starts
            assert span.end in words.ends
        assert all(before.end < after.start for before, after in itertools.pairwise(found.rationale))


@given(texts=TEXTS)
def test_limits_hold_for_every_text(limited, texts):
    for text, found in zip(texts, limited.explain(texts), strict=True):
        starts = split_words([text]).starts
        words = sum(((span.start <= starts) & (starts < span.end)).sum() for span in found.rationale)
        assert words <= 5
        assert len(found.rationale) <= 2
        assert (words > 0) == bool(text.strip())


@pytest.mark.parametrize(("keep", "figure"), [(0.35, "share"), (4, "words"), (1, "words"), (1.0, "share")])
def test_keep_is_met_on_average(reviews, unseen, tiny, keep, figure):
    trained = RationaleClassifier(keep=keep, **tiny).fit(reviews[0][:600], reviews[1][:600])
    assert trained.evaluate(*unseen[:2])[figure] == pytest.approx(keep, rel=0.15)


@given(texts=TEXTS, copies=st.integers(1, 4))
def test_an_answer_depends_on_its_text_alone(either, texts, copies):
    texts = [f"{text} " * copies for text in texts]  # repeated sentences tie exactly
    together = either.explain(["word " * 90, *texts[::-1], ""])[-2:0:-1]
    for text, found in zip(texts, together, strict=True):
        (alone,) = either.explain([text])
        assert alone.rationale == found.rationale
        assert alone.score == pytest.approx(found.score, abs=1e-5)


@given(before=st.integers(0, 400), after=st.integers(0, 400), good=st.booleans())
def test_the_whole_text_is_read(model, before, after, good):
    evidence = f"The staff was {'kind' if good else 'rude'}."
    (found,) = model.explain(["We stayed for 3 nights. " * before + evidence + " It has 4 floors." * after])
    assert found.label == ("happy" if good else "unhappy")
    assert any(evidence.split()[-1] in span.text for span in found.rationale)


def test_probabilities_sum_to_one_and_predict_is_the_likeliest(model, unseen):
    chances = model.predict_proba(unseen[0])
    assert chances.sum(axis=1) == pytest.approx(np.ones(len(chances)))
    assert model.predict(unseen[0]).tolist() == model.classes_[chances.argmax(axis=1)].tolist()
