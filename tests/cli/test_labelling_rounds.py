"""From a partly labelled table to `--next`, and back into the table."""

import json

import pandas as pd
import pytest

from whyword import InputError, read_table


@pytest.fixture
def rounds(cli, model_folder, unseen, tmp_path):
    """The table, of which the first 30 rows have a label, and the ten rows to label next, with their labels typed."""

    def make(text="text", label="label"):
        texts, labels = unseen[0][:60], unseen[1][:60]
        table = pd.DataFrame({text: texts, label: labels[:30] + [None] * 30})
        table.to_csv(tmp_path / "table.csv", index=False)
        assert (
            cli("explain", model_folder, tmp_path / "table.csv", "--next", 10, "--out", tmp_path / "next.csv")[0] == 0
        )
        picked = pd.read_csv(tmp_path / "next.csv")
        assert set(picked.text) <= set(texts[30:])
        return table[:30], picked.assign(true_label="typed")

    return make


APPENDED = {
    "csv": lambda *parts: pd.concat(parts).to_csv(index=False),
    "shuffled": lambda *parts: pd.concat(parts).sample(frac=1, random_state=0).to_csv(index=False),
    "json": lambda *parts: "".join(part.to_json(orient="records", lines=True) for part in parts),
    "cat": lambda *parts: "\ufeff".join(part.to_csv(index=False) for part in parts),
}


@pytest.mark.parametrize(("text", "label"), [("text", "label"), ("comment", "team")])
def test_appended_rows_join_the_table(rounds, tmp_path, text, label):
    table, picked = rounds(text, label)
    for appended in APPENDED.values():
        for copies, options in ((1, {}), (1, {"text": text, "label": label}), (40, {})):
            (tmp_path / "both").write_text(appended(pd.concat([table] * copies), picked), "utf-8")
            found = read_table(tmp_path / "both", **options)
            assert sorted(found.labels) == sorted([*table[label]] * copies + ["typed"] * 10)
            assert not any(found.rationales)


def test_our_guesses_never_become_labels_or_our_quotes_spans(rounds, tmp_path):
    table, picked = rounds()
    path, table = tmp_path / "both.csv", table.assign(rationale=json.dumps([[0, 3]]))
    picked.loc[:3, "true_label"] = None
    picked.loc[:0, "rationale"] = None
    path.write_text(APPENDED["csv"](table, picked), "utf-8")
    found = read_table(path)
    assert (found.labels, found.rationales) == ([*table.label, *["typed"] * 6], [[(0, 3)]] * 30 + [None] * 6)
    picked.drop(columns="true_label").rename(columns={"label": "true_label"}).to_csv(path, index=False)
    assert read_table(path).rationales == [None] * 10
    path.write_text(
        table[["text", "label"]].to_csv(index=False) + picked[1:].to_csv(index=False, header=False), "utf-8"
    )
    with pytest.raises(InputError, match=r"line 32: .*its own header"):
        read_table(path)


def test_a_score_and_spans_of_the_users_own_are_not_our_output(tmp_path):
    rows = [{"text": "So kind.", "label": "a", "score": 1, "rationale": own} for own in ([], [], [[0, 2]])]
    (tmp_path / "a.json").write_text(json.dumps(rows))
    assert read_table(tmp_path / "a.json").labels == ["a"] * 3


def test_train_says_what_it_understood_before_it_starts(cli, unseen, tmp_path, monkeypatch):
    def stop(*_, **__):
        raise InputError("Training would start.")

    monkeypatch.setattr("whyword.train.job.split", stop)
    pd.DataFrame({"text": unseen[0][:40], "label": ["a", "b", "a", None] * 10}).to_csv(tmp_path / "a.csv", index=False)
    said = cli("train", tmp_path / "a.csv", "--out", tmp_path / "model")[2]
    assert all(part in said for part in ("2 classes", "'a' (20), 'b' (10)", "no label: 10", "Training would start"))
