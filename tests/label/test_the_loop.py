"""What the models make of the answers."""

import csv
import io
import json

import pytest
from python_calamine import CalamineWorkbook

from whyword import load
from whyword.label import downloads
from whyword.label.learner import Learner
from whyword.label.training import Trainer


@pytest.fixture(autouse=True)
def no_pause(monkeypatch):
    monkeypatch.setattr("whyword.label.training._PAUSES", 0)


def train(tab, encoder=None):
    trainer = Trainer(tab.session, Learner(), encoder)
    trainer.step()
    tab("state")
    return trainer.learner


@pytest.fixture
def tab(open_tab, write_table, messages, tmp_path):
    """With 80 true answers."""
    rows = [[text, f"={number}+1"] for number, text in enumerate([*messages[0][:300], "=SUM(A1) \x0b_x0041_"])]
    tab = open_tab(write_table(tmp_path / "data.csv", rows, ["text", "note"]), tmp_path / "out")
    tab.truth = dict(zip(*messages, strict=True)) | {rows[-1][0]: messages[1][0]}
    tab.add(*sorted(set(messages[1])))
    for _ in range(80):
        tab.answer(tab.truth[tab.state["row"]["texts"][0]])
    return tab


def test_only_drawn_rows_measure_and_they_are_neither_suggested_for_nor_learned(tab, tmp_path):
    train(tab, "ngrams")
    lines = [json.loads(line) for line in (tmp_path / "out/labels.jsonl").read_text().splitlines()]
    drawn, model = [line for line in lines if line["how"] == "random"], load(tmp_path / "out/model")
    assert not any("rationale" in line for line in lines)
    assert (len(drawn), model.held_out_["train_rows"]) == (20, 60)
    report = tab.state["report"]
    assert 15 < model.held_out_["held_out_rows"] <= report["rows"] <= 20
    assert report["right"] / report["rows"] > 0.7
    assert [count for count, _ in report["curve"]["points"]] == [15, 30, 60]
    assert report["curve"]["points"][-1][1] == report["right"] / report["rows"]
    assert tab.open("random")["suggestion"] is None
    assert tab.open("search", drawn[0]["text"])["suggestion"] is None
    assert tab.open("review")["suggestion"]["review"]
    name = drawn[0]["label"]
    assert tab.truth[tab.open("likely", name)["texts"][0]] == name
    assert b"<html" in downloads.audit_page(tab.session)


def test_the_model_chooses_rows_only_after_a_fair_sample(tab, monkeypatch):
    fair = tab.open()["number"]
    train(tab)
    assert tab.open()["number"] == fair
    monkeypatch.setattr("whyword.label.session.FAIR_ROWS", 80)
    assert tab.open()["number"] == tab.session.picks[0] != fair


def test_the_downloads_hold_labels_decisions_and_quotes_as_text(tab):
    train(tab, "ngrams")
    rows = list(csv.DictReader(io.StringIO(downloads.table(tab.session).decode("utf-8-sig"), newline="")))
    assert sum(row["true_label"] == tab.truth.get(row["text"]) for row in rows) >= 79
    assert all(row["label"] and row["quotes"] and row["note"].startswith("'=") for row in rows)
    book = CalamineWorkbook.from_filelike(io.BytesIO(downloads.workbook(tab.session)))
    header, *cells = book.get_sheet_by_name("labels", load_merged_cells=False).to_python()
    last = dict(zip(header, cells[-1], strict=True))
    assert (last["text"], last["note"], last["score"]) == ("=SUM(A1) \x0b_x0041_", "=300+1", float(rows[-1]["score"]))


def test_marked_and_removed_quotes_and_ignored_phrases_count(open_tab, write_table, tmp_path):
    """Either word gives the label away, so only a person can say which is the reason."""
    words, fillers = {"a": ("apple", "monday"), "b": ("brick", "friday")}, ["red", "old", "big", "new", "wet", "dry"]
    texts = {
        f"{x} {y} {one} , {y} {x} {other}": name
        for name, (one, other) in words.items()
        for x in fillers
        for y in fillers[:3]
    }
    data = write_table(tmp_path / "data.csv", [[text] for text in texts], ["text"])

    def decision(folder, correct, ignored=None):
        tab = open_tab(data, tmp_path / folder)
        tab.add("a", "b")
        while row := tab.state["row"]:
            tab.answer(texts[text := row["texts"][0]], **correct(text))
        if ignored:
            tab("ignore", words=ignored)
        return list(train(tab).model.predict(["apple friday", "brick monday"]))

    assert decision("first", lambda text: {"quotes": {"text": [(8, 13)]}}) == ["a", "b"]
    assert decision("second", lambda text: {"quotes": {"text": [(24, 30)]}}) == ["b", "a"]
    assert decision("struck", lambda text: {"removed": {"text": [(24, 30)]}}) == ["a", "b"]
    assert decision("ignored", lambda text: {"quotes": {"text": [(8, 13)]}}, "apple")[0] == "b"


