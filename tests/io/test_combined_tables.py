"""Several tables read as one, and the other files that `train` takes."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from whyword.cli.training_files import read_training_files
from whyword.errors import InputError
from whyword.io.descriptions import read_descriptions
from whyword.io.tables.combining import read_tables

TEXTS = [f"The parcel number {n} came to us" for n in range(6)]
ROWS = "".join(f"Parcel,{text},{n // 2},{['late', 'wet', ''][n % 3]}\n" for n, text in enumerate(TEXTS))


def log(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


@given(st.lists(st.tuples(st.sampled_from(TEXTS), st.sampled_from(["late", "wet", "lost", None]))))
def test_the_last_answer_wins_and_a_null_restores_the_tables_label(write, answers):
    data = write("a.csv", "title,body,order,team\n" + ROWS * 2)
    later = write("labels.jsonl", log(*({"text": text, "label": label} for text, label in answers)))
    found = read_tables([data, later], text="body", label="team", group="order", encoding="cp1251")
    wanted = [(text, dict(answers).get(text) or ["late", "wet", None][n % 3], n // 2) for n, text in enumerate(TEXTS)]
    rows = list(zip(found.texts, found.labels, map(int, found.groups), strict=True))
    assert rows == [row for row in wanted * 2 if row[1]]
    assert found.unlabelled == [text for text, label, _ in wanted * 2 if not label]


@pytest.mark.parametrize("text", [["title", "body"], [1, 2]])
@pytest.mark.parametrize(("key", "label"), [("label", 1), ("labels", ["a", "b"]), ("aspects", {"box": "bad"})])
def test_texts_without_labels_take_them_from_a_log(write, text, key, label):
    data = write("a.csv", "title,body,order,team\n" + ROWS)  # The team repeats, but nobody called it a label.
    later = write("labels.jsonl", log({"id": "x", key: label, "text": f"Parcel\r\n\r\n{TEXTS[1]}"}))
    found = read_tables([data, later], text=text)
    assert (found.labels, len(found.unlabelled), found.texts.joined_from) == ([label], 5, ("title", "body"))


def test_spellings_forms_and_spans_across_tables(write):
    first = write("a.jsonl", log(*({"text": text, "label": "late", "rationale": ["parcel"]} for text in TEXTS[:3])))
    later = write("b.csv", f"text,label\n{TEXTS[0]},Late\n{TEXTS[1]},wet\n{TEXTS[2]},\n{TEXTS[3]},LATE\n{TEXTS[3]},\n")
    found = read_tables([first, later])
    assert (found.labels, found.unlabelled) == (["late", "wet", "late", "late"], [])
    assert found.rationales == [[(4, 10)], None, [(4, 10)], None]
    lists = write("c.jsonl", log({"text": TEXTS[1], "labels": ["wet", "Late"], "rationales": {"Late": ["came"]}}))
    found = read_tables([first, lists])
    assert (found.labels[:2], found.rationales[1]) == ([["late"], ["wet", "late"]], {"late": [(20, 24)]})
    with pytest.raises(InputError, match="one kind"):
        read_tables([first, write("d.jsonl", log({"text": TEXTS[1], "aspects": {"box": "bad"}}))])
    with pytest.raises(InputError, match="no column 'lable'"):
        read_tables([first, later], label="lable")
    with pytest.raises(InputError, match="no labels"):
        read_tables([write("e.txt", "\n".join(["text", *TEXTS])), write("f.jsonl", "")])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", '{"LATE": "It came after the day", "wet": null}'),
        ("a.json", '[{"label": "late", "description": "It came after the day"}, {"label": "wet"}]'),
        ("a.csv", "Our codes\n\nid;Description;Label\n1;It came after the day;Late \n2;;wet\n"),
        ("a.tsv", "late\tIt came after the day\nwet\t\n"),
    ],
)
def test_descriptions_as_people_save_them(write, name, content):
    assert read_descriptions(write(name, content), ["late"], []) == {"late": "It came after the day", "wet": ""}


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.json", '{"name": "a", "description": "b", "price": "c"}', {"name": "a", "description": "b", "price": "c"}),
        ("a.csv", "label,meaning\nlate,After the day\n", {"late": "After the day"}),
        ("a.csv", "label\nlate\nwet\n", {"late": "", "wet": ""}),
    ],
)
def test_descriptions_of_oddly_named_classes_of_one_class_and_of_names_alone(write, name, content, expected):
    assert read_descriptions(write(name, content), [], []) == expected


def test_a_table_without_labels_is_shown_the_ways_in(cli, write, tmp_path):
    status, _, said = cli("train", write("a.txt", "\n".join(TEXTS)), "--out", tmp_path / "model")
    assert (status, "--descriptions" in said, "whyword label" in said) == (2, True, True)


def test_descriptions_take_the_labels_type_and_refuse_repeats(write):
    assert read_descriptions(write("a.csv", "label,description\n1,Good\n2.0,Bad\n"), [1], []) == {1: "Good", 2: "Bad"}
    with pytest.raises(InputError, match=r"line 3.*twice"):
        read_descriptions(write("a.csv", "label,description\na,Good\nA,Bad\n"), [], [])


def test_with_a_teacher_or_descriptions_labels_are_optional(write):
    data, bare = str(write("a.csv", "title,text,order,label\n" + ROWS)), str(write("b.txt", "\n".join(TEXTS)))
    described = str(write("c.json", '{"Late": "", "lost": ""}'))

    def read(file, reading=(), teacher=None, descriptions=None):
        others = {"dev": None, "unlabelled": None, "spans": False}
        return read_training_files([file], dict(reading), teacher=teacher, descriptions=descriptions, **others)

    partly = ["late", "wet", None] * 2
    assert read(data, teacher="some/model").labels == read(data, {"label": "label"}, data).labels == partly
    assert read(data, teacher=data)[:2] == read(bare, descriptions=described)[:2] == (TEXTS, None)
    _, labels, extras, _ = read(data, descriptions=described)
    assert (len(labels), extras["unlabelled"], list(extras["descriptions"])) == (4, TEXTS[2::3], ["late", "lost"])
