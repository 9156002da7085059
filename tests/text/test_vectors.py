from dataclasses import replace

import numpy as np
import pytest

from whyword import InputError, RationaleClassifier, load
from whyword.defaults import VECTORS
from whyword.text.corpus import unit
from whyword.text.hashing import hashes_of, keys_of
from whyword.text.lexicon import Lexicon
from whyword.text.tokens import Tokens
from whyword.text.words import split_words


@pytest.fixture(scope="module")
def words(reviews):
    return split_words(reviews[0])


def nearest(lexicon, word, candidates):
    vectors = unit(lexicon.vectors(Tokens.of([word, *candidates])))
    return candidates[int((vectors[1:] @ vectors[0]).argmax())]


def test_corpus_vectors_know_context_spelling_case_and_punctuation(words):
    lexicon = Lexicon.fit(words, source="corpus", corpus=True, seed=0)
    assert nearest(lexicon, "rude", ["stale", "surly", "floors"]) == "surly"
    assert nearest(lexicon, "receptionists", ["buffet", "receptionist", "noisy"]) == "receptionist"
    assert nearest(lexicon, '"RUDE!!"', ["surly", "rude", "careless"]) == "rude"


def test_pretrained_vectors_place_a_word_that_training_never_saw(words):
    lexicon = Lexicon.fit(words, source=VECTORS, corpus=True, seed=0)
    assert list(map(lexicon.knows, ["filthy", "supper", "dirty"])) == [False, False, True]
    assert nearest(lexicon, "filthy", ["dirty", "kind", "train", "dinner"]) == "dirty"
    assert nearest(lexicon, "supper", ["dirty", "kind", "train", "dinner"]) == "dinner"


def test_a_common_word_of_several_subwords_is_read_whole(tmp_path, tiny):
    texts = [f"An {word} film, number {number}." for number in range(8) for word in ("uninspired", "enthralling")]
    trained = RationaleClassifier(**tiny | {"vectors": VECTORS}).fit([*texts, "Zbigniew liked it."], [0, 1] * 8 + [1])
    trained.save(tmp_path)
    pretrained = load(tmp_path).model_.reader.lexicon.pretrained
    assert set(pretrained.words) == set(keys_of(hashes_of(["uninspired", "enthralling"]))[0])

    def margin(subwords):
        uninspired, enthralling, dull, fascinating = subwords.vectors(
            ["uninspired", "enthralling", "dull", "fascinating"]
        )
        return (uninspired - enthralling) @ (dull - fascinating)

    assert margin(pretrained) > max(margin(replace(pretrained, words=hashes_of([]))), 0)


@pytest.mark.parametrize("header", ["", "4 3\n"], ids=["glove", "word2vec"])
def test_vector_files_are_read(words, tmp_path, header):
    (tmp_path / "v.txt").write_text(f"{header}rude 1 0 0\nBoorish 0.9 0.1 0\nkind 0 1 0\n. . . 0 0 1\n")
    lexicon = Lexicon.fit(words, source=str(tmp_path / "v.txt"), corpus=False, seed=0)
    assert lexicon.width == 3
    assert nearest(lexicon, "boorish", ["kind", "rude"]) == "rude"
    assert np.array_equal(lexicon.vectors(Tokens.of(["absent"])), np.zeros((1, 3)))


@pytest.mark.parametrize("content", [b"rude 1 0 0\nkind 1\n", b"\x80\x81binary", b"", b"rude nan 0 0\n"])
def test_a_bad_vector_file_is_named(words, tmp_path, content):
    (tmp_path / "v.txt").write_bytes(content)
    with pytest.raises(InputError, match="not a GloVe or word2vec text file"):
        Lexicon.fit(words, source=str(tmp_path / "v.txt"), corpus=True, seed=0)


def test_a_failed_download_names_the_way_round_it(words, monkeypatch):
    def fail(*_, **__):
        raise ConnectionError("no route to host")

    monkeypatch.setattr("huggingface_hub.snapshot_download", fail)
    with pytest.raises(InputError, match=r"download failed \(no route to host\).*--vectors corpus"):
        Lexicon.fit(words, source="someone/some-model", corpus=True, seed=0)


def test_a_byte_level_tokenizer_reads_each_word_from_its_start(reviews, words, tmp_path, monkeypatch):
    from tokenizers import ByteLevelBPETokenizer, processors
    from transformers import RobertaConfig, RobertaModel

    monkeypatch.setenv("WHYWORD_CACHE", str(tmp_path / "cache"))
    tokenizer = ByteLevelBPETokenizer()
    tokenizer.train_from_iterator(reviews[0], 700, special_tokens=["<s>", "<pad>", "</s>"], show_progress=False)
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2}
    RobertaModel(RobertaConfig(vocab_size=700, max_position_embeddings=130, **sizes)).save_pretrained(tmp_path)
    pretrained = Lexicon.fit(words, source=str(tmp_path), corpus=False, seed=0).pretrained
    assert list(pretrained.subwords(["excellent"])) == [[tokenizer.token_to_id("Ġexcellent")]]


def test_rare_subwords_are_estimated_well_and_the_users_own_are_read():
    from whyword import defaults
    from whyword.text.corpus import unit
    from whyword.text.distilling import Distiller
    from whyword.text.downloads import model_folder
    from whyword.text.pretrained import plain_tokenizer

    folder = model_folder(defaults.VECTORS, instead="")
    distiller = Distiller(folder, plain_tokenizer(folder / "tokenizer.json"))
    words = ["the", *map(distiller.tokenizer.id_to_token, range(20_000, 20_200))]
    own, read = distiller.own_words(words, ([distiller.tokenizer.token_to_id(word)] for word in words))
    assert "the" not in own
    assert len(own) > 150
    estimated = distiller.subwords()[list(map(distiller.tokenizer.token_to_id, own))]
    likeness = unit(estimated - estimated.mean(axis=0)) @ unit(read - read.mean(axis=0)).T
    assert np.mean(likeness.argmax(axis=1) == np.arange(len(own))) > 0.9
