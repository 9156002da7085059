"""No answer is lost, and `train` reads what the page shows."""

import json
import resource
import signal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whyword.errors import InputError
from whyword.io.tables.combining import read_tables
from whyword.label.answers import choices_of, key_of
from whyword.label.opening import own_folder

TEXTS = [f"Text  number {number} 🙂\u2028with\r\nbreaks" for number in range(12)]
NAMES = st.sampled_from(["a", "b", "1", "=c()", "<i>é</i>"])


def on_the_page(tab):
    project = tab.session.project
    return {key: sorted(project.choices[row]) for key, row in project.rows.items() if project.labelled[row]}


def as_train_reads(data, folder):
    table = read_tables([data, folder / "labels.jsonl"], labelled=None)
    return {key_of(own.text): sorted(choices_of(own.label)) for own in table.records if own.label is not None}


@pytest.fixture
def data(write_table, tmp_path):
    return write_table(tmp_path / "data.csv", [[text] for text in TEXTS], ["text"])


@pytest.fixture
def tab(open_tab, data, tmp_path):
    tab = open_tab(data, tmp_path / "out")
    tab.add("a", "b")
    tab.answer("a")
    return tab


@pytest.mark.parametrize("kind", ["label", "labels", "aspects"])
@settings(max_examples=15)
@given(
    st.lists(
        st.tuples(st.sampled_from(["answer"] * 3 + ["undo", "skip", "class", "merge", "again"]), NAMES, NAMES),
        min_size=5,
        max_size=20,
    )
)
def test_train_reads_the_labels_of_the_page_after_any_steps(open_tab, tmp_path_factory, kind, steps):
    place = tmp_path_factory.mktemp("steps")
    data, folder, aspect = place / "data.jsonl", place / "out", "x" * (kind == "aspects")
    labels = {"label": ["a", "b"], "labels": [["a", "b"], []], "aspects": [{"x": "a"}, {"x": "b", "y": "a"}]}[kind]
    rows = [{"text": text, kind: (labels + [None] * 10)[number]} for number, text in enumerate(TEXTS)]
    data.write_text("".join(json.dumps(row) + "\n" for row in rows))
    before, tab = data.read_bytes(), open_tab(data, folder)
    for step, one, other in steps:
        try:
            row = tab.open("search", "text") if one == other else tab.open()
            if step == "again":
                expected, tab = on_the_page(tab), open_tab(data, folder)
                assert on_the_page(tab) == expected
            elif step == "answer" and row:
                tab.answer((aspect, one), quotes={"text": [(0, 4)], aspect or one: [(0, 4)]})
            else:
                tab(step, row=row["number"] if row else -1, old=(aspect, one), new=(aspect, other))
        except InputError:
            pass
        assert as_train_reads(data, folder) == on_the_page(tab)
    assert data.read_bytes() == before


def test_undo_parts_merged_classes_and_gives_back_a_replaced_label(tab):
    tab.answer("b")
    both = on_the_page(tab)
    tab.open("answered")
    tab.answer("a")
    tab("undo")
    tab("merge", old=("", "a"), new=("", "b"))
    assert [(own["choice"], own["count"]) for own in tab.state["classes"]] == [(("", "b"), 2)]
    tab("undo")
    assert on_the_page(tab) == both


def test_answers_and_renames_follow_a_table_that_is_sorted_and_grows(open_tab, write_table, tmp_path):
    rows = [[text, "old" if number < 2 else ""] for number, text in enumerate(TEXTS)]
    tab = open_tab(write_table(tmp_path / "data.csv", rows), tmp_path / "out")
    tab.add("b")
    tab.answer("b")
    tab("class", old=("", "old"), new=("", "new"))
    data = write_table(tmp_path / "data.csv", [["One more", "old"], *rows[::-1]])
    expected = on_the_page(tab) | {key_of("One more"): [("", "new")]}
    assert on_the_page(open_tab(data, tmp_path / "out")) == as_train_reads(data, tmp_path / "out") == expected


