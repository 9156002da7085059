"""Hugging Face encoders. Small random ones prove the promises, and the published ones that real files load."""

import random

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import ByteLevelBPETokenizer, processors

from whyword import RationaleClassifier, load

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
TEXT = st.lists(
    st.sampled_from(["rude.", " kind", " ", "</s>", "服务员", "👩‍👧", "\ud800", "\u200b", "x" * 400]), max_size=12
)


@pytest.fixture(scope="module")
def byte_level(reviews, tmp_path_factory):
    from transformers import RobertaConfig, RobertaModel

    folder = tmp_path_factory.mktemp("roberta")
    tokenizer = ByteLevelBPETokenizer()
    tokenizer.train_from_iterator(
        reviews[0], vocab_size=700, special_tokens=["<s>", "<pad>", "</s>"], show_progress=False
    )
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    tokenizer.save(str(folder / "tokenizer.json"))
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    with torch.random.fork_rng():
        torch.manual_seed(0)
        RobertaModel(RobertaConfig(vocab_size=700, max_position_embeddings=130, **sizes)).save_pretrained(folder)
    model = RationaleClassifier(encoder=folder, vectors="corpus", max_words=9, pieces=2, steps=8)
    model.fit(reviews[0][:80], reviews[1][:80]).save(folder / "model")
    for file in folder.glob("*.*"):
        file.unlink()  # The saved model needs none of them.
    return model, load(folder / "model")


@settings(max_examples=25)
@given(st.lists(TEXT.map("".join), min_size=1, max_size=3))
def test_the_promises_hold_with_a_byte_level_tokenizer(byte_level, texts):
    model, loaded = byte_level
    found = model.explain(texts)
    assert loaded.verify([[span.text for span in one.rationale] for one in found]) == pytest.approx(
        model.predict_proba(texts), abs=1e-5
    )
    for text, one in zip(texts, found, strict=True):
        assert loaded.explain([text])[0].rationale == one.rationale
        assert all(text[span.start : span.end] == span.text for span in one.rationale)
        assert bool(text.strip()) <= len(one.rationale) <= 2


def test_a_text_longer_than_the_window_is_read_to_its_last_subword(byte_level):
    start = "qz" * 500
    first, second = byte_level[0].verify([[f"{start}ab"], [f"{start}ba"]])
    assert first[0] != second[0]


@pytest.mark.parametrize(
    ("name", "unseen"),
    [
        (MINILM, ["It was splendid.", "It was horrid."]),
        pytest.param(
            "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
            ["Es war wunderbar.", "太糟糕了。"],
            marks=pytest.mark.slow,
        ),
    ],
)
def test_a_published_encoder_learns_and_brings_what_it_knows(name, unseen):
    rng = random.Random(0)
    words = {"good": ["great", "lovely", "excellent", "wonderful"], "bad": ["awful", "terrible", "dreadful", "poor"]}
    labels = rng.choices(list(words), k=120)
    texts = [f"Table {rng.randrange(99)}. It was {rng.choice(words[label])}." for label in labels]
    model = RationaleClassifier(encoder=name, vectors="corpus", keep=0.6, steps=16, batch_size=8).fit(texts, labels)
    found = model.explain([f"Table 7. {text}" for text in unseen])
    assert [one.label for one in found] == ["good", "bad"]
    assert np.allclose(model.verify(found).max(axis=1), [one.score for one in found])
