"""Writing for displaCy, Prodigy and Label Studio, and reading Label Studio's corrections back."""

import html
import io
import json
import re
from xml.etree import ElementTree

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from whyword import InputError, load, read_table
from whyword.io.output import write_csv
from whyword.io.spans.label_studio import labelling_config, write_label_studio
from whyword.io.spans.label_studio_export import annotated_rows
from whyword.io.spans.prodigy import write_prodigy
from whyword.io.tables.records import Row

TEXTS = ["😀😀 The <b>bed</b> was damp.\r\nOur  host was really rude 👎🏽.", " 服务员很好。 Kind staff. ", ""]
AWKWARD = st.lists(st.sampled_from(["rude.", "kind", " ", "  ", "\n", "\xa0", "服务员很好", "👩‍👧", "😀"]), max_size=14)


def region(start, end, quote, **names):
    value = {"start": start, "end": end, "text": quote, "labels": ["evidence"]}
    return {"from_name": "rationale", "to_name": "text", "type": "labels", "value": value} | names


def choice(label):
    return {"from_name": "label", "to_name": "text", "type": "choices", "value": {"choices": [label]}}


def accepted(task):
    return task | {"annotations": [{"result": task["predictions"][0]["result"], "was_cancelled": False}]}


def written(write, estimator, rows):
    stream = io.StringIO()
    write([found.to_dict() for found in estimator.explain(rows)], stream)
    return stream.getvalue()


@pytest.fixture
def export(tmp_path):
    def write(tasks):
        (tmp_path / "export.json").write_text(json.dumps(tasks))
        return tmp_path / "export.json"

    return write


def test_displacy_marks_the_quotes_and_shows_no_markup_of_ours(cli, odd_labels, jsonl, tmp_path):
    from spacy import displacy

    odd_labels.save(tmp_path / "model")
    lines = cli("explain", tmp_path / "model", jsonl({"text": text} for text in TEXTS), "--as", "displacy")[1]
    page = displacy.render(list(map(json.loads, lines.splitlines())), style="ent", manual=True)
    marks = re.findall(r"<mark[^>]*>\s*(.*?)\s*<span[^>]*>(.*?)</span>", page, re.DOTALL)
    expected = [(span.text, found.label) for found in odd_labels.explain(TEXTS) for span in found.rationale]
    assert [tuple(map(html.unescape, mark)) for mark in marks] == expected
    assert "&lt;img" in page
    assert not re.search("<img|<b>", page)


@given(AWKWARD.map("".join))
def test_prodigy_tokens_spell_the_text_and_carry_the_spans(model, text):
    task = json.loads(written(write_prodigy, model, [text]))
    tokens = task["tokens"]
    assert "".join(token["text"] + " " * token["ws"] for token in tokens) == task["text"] == text
    assert [(t["id"], t["text"]) for t in tokens] == [(n, text[t["start"] : t["end"]]) for n, t in enumerate(tokens)]
    (found,) = model.explain([text])
    for span, quote in zip(task["spans"], found.rationale, strict=True):
        by_token = tokens[span["token_start"]]["start"], tokens[span["token_end"]]["end"]
        assert by_token == (span["start"], span["end"]) == (quote.start, quote.end)
        assert span["label"] == found.label


def test_prodigy_keeps_the_users_columns(cli, model_folder, jsonl):
    data = jsonl([{"text": TEXTS[0], "label": "negative", "id": 7}])
    meta = json.loads(cli("explain", model_folder, data, "--as", "prodigy")[1])["meta"]
    assert (meta["id"], meta["true_label"]) == (7, "negative")


