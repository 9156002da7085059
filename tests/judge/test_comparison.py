"""An old model against a new one."""

import io
import json

import numpy as np
import pytest

from whyword import InputError, RationaleClassifier, RationaleRegressor
from whyword.sample import hotel_findings

QUICK = {"vectors": "corpus", "encoder": "ngrams"}


@pytest.fixture(scope="module")
def poor(reviews):
    """It learned from few rows, and has a class that `model` lacks."""
    labels = [label if row % 3 else "other" for row, label in enumerate(reviews[1][:30])]
    return RationaleClassifier(**QUICK).fit(reviews[0][:30], labels)


def test_changes_gains_and_the_interval_follow_from_the_two_models_decisions(model, poor, unseen):
    texts, truths = unseen[0], np.array(unseen[1])
    old, new = poor.predict(texts), model.predict(texts)
    own = model.evaluate(texts, truths, against=poor, aopc=False)["against"]
    assert [change["row"] for change in own["changes"]] == np.flatnonzero(old != new).tolist()
    assert sum(move["count"] for move in own["moves"]) == own["changed"] == (old != new).sum()
    gains = (new == truths).astype(int) - (old == truths)
    assert (own["fixed"], own["broken"], own["verdict"]) == ((gains > 0).sum(), (gains < 0).sum(), "better")
    error = 1.96 * gains.std() / np.sqrt(len(gains))
    assert own["interval"] == pytest.approx([gains.mean() - error, gains.mean() + error], abs=0.012)
    for name, figures in own["by_class"].items():
        assert figures["gained"] - figures["lost"] == gains[truths == name].sum()
        assert (figures["old_rows"], figures["new_rows"]) == ((old == name).sum(), (new == name).sum())
    assert own["changes"][0]["old"] == poor.explain([texts[own["changes"][0]["row"]]])[0].to_dict()

    bare = model.evaluate(texts, against=poor)["against"]
    assert (bare["moves"], bare["verdict"], bare["changes"][0]["outcome"]) == (own["moves"], None, None)
    same = poor.evaluate(texts, truths, against=poor, aopc=False)["against"]
    assert (same["changed"], same["interval"], same["verdict"]) == (0, [0, 0], "unclear")


def test_labels_and_numbers_are_compared_in_their_own_measures_and_not_with_each_other():
    rows = hotel_findings(300, seed=4)
    texts, labels = [row["text"] for row in rows], [list(row["aspects"]) for row in rows]
    models = []
    for kind, truths, measure in (
        (RationaleClassifier, labels, "micro_f1"),
        (RationaleRegressor, [float(len(own)) for own in labels], "mae"),
    ):
        old, new = kind(**QUICK).fit(texts[:40], truths[40:80]), kind(**QUICK).fit(texts[:200], truths[:200])
        figures = new.evaluate(texts[200:], truths[200:], against=old)
        own = json.loads(json.dumps(figures["against"]))
        assert (own["measure"], own["new"], own["verdict"]) == (measure, pytest.approx(figures[measure]), "better")
        models.append(new)
    with pytest.raises(InputError, match="several labels for each text, and the old one a number"):
        models[0].evaluate(texts, against=models[1])
    with pytest.raises(InputError, match="Give a whyword model"):
        models[0].evaluate(texts, against="old")


def test_the_command_reports_and_fails_only_a_clearly_worse_model(
    cli, model_folder, poor, unseen, tmp_path, monkeypatch
):
    worse, data, bare, page = (tmp_path / name for name in ("poor", "data.jsonl", "bare.jsonl", "changes.html"))
    poor.save(worse)
    rows = [{"text": f"{text} <script>", "label": label} for text, label in zip(*unseen[:2], strict=True)][:80]
    data.write_text("".join(json.dumps(row) + "\n" for row in rows))
    bare.write_text("".join(json.dumps({"text": row["text"]}) + "\n" for row in rows))
    status, shown, _ = cli("evaluate", worse, data, "--against", model_folder, "--fail-if-worse", "--out", page)
    assert (status, "clearly worse" in shown, "&lt;script&gt;" in page.read_text()) == (3, True, True)
    assert cli("evaluate", worse, data, "--against", model_folder)[0] == 0
    assert cli("evaluate", worse, data, "--against", worse, "--fail-if-worse")[0] == 0

    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(bare.read_bytes())))
    for source in (bare, "-"):
        own = json.loads(cli("evaluate", worse, source, "--against", model_folder, "--json")[1])["against"]
        assert (own["rows"], own["changed"] > 0, own["verdict"]) == (80, True, None)
    data.write_text(data.read_text().replace(rows[0]["label"], "typo", 1))
    for arguments, said in (
        ((bare, "--against", worse, "--fail-if-worse"), "Without labels"),
        ((data, "--against", worse), "typo"),
        ((data, "--fail-if-worse"), "--against"),
        ((data, "--against", worse, "--out", data), "also the input"),
        ((data, "--against", worse, "--out", tmp_path / "changes.csv"), "end the name of --out in .html"),
    ):
        status, _, error = cli("evaluate", model_folder, *arguments)
        assert (status not in (0, 3), said in error) == (True, True)
