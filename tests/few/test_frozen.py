"""The frozen encoder keeps the promises, is read once in training, and is chosen where it helps."""

import json
import logging
import pickle
import re
import shutil
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whyword import InputError, RationaleClassifier, RationaleRegressor, defaults, load
from whyword.batches.context import _window_bounds
from whyword.sample import hotel_findings
from whyword.scorers.encoder import mean_states
from whyword.text.int8.encoder import Int8Encoder
from whyword.text.prompts import prompted_tokenizer
from whyword.train import reading as choosing

QUICK = {"steps": 8, "hidden": 16}
PARTS = ["rude.", " kind", " ", "\n", "[SEP]", "服务员", "👩‍👧", "\ud800", "\u200b", "x" * 90, " was" * 70, " the bed."]
TEXTS = st.lists(st.lists(st.sampled_from(PARTS), max_size=10).map("".join), min_size=1, max_size=3)


@pytest.fixture(scope="module")
def encoder(small_bert):
    return small_bert("my-e5-small")


@pytest.fixture(scope="module", params=["gelu", "relu"], ids=["int8", "torch"])
def copies(request, encoder, reviews, tmp_path_factory):
    """A model, and its saved, exported and pickled copies. None of them needs the encoder's folder."""
    folder = tmp_path_factory.mktemp("frozen")
    own = shutil.copytree(encoder, folder / encoder.name)
    (own / "config.json").write_text((own / "config.json").read_text().replace("gelu", request.param))
    model = RationaleClassifier(encoder="frozen", vectors=own, max_words=9, pieces=2, **QUICK)
    model.fit(reviews[0][:120], reviews[1][:120]).save(folder / "saved")
    shutil.rmtree(own)
    load(folder / "saved").export(folder / "exported")
    return model, load(folder / "saved"), load(folder / "exported"), pickle.loads(pickle.dumps(model))


@settings(max_examples=20)
@given(TEXTS)
def test_the_promises_hold_in_every_copy(copies, texts):
    found, chances = copies[0].explain(texts), copies[0].predict_proba(texts)
    for copy in copies:
        assert copy.verify([[span.text for span in one.rationale] for one in found]) == pytest.approx(chances, abs=1e-4)
        assert [copy.explain([text])[0].rationale for text in texts] == [one.rationale for one in found]
    for text, one in zip(texts, found, strict=True):
        assert all(text[span.start : span.end] == span.text for span in one.rationale)
        assert bool(text.strip()) <= len(one.rationale) <= 2


def test_the_encoder_reads_order_and_the_last_subword(copies):
    model = copies[0].model_

    def in_context(*texts):
        return mean_states(model.reader.rows(list(texts)).batch, model.decider.encoder.centre)

    for pair in (("kind not rude", "rude not kind"), ("the bed " * 300 + "kind", "the bed " * 300 + "rude")):
        assert np.abs(np.subtract(*in_context(*pair))).max() > 1e-4


@given(st.lists(st.lists(st.integers(1, 300), min_size=1, max_size=6), min_size=1, max_size=4))
def test_windows_cover_each_text_and_never_two(texts):
    ends, bounds = np.cumsum(np.concatenate(texts)), np.cumsum([0, *map(sum, texts)])
    cuts = _window_bounds(ends, bounds, 124)
    assert set(bounds) <= set(cuts)
    assert all(0 < end - start <= 124 for start, end in pairwise(cuts))
    assert all(end - start > 124 or not ((start < cuts) & (cuts < end)).any() for start, end in pairwise(bounds))


def test_training_reads_each_window_once(encoder, reviews, monkeypatch):
    read, seen = Int8Encoder.read, Counter()

    def counting(self, windows):
        seen.update(map(tuple, windows))
        return read(self, windows)

    monkeypatch.setattr(Int8Encoder, "read", counting)
    model = RationaleClassifier(encoder="frozen", vectors=encoder, **QUICK).fit(reviews[0][:60], reviews[1][:60])
    tokenizer, training = model.model_.reader.tokenizer, set(range(60)) - set(model.held_out_rows_)
    assert {seen[tuple(tokenizer.encode(reviews[0][row]).ids)] for row in training} == {1}


def test_the_makers_prompt_frames_every_window(encoder, copies, tmp_path):
    assert copies[2].model_.reader.tokenizer.encode("the").tokens == ["[CLS]", "query", ":", "the", "[SEP]"]
    other = shutil.copytree(encoder, tmp_path / "other")
    assert prompted_tokenizer(str(other), other).encode("the").tokens == ["[CLS]", "the", "[SEP]"]
    (other / "config_sentence_transformers.json").write_text(json.dumps({"prompts": {"Classification": "staff: "}}))
    assert prompted_tokenizer(str(other), other).encode("the").tokens == ["[CLS]", "staff", ":", "the", "[SEP]"]


def test_several_labels_are_learned_verified_and_exported(encoder, tmp_path):
    rows = hotel_findings(360)
    texts, labels = [row["text"] for row in rows], [sorted(row["aspects"]) for row in rows]
    model = RationaleClassifier(encoder="frozen", vectors=encoder, steps=80, hidden=32).fit(texts[:300], labels[:300])
    assert model.evaluate(texts[300:], labels[300:])["micro_f1"] > 0.95
    model.export(tmp_path / "exported")
    found = model.explain(texts[300:], all=True)
    assert load(tmp_path / "exported").verify(found) == pytest.approx(model.predict_proba(texts[300:]), abs=1e-4)