def test_label_studio_predictions_fit_their_config(odd_labels, pair_regressor):
    for estimator, rows in ((odd_labels, TEXTS), (pair_regressor, [(TEXTS[0], TEXTS[1])])):
        tags = {
            tag.get("name"): tag
            for tag in ElementTree.fromstring(
                labelling_config(estimator.model_.decider.target.choices, estimator.model_.reader.task.parts)
            )
        }
        for task in json.loads(written(write_label_studio, estimator, rows)):
            results = task["predictions"][0]["result"]
            assert len({result["id"] for result in results}) == len(results)
            for result in results:
                control, value = tags[result["from_name"]], result["value"]
                assert (control.tag.lower(), control.get("toName")) == (result["type"], result["to_name"])
                text = task["data"][tags[result["to_name"]].get("value").removeprefix("$")]
                if result["type"] != "number":
                    assert set(value[result["type"]]) <= {tag.get("alias", tag.get("value")) for tag in control}
                    assert not any("$" in tag.get("value") for tag in control)
                if result["type"] == "labels":
                    assert text[value["start"] : value["end"]] == value["text"]


def test_accepted_pairs_come_back_as_they_went(pair_regressor, export):
    rows = [(TEXTS[0], TEXTS[1])]
    tasks = json.loads(written(write_label_studio, pair_regressor, rows))
    (record,), (found,) = (
        read_table(export(list(map(accepted, tasks))), regression=True).records,
        pair_regressor.explain(rows),
    )
    assert (record.text, record.label) == (rows[0], found.label)
    assert record.rationale == [(span.start, span.end) for span in found.rationale]
    assert record.rationale_pair == [(span.start, span.end) for span in found.rationale_pair]


def test_corrections_reach_evaluate_and_supervise(cli, model, model_folder, unseen, jsonl, export, tmp_path):
    texts, labels, spans = (column[:40] for column in unseen)
    data = jsonl({"text": text, "label": labels[0]} for text in texts)  # The review corrects these labels too.
    assert cli("explain", model_folder, data, "--as", "label-studio", "--out", tmp_path / "tasks.json")[0] == 0
    assert cli("label-studio-config", model_folder)[1].strip() == labelling_config(["happy", "unhappy"], 1)
    tasks = json.loads((tmp_path / "tasks.json").read_text())
    for task, text, label, own in zip(tasks, texts, labels, spans, strict=True):
        task["annotations"] = [{"result": [choice(label), *(region(a, b, text[a:b]) for a, b in own)]}]
    flat = [
        task["data"] | {"label": label, "rationale": [r["value"] for r in task["annotations"][0]["result"][1:]]}
        for task, label in zip(tasks, labels, strict=True)
    ]
    for content in (flat, tasks):  # JSON-MIN and JSON
        figures = json.loads(cli("evaluate", model_folder, export(content), "--json")[1])
        expected = model.evaluate(texts, labels, rationales=spans)
        assert (figures["accuracy"], figures["f1"]) == (expected["accuracy"], expected["f1"])
    tiny = ["--vectors", "corpus", "--steps", 4, "--hidden", 8]
    assert cli("train", export(tasks), "--supervise", "--out", tmp_path / "new", *tiny)[0] == 0
    assert load(tmp_path / "new").supervise


