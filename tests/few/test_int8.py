"""The 8-bit encoder computes what transformers does, and its states depend on nothing but the window."""

import os
import pickle
import platform
import subprocess
import sys

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import AutoConfig, AutoModel

from whyword.players.frozen import FrozenEncoder, frozen_encoder
from whyword.text.int8.encoder import Int8Encoder

SIZES = {"vocab_size": 50, "hidden_size": 24, "intermediate_size": 40, "num_hidden_layers": 3, "num_attention_heads": 2}
CPU = torch.device("cpu")


def network(kind="bert", **other):
    with torch.random.fork_rng():
        torch.manual_seed(0)
        made = AutoModel.from_config(AutoConfig.for_model(kind, **SIZES | other, max_position_embeddings=132))
        for own in made.parameters():
            own.data += 0.2 * torch.randn_like(own)
    return made


def windows_of(sizes):
    return [np.random.default_rng(size).integers(3, 50, size) for size in sizes]


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    network().save_pretrained(folder := tmp_path_factory.mktemp("int8"))
    return frozen_encoder(folder, CPU)


@pytest.mark.parametrize("kind", ["bert", "roberta", "xlm-roberta", "camembert"])
def test_its_states_are_near_those_of_transformers(kind, tmp_path):
    network(kind).save_pretrained(tmp_path)
    encoder, windows = frozen_encoder(tmp_path, CPU), windows_of([128, 77, 16, 3, 1])
    assert isinstance(encoder, Int8Encoder)
    ours, theirs = (np.concatenate(list(own.read(windows))) for own in (encoder, FrozenEncoder(network(kind))))
    assert np.linalg.norm(ours - theirs) < 0.03 * np.linalg.norm(theirs - theirs.mean(axis=0))


@settings(max_examples=60, deadline=None)
@given(st.lists(st.integers(1, 128) | st.integers(1, 6), max_size=60), st.sampled_from("123"))
def test_a_window_is_read_alike_to_the_last_bit_in_any_company(encoder, sizes, threads):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OMP_NUM_THREADS", threads)
        together = list(encoder.read(windows_of(sizes)))
    for window, states in zip(windows_of(sizes), together, strict=True):
        assert np.array_equal(states, next(encoder.read([window])))


@pytest.mark.skipif(platform.machine() != "x86_64", reason="compiles for older x86 processors")
@pytest.mark.parametrize("features", ["+avx2,+fma", "+sse2"])
def test_other_processors_give_the_same_bits(encoder, features):
    windows = windows_of([128, 77, 16, 3, 1])
    script = "import pickle, sys; e, w = pickle.load(sys.stdin.buffer); pickle.dump([*e.read(w)], sys.stdout.buffer)"
    older = os.environ | {"NUMBA_CPU_NAME": "x86-64", "NUMBA_CPU_FEATURES": features}
    found = subprocess.check_output([sys.executable, "-c", script], input=pickle.dumps((encoder, windows)), env=older)
    assert all(map(np.array_equal, pickle.loads(found), encoder.read(windows)))


@pytest.mark.parametrize("change", [{"hidden_size": 32}, {"intermediate_size": 400}, {"num_attention_heads": -2}])
def test_weights_that_do_not_fit_their_settings_are_refused(encoder, change):
    with pytest.raises(ValueError, match=r"reshape|8-bit"):
        Int8Encoder(encoder.config | change, encoder.weights)


def test_an_encoder_is_loaded_again_only_when_it_changes_and_an_odd_one_stays_in_torch(tmp_path):
    network().save_pretrained(tmp_path)
    assert frozen_encoder(tmp_path, CPU) is frozen_encoder(tmp_path, CPU)
    network(hidden_act="relu").save_pretrained(tmp_path)
    assert isinstance(frozen_encoder(tmp_path, CPU), FrozenEncoder)