def test_pairs_and_numbers_work_too(encoder, reviews):
    pairs, numbers = list(pairwise(reviews[0][:61])), [float(label == "happy") for label in reviews[1][:60]]
    model = RationaleRegressor(encoder="frozen", vectors=encoder, **QUICK).fit(pairs, numbers)
    assert model.verify(model.explain(pairs)) == pytest.approx(model.predict(pairs), abs=1e-5)


def test_it_needs_an_encoder_as_its_vectors(reviews):
    with pytest.raises(InputError, match="'corpus' is no encoder"):
        RationaleClassifier(encoder="frozen", vectors="corpus").fit(*reviews[:2])


def test_an_encoder_that_adds_nothing_is_not_kept(encoder, topics, caplog, tmp_path):
    with caplog.at_level(logging.WARNING, "whyword"):
        model = RationaleClassifier(vectors=encoder, **QUICK).fit(*topics(300, 0))
    assert "did not help enough" in caplog.text
    model.save(tmp_path / "model")
    assert not list((tmp_path / "model").glob("*frozen*"))
    assert load(tmp_path / "model").model_.decider.settings.encoder == "builtin"


def test_with_few_labels_the_default_reads_in_context_and_says_so(shared, python, tmp_path):
    """In a new process with one thread. With so few rows, rounding moves the size by three points."""
    from whyword import read_table

    script = (
        "import sys, whyword; train = whyword.read_table(sys.argv[1]);"
        "whyword.RationaleClassifier().fit(train.texts[:200], train.labels[:200]).save(sys.argv[2])"
    )
    threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    said = python("-c", script, shared / "trec" / "train.jsonl", tmp_path / "model", env=threads).stderr
    assert f"{defaults.VECTORS} reads every text" in said
    assert "slower" in said
    dev = read_table(shared / "trec" / "dev.jsonl")
    found = load(tmp_path / "model").explain(dev.texts)
    assert np.mean([one.label == label for one, label in zip(found, dev.labels, strict=True)]) > 0.75
    assert sum(len(span.text) for one in found for span in one.rationale) < 0.45 * sum(map(len, dev.texts))


@pytest.fixture(scope="module")
def questions(shared):
    from whyword import read_table

    train, dev = (read_table(shared / "trec" / f"{part}.jsonl") for part in ("train", "dev"))
    return train.texts, train.labels, dev.texts, dev.labels


def test_the_encoder_reads_only_what_the_ngrams_leave_unsure(questions, tmp_path, monkeypatch):
    texts, labels, new, truths = questions
    RationaleClassifier(encoder="frozen", **QUICK).fit(texts, labels).save(tmp_path / "model")
    model, windows = load(tmp_path / "model"), []
    encoder = type(model.model_.reader.context.encoder)
    read = encoder.read
    monkeypatch.setattr(encoder, "read", lambda self, given: windows.extend(given) or read(self, given))
    model.model_.decider.propose(model.model_.reader.rows(new).batch)
    assert 0.1 * len(new) < len(windows) < 0.7 * len(new)
    found = model.explain(new)
    assert model.verify(found) == pytest.approx(model.predict_proba(new), abs=1e-5)
    assert [model.explain([text])[0].rationale for text in new[:30]] == [own.rationale for own in found[:30]]
    fast = RationaleClassifier(encoder="ngrams").fit(texts, labels)
    assert model.score(new, truths) > fast.score(new, truths) + 0.03


def test_the_choice_of_the_encoder_does_not_hang_on_the_folds(questions):
    from whyword.model.targets import Classes
    from whyword.train.job import split
    from whyword.train.request import check
    from whyword.train.routes import best_learner

    for seed, rows in enumerate((50, 100, 100, 150, 150, 300)):
        own = [column[300 * seed :][:rows] for column in questions[:2]]
        job = split(check(RationaleClassifier(random_state=seed).get_params(), Classes, *own))
        assert best_learner(job)[1]["reading"] == "frozen"


def test_train_estimates_what_the_encoder_would_add_to_a_fast_model(questions, cli, tmp_path):
    rows = (json.dumps({"text": text, "label": label}) for text, label in zip(*questions[:2], strict=True))
    (tmp_path / "rows.jsonl").write_text("\n".join(list(rows)[:1100]))
    status, out, _ = cli("train", tmp_path / "rows.jsonl", "--out", tmp_path / "model", "--steps", 8)
    said = re.search(
        r"would add up to about ([\d.]+) points. It would explain about [\d,]+ texts", " ".join(out.split())
    )
    assert (status, load(tmp_path / "model").model_.reader.context) == (0, None)
    assert 3 < float(said[1]) < 20


def test_thirty_labels_reach_words_that_they_do_not_hold(topics):
    model = RationaleClassifier(steps=40).fit(*topics(30, 0))
    assert model.score(*topics(90, 1)) > 0.9


def test_other_languages_get_the_multilingual_encoder(encoder, monkeypatch):
    asked = []
    monkeypatch.setattr(choosing, "model_folder", lambda name, instead: asked.append(name) or encoder)
    words = ["Bundesregierung", "Weltmeisterschaft", "Aktienkurs", "Schiedsrichter", "Landtagswahl", "Torwart"]
    texts = [" ".join(np.random.default_rng(row).choice(words, 6)) for row in range(40)]
    model = RationaleClassifier(encoder="frozen", **QUICK).fit(texts, ["Torwart" in text for text in texts])
    assert asked == [model.held_out_["frozen_encoder"]] == [defaults.MULTILINGUAL_VECTORS]
