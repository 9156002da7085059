"""--out replaces whyword's own earlier output, other files only when forced, and the input never."""

import io
import json
import sys

import pytest

from whyword.errors import InputError
from whyword.io import cebab
from whyword.io.earlier_output import check_replaceable, output_file

TABLE = "text,label\nThe staff was rude.,unhappy\n"
SPAN = {"start": 0, "end": 1, "text": "a"}


@pytest.fixture
def data(tmp_path):
    (tmp_path / "data.csv").write_text(TABLE)
    return tmp_path / "data.csv"


@pytest.mark.parametrize("text", ["The staff was rude.", None])
@pytest.mark.parametrize("form", ["jsonl", "csv", "html", "eraser", "label-studio", "prodigy", "displacy"])
def test_earlier_output_is_replaced_in_every_format(cli, model_folder, tmp_path, form, text):
    row = {"annotation_id": "a", "docids": ["a"]}
    (tmp_path / "set").mkdir()
    (tmp_path / "set" / "docs.jsonl").write_text(json.dumps({"docid": "a", "document": text or ""}))
    (tmp_path / "set" / "test.jsonl").write_text(json.dumps(row) if text else "")
    command = ["explain", model_folder, tmp_path / "set", "--format", "eraser", "--as", form, "--out", tmp_path / "out"]
    assert [cli(*command)[0] for _ in range(2)] == [0, 0]


@pytest.mark.parametrize(
    "content",
    [
        TABLE,
        "text,label,score,rationale\na,b,1,as it was rude\n",
        json.dumps({"text": "a", "label": "b", "rationale": [SPAN]}),
        json.dumps({"text": "a", "tokens": [], "spans": [], "label": "b", "meta": {"score": 1}, "answer": "accept"}),
        json.dumps({"text": "a", "ents": [], "title": "Mine"}),
        "[\n " + json.dumps({"data": {}, "predictions": [{"model_version": "whyword"}], "annotations": []}) + "\n]",
        "<!doctype html><title>Notes</title>",
        "{\0\x01",
    ],
)
def test_other_files_are_kept(tmp_path, content):
    (tmp_path / "out").write_text(content)
    with pytest.raises(InputError, match="--force"):
        check_replaceable(tmp_path / "out", force=False)


@pytest.mark.parametrize("command", ["explain", "audit"])
def test_force_replaces_another_file(cli, model_folder, data, tmp_path, command):
    data.write_text(TABLE + "The staff was kind.,happy\n")
    out = tmp_path / "notes.html"
    out.write_text("mine")
    assert (cli(command, model_folder, data, "--out", out)[0], out.read_text()) == (2, "mine")
    assert cli(command, model_folder, data, "--out", out, "--force")[0] == 0
    check_replaceable(out, force=False)
    assert out.read_text() != "mine"


def test_not_even_force_replaces_the_input(cli, model_folder, data, tmp_path, monkeypatch):
    (tmp_path / "one.txt").write_text(TABLE)
    with data.open("rb") as redirected:
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(redirected))
        for source, out in ((data, data), ("-", data), (tmp_path, tmp_path / "one.txt")):
            status, _, said = cli("explain", model_folder, source, "--as", "csv", "--out", out, "--force")
            assert (status, "the input" in said, out.read_text()) == (2, True, TABLE)


def test_fetch_replaces_only_a_table_that_it_wrote(cli, data, monkeypatch):
    def rows(aspect, split, url):
        return [{"text": f"The {aspect} of {split}", "label": "positive", "group": "1"}]

    monkeypatch.setattr(cebab, "cebab_rows", rows)
    assert (cli("fetch", "cebab", "--out", data)[0], data.read_text()) == (2, TABLE)
    assert cli("fetch", "cebab", "--out", data, "--force")[0] == 0
    assert cli("fetch", "cebab", "--out", data, "--aspect", "food")[0] == 0
    data.write_bytes(data.read_bytes().replace(b"positive", b"negative"))
    assert cli("fetch", "cebab", "--out", data)[0] == 2


def test_the_reading_options_reach_the_file(cli, model_folder, data):
    data.write_text("Ratings^\nsaid^happy^unhappy\n'The staff^ was rude.'^0^1\n")
    options = ["--separator", "^", "--quote", "'", "--header", 2, "--label", "happy", "--label", "unhappy"]
    record = json.loads(cli("explain", model_folder, data, *options)[1])
    assert (record["text"], record["true_label"]) == ("The staff^ was rude.", "unhappy")


@pytest.mark.parametrize("name", ["next.csv", "next.jsonl", "next.html"])
def test_what_was_typed_into_our_output_is_kept(cli, model_folder, data, tmp_path, name):
    out = tmp_path / name
    command = ["explain", model_folder, data, "--next", 1, "--out", out]
    assert cli(*command)[0] == 0
    out.write_bytes(typed := out.read_bytes().replace(b"rude", b"RUDE"))
    status, _, said = cli(*command)
    assert (status, "was changed" in said, "--force" in said, out.read_bytes()) == (2, True, True, typed)
    assert [cli(*command, "--force")[0], cli(*command)[0]] == [0, 0]


def test_what_was_typed_during_a_run_is_kept(tmp_path):
    out = tmp_path / "out.csv"
    with pytest.raises(InputError, match="--force"), output_file(out, force=False):
        out.write_text("mine")
    assert out.read_text() == "mine"


def test_output_is_written_where_there_can_be_no_cache(data, tmp_path, monkeypatch):
    monkeypatch.setenv("WHYWORD_CACHE", str(data / "cache"))
    with output_file(tmp_path / "out", force=False) as file:
        file.write("ours")
    assert (tmp_path / "out").read_text() == "ours"
