"""Which columns are used, and what becomes of labels and spans."""

import json

import numpy as np
import pytest

from whyword.errors import InputError
from whyword.io.tables import match_labels, open_table, read_table

TEXTS = ["the soup was cold", "we loved the staff", "never going back there", "what a lovely evening"]
OTHERS = ["could be much better", "keep it all up", "close the place down", "see you next week"]
LABELS = ["bad", "good", "bad", "good"]


@pytest.fixture
def sheet(write):
    def sheet(**columns):
        rows = [columns, *zip(*columns.values(), strict=True)]
        return write("a.tsv", "".join("\t".join(map(str, row)) + "\n" for row in rows))

    return sheet


@pytest.fixture
def jsonl(write):
    return lambda *rows: write("a.jsonl", "".join(json.dumps(row) + "\n" for row in rows))


def test_columns_are_found_by_content_and_named(sheet):
    found = read_table(sheet(ticket_id=range(4), outcome=LABELS, said=TEXTS, price=[1.5, 2, 3, 4]))
    assert (found.texts, found.labels, found.groups) == (TEXTS, LABELS, None)
    assert found.notices == ["Columns: text from 'said', label from 'outcome'."]
    assert list(found.records[0].columns.items()) == [("ticket_id", "0"), ("price", "1.5")]


def test_a_constant_column_is_no_label(sheet):
    assert read_table(sheet(text=TEXTS, shop=["north"] * 4, outcome=LABELS)).labels == LABELS


def test_texts_without_spaces_are_found(sheet):
    texts = ["这家餐厅的服务很好", "汤是冷的而且很咸", "我们下次还会再来", "等了一个小时才上菜"]
    assert read_table(sheet(评价=texts, 类别=["好", "差", "好", "差"])).texts == texts


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"title": OTHERS, "body": TEXTS, "label": LABELS}, {}, "'title'.*'body'.*--text"),
        ({"text": TEXTS, "food": LABELS, "service": LABELS}, {}, "'food'.*'service'.*--label"),
        ({"text": TEXTS, "id": range(4)}, {}, "--label"),
        ({"text": TEXTS, "label": LABELS, "Label": LABELS}, {}, "2 columns called 'label'"),
        ({"text": TEXTS, "label": LABELS}, {"group": "user"}, "no column 'user'.*--group"),
        ({"text": TEXTS, "label": LABELS}, {"text": 1, "label": "text"}, "used twice"),
        ({"text": TEXTS, "label": LABELS}, {"pairs": True}, "--text-pair"),
        ({"text": TEXTS, "label": LABELS}, {"format": "csv"}, "Unknown format"),
    ],
)
def test_doubt_names_the_columns_and_the_flag(sheet, columns, options, message):
    with pytest.raises(InputError, match=message):
        read_table(sheet(**columns), **options)


def test_columns_by_name_or_number(sheet):
    path = sheet(title=OTHERS, body=TEXTS, food=LABELS, service=LABELS[::-1])
    for options in ({"text": " BODY", "label": "Food"}, {"text": "2", "label": 3}):
        found = read_table(path, **options)
        assert (found.texts, found.labels) == (TEXTS, LABELS)


def test_explaining_needs_no_label_but_finds_one(sheet):
    assert read_table(sheet(text=TEXTS, country=LABELS), labelled=False).labels == [None] * 4
    assert read_table(sheet(text=TEXTS, category=LABELS), labelled=False).labels == LABELS


def test_pairs(sheet):
    both = list(zip(TEXTS, OTHERS, strict=True))
    path = sheet(text=TEXTS, text_pair=OTHERS, label=LABELS, rationale_pair=["[[0, 3]]"] * 4)
    assert read_table(path).texts == both
    assert read_table(path).records[0].rationale_pair == [(0, 3)]
    assert read_table(path, pairs=False).texts == TEXTS
    path = sheet(first=TEXTS, second=OTHERS, label=LABELS)
    assert read_table(path, pairs=True).texts == read_table(path, text_pair="second").texts == both


def test_rows_without_a_group_are_each_alone(sheet):
    found = read_table(sheet(text=TEXTS, label=LABELS, user=["u", "", "u ", ""]), group="user")
    assert found.groups[0] == found.groups[2]
    assert len(set(found.groups)) == 3
    assert found.records[0].columns == {"user": "u"}


