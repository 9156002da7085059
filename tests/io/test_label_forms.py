"""Labels are read in one place: a form is taken when it is plain, and otherwise an option settles it."""

import csv
import io
import json
import logging
import re
import shlex

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whyword import InputError, read_table
from whyword.data.dataset import prepare
from whyword.data.label_forms import given_labels, labels_for
from whyword.io.tables import open_table
from whyword.model.targets import Classes, Number
from whyword.settings import Settings

NAMES = ["noise", "dirt", "cold"]
LISTS = [[name for bit, name in enumerate(NAMES) if (row % 7 + 1) >> bit & 1] for row in range(28)]
TEXTS = [f"Guest {number} wrote to us about the room." for number in range(1200)]


def table(header, rows):
    csv.writer(stream := io.StringIO()).writerows([header, *rows])
    return stream.getvalue()


def sheet(header, rows):
    return table(["text", *header], ([text, *row] for text, row in zip(TEXTS, rows, strict=False)))


def column(cells, name="labels"):
    return sheet([name], ([cell] for cell in cells))


def ticks(yes, no, lists=LISTS):
    return sheet(NAMES, ([yes if name in own else no for name in NAMES] for own in lists))


def slots(header, lists=LISTS):
    return sheet(header, ([*own, "", "", ""][:3] for own in lists))


def lines(name, values):
    return "".join(json.dumps({"text": text, name: own}) + "\n" for text, own in zip(TEXTS, values, strict=False))


def prepared(labels, kind=Classes, **options):
    return prepare(TEXTS[: len(labels)], labels, settings=Settings(), kind=kind, seed=0, **options)


PLAIN = {
    "repeated header": (slots(["Labels"] * 3), {}),
    "repeated header, named": (slots(["Component"] * 3), {"label": "component"}),
    "repeated header, via pandas": (slots(["label", "label.1", "label.2"]), {}),
    "slots": (slots(["Code 1", "Code 2", "Code 3"]), {"several": True}),
    "tuples": (column(map(tuple, LISTS)), {}),
    "bare brackets": (column(f"[{', '.join(own)}]" for own in LISTS), {}),
    "numpy's strings": (column(f"[{', '.join(f'np.str_({n!r})' for n in own)}]" for own in LISTS), {}),
    "numpy's arrays": (column(f"array({own}, dtype=object)" for own in LISTS), {}),
    "postgres": (column(f"{{{','.join(own)}}}" for own in LISTS), {}),
    "r": (column(f"c({json.dumps(own)[1:-1]})" for own in LISTS), {}),
    "objects": (lines("labels", [[{"id": NAMES.index(n), "name": n} for n in own] for own in LISTS]), {}),
    "responses": (lines("tags.responses", [[own, own[::-1]] for own in LISTS]), {"label": "tags.responses"}),
    "checked": (ticks("Checked", "Unchecked"), {"label": "noise:cold"}),
    "selected": (ticks("Selected", "Not selected"), {"label": "2-4"}),
    "german": (ticks("WAHR", "FALSCH"), {"label": ["noise", "3:4"]}),
    "decimal commas": (ticks("1,0", "0,0"), {"label": NAMES}),
    "totals": (ticks(1, 0) + "Total,16,16,16\n", {"label": NAMES}),
    "nameless totals": (ticks(1, 0) + ",16,16,16\n", {"label": NAMES}),
    "n/a": (ticks(1, 0).replace(",0", ",n/a", 1), {"label": NAMES}),
    "fasttext": (
        "".join(f"{' , '.join(f'__label__{n}' for n in own)} , {TEXTS[row]}\n" for row, own in enumerate(LISTS)),
        {},
    ),
}


@pytest.mark.parametrize(("content", "options"), PLAIN.values(), ids=PLAIN)
def test_a_plain_form_is_read(write, content, options):
    found = read_table(write("data", content), **options)
    assert (found.texts, found.labels) == (TEXTS[:28], LISTS)
    assert [record.label for record in open_table(write("data", content), **options, labelled=False)][:28] == LISTS


