"""Human spans may be given as quotes, as an LLM writes them."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from whyword import InputError, read_table
from whyword.data.checks import as_spans
from whyword.tasks.pair import Pair
from whyword.tasks.single import Task

WORDS = ["Straße", "İzmir", "late", "chocolate", "don’t", "服务员", "café", "cafe\u0301", "ﬁne", "(a+b)*", "😀"]


@pytest.mark.parametrize(
    ("text", "quotes", "spans"),
    [
        ("The chocolate was late.", ["late"], [(18, 22)]),
        ("It came\n  LATE again.", ["came late"], [(3, 14)]),
        ("Late, late, late.", ["late", "late", "late"], [(6, 10), (12, 16), (0, 4)]),
        ("It didn’t come, sadly", ['"didn\'t come."'], [(3, 14)]),
        ("服务员很友好。", ["很 友好"], [(3, 6)]),
        ("The chocolate melted.", ["late", "", " ", [0, 3]], [(0, 3)]),
    ],
)
def test_quotes_are_found_in_files_and_in_python(write, text, quotes, spans):
    path = write("a.jsonl", json.dumps({"text": text, "label": "x", "rationale": quotes}))
    assert read_table(path).rationales == [spans]
    assert as_spans([quotes], [text], Task()) == [[spans]]


@given(words=st.lists(st.sampled_from(WORDS), min_size=1, max_size=8), data=st.data())
def test_any_run_of_words_is_found_whatever_its_case_and_spacing(words, data):
    first = data.draw(st.integers(0, len(words) - 1))
    run, text = words[first : data.draw(st.integers(first + 1, len(words)))], " ".join(words)
    [[[(start, end)]]] = as_spans([[" ".join(run)]], [text], Task())
    assert text[start:end] == " ".join(run)
    [[[(start, end)]]] = as_spans([["\n ".join(run).upper()]], [text], Task())
    assert len(text[start:end].split()) == len(run)


def test_quotes_that_are_not_there_are_counted_and_passed_on(write, caplog):
    table = read_table(
        write("a.csv", 'text,label,rationale\nIt came late.,x,"[""late"", ""wet""]"\nFine.,y,[\'no\']\n')
    )
    assert table.rationales == [[(8, 12)], []]
    assert table.notices[-1] == "Left out 2 quotes that are not in their texts from the human spans, such as 'wet'."
    assert table.records[0].columns == {"rationale": '["late", "wet"]'}
    assert as_spans([(["late"], ["wet"])], [("It came late.", "Fine.")], Pair()) == [[[(8, 12)], []]]
    assert "1 quote that is not in its text" in caplog.text


def test_quotes_go_by_label_too(write, caplog):
    row = {"text": "Late and wet.", "labels": ["late", "wet"], "rationales": {"late": ["late"], "wet": ["WET", "cold"]}}
    table = read_table(write("a.jsonl", json.dumps(row)))
    assert table.rationales == [{"late": [(0, 4)], "wet": [(9, 12)]}]
    assert as_spans([row["rationales"]], [row["text"]], Task(), ["wet", "late"]) == [[[(9, 12)], [(0, 4)]]]
    assert all("1 quote that is not" in said for said in (table.notices[-1], caplog.text))


def test_a_lone_string_is_no_list_of_quotes():
    with pytest.raises(InputError, match=r"rationales\[0\] .* 'late' is a lone string"):
        as_spans(["late"], ["It came late."], Task())
