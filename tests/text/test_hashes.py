"""What a model's hashes give away, which docs/model-folder.md states."""

from hashlib import blake2b
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given
from hypothesis import strategies as st

from whyword import load
from whyword.batches.reader import Reader
from whyword.batches.word_memory import word_table
from whyword.model.fingerprints import Fingerprints
from whyword.tasks import TASKS
from whyword.text import hashing
from whyword.text.grams import Grams
from whyword.text.hashing import digests, hashes_of, keys_of, rows_of
from whyword.text.lexicon import Lexicon
from whyword.text.tokens import Tokens
from whyword.text.words import split_words
from whyword.train.features import Occurrences

OLD = Path(__file__).parents[1] / "released" / "format-3" / "default"


def lexicon_of(texts):
    return Lexicon.fit(split_words(texts), source="corpus", corpus=True, seed=0)


def test_a_key_is_the_start_of_a_one_way_digest():
    lexicon = lexicon_of(["Perpetua came", "Perpetua left", "Ask Perpetua"])
    digest = blake2b(hashes_of(["perpetua"]).astype("<u8").tobytes(), digest_size=8).digest()
    assert lexicon.vocabulary.tolist() == [(int.from_bytes(digest, "little") | 1 << 63) >> 42]


def test_saving_an_old_model_leaves_none_of_its_old_hashes(tmp_path):
    old = safetensors.numpy.load_file(next(OLD.glob("vectors.*.safetensors")))
    load(OLD).save(tmp_path)
    everything = b"".join(path.read_bytes() for path in tmp_path.iterdir())
    assert not any(own.tobytes() in everything for own in (*old["vocabulary"], *old["words"]))
    assert load(tmp_path).model_.reader.lexicon.knows("staff")


@pytest.mark.parametrize("spare", [0, 20])
@given(words=st.lists(st.text(max_size=9), unique=True, max_size=60))
def test_each_word_finds_its_own_row_however_short_the_keys(spare, words):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(hashing, "_SPARE_BITS", spare)
        keys, order = keys_of(hashes_of(words))
    assert order[rows_of(keys, digests(hashes_of(words)))].tolist() == list(range(len(words)))


def test_unknown_words_find_no_row():
    keys, _ = keys_of(np.arange(50_000, dtype=np.uint64))
    assert (rows_of(keys, digests(np.arange(50_000, 100_000, dtype=np.uint64))) == -1).all()
    assert int(keys[0]).bit_length() < 40


@pytest.mark.parametrize("number", ["4711", "٤٧١١", "۴۷۱۱", "४७११", "๔๗๑๑", "４７１１", "፬፯፩፩"])
def test_no_n_gram_tells_one_number_from_another(number):
    assert np.array_equal(*(Grams.of(Tokens.of([f"no{own}", "é"])).buckets for own in (number, "0000")))
    assert not lexicon_of([f"{word} {'x' * 50}{number} {number}" for word in "abc"]).vocabulary.size


def test_an_old_model_reads_digits_as_it_learned_them(tmp_path):
    load(OLD).save(tmp_path)
    lexicon = load(tmp_path).model_.reader.lexicon
    assert not np.array_equal(*(word_table(lexicon, [number]).grams.buckets for number in ("٤٧١١", "٠٠٠٠")))


@pytest.mark.parametrize("form", ["{}", "{0} {0}!", "PIN {}", "{0}/{0}/{0}", "May {}", "Call {} about the parcel"])
def test_no_number_enters_a_fingerprint(form):
    assert len({Fingerprints.of([form.format(number)]) for number in ("4111111111111111", "12", "34", "٤٧")}) == 1


def test_a_row_of_numbers_alone_has_no_fingerprint():
    assert not len(Fingerprints.of(["4111111111111111", "3 May 1984", ("12", "34")]))


def test_copies_of_a_text_count_once_for_its_n_grams():
    def features(*texts):
        batch = Reader(TASKS["text"], lexicon_of(texts), None).rows(list(texts)).batch
        return Occurrences(batch).features(np.arange(len(texts)), 2).buckets

    assert not len(features("Ask Perpetua, room 12", "ask  PERPETUA room 47!", "Ask Perpetua, room 12", "", ":)"))
    assert Grams.of(Tokens.of(["perpetua"])).buckets[0] in features("Ask Perpetua", "Perpetua left")
