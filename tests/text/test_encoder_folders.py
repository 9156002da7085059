"""Encoders and vectors on disk: whether they are whole, usable and unchanged."""

import json
import os

import huggingface_hub
import pytest
import torch

from whyword import InputError
from whyword.players.devices import full_precision
from whyword.settings import Settings
from whyword.text.downloads import model_folder
from whyword.text.networks import load_transformer
from whyword.train.checkpoint import sources_digest

SHARDS = ["model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors"]
INDEX = "model.safetensors.index.json"


@pytest.fixture
def sharded(tmp_path):
    for name in ("config.json", "tokenizer.json", *SHARDS):
        (tmp_path / name).write_text("{}")
    (tmp_path / INDEX).write_text(json.dumps({"weight_map": dict(zip("ab", SHARDS, strict=True))}))
    return tmp_path


@pytest.mark.parametrize("lost", [SHARDS[1], INDEX])
def test_an_interrupted_download_is_continued(sharded, monkeypatch, lost):
    downloads = []
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *_: str(sharded / "config.json"))
    monkeypatch.setattr(huggingface_hub, "snapshot_download", lambda name, **_: downloads.append(name) or sharded)
    assert (model_folder("some/encoder", instead=""), downloads) == (sharded, [])
    (sharded / lost).unlink()
    with pytest.raises(InputError, match="lacks model"):
        model_folder("some/encoder", instead="")
    assert downloads == ["some/encoder"]


@pytest.mark.parametrize(("kind", "least"), [("roberta", 130), ("bert", 128)])
def test_an_encoder_passes_only_if_it_can_read_a_whole_window(tmp_path, kind, least):
    from transformers import AutoConfig, AutoModel

    sizes = {"hidden_size": 4, "intermediate_size": 4, "num_hidden_layers": 1, "num_attention_heads": 1}
    for positions in (least - 1, least):
        config = AutoConfig.for_model(kind, vocab_size=9, max_position_embeddings=positions, **sizes)
        AutoModel.from_config(config).save_pretrained(tmp_path / str(positions))
    assert load_transformer(tmp_path / str(least))(torch.full((1, 128), 5)).last_hidden_state.shape == (1, 128, 4)
    with pytest.raises(InputError, match="window of 128"):
        load_transformer(tmp_path / str(least - 1))


@pytest.mark.parametrize(("setting", "name"), [("vectors", SHARDS[1]), ("vectors", ""), ("encoder", "")])
def test_a_runs_sources_are_known_by_their_content(sharded, setting, name):
    settings = Settings(**{"vectors": "corpus", setting: str(sharded / name)})
    before = sources_digest(settings)
    os.utime(sharded / SHARDS[1], (0, 0))
    (sharded / "notes.txt").touch()
    assert sources_digest(settings) == before
    (sharded / SHARDS[1]).write_text("[]")
    assert sources_digest(settings) != before


def test_cudnn_is_exact_inside_the_block_and_as_before_outside_it():
    cudnn = torch.backends.cudnn

    def switches():
        return cudnn.rnn.fp32_precision, cudnn.conv.fp32_precision

    before, inside = (switches(), cudnn.allow_tf32), []

    def fail():
        with full_precision(torch.device("cuda")):
            inside.append(switches())
            raise KeyError

    with pytest.raises(KeyError):
        fail()
    assert inside == [("ieee", "ieee")]
    assert (switches(), cudnn.allow_tf32) == before == (("tf32", "tf32"), True)


def test_loading_draws_no_bar_and_leaves_other_bars_alone(tmp_path, capsys):
    from transformers import AutoConfig, AutoModel

    sizes = {"hidden_size": 4, "intermediate_size": 4, "num_hidden_layers": 1, "num_attention_heads": 1}
    AutoModel.from_config(AutoConfig.for_model("bert", vocab_size=9, **sizes)).save_pretrained(tmp_path)
    capsys.readouterr()
    load_transformer(tmp_path)
    assert capsys.readouterr().err == ""
    AutoModel.from_pretrained(tmp_path)
    assert "Loading weights" in capsys.readouterr().err
