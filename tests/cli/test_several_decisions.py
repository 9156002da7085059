"""Several labels, several aspects and a background, through the commands and in every kind of output."""

import csv
import html
import io
import json
import re
from xml.etree import ElementTree

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from whyword import InputError, RationaleClassifier, load, read_table
from whyword.data.columnar import explain_table
from whyword.io.decisions import Questions
from whyword.io.output import write_csv
from whyword.io.spans.label_studio_names import aspect_control, aspect_of
from whyword.model.review import Review
from whyword.sample import hotel_findings
from whyword.train.baseline import baseline_quality

NAMES = {"staff": "=staff", "room": "<b>room</b> $5", "food": "rating", "place": "evidence"}  # Each means something.
ROWS = [
    {
        "text": row["text"],
        "aspects": {NAMES[name]: own for name, own in row["aspects"].items()},
        "labels": sorted(NAMES[name] for name in row["aspects"]),
        "rationales": {NAMES[name]: own for name, own in row["rationales"].items()},
    }
    for row in hotel_findings(260, seed=2)
]
TRAINING, UNSEEN = ROWS[:220], ROWS[220:]
TINY = ("--vectors", "corpus", "--steps", 8, "--hidden", 16)


def column(rows, key):
    return [row[key] for row in rows]


def records(lines):
    return list(map(json.loads, lines.splitlines()))


def jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def table(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
    return path


def cells(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def name_of(decision):
    return decision.label if decision.aspect is None else decision.aspect


@pytest.fixture(scope="module", params=["labels", "aspects"])
def kind(request):
    return request.param


@pytest.fixture(scope="module")
def fitted(kind, tiny):
    return RationaleClassifier(**tiny).fit(column(TRAINING, "text"), column(TRAINING, kind))


@pytest.fixture(scope="module")
def folder(fitted, tmp_path_factory):
    fitted.save(place := tmp_path_factory.mktemp("several") / "model")
    return place


@pytest.fixture(scope="module")
def found(fitted):
    explained = fitted.explain(column(UNSEEN, "text"))
    assert {0, 1, 2} <= {len(own.decisions) for own in explained}
    return explained


@pytest.fixture
def data(kind, tmp_path):
    rows = ({key: row[key] for key in ("text", kind, "rationales")} | {"found": "mine"} for row in UNSEEN)
    return jsonl(tmp_path / "data.jsonl", rows)


def test_json_lines_hold_the_decisions_and_all_recomputes_every_score(cli, fitted, folder, data, kind, found):
    plain = records(cli("explain", folder, data)[1])
    assert column(plain, "decisions") == [own.to_dict()["decisions"] for own in found]
    assert column(plain, f"true_{kind}") == column(UNSEEN, kind)
    whole = records(cli("explain", folder, data, "--all", "--scores", "--accuracy", 0.5)[1])
    for record, values in zip(whole, fitted.model_.verify(whole), strict=True):
        assert list(record)[:5] == ["text", "unfamiliar", "review_reason", "review", "decisions"]
        assert list(record["probabilities"].values()) == pytest.approx(values, abs=1e-6)
        sizes = {name: len(scores) for name, scores in record["word_scores"].items()}
        assert sizes == dict.fromkeys(NAMES.values(), len(record["text"].split()))


@pytest.mark.parametrize("more", [[], ["--all"]])
def test_csv_has_columns_to_filter_that_never_become_truth(cli, folder, data, kind, found, tmp_path, more):
    out = tmp_path / "out.csv"
    for _ in range(2):  # The second run replaces the first one's file.
        assert cli("explain", folder, data, "--out", out, *more)[0] == 0
    part = "found" if kind == "labels" else "label"
    for row, own in zip(cells(out), found, strict=True):
        staff = next((one for one in own.decisions if name_of(one) == "=staff"), None)
        answer, score, quotes = (row[f"'=staff: {name}"] for name in (part, "score", "quotes"))
        if staff is None:
            assert (answer, bool(score), bool(quotes)) == ("no" * (kind == "labels"), bool(more), bool(more))
        else:
            assert (answer, float(score)) == ("yes" if kind == "labels" else staff.label, pytest.approx(staff.score))
            assert quotes == " … ".join(span.text for span in staff.rationale)
        assert (len(re.findall("[^;]+", row["found"])), row["input_found"]) == (len(own.decisions), "mine")
    for options in ({}, {"label": "found"}, {"label": [f"{name}: {part}" for name in NAMES.values()]}):
        back = read_table(out, **options)
        assert back.labels == column(UNSEEN, kind)
        assert back.records[0].columns.keys() == {"decisions", "input_found", "input_unfamiliar"}
    bare = jsonl(tmp_path / "bare.jsonl", column(UNSEEN, "text"))
    assert cli("explain", folder, bare, "--out", out)[0] == 0
    assert "predictions" in cli("evaluate", folder, out)[2]


def test_checked_columns_can_be_renamed_and_learned(cli, folder, data, kind, found, tmp_path):
    cli("explain", folder, data, "--out", out := tmp_path / "out.csv")
    renamed = [{re.sub(": (found|label)$", "", key): cell for key, cell in row.items()} for row in cells(out)]
    back = read_table(table(tmp_path / "checked.csv", renamed), label=sorted(NAMES.values()))
    assert back.labels == [own.answer for own in found]


def test_a_csv_without_rows_has_its_header_and_may_be_replaced(cli, folder, tmp_path):
    (empty := tmp_path / "empty.csv").write_text("text,label\n")
    out = tmp_path / "out.csv"
    for _ in range(2):
        assert cli("explain", folder, empty, "--out", out)[0] == 0
    assert out.read_text(encoding="utf-8-sig").count(": quotes") == len(NAMES)


def test_a_quote_is_never_a_formula():
    decision = {"label": "a", "score": 0.9, "rationale": [{"start": 0, "end": 4, "text": "=1+1"}]}
    write_csv([{"text": "=1+1", "decisions": [decision]}], stream := io.StringIO(), Questions(["a"]))
    assert stream.getvalue().splitlines()[1].startswith("'=1+1,a,yes,0.9,'=1+1,")


def flat(number, task, annotated):
    """A row of JSON-MIN, in which a single choice is a bare string."""
    row = task["data"] | dict.fromkeys(("annotation_id", "annotator", "lead_time"), 1 if annotated else None)
    for result in task["predictions"][0]["result"] * annotated:
        name, value = result["from_name"], result["value"]
        if result["type"] == "labels":
            row.setdefault(name, []).append(value)
        else:
            row[name] = value["choices"][0] if len(value["choices"]) == 1 else value
    return row | {"id": number}


@pytest.mark.parametrize("export", ["json", "json-min", "csv"])
def test_label_studio_gives_back_what_was_accepted_and_else_the_users_own(cli, folder, data, kind, found, export):
    tasks, path = json.loads(cli("explain", folder, data, "--as", "label-studio", "--all")[1]), data.with_name("export")
    if export == "json":
        rows = [task | {"annotations": task["predictions"] * (n < 30)} for n, task in enumerate(tasks)]
    else:
        rows = [flat(n, task, n < 30) for n, task in enumerate(tasks)]
    if export == "csv":
        names = dict.fromkeys(key for row in rows for key in row)
        written = ({k: json.dumps(v) if isinstance(v, list | dict) else v for k, v in row.items()} for row in rows)
        table(path, [names | row for row in written])
    else:
        path.write_text(json.dumps(rows))
    back = read_table(path)
    assert back.labels == [own.answer for own in found[:30]] + column(UNSEEN[30:], kind)
    ours = [{name_of(one): [[s.start, s.end] for s in one.rationale] for one in own.decisions} for own in found[:30]]
    assert json.loads(json.dumps(back.rationales)) == ours + column(UNSEEN[30:], "rationales")


def test_label_studio_predictions_fit_their_config(cli, folder, data):
    config = cli("label-studio-config", folder)[1]
    offered = {
        tag.get("name"): {own.get("alias", own.get("value")) for own in tag} for tag in ElementTree.fromstring(config)
    }
    assert re.findall(r'(?:value|name)="[^"]*\$[^"]*"', config) == ['value="$text"']
    for task in json.loads(cli("explain", folder, data, "--as", "label-studio")[1]):
        for result in task["predictions"][0]["result"]:
            assert set(result["value"][result["type"]]) <= offered[result["from_name"]]


def test_earlier_predictions_never_come_back_from_label_studio_as_truth(cli, folder, tmp_path):
    earlier = jsonl(tmp_path / "earlier.jsonl", [{"text": "Kind staff.", "label": "a", "score": 0.9, "rationale": []}])
    (tasks := tmp_path / "tasks.json").write_text(cli("explain", folder, earlier, "--as", "label-studio")[1])
    assert read_table(tasks, labelled=False).labels == [None]


@given(st.text("a_é服 %25.$@😀\n"))
def test_an_aspects_name_survives_as_the_name_of_a_control(name):
    assert aspect_of(aspect_control(name)) == name


def test_prodigy_tasks_are_truth_only_once_answered(cli, folder, data, found, tmp_path):
    out = tmp_path / "tasks.jsonl"
    for _ in range(2):
        assert cli("explain", folder, data, "--as", "prodigy", "--out", out)[0] == 0
    tasks = records(out.read_text())
    for task, own in zip(tasks, found, strict=True):
        tokens = task["tokens"]
        spans = {(tokens[s["token_start"]]["start"], tokens[s["token_end"]]["end"], s["label"]) for s in task["spans"]}
        assert spans == {(s.start, s.end, name_of(one)) for one in own.decisions for s in one.rationale}
    answered = jsonl(tmp_path / "answered.jsonl", (task | {"answer": "accept"} for task in tasks))
    assert read_table(answered).labels == [own.answer for own in found]
    with pytest.raises(InputError, match="no row with both"):
        read_table(out)


def test_displacy_draws_the_quotes_as_spans(cli, folder, data, found, tmp_path):
    from spacy import displacy

    out = tmp_path / "lines.jsonl"
    for _ in range(2):
        assert cli("explain", folder, data, "--as", "displacy", "--out", out)[0] == 0
    lines = records(out.read_text())
    for line, own in zip(lines, found, strict=True):
        quoted = ["".join(line["tokens"][span["start_token"] : span["end_token"]]) for span in line["spans"]]
        assert sorted(quoted) == sorted(s.text.replace(" ", "") for one in own.decisions for s in one.rationale)
    page = displacy.render(lines, style="span", manual=True)
    assert html.escape(NAMES["room"]) in page
    assert "<b>" not in page


def test_what_needs_one_label_says_so(cli, folder, data, kind, tmp_path):
    sheets = ("--out", tmp_path / "sheet.csv", "--key", tmp_path / "key.json")
    for command in (("explain", folder, data, "--as", "eraser"), ("study", "write", data, folder, folder, *sheets)):
        status, out, message = cli(*command)
        assert (status, out) == (2, "")
        assert f"several {kind}" in message
    assert "column for each" in cli("evaluate", folder, data, "--label", "a", "--label", "b")[2]


def test_evaluate_and_the_card_give_each_labels_figures(cli, fitted, folder, data, kind):
    figures = json.loads(cli("evaluate", folder, data, "--json")[1])
    spans = column(UNSEEN, "rationales")
    assert figures == fitted.evaluate(column(UNSEEN, "text"), column(UNSEEN, kind), rationales=spans)
    shown, card = cli("evaluate", folder, data)[1], (folder / "README.md").read_text()
    assert re.search(rf"^micro_f1 +{figures['micro_f1']:.1%}", shown, re.MULTILINE)
    assert f"{figures['decisions']:.2f} decisions" in shown
    assert all(name in shown and f"| {name} |" in html.unescape(card) for name in figures["by_class"])
    assert "Micro-F1 from the rationale" in card
    assert "<b>" not in card


def test_the_baseline_is_in_micro_f1(fitted, kind):
    """It learns the true labels, and is graded against those of half the rows, and none for the others."""
    texts, truths = column(TRAINING, "text"), column(TRAINING, kind)
    halved = truths[:110] + [type(truths[0])()] * 110
    kept, total = sum(map(len, halved)), sum(map(len, truths))
    quality = baseline_quality(fitted.model_, texts, truths, texts, halved)
    assert quality == pytest.approx(2 * kept / (kept + total), abs=0.03)


def test_columns_are_typed_even_when_nothing_is_found_and_keep_the_truth(fitted, kind, found, tmp_path):
    from datasets import Dataset

    rows = [{"text": "", kind: type(UNSEEN[0][kind])(), "rationales": {}}, *UNSEEN]
    theirs = pa.table({key: column(rows, key) for key in ("text", kind, "rationales")})
    mapped = Dataset(theirs).map(fitted.explain, batched=True, batch_size=1, new_fingerprint="explained").data.table
    roles, review = {"text": "text", "label": kind, "rationales": "rationales"}, Review.of(fitted.model_, None)
    for ours in (mapped, explain_table(fitted.model_, theirs, roles, review)):
        quotes = [[(one["label"], one["rationale"]) for one in own] for own in ours["decisions"].to_pylist()]
        assert quotes[1:] == [[(d.label, d.to_dict()["rationale"]) for d in own.decisions] for own in found]
        assert explain_table(fitted.model_, theirs[:1], roles, review)["decisions"].type == ours["decisions"].type
        pq.write_table(ours, tmp_path / "out.parquet")
        back = read_table(tmp_path / "out.parquet")
        assert back.labels == column(UNSEEN, kind)
        assert json.loads(json.dumps(back.rationales)) == column(UNSEEN, "rationales")
    (everything,) = pa.array(fitted.explain({"text": [""]}, all=True)["decisions"]).to_pylist()
    assert column(everything, "found") == [False] * len(NAMES)


def test_training_reads_dev_as_it_read_the_table(cli, tmp_path):
    """Alone, the dev file's yes and no would be ticks."""
    words = {"good": "yes", "bad": "no"}
    rows = [
        {"text": row["text"]} | {key: words.get(row["aspects"].get(NAMES[key]), "") for key in ("staff", "food")}
        for row in ROWS
    ]
    rows[0]["food"] = rows[1]["food"] = "partly"
    data, dev = table(tmp_path / "data.csv", rows[:220]), table(tmp_path / "dev.csv", rows[220:])
    labels = ("--label", "staff", "--label", "food")
    status, summary, _ = cli("train", data, "--dev", dev, *labels, "--out", tmp_path / "model", *TINY)
    assert status == 0
    assert all(part in summary for part in ("micro-F1 of a TF-IDF baseline", "staff: no", "each thing found", "[["))
    figures = json.loads(cli("evaluate", tmp_path / "model", dev, *labels, "--json")[1])
    assert figures["by_class"]["staff: no"]["count"] == column(rows[220:], "staff").count("no")
    assert "Repeat --label" in cli("evaluate", tmp_path / "model", dev, "--label", "staff")[2]


def test_training_takes_joined_labels_with_their_spans(cli, tmp_path):
    rows = [{"text": r["text"], "tags": "#".join(r["labels"]), "rationales": json.dumps(r["rationales"])} for r in ROWS]
    data = table(tmp_path / "data.csv", rows[:120])
    reading = ("--label", "tags", "--label-separator", "#")
    assert cli("train", data, *reading, "--supervise", "--out", tmp_path / "model", *TINY)[0] == 0
    assert load(tmp_path / "model").classes_.tolist() == sorted(NAMES.values())


def test_a_background_is_typed_as_text_and_has_no_spans_in_any_format(cli, tmp_path):
    data = jsonl(tmp_path / "data.jsonl", ({"text": r["text"], "label": "=staff" in r["labels"]} for r in TRAINING))
    model = tmp_path / "model"
    assert cli("train", data, "--background", "0", "--out", model, *TINY)[0] == 0
    assert load(model).background is False
    quoted = column(records(cli("explain", model, data)[1]), "label")
    assert set(quoted) == {False, True}
    for name, key in (("jsonl", "rationale"), ("prodigy", "spans"), ("displacy", "ents")):
        assert list(map(bool, column(records(cli("explain", model, data, "--as", name)[1]), key))) == quoted
    tasks = json.loads(cli("explain", model, data, "--as", "label-studio")[1])
    assert [len(task["predictions"][0]["result"]) > 1 for task in tasks] == quoted
    assert all(column(records(cli("explain", model, data, "--all")[1]), "rationale"))
    for name, key in (("prodigy", "spans"), ("displacy", "ents")):
        assert list(map(bool, column(records(cli("explain", model, data, "--all", "--as", name)[1]), key))) == quoted
    assert [not own for own in column(records(cli("explain", model, data)[1]), "closest")] == quoted
    assert cli("explain", model, data, "--as", "csv")[1].splitlines()[0].endswith(",true_label,closest")
    out = tmp_path / "out.csv"
    assert cli("explain", model, data, "--out", out)[0] == 0
    assert read_table(out).labels == [str(label).lower() for label in read_table(data).labels]
