"""Each peer must learn a plain job and find its evidence, or the headline table would flatter whyword."""

import json
import random
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from transformers import BertConfig, BertModel

from benchmarks.peers import encoder, fine_tuned, tfidf
from benchmarks.peers.__main__ import main
from benchmarks.peers.measuring import figures
from benchmarks.peers.questions import Questions
from benchmarks.peers.quoting import quotes
from benchmarks.peers.table import print_headline
from benchmarks.sets import read_set

FILLER = ["the", "room", "was", "on", "our", "way", "and", "then"]
CUES = {"tone": {"good": "lovely", "bad": "awful"}, "size": {"big": "huge", "small": "tiny"}}


def write_set(folder, kind):
    """Ten words a text, of which one is the evidence for each decision."""
    chance = random.Random(0)
    folder.mkdir()

    def row():
        words, said = chance.choices(FILLER, k=10), {}
        aspects = ["tone"] if kind == "label" else chance.sample(list(CUES), chance.randrange(3))
        for aspect, place in zip(aspects, chance.sample(range(10), 2), strict=False):
            said[aspect] = chance.choice(list(CUES[aspect]))
            words[place] = CUES[aspect][said[aspect]]
        text = " ".join(words)
        spans = {a: [[text.index(cue := CUES[a][own]), text.index(cue) + len(cue)]] for a, own in said.items()}
        if kind == "label":
            return {"text": text, "label": said["tone"], "rationale": spans["tone"]}
        return {"text": text, kind: said if kind == "aspects" else list(said), "rationales": spans}

    for part, count in (("train", 300), ("dev", 40), ("test", 40)):
        (folder / f"{part}.jsonl").write_text("".join(json.dumps(row()) + "\n" for _ in range(count)))