def test_incomplete_rows_are_counted_for_training_and_kept_for_explaining(sheet):
    path = sheet(text=["a", " ", "c", "d"], label=["x", "y", "", " "])
    found = read_table(path)
    assert found.texts == ["a"]
    assert found.notices[1:] == [
        f"Left out 1 row without a text (first at {path}, line 3).",
        f"Set aside 2 rows without a label (first at {path}, line 4).",
    ]
    assert [record.label for record in open_table(path, labelled=False)] == ["x", "y", None, None]


@pytest.mark.parametrize(
    ("given", "expected", "merges"),
    [
        (["Good", "good", " good ", "ＧＯＯＤ", "good."], ["Good"] * 5, True),
        (["1.0", "1", "1", "0"], ["1", "1", "1", "0"], True),
        (["café", "cafe\u0301"], ["café", "café"], True),
        ([1, "1", "a"], ["1", "1", "a"], False),
        ([1, 1.0, 0], [1, 1, 0], True),
        ([True, False], [True, False], False),
        (["07", "7", "1.1", "1.10", "C", "C#"], ["07", "7", "1.1", "1.10", "C", "C#"], False),
    ],
)
def test_spellings_of_a_label(jsonl, given, expected, merges):
    found = read_table(jsonl(*({"text": "a", "label": label} for label in given)))
    assert [(label, type(label)) for label in found.labels] == [(label, type(label)) for label in expected]
    assert [record.label for record in found.records] == expected
    assert any("one class" in notice for notice in found.notices) == merges


def test_matching_labels_to_classes():
    assert match_labels(["1.0", " 0", 1.0, None], np.array([0, 1])) == [1, 0, 1, None]
    assert match_labels([1, "GOOD "], ["1", "good"]) == ["1", "good"]
    assert match_labels(["TRUE", 0], np.array([False, True])) == [True, False]
    assert match_labels(["a", "A"], ["A", "a"]) == ["a", "A"]
    with pytest.raises(InputError, match=r"'meh' \(2 of 3 rows\).*'good', 'bad'"):
        match_labels(["meh", "good", "meh"], ["good", "bad"])


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (["4.5", "-2", "1e3", "1.234"], [4.5, -2, 1000, 1.234]),
        (["4,5", "1,234", "1.234,5", "1\xa0000"], [4.5, 1.234, 1234.5, 1000]),
        (["1,234.5", "2,000"], [1234.5, 2000]),
        (["0,125", "3"], [0.125, 3]),
        (["1,234", "3"], "line 2: the comma"),
        (["4,5", "4.5"], "line 3: .*another decimal mark"),
        (["4", "n/a"], "line 3: .*not a number"),
        (["4", "1e999"], "not a number"),
    ],
)
def test_regression_targets(sheet, given, expected):
    path = sheet(text=TEXTS[: len(given)], label=given)
    if isinstance(expected, str):
        with pytest.raises(InputError, match=expected):
            read_table(path, regression=True)
    else:
        assert read_table(path, regression=True).labels == expected


@pytest.mark.parametrize("spans", [[[2, 5]], [[2.0, 5.0]], [{"start": 2, "end": 5, "text": "big"}], "[(2, 5)]"])
def test_forms_of_spans(jsonl, spans):
    assert read_table(jsonl({"text": "a big dog", "label": 1, "rationale": spans})).rationales == [[(2, 5)]]


@pytest.mark.parametrize(
    ("spans", "message"),
    [
        ([[2, 10]], "out of range"),
        ([[-1, 2]], "out of range"),
        ([[5, 2]], "out of range"),
        ([[1.5, 2]], "write the rationale as"),
        ([{"start": 2, "end": 5, "text": "dog"}], "quotes 'dog'"),
    ],
)
def test_bad_spans_stop_grading_but_not_explaining(jsonl, spans, message):
    path = jsonl({"text": "fine", "label": 0}, {"text": "a big dog", "label": 1, "rationale": spans})
    with pytest.raises(InputError, match=f"line 2: .*{message}"):
        read_table(path)
    assert read_table(path, labelled=False).records[1].columns == {"rationale": spans}


def test_a_written_rationale_is_an_ordinary_column(sheet):
    record = read_table(sheet(text=TEXTS, label=LABELS, score=range(4), rationale=OTHERS)).records[0]
    assert (record.label, record.rationale, record.columns["rationale"]) == ("bad", None, OTHERS[0])
