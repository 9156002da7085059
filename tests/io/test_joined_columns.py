"""Several columns of text are one text, and a model looks for its own columns first."""

import copy
import json
from dataclasses import replace

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from whyword import InputError, RationaleClassifier, read_table
from whyword.data.columnar import explain_table
from whyword.io.tables.columns import Columns
from whyword.io.tables.read_options import ReadOptions
from whyword.model.review import Review

TABLE = "id,title,body,label\n1,Damp bed,It was wet.,bad\n2,Kind host,,good\n3, ,We slept well.,good\n4,,,bad\n"
JOINED = ["Damp bed\n\nIt was wet.", "Kind host", "We slept well.", ""]
CELLS = st.none() | st.text("ab \n,", max_size=5)


def remembering(model, *columns):
    own = copy.copy(model)
    own.model_ = replace(model.model_, columns=columns)
    return own


@pytest.fixture(scope="module")
def fitted(reviews):
    model = RationaleClassifier(vectors="corpus", encoder="ngrams").fit(reviews[0][:80], reviews[1][:80])
    return remembering(model, "title", "body")


@pytest.mark.parametrize("text", [["title", "body"], ["Title", 3], ("2", "3")])
def test_columns_are_joined_by_a_blank_line_and_a_row_needs_only_one(write, text):
    table = read_table(write("a.csv", TABLE), text=text)
    assert (table.texts, table.labels) == (JOINED[:3], ["bad", "good", "good"])
    assert table.notices[0] == "Columns: text from 'title' and 'body', label from 'label'."
    assert table.records[0].columns == {"id": "1"}


@given(rows=st.lists(st.tuples(CELLS, CELLS, CELLS), min_size=1, max_size=4))
def test_every_filled_cell_stands_untouched_in_the_order_asked_for(tmp_path_factory, rows):
    path = tmp_path_factory.mktemp("joined") / "a.jsonl"
    path.write_text("".join(json.dumps(dict(zip("abc", row, strict=True))) + "\n" for row in rows))
    expected = ["\n\n".join(cell for cell in row[::-1] if cell and cell.strip()) for row in rows]
    assert read_table(path, text=["c", "b", "a"], labelled=False).texts == expected


def test_human_spans_refer_to_the_joined_text(write):
    row = {"title": "Damp", "body": "A wet bed.", "label": "bad", "rationale": [[8, 11], "damp"]}
    assert read_table(write("a.jsonl", json.dumps(row)), text=["title", "body"]).rationales == [[(8, 11), (0, 4)]]


def test_mistaken_columns_are_refused(write):
    with pytest.raises(InputError, match=r"no column 'summary'.*--text\."):
        read_table(write("a.csv", TABLE), text=["title", "summary"])
    with pytest.raises(InputError, match=r"'label' cannot be used twice. Give --text another"):
        read_table(write("a.csv", TABLE), text=["title", "label"], label="label")


@pytest.mark.parametrize("body", ["body", "text"])
def test_commands_look_for_the_models_columns_first(cli, fitted, write, tmp_path, body):
    folder, out, data = tmp_path / "model", tmp_path / "out.csv", write("a.csv", TABLE.replace("body", body))
    remembering(fitted, "title", body).save(folder)

    def texts(*arguments):
        return [json.loads(line)["text"] for line in cli("explain", folder, *arguments)[1].splitlines()]

    assert texts(data) == JOINED
    assert texts(data, "--text", "title") == ["Damp bed", "Kind host", " ", ""]
    assert cli("explain", folder, data, "--out", out)[0] == 0
    assert texts(out) == texts(out, "--text", "title", "--text", body) == JOINED
    assert texts(write("plain.csv", "text\nA damp bed.\n")) == ["A damp bed."]
    assert "but this table has only 'title'" in cli("explain", folder, write("b.csv", "id,title\n1,A damp bed.\n"))[2]
    labelled = write("c.csv", data.read_text().replace("bad", "negative").replace("good", "positive"))
    for command in ("evaluate", "audit"):
        assert f"text from 'title' and '{body}'" in cli(command, folder, labelled)[2]


@pytest.mark.parametrize("body", ["body", "text"])
def test_batches_and_arrow_tables_are_joined_too(fitted, body):
    model = remembering(fitted, "title", body)
    batch = {"id": [1, 2], "Title": ["Damp bed", None], body: ["It was wet.", "We slept well."]}
    found = model.explain(batch)
    assert list(found["text"]) == JOINED[:3:2]
    assert found.get("input_text") == batch.get("text")
    assert list(model.explain(batch | found)["text"]) == JOINED[:3:2]
    wanted = ReadOptions(usual_text=model.model_.columns, labelled=False)
    roles = Columns("The data set", pd.DataFrame(batch).to_dict("records"), wanted, []).roles
    table = explain_table(model.model_, pa.table(batch), roles, Review.of(model.model_, None))
    assert table.column_names == ["text", "label", "score", "unfamiliar", "rationale", "id"]
    assert table["text"].to_pylist() == JOINED[:3:2]
    with pytest.raises(InputError, match=f"nor all of 'title', '{body}'"):
        model.explain({"title": ["Damp bed"]})
