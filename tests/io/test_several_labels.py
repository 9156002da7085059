"""Several labels a text, and aspects, in the forms that people keep them in."""

import csv
import io
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from whyword.errors import InputError
from whyword.io.output import output_record, write_csv, write_jsonl
from whyword.io.tables import open_table, read_table

NAMES = ["late", "wet", "lost"]
TEXT = "The parcel came to us"


def table(rows):
    csv.writer(stream := io.StringIO()).writerows(rows)
    return stream.getvalue()


def lines(rows):
    return "".join(json.dumps({"text": TEXT} | row) + "\n" for row in rows)


def cells(values):
    return table([("text", "label"), *((TEXT, value) for value in values)])


def columns(labels, yes, no):
    return table([("text", *NAMES), *((TEXT, *(yes if name in own else no for name in NAMES)) for own in labels)])


FORMS = {
    "labels": (lambda labels: lines({"labels": own} for own in labels), {}),
    "doccano": (lambda labels: lines({"label": own} for own in labels), {}),
    "spacy": (lambda labels: lines({"cats": {name: float(name in own) for name in NAMES}} for own in labels), {}),
    "fasttext": (
        lambda labels: "".join(" ".join([*(f"__label__{n}" for n in own), TEXT]) + "\n" for own in labels),
        {},
    ),
    "ones": (lambda labels: columns(labels, 1, 0), {"label": NAMES}),
    "crosses": (lambda labels: columns(labels, "X", ""), {"label": [2, 3, 4]}),
    "separator": (lambda labels: cells(map("; ".join, labels)), {"label_separator": ";"}),
    "pandas": (cells, {}),
    "numpy": (lambda labels: cells(str(own).replace(",", "") for own in labels), {}),
}
forms = pytest.mark.parametrize(("written", "options"), FORMS.values(), ids=FORMS)


@forms
@settings(derandomize=True, deadline=None, max_examples=10, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sets(st.sampled_from(NAMES)), max_size=8))
def test_every_form_gives_the_same_lists(write, written, options, sets):
    labels = [NAMES[:2], [], *([name for name in NAMES if name in own] for own in sets)]
    found = read_table(write("data", written(labels)), **options)
    assert (found.texts, found.labels) == ([TEXT] * len(labels), labels)
    with pytest.raises(InputError, match="several values"):
        read_table(write("data", written(labels)), **options, several=False)


@forms
def test_one_label_in_every_row_is_a_one_label_file(write, written, options):
    path = write("data", written([[name] for name in NAMES]))
    assert read_table(path, **options).labels == NAMES
    assert read_table(path, **options, several=True).labels == [[name] for name in NAMES]
    assert [record.label for record in open_table(path, **options, several=False)] == NAMES


def test_a_table_with_fasttexts_marks_stays_a_table(write):
    found = read_table(write("a.csv", table((f"__label__{n % 2}", f"{TEXT}, {n}") for n in range(6))))
    assert (found.texts[1], found.labels[1]) == (f"{TEXT}, 1", "__label__1")


def test_an_empty_list_among_single_labels(write):
    labels = [["late"], [], ["wet"]]
    assert read_table(write("a", lines({"labels": own} for own in labels))).labels == labels
    path = write("b", lines({"label": own} for own in labels))
    assert (read_table(path).labels, read_table(path, several=True).labels) == (["late", "wet"], labels)
    assert "--several" in read_table(path).notices[1]


def test_aspects_from_objects_and_from_columns(write):
    aspects = [{"speed": "good", "box": "bad"}, {}, {"speed": "good"}]
    assert read_table(write("a", lines({"aspects": {"box": None} | own} for own in aspects))).labels == aspects
    path = write("b.csv", "text,speed,box,id\na b,good,bad,1\nc d,,,2\ne f,Good,,3\n")
    found = read_table(path, label=["speed", "box"])
    assert (found.labels, found.records[0].columns) == (aspects, {"id": "1"})