JOINED = list(map(";".join, LISTS))
ASPECTS = [dict(zip("abc", own, strict=False)) for own in LISTS]
BY_ROW = table(["text", "label"], [(text, name) for text, own in zip(TEXTS, LISTS, strict=False) for name in own])
SPARSE = [own if row % 5 == 0 else [] for row, own in enumerate(LISTS)]
URIS = [[f"<https://rooms.test/of#{name}>" for name in own] for own in [*LISTS, NAMES[1::-1]]]
UNCLEAR = {
    "addresses": (column(map(" ".join, URIS)), {}, "--label-separator ' '", URIS),
    "spaces": (column(map(" ".join, LISTS)), {}, "--label-separator ' '", LISTS),
    "line breaks": (column(map("\n".join, LISTS)), {}, r"--label-separator '\n'", LISTS),
    "any sign": (column(map("、".join, LISTS)), {}, "--label-separator '、'", LISTS),
    "two signs": (column(map(";#".join, LISTS)), {}, "--label-separator ';#'", LISTS),
    "and": (column(map(" and ".join, LISTS)), {}, "--label-separator ' and '", LISTS),
    "wrong sign": (column(JOINED), {"label_separator": ","}, "--label-separator ';'", LISTS),
    "sign in a label": (
        column([*JOINED, "dirt/cold"]),
        {"label_separator": ";"},
        "--exact-labels",
        [*LISTS, ["dirt/cold"]],
    ),
    "one class": (column(JOINED), {}, "--no-several", JOINED),
    "beside brackets": (column([*JOINED, "[]"]), {}, "--label-separator ';'", [*LISTS, []]),
    "beside lists": (lines("labels", [*LISTS, "cold"]), {}, "--several", [*LISTS, ["cold"]]),
    "slots": (slots("abc"), {"label": "a:c"}, "--several", LISTS),
    "slots as aspects": (slots("abc"), {"label": "a:c"}, "--by-aspect", ASPECTS),
    "two coders": (sheet(["label"] * 2, [(n, n) for n in NAMES]), {}, "--several", [[name] for name in NAMES]),
    "a row for each label": (BY_ROW, {}, "--several", LISTS),
    "rows kept apart": (BY_ROW, {}, "--no-several", [name for own in LISTS for name in own]),
    "shares": (ticks("0,75", "0,25"), {"label": NAMES}, "--label-threshold 0.5", LISTS),
    "percents": (ticks("80%", "20%"), {"label": NAMES}, "--label-threshold 0.5", LISTS),
    "votes": (ticks(3, 0, SPARSE), {"label": NAMES}, "--label-threshold 0.5", SPARSE),
    "unread": (column(JOINED + [""] * 9), {"label_separator": ";"}, "--blank unlabelled", LISTS),
    "unread, scattered": (ticks("x", "", SPARSE), {"label": NAMES}, "--blank unlabelled", LISTS[::5]),
    "none applies": (column(map(";".join, SPARSE)), {"label_separator": ";"}, "--blank none", SPARSE),
    "unread aspects": (
        slots("abc", LISTS + [[]] * 40),
        {"label": "a:c", "by_aspect": True},
        "--blank unlabelled",
        ASPECTS,
    ),
}


def keywords(option):
    """As the command line passes an option on."""
    from typer import Typer

    from whyword.cli.options import reads_table

    app, found = Typer(), {}
    app.command()(reads_table()(lambda reading: found.update(reading)))
    app(shlex.split(option), standalone_mode=False)
    return found


@pytest.mark.parametrize(("content", "options", "option", "labels"), UNCLEAR.values(), ids=UNCLEAR)
def test_each_refusal_names_an_option_that_works(write, content, options, option, labels):
    path = write("data", content)
    with pytest.raises(InputError, match=re.escape(option)):
        read_table(path, **options)
    assert read_table(path, **options | keywords(option)).labels == labels


@pytest.mark.parametrize("odd", ["l", "11", "maybe", "0.5"])
@pytest.mark.parametrize(("yes", "no"), [(1, 0), ("yes", "no"), ("x", "")])
@pytest.mark.parametrize("rows", [28, 1100])
def test_one_odd_cell_is_an_error_in_its_line(write, odd, yes, no, rows):
    path = write("a.csv", ticks(yes, no, (LISTS * 40)[:rows]) + f"One more guest.,{yes},{odd},{no}\n")
    with pytest.raises(InputError, match=f"line {rows + 2}: the label 'dirt' has '{odd}'"):
        read_table(path, label=NAMES)
    with pytest.raises(InputError, match=rf"labels\[{rows}\]: the label 'dirt' has"):
        prepared(pd.read_csv(path)[NAMES])


@pytest.mark.parametrize(
    "spell", [lambda row: row, lambda row: [*map(float, row)], lambda row: str(row).replace(",", ".")]
)
def test_a_row_of_ticks_gives_labels_by_position(write, spell):
    rows = [spell([int(name in own) for name in NAMES]) for own in LISTS]
    assert read_table(write("a", lines("labels", rows))).labels == [list(map(NAMES.index, own)) for own in LISTS]
    with pytest.raises(InputError, match="line 29: the label has 2 values"):
        read_table(write("a", lines("labels", [*rows, [0, 1]])))


@pytest.mark.parametrize(("yes", "no"), [("Tak", "Nie"), (1, 2), (1, -1), ("✅", "")])
def test_unknown_ticks_are_asked_about(write, yes, no):
    path = write("a.csv", ticks(yes, no))
    with pytest.raises(InputError, match=r"--tick.*--by-aspect"):
        read_table(path, label=NAMES)
    assert read_table(path, label=NAMES, **keywords(f"--tick {yes}")).labels == LISTS
    assert read_table(path, label=NAMES, by_aspect=True).labels[0]["noise"] == str(yes)