@given(AWKWARD.map("".join), AWKWARD.map("".join), st.booleans())
@example("", " ", True)
def test_both_ways_of_counting_give_pythons_offsets(before, after, utf16):
    quote = "so\nrude 👎"
    size = (lambda text: len(text.encode("utf-16-le")) // 2) if utf16 else len
    result = [region(size(before), size(before + quote), quote.replace("\n", "\\n"))]
    task = {"data": {"text": before + quote + after}, "annotations": [{"result": result}]}
    ((_, row, _),) = annotated_rows([Row("here", task)], [])
    assert row["rationale"] == [[len(before), len(before + quote)]]


def test_only_peoples_final_word_counts(export):
    def task(*annotations):
        guess = [{"result": [choice("guess"), region(0, 4, "Kind")]}]
        return {"data": {"text": "Kind staff."}, "annotations": list(annotations), "predictions": guess}

    def said(label, **fields):
        return {"result": [choice(label), region(5, 10, "staff")]} | fields

    tasks = [
        task(),
        task(said("skipped", was_cancelled=True)),
        task(said("late", updated_at="2025-02-01T00:00:00Z"), said("early", updated_at="2025-01-01T00:00:00Z")),
        task(said("truth", ground_truth=True), said("late", updated_at="2025-02-01T00:00:00Z")),
    ]
    table = read_table(export(tasks))
    assert (table.labels, table.rationales) == (["late", "truth"], [[(5, 10)]] * 2)
    assert any("Set aside 2 rows" in notice for notice in table.notices)


def test_a_project_with_its_own_names_is_read(export):
    result = [choice("good") | {"from_name": "mood"}, region(4, 14, "staff were", from_name="label", to_name="shown")]
    table = read_table(export([{"data": {"review": "The staff were kind"}, "annotations": [{"result": result}]}]))
    assert (table.texts, table.labels, table.rationales) == (["The staff were kind"], ["good"], [[(4, 14)]])


@pytest.mark.parametrize(("result", "message"), [(region(0, 4, "rude"), "Mark it again"), ({"value": 3}, "malformed")])
def test_a_broken_task_is_named(export, result, message):
    with pytest.raises(InputError, match=f"record 1.*{message}"):
        read_table(export([{"data": {"text": "Kind staff."}, "annotations": [{"result": [result]}]}]))


def flat(task, annotation=None, **fields):
    """A row of a JSON-MIN export."""
    made = {"annotator": annotation or "", "annotation_id": annotation, "lead_time": 1.5}
    return {"text": "Kind\nstaff.", "id": task} | fields | made | {"updated_at": f"2025-01-0{annotation or 1}"}


@pytest.mark.parametrize("question", ["label", "mood"])
@pytest.mark.parametrize("writer", [json.dump, write_csv])
def test_a_flat_export_gives_one_row_a_task(tmp_path, question, writer):
    spans = [region(0, 10, "Kind\\nstaff")["value"]]
    rows = [
        flat(1, 2, input_label="bad", rationale=spans, **{question: "good"}),
        flat(1, 1, input_label="bad", **{question: "bad"}),
        flat(2, input_label="bad", input_rationale=[[0, 4]]),
        flat(3),
    ]
    with open(tmp_path / "export", "w", encoding="utf-8", newline="") as file:
        writer(rows, file)
    table = read_table(tmp_path / "export")
    assert (table.labels, table.rationales) == (["good", "bad"], [[(0, 10)], [(0, 4)]])


def test_a_flat_export_of_other_questions(export):
    assert read_table(export([flat(1, 1, label=[{"number": 2.5}])]), regression=True).labels == [2.5]
    assert read_table(export([flat(1, 1, input_label="old", topic=[{"taxonomy": [["new"]]}])])).labels == ["new"]
    assert read_table(export([flat(1, 1, sentiment="good", label=[region(0, 4, "Kind")["value"]])])).labels == ["good"]
    rows = [flat(1, 1, tags={"choices": ["a", "b"]}), flat(2, 2, tags="a"), flat(3, 3), flat(4)]
    assert read_table(export(rows)).labels == [["a", "b"], ["a"], []]


def reviewed(*results):
    return {"data": {"text": "Kind staff.", "input_label": "old"}, "annotations": [{"result": list(results)}]}


@pytest.mark.parametrize(
    ("kind", "value", "label"),
    [("taxonomy", {"taxonomy": [["staff", "kind"]]}, "staff / kind"), ("textarea", {"text": ["new"]}, "new")],
)
def test_any_kind_of_correction_replaces_the_old_label(export, kind, value, label):
    assert read_table(export([reviewed(choice("") | {"type": kind, "value": value})])).labels == [label]


def test_multiple_choices_and_several_questions(export):
    marked = region(0, 4, "Kind")
    marked["value"]["labels"] = ["a"]
    both = choice("") | {"value": {"choices": ["a", "b"]}}
    table = read_table(export([reviewed(both, marked), reviewed(choice("b")), reviewed()]))
    assert (table.labels, table.rationales[0]) == ([["a", "b"], ["b"], []], {"a": [(0, 4)]})
    staff, food = (choice("good") | {"from_name": name} for name in ("staff", "food"))
    table = read_table(export([reviewed(staff, food), reviewed(food)]), label=["staff", "food"])
    assert table.labels == [{"staff": "good", "food": "good"}, {"food": "good"}]


def test_the_number_field_sets_no_step():
    assert ElementTree.fromstring(labelling_config(None, 1)).find("Number").get("step") is None