@pytest.mark.parametrize("answers", [0, 30])
def test_a_class_is_suggested_from_its_description_alone(open_tab, write_table, messages, tmp_path, answers):
    """The answers have the same quotes again and again, which gives the rows weights."""
    texts = [*messages[0][:100], *(f"{text[:29]}. The login and the password were wrong." for text in messages[0][:50])]
    tab = open_tab(write_table(tmp_path / "data.csv", [[text] for text in texts], ["text"]), tmp_path / "out")
    truth = dict(zip(*messages, strict=True))
    for name, words in {"account": "login password", "billing": "invoice refund", "delivery": "parcel van"}.items():
        tab("class", new=("", name), words=words)
    while tab.state["labelled"] < answers:
        row = tab.state["row"]
        if (text := row["texts"][0]) in truth:
            tab.answer(truth[text], quotes={"text": [(31, len(text))]})
        else:
            tab("skip", row=row["number"])
    model = train(tab).model
    assert model.score(messages[0][200:], messages[1][200:]) > 0.8
    assert list(model.predict(["login password"])) == ["account"]


@pytest.mark.parametrize("kind", ["label", "labels"])
def test_changed_labels_come_first_among_those_that_look_wrong(open_tab, messages, tmp_path, kind):
    texts, labels, other = messages[0][:200], messages[1][:200], {"billing": "delivery", "delivery": "billing"}
    labels = [other[label] for label in labels[:10]] + labels[10:]
    if kind == "labels":  # Five are left out instead.
        labels = [[]] * 5 + [[label] for label in labels[5:]]
    rows = [json.dumps({"text": text, kind: label}) for text, label in zip(texts, labels, strict=True)]
    (tmp_path / "data.jsonl").write_text("\n".join(rows))
    tab = open_tab(tmp_path / "data.jsonl", tmp_path / "out")
    assert tab.open("wrong") is None
    Trainer(tab.session, Learner(), "ngrams").doubt()
    found = [tab("next")["texts"][0]]
    found += [tab.answer("billing")["texts"][0] for _ in range(9)]
    assert set(found) == set(texts[:10])


def test_with_many_labels_the_quick_model_knows_the_old_ones_and_the_new(tab, messages, monkeypatch):
    monkeypatch.setattr("whyword.label.learner.FIT_LIMITS", (12, 10_000))
    train(tab, "ngrams")
    cue = messages[0][0].split()[0]
    tab.open("search", cue)
    for _ in range(12):
        start = tab.state["row"]["texts"][0].index(cue)
        tab.answer("delivery", quotes={"text": [(start, start + len(cue))]})
    model = train(tab).model
    assert list(model.predict([cue])) == ["delivery"]
    assert model.score(*(own[200:] for own in messages)) > 0.9


def test_a_starting_model_suggests_at_once_and_is_not_forgotten(open_tab, write_table, model_folder, unseen, tmp_path):
    data, start = write_table(tmp_path / "data.csv", [[text] for text in unseen[0]], ["text"]), load(model_folder)
    tab = open_tab(data, tmp_path / "out", start, str(model_folder))
    train(tab)
    row = tab.open()
    assert row["suggestion"]["choices"] == [("", start.predict(row["texts"])[0])]
    tab.answer(*row["suggestion"]["choices"])
    tab("class", old=("", start.classes_[0]), new=("", "renamed"))
    expected = ["renamed" if label == start.classes_[0] else label for label in unseen[1]]
    assert train(tab).model.score(unseen[0], expected) > 0.8


def test_pairs_are_learned_with_quotes_on_either_side(open_tab, write_table, messages, tmp_path):
    truth = {("Whose is this?", text): label for text, label in zip(*messages, strict=True)}
    tab = open_tab(write_table(tmp_path / "data.csv", list(truth)[:100], ["text", "text_pair"]), tmp_path / "out")
    tab.add("billing", "delivery")
    for _ in range(50):
        pair = tuple(tab.state["row"]["texts"])
        tab.answer(truth[pair], quotes={"text_pair": [(31, len(pair[1]))]})
    assert train(tab).model.score(list(truth)[100:], messages[1][100:]) > 0.8


@pytest.mark.parametrize("kind", ["labels", "aspects"])
def test_several_labels_and_aspects_are_learned(open_tab, write_table, tmp_path, monkeypatch, kind):
    fillers = ["today", "again", "sadly", "indeed", "here", "always", "once", "now"]
    phrases = {"the van was late": ("van", "late"), "the box was wet": ("box", "wet"), "nothing to say": None}
    texts = {
        f"{x} {one}, and {two} {y}": {phrases[one], phrases[two]} - {None}
        for one in phrases
        for two in phrases
        for x, y in zip(fillers, fillers[::-1], strict=True)
    }
    tab = open_tab(write_table(tmp_path / "data.csv", [[text] for text in texts], ["text"]), tmp_path / "out")

    def choices(pairs):
        return sorted((aspect * (kind == "aspects"), name) for aspect, name in pairs)

    tab("kind", kind=kind)
    tab.add(*choices(filter(None, phrases.values())))
    for _ in range(60):
        tab.answer(*choices(texts[tab.state["row"]["texts"][0]]), quotes={"late": [(0, 3)], "van": [(0, 3)]})
    monkeypatch.setattr("whyword.label.learner.FIT_LIMITS", (5, 10_000))  # The quick model refits the saved one.
    for encoder in "ngrams", None:
        train(tab, encoder)
        row = tab.open("likely", "van: late" if kind == "aspects" else "late")
        assert sorted(row["suggestion"]["choices"]) == choices(texts[row["texts"][0]])
        tab.answer(*row["suggestion"]["choices"])
    assert b": quotes" in downloads.table(tab.session)
