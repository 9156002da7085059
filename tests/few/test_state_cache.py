"""The cache of the encoder's states saves reading, changes no model, is private, and survives damage."""

import sqlite3
import tempfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whyword import InputError, RationaleClassifier
from whyword.batches.context import Context
from whyword.disk import states
from whyword.disk.states import StateStore

READ = {bytes([n]) * 8: np.random.default_rng(n).normal(size=(n, 700)).astype(np.float16) for n in range(1, 9)}


def holds_all(store):
    return all(np.array_equal(store.get(window), own) for window, own in READ.items())


def test_a_grown_table_reads_only_what_is_new_and_gives_the_same_model(small_bert, reviews, tmp_path, monkeypatch):
    encoder, read, seen = small_bert("cached"), Context._read, []

    def noting(self, windows, *rest):
        seen[-1].update(windows if self.memory else ())
        return read(self, windows, *rest)

    def answers(rows, **options):
        seen.append(set())
        model = RationaleClassifier(encoder="frozen", vectors=encoder, random_state=0)
        return model.fit(reviews[0][:rows], reviews[1][:rows], **options).predict_proba(reviews[0][-20:])

    monkeypatch.setattr(Context, "_read", noting)
    answers(30, cache=tmp_path / "cache")
    assert answers(40, cache=tmp_path / "cache") == pytest.approx(answers(40), abs=1e-6)
    assert seen[1] == seen[2] - seen[0] != seen[2]
    assert [own.stat().st_mode & 0o777 for own in (tmp_path / "cache", *(tmp_path / "cache").iterdir())] == [
        0o700,
        0o600,
    ]


def test_what_memory_cannot_hold_is_still_remembered(monkeypatch):
    monkeypatch.setattr(states, "_IN_MEMORY", 5_000)
    store = StateStore()
    store.update(READ)
    assert holds_all(store)


def test_two_runs_share_a_cache_and_two_encoders_do_not(tmp_path):
    one, other = StateStore.at(tmp_path, "a"), StateStore.at(tmp_path, "a")
    assert other.get(next(iter(READ))) is None
    one.update(READ)
    assert holds_all(other)
    assert StateStore.at(tmp_path, "b").get(next(iter(READ))) is None


@settings(max_examples=60)
@given(st.floats(0, 1) | st.floats(0, 0.001), st.binary(max_size=40), st.booleans())
def test_a_damaged_cache_never_gives_wrong_states(place, noise, cut):
    with tempfile.TemporaryDirectory() as folder:
        store = StateStore.at(folder, "a")
        store.update(READ)
        whole = store.path.read_bytes()
        start = int(place * len(whole))
        store.path.write_bytes(whole[:start] + noise + (b"" if cut else whole[start + len(noise) :]))
        store = StateStore.at(folder, "a")
        assert all((found := store.get(key)) is None or np.array_equal(found, own) for key, own in READ.items())
        store.update(READ)
        assert holds_all(store)


def test_a_ruined_cache_starts_anew(tmp_path):
    StateStore.at(tmp_path, "a").path.write_bytes(b"not a cache" * 100)
    store = StateStore.at(tmp_path, "a")
    assert store.get(next(iter(READ))) is None
    store.update(READ)
    assert holds_all(StateStore.at(tmp_path, "a"))
    assert store.path.stat().st_mode & 0o777 == 0o600


def test_a_full_disk_costs_one_warning(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(states, "_SETUP", states._SETUP + "; PRAGMA max_page_count = 4")
    store = StateStore.at(tmp_path, "a")
    store.update(READ)
    store.update(READ)
    assert holds_all(store)
    assert ["is full" in message for message in caplog.messages] == [True]
    assert sqlite3.connect(store.path).execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_a_file_is_no_cache_folder_and_a_folder_in_use_keeps_its_rights(tmp_path):
    (tmp_path / "notes").write_text("mine")
    tmp_path.chmod(0o755)
    with pytest.raises(InputError, match="Cannot keep a cache"):
        StateStore.at(tmp_path / "notes", "a")
    assert StateStore.at(tmp_path, "a").path.stat().st_mode & 0o777 == 0o600
    assert tmp_path.stat().st_mode & 0o777 == 0o755