def test_one_odd_list_changes_no_job(write):
    assert read_table(write("a.csv", column([*NAMES, "[]"], "category"))).labels == NAMES
    with pytest.raises(InputError, match=r"line 5: .*not a whole list"):
        read_table(write("a.csv", column([*([name] for name in NAMES), "['noi"])))


def test_a_dev_set_is_read_as_the_training_labels_are():
    assert prepared([str(own[:1]) for own in LISTS], dev=(["Too cold."], ["['cold']"])).dev_labels == ["cold"]


def test_scattered_blanks_mean_none_unless_the_file_has_another_way_to_say_so(write):
    found = read_table(write("a.csv", column(["", *JOINED])), label_separator=";")
    assert (found.labels, "--blank unlabelled" in found.notices[-1]) == ([[], *LISTS], True)
    found = read_table(write("a.csv", column(["[]", *JOINED, *[""] * 50])), label_separator=";")
    assert (found.labels, len(found.unlabelled)) == ([[], *LISTS], 50)


def test_explain_never_takes_a_blank_for_the_truth(write):
    records = open_table(write("a.csv", column(["cold", ""])), several=True, labelled=False)
    assert [record.label for record in records] == [["cold"], None]


def test_a_first_fasttext_line_may_have_no_label(write):
    found = read_table(
        write("a.txt", "All was well, thanks.\n__label__cold __label__dirt , brr, ugh\n__label__cold , hm\n")
    )
    assert (found.texts, found.labels) == (
        ["All was well, thanks.", "brr, ugh", "hm"],
        [[], ["cold", "dirt"], ["cold"]],
    )


def test_a_comma_within_an_option(write):
    for option, whole in (("Cold, damp, or dark", True), ("Health, Safety", False)):
        lists = [[option if name == "cold" else name.title() for name in own] for own in LISTS]
        found = read_table(write("a.csv", column(map(", ".join, lists))), label_separator=",")
        assert (found.labels == lists, "always stand together" in found.notices[-1]) == (whole, not whole)


def test_labels_left_unanswered_are_counted(write):
    cats = [{"noise": 1.0, "dirt": 0.0}, {"dirt": 1.0}, {"noise": 0.0}, {"noise": 1.0, "dirt": 1.0}]
    assert "unanswered count as 0, in 2 rows" in read_table(write("a", lines("cats", cats))).notices[-1]


def test_annotators_who_differ_are_not_merged(write):
    with pytest.raises(InputError, match="line 2: the label holds answers that differ"):
        read_table(write("a", lines("mood.responses", [["a", "a"], ["a", "b"]])), label="mood.responses")


def test_minus_one_may_mean_no_label(write):
    path = write("a.csv", column([0, 1, -1, -1] * 6, "label"))
    assert "--missing-label -1" in read_table(path).notices[-1]
    assert "Read -1 as a class" in prepared(pd.read_csv(path).label).notices[0]
    found = read_table(path, **keywords("--missing-label -1"))
    assert (found.labels, len(found.unlabelled)) == (["0", "1"] * 6, 12)
    assert read_table(write("a.csv", column([1, -1] * 6, "label"))).notices[1:] == []


@pytest.mark.parametrize("header", [["category_id", "language"], ["queue_id", "team"], ["id", "Country code"]])
def test_a_column_is_not_the_label_just_because_it_repeats(write, header):
    path = write("a.csv", sheet(header, [(row % 3, ["en", "fr"][row % 2]) for row in range(20)]))
    with pytest.raises(InputError, match="--label"):
        read_table(path)
    assert set(read_table(path, label=header[1]).labels) == {"en", "fr"}


@pytest.mark.parametrize("breaks", [2, 5, 6])
def test_a_bare_null_is_missing_wherever_the_first_lines_end(write, breaks):
    rows = (f'"{text}{chr(10) * breaks}Bye",{"NA" if row % 2 else 1}\n' for row, text in enumerate(TEXTS[:400]))
    found = read_table(write("a.csv", '"text","label"\n' + "".join(rows)))
    assert (found.labels, len(found.unlabelled)) == (["1"] * 200, 200)


@pytest.mark.parametrize("start", ["TY  - JOUR\r\nTI  - On rooms\r\n", "PMID- 123\nTI  - On rooms\n", "@book{a1,\n"])
def test_references_are_named(write, start):
    with pytest.raises(InputError, match=r"RIS.*CSV"):
        read_table(write("a.txt", start), labelled=False)


