"""Encoders and vectors on disk: whether they are whole, usable and unchanged."""

import json
import os
from pathlib import Path

import huggingface_hub
import pytest
import safetensors.torch
import torch
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from whyword import InputError, defaults
from whyword.game.checkpoint import sources_digest
from whyword.players.devices import full_precision
from whyword.settings import Settings
from whyword.text.downloads import PROMPTS, REVISIONS, model_folder
from whyword.text.networks import load_transformer
from whyword.text.pieces import word_pieces
from whyword.text.pretrained import plain_tokenizer
from whyword.text.prompts import prompt_of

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
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *_, **__: str(sharded / "config.json"))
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


@pytest.mark.parametrize("harm", ["absent", "misshapen", "cut short", "no pooler"])
def test_no_weight_that_is_used_is_left_random(tmp_path, harm):
    from transformers import AutoConfig, AutoModel

    sizes = {"hidden_size": 4, "intermediate_size": 4, "num_hidden_layers": 1, "num_attention_heads": 1}
    AutoModel.from_config(AutoConfig.for_model("bert", vocab_size=9, **sizes)).save_pretrained(tmp_path)
    file, name = tmp_path / "model.safetensors", "encoder.layer.0.output.dense.weight"
    weights = safetensors.torch.load(file.read_bytes())
    weights = {key: value for key, value in weights.items() if "pooler" not in key and (key, harm) != (name, "absent")}
    content = safetensors.torch.save(weights | ({name: torch.zeros(3, 3)} if harm == "misshapen" else {}))
    file.write_bytes(content[:-9] if harm == "cut short" else content)
    if harm == "no pooler":
        assert load_transformer(tmp_path).config.hidden_size == 4
    else:
        with pytest.raises(InputError, match="could not be loaded" if harm == "cut short" else f"lacks 1 .*{name}"):
            load_transformer(tmp_path)


@pytest.mark.parametrize("kind", ["sentencepiece", "split first", "byte level"])
def test_a_word_of_a_script_without_spaces_gets_no_space(tmp_path, kind):
    words = ["服务", "很好", "「ホテル」", "สะอาด", "kind"]
    spaces = {
        "sentencepiece": pre_tokenizers.Metaspace(),
        "split first": pre_tokenizers.Sequence([pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()]),
        "byte level": pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False),
    }[kind]
    marked = [spaces.pre_tokenize_str(f" {word}")[0][0] for word in words]
    own = [*(word[1:] for word in marked[:-1]), marked[-1]]
    vocabulary = ["?", marked[0][0], *own]
    tokenizer = Tokenizer(models.Unigram([(token, -1.0) for token in vocabulary], 0))
    tokenizer.pre_tokenizer, tokenizer.post_processor = spaces, processors.ByteLevel()
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    saved = Tokenizer.from_str(plain_tokenizer(tmp_path / "tokenizer.json").to_str())
    assert [vocabulary[index] for index in word_pieces(saved, words).ids] == own
    assert len(word_pieces(tokenizer, words).ids) == 9  # An older model's tokenizer reads as it did.


def cached(root, name):
    """A snapshot as plain transformers leaves it."""
    repository, commit = root / f"models--{name.replace('/', '--')}", REVISIONS.get(name, "a" * 40)
    (repository / "snapshots" / commit).mkdir(parents=True)
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text("a" * 40)
    for file in ("config.json", "tokenizer.json", "model.safetensors"):
        (repository / "snapshots" / commit / file).write_text("{}")
    return repository / "snapshots" / commit


@pytest.mark.parametrize("by_path", [False, True])
def test_the_prompt_of_a_model_that_transformers_cached_is_fetched(tmp_path, monkeypatch, by_path):
    snapshot = cached(tmp_path, "some/encoder")

    def download(name, file, *, cache_dir, revision):
        assert (name, file, Path(cache_dir), revision) == ("some/encoder", PROMPTS, tmp_path, snapshot.name)
        (snapshot / file).write_text(json.dumps({"prompts": {"classification": "class: "}}))

    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    name = str(snapshot) if by_path else "some/encoder"
    assert prompt_of(name, model_folder(name, instead="")) == "class: "


def test_a_cached_model_works_offline_and_says_what_it_could_not_ask(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", lambda *_, **__: 1 / 0)
    snapshot = cached(tmp_path, "some/encoder")
    assert model_folder(str(snapshot), instead="") == snapshot
    assert "has a prompt" in caplog.text


def test_the_default_models_are_pinned_and_e5_is_known_by_its_snapshot(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    for call in ("hf_hub_download", "snapshot_download"):
        monkeypatch.setattr(huggingface_hub, call, None)
    for name, prompt in ((defaults.VECTORS, "query: "), (defaults.MULTILINGUAL_VECTORS, "")):
        snapshot = cached(tmp_path, name)
        assert (model_folder(name, instead=""), prompt_of(str(snapshot), snapshot)) == (snapshot, prompt)
    assert not caplog.text