@pytest.fixture(scope="module")
def tiny_encoder(tmp_path_factory):
    """Untrained, so positions would be mere noise and are left out. Its window is too short for a text."""
    folder = tmp_path_factory.mktemp("encoder")
    words = ["[", "]", "query", *FILLER, *(cue for own in CUES.values() for cue in own.values())]
    tokenizer = Tokenizer(models.WordLevel({word: index for index, word in enumerate(words)}, "["))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("]", 1), ("[", 0))
    tokenizer.save(str(folder / "tokenizer.json"))
    with torch.random.fork_rng():
        torch.manual_seed(0)
        sizes = {"hidden_size": 48, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
        network = BertModel(BertConfig(vocab_size=len(words), **sizes))
    torch.nn.init.zeros_(network.embeddings.position_embeddings.weight)
    network.save_pretrained(folder)
    return encoder.Encoder(str(folder), "query ", 9)


@pytest.fixture(params=["tfidf", "fasttext", "encoder"])
def candidates(request, monkeypatch):
    if request.param == "fasttext":
        pytest.importorskip("fasttext", reason="needs the benchmarks extra")
        from benchmarks.peers import fast_text

        monkeypatch.setattr(fast_text, "UPDATES", (5000,))
        return partial(fast_text.candidates, seed=0)
    if request.param == "encoder":
        return partial(encoder.candidates, seed=0, encoder=request.getfixturevalue("tiny_encoder"))
    return partial(tfidf.candidates, seed=0)


@pytest.mark.parametrize("kind", ["label", "labels", "aspects"])
def test_a_peer_learns_the_job_and_quotes_its_evidence(candidates, kind, tmp_path):
    write_set(tmp_path / "job", kind)
    found = figures(candidates, read_set(tmp_path, "job"), {"keep": 0.1})
    assert found["micro_f1"] > 0.95
    assert found["f1"] > 0.95
    assert found["share"] == pytest.approx(0.1)


def test_the_fine_tuned_peer_learns_the_job(tiny_encoder, tmp_path, monkeypatch):
    monkeypatch.setattr(fine_tuned, "RATE", 3e-3)  # This encoder starts from nothing.
    monkeypatch.setattr(fine_tuned, "PASSES", 10)
    write_set(tmp_path / "job", "label")
    with torch.random.fork_rng():
        found = figures(partial(fine_tuned.candidates, seed=0, encoder=tiny_encoder), read_set(tmp_path, "job"), {})
    assert found["micro_f1"] > 0.95


def test_without_dev_rows_a_peer_chooses_on_a_fifth_and_then_learns_from_all(tmp_path):
    def candidates(questions, texts, truth, dev):
        sizes.append(len(texts))
        return tfidf.candidates(questions, texts, truth, dev, 0)

    sizes = []
    write_set(tmp_path / "job", "label")
    assert figures(candidates, replace(read_set(tmp_path, "job"), dev=None), {})["micro_f1"] > 0.95
    assert sizes == [240, 300]


def test_the_background_class_gets_no_quotes(tmp_path):
    write_set(tmp_path / "job", "label")
    parts = read_set(tmp_path, "job")
    found = figures(partial(tfidf.candidates, seed=0), parts, {"keep": 0.1, "background": "good"})
    assert found["recall"] == pytest.approx(parts.test.labels.count("bad") / len(parts.test))


def test_tf_idf_word_scores_add_up_to_the_texts_score():
    texts, labels = ["very good soup", "not good soup", "very good bread", "not good bread"] * 2, ["a", "b"] * 4
    questions = Questions(labels)
    for model in tfidf.candidates(questions, texts, questions.encode(labels), texts, 0):
        totals = [own.sum(axis=0) for own in model.word_scores(texts)]
        assert np.array(totals) == pytest.approx(model.scores(texts) - model.scores([""]))


def test_an_encoders_reading_does_not_depend_on_the_other_texts(tiny_encoder):
    reader, texts = encoder.Reader(tiny_encoder), ["lovely", " ".join(FILLER * 2), "awful room"]
    assert reader.means(texts) == pytest.approx(np.vstack([reader.means([text]) for text in texts]), abs=0.02)


def test_whole_sentences_are_taken_best_first_to_the_nearest_size():
    text, scores = "One two. Three four five. Six seven. Eight", np.array([2, 2, 0, 0, 3, 0, 0, 5])
    assert [text[a:b] for a, b in quotes(text, scores, 0.4, "sentence")] == ["One two.", "Eight"]


def test_the_table_names_each_peer_that_is_ahead(capsys):
    def runs(*figures):
        return [dict(zip(("micro_f1", "cpu_seconds", "texts_per_second"), own, strict=True)) for own in figures]

    ours = runs((0.8, 10, 100), (0.9, 10, 100), (0.85, 40, 100))
    print_headline({"job": {"whyword": ours, "tfidf": runs((0.85, 1, 50)), "encoder": runs((0.86, 20, 300))}})
    out = capsys.readouterr().out
    assert [line for line in out.splitlines() if line.startswith("| job")] == [
        "| job | 85.0 (80.0 to 90.0) | 85.0 | 86.0 | Frozen encoder |",
        "| job | 10 | 1 (0.1×) | 20 (2×) | TF-IDF |",
        "| job | 100 | 50 (0.5×) | 300 (3×) | Frozen encoder |",
    ]
    assert "Word F1" not in out


def test_a_peer_that_was_left_out_has_a_blank_cell(capsys):
    ours, theirs = [{"micro_f1": 0.8}], [{"micro_f1": 0.9}]
    print_headline({"one": {"whyword": ours, "setfit": []}, "two": {"whyword": ours, "setfit": theirs}})
    assert "| one | 80.0 |  | none |\n| two | 80.0 | 90.0 | SetFit |" in capsys.readouterr().out


def test_the_command_resumes_and_repeats_only_what_it_is_told_to(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("benchmarks.runs._PRELOADED", ["benchmarks.peers.tfidf"])
    monkeypatch.setattr("benchmarks.runs._THREAD_LIMITS", ())
    for name in ("yelp_hat", "tweets"):
        write_set(tmp_path / name, "label")

    def run(*arguments):
        main([*arguments, "--methods", "tfidf", "--data", str(tmp_path), "--results", str(tmp_path / "runs.jsonl")])
        out, err = capsys.readouterr()
        assert "| tweets | 100.0 |" in out
        return [line.split("'")[3] for line in err.splitlines() if line.startswith("running")]

    assert run("--sets", "tweets") == ["tweets"]
    assert run("--sets", "tweets", "yelp_hat") == ["yelp_hat"]
    assert run("--sets", "tweets", "--again", "tfidf") == ["tweets"]
    assert run("--sets", "tweets", "yelp_hat", "--again", "whyword") == []
    with pytest.raises(SystemExit, match="has no trec"):
        run("--sets", "tweets", "trec")


def test_a_peer_cannot_gain_by_quoting_more_than_keep(tmp_path):
    write_set(tmp_path / "job", "label")
    parts = read_set(tmp_path, "job")
    for record in parts.dev.records:
        record.rationale[:] = [(0, len(record.text))]
    assert figures(partial(tfidf.candidates, seed=0), parts, {"keep": 0.1})["share"] == pytest.approx(0.1)