def test_empty_cells_among_zeros_and_ones(write):
    found = read_table(write("a.csv", "text,late,wet\na b,1,\nc d,,\ne f,0,0\n"), label=["late", "wet"])
    assert found.labels == [["late"], []]
    assert "count as 0" in found.notices[1]


def test_spellings_are_merged_in_labels_and_spans_alike(write):
    rows = [{"labels": ["late", "wet"]}, {"labels": ["Late ", "late"], "rationales": {"Late ": [[0, 3]]}}]
    found = read_table(write("a", lines(rows)))
    assert (found.labels, found.rationales) == ([["late", "wet"], ["late"]], [None, {"late": [(0, 3)]}])
    assert read_table(write("a", lines(rows)), exact_labels=True).labels[1] == ["Late ", "late"]


def test_spans_follow_the_form_of_the_label(write):
    assert read_table(write("a", lines([{"labels": ["x"], "rationales": {"x": [[0, 3]]}}]))).rationales == [[(0, 3)]]
    path = write("a", lines([{"label": "x", "rationale": [[0, 3]]}]))
    assert read_table(path, several=True).rationales == [{"x": [(0, 3)]}]


@pytest.mark.parametrize("labels", [["a#b", "b"], ["a|b", "b|c"], ["a; b", "a"], ["a,b", "b,a"], ["a/b", "a", "b"]])
def test_joined_labels_are_no_classes(write, labels):
    with pytest.raises(InputError, match=r"line 2: .*--label-separator"):
        read_table(write("a.csv", cells(labels)))
    assert read_table(write("a.csv", cells(labels)), several=False).labels == labels


@pytest.mark.parametrize(
    "labels", [["C#", "C"], ["food#price", "food#taste"], ["Loan, or lease", "Loan"], ["[x]", "y"]]
)
def test_a_mark_may_belong_to_a_label(write, labels):
    assert read_table(write("a.csv", cells(labels))).labels == labels


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([{"labels": [0, 0.4, 0]}, {"labels": [1, 1, 0]}], "in place of 0 or 1"),
        ([{"cats": {"late": 0.4}}], "in place of 0 or 1"),
        ([{"label": [[0, 3, "THING"]]}], "where a label or a list of labels belongs"),
        ([{"label": "late"}, {"label": {"box": "bad"}}], "names no aspect"),
    ],
)
def test_labels_that_cannot_be_read_stop_training_but_not_explaining(write, rows, message):
    with pytest.raises(InputError, match=f"line 1: .*{message}"):
        read_table(write("a", lines(rows)))
    assert len(read_table(write("a", lines(rows)), labelled=False)) == len(rows)


@pytest.mark.parametrize("writer", [write_csv, write_jsonl])
@pytest.mark.parametrize(("key", "labels"), [("labels", [["=a", "b"], []]), ("aspects", [{"=a": "1"}, {}])])
def test_our_output_gives_back_the_truth_and_never_the_decisions(write, writer, key, labels):
    def explained(records):
        decisions = [{"label": "guess", "score": 0.9, "rationale": [{"start": 0, "end": 3, "text": "The"}]}]
        writer((output_record({"text": TEXT, "decisions": decisions}, r) for r in records), stream := io.StringIO())
        return write("out", stream.getvalue())

    truth = read_table(write("a", lines({key: own, "rationales": {"=a": [[4, 10]]} if own else {}} for own in labels)))
    assert output_record({}, truth.records[0]).keys() == {f"true_{key}", "human_rationales"}
    for options in ({}, {"label": ["=a", "b"]}, {"label": "decisions"}):
        back = read_table(explained(truth.records), **options)
        assert (back.labels, back.rationales) == (labels, [{"=a": [(4, 10)]}, {}])
    with pytest.raises(InputError, match="own output"):
        read_table(explained(open_table(write("a", lines([{"topic": "x"}])), labelled=False, text="topic")))
