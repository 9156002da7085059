"""Nothing that training saw is counted in the held-out figures."""

import random
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from whyword.data import copies
from whyword.data.copies import near_copies
from whyword.data.dataset import prepare
from whyword.model.fingerprints import Fingerprints, plain_rows
from whyword.model.targets import Classes
from whyword.sample import hotel_reviews
from whyword.settings import Settings

NAMES = ["Ada Okafor", "Li Wei", "Marta Ruiz", "Tom Berg", "Priya Nair"]


def prepared(texts, labels, **options):
    given = {"dev": None, "groups": None, "rationales": None} | options
    return prepare(texts, labels, settings=Settings(), kind=Classes, seed=0, **given)


def prose(count, words=14, seed=0):
    rng = random.Random(seed)
    vocabulary = ["".join(rng.choices("bcdfghklmnpaeiou", k=5)) for _ in range(500)]
    return [" ".join(rng.choices(vocabulary, k=words)) for _ in range(count)]


def changed(text, copy):
    words = text.split()
    words[2 * copy] = "other"
    return " ".join(words)


@pytest.mark.parametrize(
    "copy_of",
    [
        lambda text, copy: f"Ticket #{4000 + 17 * copy}: {text}",
        lambda text, copy: f"Dear {NAMES[copy]}, {text} on {copy + 1} {['May', 'June'][copy % 2]} 2024",
        changed,
        lambda text, copy: "".join(chr(0x4E00 + ord(c) * ord(d)) for c, d in pairwise(text))[copy:],
        lambda text, copy: ("What is asked in every row?", changed(text, copy)),
    ],
    ids=["number", "name and date", "words", "unspaced", "pair"],
)
def test_near_copies_stay_on_one_side(copy_of):
    texts = [copy_of(text, copy) for copy in range(5) for text in prose(100)]
    data = prepared(texts, [0, 1] * 250)
    assert set(np.bincount(np.array(data.held_out) % 100)) == {0, 5}
    assert (len(data.held_out), data.notices) == (100, [])


def test_a_form_letter_is_one_family_however_often_it_is_sent():
    letter = prose(1, words=60, seed=1)[0]
    family = near_copies([*(f"{name} {letter} {name}" for name in prose(300, words=2)), *prose(1000)])
    assert (set(family[:300]), len(set(family))) == ({0}, 1001)


def test_templates_signatures_and_chains_make_no_giant_family():
    words, signature = " ".join(prose(100)).split(), prose(1, words=80, seed=2)[0]
    assert np.bincount(near_copies([row["text"] for row in hotel_reviews(3000)])).max() <= copies.CHAIN
    assert len(set(near_copies([f"{text} {signature}" for text in prose(200)]))) == 200
    assert np.bincount(near_copies([" ".join(words[at : at + 20]) for at in range(1000)])).max() <= 2 * copies.CHAIN


def test_short_texts_that_differ_are_not_copies():
    texts = ["1 star", "5 star", "The staff was rude.", "The staff was kind.", ":)", ":(", "😀", "😡", "120", "450"]
    assert len(set(near_copies(texts))) == len(texts)
    assert len(Fingerprints.of(texts[1:-2])) == len(texts[1:-2])  # The others differ only in their numbers.


def test_the_comparisons_grow_with_the_rows_even_when_all_are_alike(monkeypatch):
    compared, likeness = [], copies._likeness
    monkeypatch.setattr(copies, "_likeness", lambda sides, links: compared.append(len(links)) or likeness(sides, links))
    near_copies([f"{name} wrote to say that the parcel never came" for name in prose(2000, words=2)])
    assert 0 < sum(compared) <= 64 * 2000


def test_each_class_is_held_out_though_its_families_are_large():
    texts = [f"{text} {copy}" for copy in range(200) for text in prose(10)]
    data = prepared(texts, [0, 1] * 1000)
    assert sorted(data.dev_labels) == [0] * 200 + [1] * 200


def test_rows_that_are_all_near_copies_still_train_with_a_notice():
    data = prepared([f"{text} {copy}" for copy in range(50) for text in prose(2)], [0, 1] * 50)
    assert len(data.held_out) == 20
    assert "say nothing about other texts" in data.notices[0]


def test_dev_rows_that_training_has_are_not_counted():
    texts, labels = prose(70), [0, 1] * 35
    dev = [texts[0].upper(), changed(texts[1], 3), *texts[50:]]
    data = prepared(texts[:50], labels[:50], dev=(dev, labels[:22]))
    assert (data.dev_rows, data.counted_dev, len(data.rows)) == (texts[50:], list(range(2, 22)), 50)
    assert "22 dev rows, 2 are also training rows" in data.notices[0]

    same = prepared(texts, labels, dev=(texts, labels))
    assert same.dev_rows == prepared(texts, labels).dev_rows
    assert "held out instead" in same.notices[0]


def test_fingerprints_recognise_the_training_rows_and_no_others():
    texts = [f"{text}, ticket 4711 of 3 May" for text in prose(200)]
    data = prepared(texts, [0, 1] * 100)
    content = Fingerprints.of(data.rows).to_bytes()
    known = Fingerprints.from_bytes(content)
    again = [text.upper().replace(", TICKET 4711 OF 3 MAY", "  ticket #9 of 2024-06-30!") for text in texts]
    assert np.flatnonzero(~known.recognises(again)).tolist() == data.held_out
    assert not known.recognises(prose(5000, seed=1)).any()
    assert len(known.packed) == 6 * len(data.rows)
    with pytest.raises(ValueError, match="bytes"):
        Fingerprints.from_bytes(content[1:])


def test_fingerprints_stay_as_saved_models_have_them():
    rows = ["Straße 12b, on Monday: 服务 😀 ｆｉｎｅ", ("b", "a"), "5 stars", "?!"]
    assert Fingerprints.of(rows).packed.hex() == "2d9e0c04584a5ccb5f677c3ecb2c3094771bea5c81a8c95a"
    format_3 = Fingerprints(bytes.fromhex("5ccb5f677c3e8b00c3cf7b18cb2c3094771bea5c81a8c95a"))
    assert format_3.recognises([*rows, "4 stars"]).tolist() == [True] * 4 + [False]


@given(st.lists(st.text(st.characters() | st.sampled_from("\ud800 #1"), max_size=12), max_size=12))
def test_any_text_is_recognised_and_is_a_copy_of_itself(texts):
    missed = np.array(texts, object)[~Fingerprints.of(texts).recognises(texts)]
    assert all(row == ("#",) for row in plain_rows(missed, keep_numbers=False))
    assert not Fingerprints().recognises(texts).any()
    family = near_copies(texts * 2)
    assert family[: len(texts)].tolist() == family[len(texts) :].tolist()