WRITTEN = [
    lambda lists: ticks(1, 0, lists),
    lambda lists: ticks("Yes", "No", lists),
    lambda lists: ticks("x", "", lists),
    lambda lists: ticks("good", "", lists).replace("good", "bad", 5),
    lambda lists: slots(["labels"] * 3, lists),
    lambda lists: slots("abc", lists),
    column,
    lambda lists: column([int(name in own) for name in NAMES] for own in lists),
    lambda lists: column(map("|".join, lists)),
    lambda lists: column(map(len, lists)),
]


@pytest.mark.parametrize("written", WRITTEN, ids=range(len(WRITTEN)))
@settings(max_examples=12)
@given(st.lists(st.lists(st.sampled_from(NAMES), unique=True), max_size=20), st.integers(0, 15))
def test_a_frame_and_its_csv_give_the_same_job(write, written, lists, unread):
    content = written([NAMES[:2], *lists])
    commas = content.partition("\n")[0].count(",")
    path = write("a.csv", content + "".join(f"Unread text {row}{',' * commas}\n" for row in range(unread)))
    frame = pd.read_csv(path)
    try:
        found = read_table(path, label=f"2:{commas + 1}")
    except InputError:
        with pytest.raises(InputError):
            given_labels(frame.iloc[:, 1:], list(frame.text), [])
        return
    labels = given_labels(frame.iloc[:, 1:], list(frame.text), []).labels
    assert [str(int(own)) if isinstance(own, int | float) else own for own in labels if own is not None] == found.labels
    assert labels.count(None) == len(found.unlabelled)


def test_unread_rows_of_a_frame_are_neither_learned_nor_graded():
    frame = pd.DataFrame(
        [[name in own for name in NAMES] for own in LISTS] + [[None] * 3] * 9, columns=NAMES, dtype=float
    )
    data = prepared(frame, dev=(["Too cold.", "Not read."], [["cold"], None]))
    assert (data.target.choices, data.target.form, len(data.unlabelled)) == (NAMES, "frame", 9)
    assert (data.dev_rows, data.counted_dev) == (["Too cold."], [0])
    with pytest.raises(InputError, match=r"labels\[28\] is missing"):
        labels_for(data.target, frame, 37)


def test_what_fit_advises_works():
    with pytest.raises(InputError, match=r"labels\[2\]: 'noise;dirt' looks like several.*exact_labels=True"):
        prepared(JOINED)
    assert len(prepared(JOINED, exact_labels=True).target.choices) == 7
    frame = pd.DataFrame([{"bed": ["good", "bad"][row % 2], "bath": "good"} for row in range(20)] + [{}] * 30)
    with pytest.raises(InputError, match=r"empty in 30 of 50 rows.*a dict"):
        prepared(frame)
    assert prepared(frame.to_dict("records")).target.counts[0][0] > 20


@pytest.mark.parametrize(
    ("labels", "kind", "said"),
    [
        (["a", "b", "a", None] * 8, Classes, r"one of 2 classes .*'a' \(16\), 'b' \(8\).* no label: 8"),
        ([*LISTS, [], None], Classes, r"any of 3 labels .*'cold' \(16\).* 1 say that nothing applies.* no label: 1"),
        (ASPECTS, Classes, r"each of 3 aspects: 'a: noise' \(16\)"),
        (list(range(30)), Number, "a number for each text, from 0 to 29"),
    ],
)
def test_what_was_understood_is_logged(caplog, labels, kind, said):
    with caplog.at_level(logging.INFO, "whyword"):
        prepared(labels, kind)
    assert re.search(said, caplog.messages[0])


@pytest.mark.parametrize("odd", ["yse", "yess", "n0", "partly"])
def test_a_repeated_typo_among_yes_and_no_is_no_third_class(write, odd):
    cells = ["yes", "no"] * 10 + [odd] * 2
    path = write(
        "a.csv", "text,late,wet\n" + "".join(f"Text number {n} here,{own},no\n" for n, own in enumerate(cells))
    )
    if odd == "partly":
        assert read_table(path, label=["late", "wet"]).labels[-1] == {"late": "partly", "wet": "no"}
    else:
        with pytest.raises(InputError, match=f"line 22: the label 'late' has '{odd}'"):
            read_table(path, label=["late", "wet"])


def test_tags_in_angle_brackets_are_lists(write):
    lists = [own for own in LISTS if own]
    glued = ["".join(f"<{name}>" for name in own) for own in lists]
    path = write("a.csv", column(glued))
    assert read_table(path).labels == given_labels(glued, TEXTS[: len(glued)], []).labels == lists
    assert read_table(path, several=False).labels == glued
    assert read_table(write("a.csv", column(["<a>", "<b>"] * 3))).labels[:2] == ["<a>", "<b>"]
    with pytest.raises(InputError, match="some rows hold several values"):
        read_table(write("a.csv", column(["a", "<a><b>", "b"])))
