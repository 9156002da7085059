"""Building the sets, from made-up repositories that git takes for GitHub's."""

import gzip
import hashlib
import json
import subprocess
from pathlib import Path

import pytest

from benchmarks.data import __main__ as command
from benchmarks.data.building import CHECKSUMS, checksum, differing
from benchmarks.data.catalogue import RECIPES, Recipe
from benchmarks.data.sources import Source, download
from benchmarks.sets import JOBS, KEEP, MESSY, SEVERAL, read_set
from whyword.errors import InputError

FILES = {"data/a (1).txt": b"one\r\ntwo\xff", "data/é.txt": b"", "data/same.txt": b"", "database": b"unwanted"}


def git(folder, *arguments):
    return subprocess.run(["git", "-C", folder, *arguments], check=True, capture_output=True, text=True).stdout.strip()


@pytest.fixture
def commit(tmp_path, monkeypatch):
    """The first of the two commits of maker/set."""
    config, folder = tmp_path / "gitconfig", tmp_path / "hub/maker/set"
    config.write_text(
        f'[url "{(tmp_path / "hub").as_uri()}/"]\ninsteadOf = https://github.com/\n'
        "[user]\nname = Maker\nemail = maker@example.org\n[uploadpack]\nallowFilter = true\n"
    )
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(config))
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
    (folder / "data").mkdir(parents=True)
    git(folder, "init")
    for files in (FILES, dict.fromkeys(FILES, b"later")):
        for path, content in files.items():
            (folder / path).write_bytes(content)
        git(folder, "add", ".")
        git(folder, "commit", "-m", "Change")
    download.cache_clear()
    return git(folder, "rev-parse", "HEAD~")


@pytest.mark.parametrize("filters", ["true", "false"])
def test_only_the_wanted_files_come_as_they_were_at_the_commit(commit, tmp_path, filters):
    git(tmp_path / "hub/maker/set", "config", "uploadpack.allowFilter", filters)
    assert download(Source("maker/set", commit, ("data",))) == {k: v for k, v in FILES.items() if k != "database"}


def test_what_is_lost_is_named(commit, monkeypatch):
    for source, message in (
        (Source("maker/gone", commit, ("data",)), "Could not read https://github.com/maker/gone"),
        (Source("maker/set", "1" * 40, ("data",)), "maker/set at 1111111111"),
        (Source("maker/set", commit, ("data", "dat")), "has no dat at"),
    ):
        with pytest.raises(InputError, match=message):
            download(source)
    monkeypatch.setenv("PATH", "")
    with pytest.raises(InputError, match="needs git"):
        download(Source("maker/set", commit, ("data",)))


@pytest.fixture
def run(commit, tmp_path, monkeypatch):
    def recipe(repository):
        source = Source(repository, commit, ("database",))
        return Recipe("The maker", "Be kind", lambda files: {"rows": files["database"].upper()}, [source])

    recipes = {"lost": recipe("maker/gone"), "odd": recipe("maker/set"), "good": recipe("maker/set")}
    right = {"rows": hashlib.sha256(b"UNWANTED").hexdigest()}
    monkeypatch.setattr(command, "RECIPES", recipes)
    monkeypatch.setattr(command, "CHECKSUMS", {"lost": right, "odd": {"rows": "0"}, "good": right})
    return lambda *arguments: command.main([*arguments, "--data", str(tmp_path / "built")])


def test_a_set_is_built_once_with_its_terms_and_mended_when_damaged(run, tmp_path, capsys):
    rows = tmp_path / "built/good/rows"
    run("good", "--list")
    assert "Be kind" in capsys.readouterr().out
    assert not rows.exists()
    for damage, said in ((False, "Built in"), (False, "Already in"), (True, "Built in")):
        if damage:
            rows.write_text("cut")
        run("good")
        out = capsys.readouterr().out
        assert all(part in out for part in (said, "The maker", "Be kind", "github.com/maker/set"))
        assert rows.read_bytes() == b"UNWANTED"


def test_a_lost_or_different_set_fails_the_command_and_spares_the_others(run, tmp_path, capsys):
    with pytest.raises(SystemExit, match=r": lost, odd\.$"):
        run()
    assert "wrong checksum for rows" in capsys.readouterr().err
    assert (tmp_path / "built/good/rows").exists()
    with pytest.raises(SystemExit):
        run("god")
    assert "no set called god" in capsys.readouterr().err


def test_a_checksum_does_not_depend_on_the_compressor(tmp_path):
    for level in (0, 9):
        (tmp_path / f"{level}.gz").write_bytes(gzip.compress(b"a" * 99, level))
    (tmp_path / "cut.gz").write_bytes(gzip.compress(b"a" * 99)[:-9])
    assert checksum(tmp_path / "0.gz") == checksum(tmp_path / "9.gz") == hashlib.sha256(b"a" * 99).hexdigest()
    assert checksum(tmp_path / "cut.gz") is None


def test_every_benchmark_set_has_a_recipe_checksums_and_its_terms_in_the_manual():
    assert {*JOBS, *KEEP, *MESSY, *SEVERAL} - {"entangled"} <= RECIPES.keys() == CHECKSUMS.keys()
    page = (Path(__file__).parents[2] / "docs/data.md").read_text(encoding="utf-8").splitlines()
    for name, recipe in RECIPES.items():
        wanted = [f"`{name}`", recipe.credit, recipe.terms, *(f"{s.url}/tree/{s.commit}" for s in recipe.sources)]
        assert any(all(part in line for part in wanted) for line in page), name


def test_the_checksums_are_those_of_the_reference_files(shared):
    assert not [(name, file) for name, own in CHECKSUMS.items() for file in differing(shared / name, own)]


def test_benchmarks_read_the_folder_that_the_variable_names_and_say_how_to_fill_it(python, tmp_path):
    script = "from benchmarks.runs import arguments; print(arguments('', seeds=1).parse_args([]).data)"
    root = Path(__file__).parents[2]
    for given, folder in ((str(tmp_path), tmp_path), ("", root / "data")):
        assert python("-c", script, env={"WHYWORD_DATA": given}, cwd=root).stdout.strip() == str(folder)
    with pytest.raises(SystemExit, match=r"has no trec\. Run python -m benchmarks\.data"):
        read_set(tmp_path, "trec")
    (tmp_path / "trec").mkdir()
    for part in ("train", "dev", "test"):
        (tmp_path / "trec" / f"{part}.jsonl").write_text(json.dumps({"text": f"Why {part}?", "label": "a"}))
    assert read_set(tmp_path, "trec").dev.texts == ["Why dev?"]
