import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from whyword.text.tokens import tokens_of
from whyword.text.words import CLAUSE, NO_BREAK, SENTENCE, split_words

SPACED = st.text(st.characters(max_codepoint=0x0DFF) | st.sampled_from(" \n\u2003\u3000\u2028😀"))


@given(st.lists(SPACED, max_size=4))
def test_a_word_is_a_run_of_non_space_characters(texts):
    words = split_words(texts)
    for number, text in enumerate(texts):
        own = slice(*words.bounds[number : number + 2])
        assert list(zip(words.starts[own], words.ends[own], strict=True)) == [
            m.span() for m in re.finditer(r"\S+", text)
        ]
        assert words.of(number) == text.split()


@given(st.text(st.sampled_from("我喜欢这家餐厅。「」ร้านอาหารとてもa1 😀<e/>\ud800")))
def test_dictionary_words_cover_the_text_exactly(text):
    words = split_words([text])
    assert [text[start:end] for start, end in zip(words.starts, words.ends, strict=True)] == words.of(0)
    assert "".join(words.of(0)) == text.replace(" ", "")
    assert all(words.of(0))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("😀我喜欢这家餐厅。", ["😀我", "喜欢", "这", "家", "餐厅。"]),
        ("ร้านอาหารอร่อยมาก", ["ร้าน", "อาหาร", "อร่อย", "มาก"]),
        ("「iPhone」が好き", ["「iPhone」", "が", "好き"]),
        ("我<e1>喜欢</e1>餐厅", ["我", "<e1>喜欢</e1>", "餐厅"]),
    ],
)
def test_scripts_without_spaces_are_split_by_dictionary(text, expected):
    assert split_words([text]).of(0) == expected


def test_breaks_follow_punctuation_contrast_and_lines():
    breaks = split_words(['Yes, "fine." good but wrapped\nline\nNew item', "\nBut next"]).breaks.tolist()
    assert breaks == [CLAUSE, SENTENCE, CLAUSE, NO_BREAK, NO_BREAK, SENTENCE, *[NO_BREAK] * 4]


@given(st.text(st.sampled_from("aZ7.,!?'-"), min_size=1, max_size=6))
def test_entity_marks_do_not_change_a_words_tokens(word):
    assert tokens_of(word) == tokens_of(f"<e1>{word}</e1>")