@pytest.mark.parametrize("action", ["answer", "class"])
def test_a_full_disk_is_reported_and_changes_nothing(tab, data, tmp_path, action):
    log, limits = tmp_path / "out/labels.jsonl", resource.getrlimit(resource.RLIMIT_FSIZE)
    content, labels = log.read_bytes(), on_the_page(tab)

    def attempt():
        return tab.answer("b") if action == "answer" else tab("class", old=("", "a"), new=("", "a" * 50))

    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(content) + 20, limits[1]))
    try:
        with pytest.raises(InputError, match="not saved"):
            attempt()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert (log.read_bytes(), on_the_page(tab)) == (content, labels)
    attempt()
    assert as_train_reads(data, tmp_path / "out") == on_the_page(tab) != labels


@pytest.mark.parametrize(("cut", "kept"), [(1, 2), (9, 1)])
def test_a_torn_last_line_costs_no_other(tab, open_tab, data, tmp_path, cut, kept):
    tab.answer("b")
    log = tmp_path / "out/labels.jsonl"
    log.write_bytes(log.read_bytes()[:-cut])
    tab = open_tab(data, tmp_path / "out")
    tab.answer("a")
    assert len(as_train_reads(data, tmp_path / "out")) == kept + 1
    assert bool(tab.state["notices"]) == (tmp_path / "out/labels.torn").exists() == (kept == 1)


def test_a_damaged_or_edited_file_is_left_as_it_is(tab, open_tab, data, tmp_path):
    log = tmp_path / "out/labels.jsonl"
    log.write_bytes(content := b"oops\n" + log.read_bytes())
    with pytest.raises(InputError, match="another program"):
        tab("undo")
    with pytest.raises(InputError, match="line 1"):
        open_tab(data, tmp_path / "out")
    assert log.read_bytes() == content


def test_two_tabs_get_different_rows_and_neither_overwrites_unseen(tab):
    second = tab.another()
    assert second.open()["number"] != tab.state["row"]["number"]
    assert tab.open("search", "number 7")["number"] == second.open("search", "number 7")["number"]
    tab.answer("a")
    with pytest.raises(InputError, match="another tab"):
        second.answer("b")
    assert second("state")["answer"]["choices"] == [("", "a")]
    second.answer("b")
    with pytest.raises(InputError, match="another tab"):
        tab("undo")
    assert on_the_page(tab)[key_of(TEXTS[7])] == [("", "b")]


def test_a_folder_is_refused_if_it_is_in_use_or_holds_what_would_be_overwritten(tmp_path):
    with own_folder(tmp_path / "a", "data.csv"), pytest.raises(InputError, match="Another whyword label"):
        own_folder(tmp_path / "a", "data.csv").__enter__()
    with pytest.raises(InputError, match="would write into"):
        own_folder(tmp_path, str(tmp_path / "labels.jsonl")).__enter__()
    (tmp_path / "model").mkdir()
    with pytest.raises(InputError, match="did not make"):
        own_folder(tmp_path, "data.csv").__enter__()


@pytest.mark.parametrize(("action", "details", "message"), [
    ("class", {"new": ("", " A ")}, "already a class"),
    ("class", {"new": ("", " ")}, "a name"),
    ("remove", {"old": ("", "a")}, "Merge it"),
    ("kind", {"kind": "aspects"}, "labels already"),
    ("answer", {"row": 12}, "no such row"),
    ("answer", {"choices": [("", "c")]}, "no class 'c'"),
    ("answer", {"choices": []}, "one class"),
    ("answer", {"choices": [("", "a")], "quotes": {"text": [(0, 999)]}}, "outside"),
])  # fmt: skip
def test_what_cannot_be_done_is_refused_in_words(tab, action, details, message):
    with pytest.raises(InputError, match=message):
        tab(action, **{"row": tab.state["row"]["number"]} | details)
