"""Texts, labels and weights in the forms in which Python programs hold them."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import torch
from datasets import Dataset

from whyword import InputError, audit
from whyword.data import checks
from whyword.data.dataset import prepare
from whyword.data.label_forms import labels_for
from whyword.model.targets import Classes, Number
from whyword.settings import Settings

TEXTS = [f"text {number}" for number in range(20)]
CODES = [0, 1] * 10
NAMES = ["happy", "sad"] * 10


def prepared(texts, labels, **options):
    given = {"dev": None, "groups": None, "rationales": None, "kind": Classes} | options
    return prepare(texts, labels, settings=Settings(), seed=0, **given)


def forms(name, values):
    whole = {"id": range(20), "text": TEXTS, "label": CODES}
    yield from (pd.Series(values), np.array(values), np.array(values)[:, None], iter(values))
    yield from ([[value] for value in values], [(value,) for value in values])
    yield from (pa.array(values), pa.chunked_array([values]), list(pa.array(values)))
    for table in (pd.DataFrame, pa.table, Dataset.from_dict):
        yield from (table({"mine": values}), table(whole), table({"text": TEXTS, "label": CODES}), table(whole)[name])


def test_every_form_of_texts_and_labels_gives_plain_values():
    for texts in forms("text", TEXTS):
        assert repr(checks.as_rows(texts)) == repr(TEXTS)
    tensor, formatted = torch.tensor(CODES), Dataset.from_dict({"label": CODES}).with_format("torch")
    for labels in (*forms("label", CODES), tensor, tensor[:, None], list(tensor), formatted, formatted["label"]):
        assert repr(checks.as_label_column(labels, 20)) == repr(CODES)


@pytest.mark.parametrize("table", [pd.DataFrame, pa.table, Dataset.from_dict])
def test_tables_give_pairs_or_name_their_columns(table):
    pairs = list(zip(TEXTS, TEXTS[::-1], strict=True))
    assert checks.as_rows(table({"text": TEXTS, "reply": TEXTS[::-1]})) == pairs
    assert checks.as_rows(table({"text_pair": TEXTS[::-1], "label": CODES, "text": TEXTS})) == pairs
    unnamed = table({"id": CODES, "review": TEXTS, "mood": NAMES})
    for texts, labels in ((unnamed, CODES), (TEXTS, unnamed)):
        with pytest.raises(InputError, match=r"'id', 'review', 'mood'\. Give the column"):
            prepared(texts, labels)


def test_a_model_takes_a_data_set(model, unseen):
    texts, labels = unseen[0][:9], unseen[1][:9]
    assert list(model.predict(Dataset.from_dict({"review": texts}))) == list(model.predict(texts))
    whole = Dataset.from_dict({"text": texts, "label": labels})
    assert model.evaluate(whole, whole, aopc=False) == model.evaluate(texts, labels, aopc=False)


def test_the_label_is_never_read_as_a_text():
    frame = pd.DataFrame({"text": TEXTS, "label": NAMES})
    assert prepared(frame, frame.label) == prepared(TEXTS, NAMES)
    renamed = frame.set_axis(["review", "mood"], axis=1)
    for texts in (renamed, renamed[["mood", "review"]], frame.to_numpy(), list(zip(TEXTS, CODES, strict=True))):
        for labels in (NAMES, CODES):
            with pytest.raises(InputError, match="gives the label away"):
                prepared(texts, labels)
    assert prepared(list(zip(TEXTS, TEXTS[::-1], strict=True)), range(20), kind=Number).task.name == "pair"


def test_spellings_of_a_label_are_one_class_unless_labels_are_exact():
    labels = ["happy", "sad ", "happy", "Happy "] * 5
    data = prepared(TEXTS, labels, dev=(["one", "two"], ["HAPPY", "sad"]))
    assert (data.target.choices, data.dev_labels) == (["happy", "sad "], ["happy", "sad "])
    assert "'happy', 'Happy ' as one class" in data.notices[0]

    exact = prepared(TEXTS, ["mW", "MW"] * 10, exact_labels=True)
    assert (exact.target.choices, exact.notices) == (["MW", "mW"], [])
    assert labels_for(exact.target, ["mW", "MW"], 2) == ["mW", "MW"]
    with pytest.raises(InputError, match="Unknown labels: 'mw'"):
        labels_for(exact.target, ["mw"], 1)


def test_evaluate_and_audit_read_other_spellings_with_a_notice(model, unseen, caplog):
    texts, labels = unseen[0][:20], unseen[1][:20]
    typed = [f"{label.title()} " for label in labels]
    assert model.evaluate(texts, typed, aopc=False) == model.evaluate(texts, labels, aopc=False)
    assert audit(model, texts, typed, quick=True)["accuracy"] == audit(model, texts, labels, quick=True)["accuracy"]
    assert caplog.messages == ["Read the labels 'Happy ', 'Unhappy ' as 'happy', 'unhappy'."] * 2


def test_weights_follow_their_rows_and_a_row_of_weight_0_is_left_out():
    data = prepared(TEXTS, ["odd", *NAMES[1:]], sample_weight=np.arange(20))
    assert [f"text {weight:.0f}" for weight in data.weights] == data.rows
    assert (sorted(data.rows + data.dev_rows), data.target.choices) == (sorted(TEXTS[1:]), ["happy", "sad"])
    assert len({prepared(TEXTS, NAMES, sample_weight=w).fingerprint() for w in (None, [2] * 20, [1, 2] * 10)}) == 3


@pytest.mark.parametrize(
    ("weights", "message"),
    [([1, bad] * 10, r"sample_weight\[1\]") for bad in (-1, np.nan, np.inf, "2", None)]
    + [([0] * 20, "is zero"), ([1] * 3, "20 texts but 3 weights")],
)
def test_weights_are_checked(weights, message):
    with pytest.raises(InputError, match=message):
        prepared(TEXTS, NAMES, sample_weight=weights)
