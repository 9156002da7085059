"""Saves that race or are killed, the user's notes in the card, and the manifest's types."""

import hashlib
import json
import os
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import pytest
from huggingface_hub import ModelCard

from whyword import InputError, load
from whyword.disk.atomic import atomic_file, atomic_folder
from whyword.saving import store
from whyword.saving.card import model_card
from whyword.saving.folder import check_manifest
from whyword.saving.notes import with_notes

RELEASED = sorted((Path(__file__).parent / "released").glob("format-[12]/*/README.md"))
NOTES = "## Our use\n\nApproved in März.\n\n```python\nimport whyword\n\nmine()\n```\n\n| A | B |\n|---|---|\n| 1 | 2 |"
forks = pytest.mark.skipif(not hasattr(os, "fork"), reason="kills a forked process")


def save(folder, number):
    parts = {f"{name}.json": f"{name} {number}".encode() for name in ("players", "vectors")}
    store.write_folder(folder, {"number": number}, parts, f"---\nname: x\n---\n\nCard {number}\n")


def saved(folder):
    manifest, parts = store.read_folder(folder)
    assert parts == {f"{name}.json": f"{name} {manifest['number']}".encode() for name in ("players", "vectors")}
    return manifest["number"]


def die(*_):
    os.kill(os.getpid(), signal.SIGKILL)


def killed(work):
    if (child := os.fork()) == 0:
        try:
            work()
        finally:
            os._exit(0)
    assert os.WIFSIGNALED(os.waitpid(child, 0)[1])


@pytest.mark.parametrize("start", ["nothing", "an empty folder", "a model"])
def test_of_racing_saves_one_wins_whole(tmp_path, start):
    for attempt in range(8):
        folder = tmp_path / str(attempt) / "model"
        if start != "nothing":
            save(folder, 9) if start == "a model" else folder.mkdir(parents=True)
        with ThreadPoolExecutor(3) as pool:
            list(pool.map(save, [folder] * 3, range(3)))
        assert [line for line in (folder / "README.md").read_text().split("\n") if "Card" in line] == [
            f"Card {saved(folder)}"
        ]
        assert (len(os.listdir(folder)), os.listdir(folder.parent)) == (4, ["model"])


def test_a_load_that_a_save_overtakes_gets_the_new_model(tmp_path, monkeypatch):
    save(tmp_path, 1)
    read = Path.read_bytes

    def overtaken(path):
        if path.name.startswith("vectors"):
            monkeypatch.undo()
            save(tmp_path, 2)
        return read(path)

    monkeypatch.setattr(Path, "read_bytes", overtaken)
    assert saved(tmp_path) == 2


@forks
@pytest.mark.parametrize("renames", range(4))
@pytest.mark.parametrize("empty_folder", [True, False])
def test_the_save_after_a_killed_one_works_and_clears_up(tmp_path, renames, empty_folder):
    folder, mine = tmp_path / "model", f"data.{hashlib.sha256(b'').hexdigest()[:12]}.json"
    if empty_folder:
        folder.mkdir()
        (folder / mine).touch()

    def work():
        steps = iter([os.replace] * renames)
        os.replace = lambda *paths: next(steps, die)(*paths)
        save(folder, 1)

    killed(work)
    save(folder, 2)
    assert saved(folder) == 2
    assert set(os.listdir(folder)) == {"README.md", "whyword.json", *store.listed_files(folder), *[mine] * empty_folder}
    assert os.listdir(tmp_path) == ["model"]


@forks
@pytest.mark.parametrize("linux", [True, False])
def test_a_killed_writer_leaves_no_file_of_rows(tmp_path, monkeypatch, linux):
    if not linux:
        monkeypatch.setattr(os, "O_TMPFILE", 0, raising=False)  # Opening the folder itself then fails.

    def write(then):
        with atomic_file(tmp_path / "out.jsonl") as file:
            print("a private row", file=file, flush=True)
            then()

    killed(lambda: write(die))
    assert os.listdir(tmp_path) == []
    write(lambda: None)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"out.jsonl": "a private row\n"}


def test_a_folder_that_is_still_being_written_is_not_cleared_away(tmp_path):
    with atomic_folder(tmp_path / "out") as slow:
        (slow / "rows").touch()
        with atomic_folder(tmp_path / "out"):
            pass
    assert os.listdir(tmp_path / "out") == ["rows"]


@pytest.mark.parametrize("readme", [None, *RELEASED], ids=lambda path: path and "/".join(path.parts[-3:-1]))
def test_retraining_keeps_the_users_part_of_the_readme_and_no_old_figure(model, model_folder, tmp_path, readme):
    folder = shutil.copytree(readme.parent if readme else model_folder, tmp_path / "model")
    fresh, old = (model_folder / "README.md").read_text(), (folder / "README.md").read_text()
    assert with_notes(model_card(model.model_), old) == fresh

    edited = old.replace("library_name", "license: mit\nlanguage:\n- en\nlibrary_name").replace(
        '"rationales"', '"ours"'
    )
    edited = edited.replace("# A whyword", "On top.\n\n# A whyword").replace("## Audit\n", "## Audit\nSee Monday's.\n")
    (folder / "README.md").write_text(edited + NOTES, encoding="utf-8-sig", newline="\r\n")
    model.save(folder)
    card = ModelCard.load(folder / "README.md")
    assert (card.data.license, card.data.language, card.data.tags[1]) == ("mit", ["en"], "ours")
    assert card.text.strip() == f"On top.\n\n{ModelCard(fresh).text.strip()}\n\nSee Monday's.\n\n{NOTES}"
    model.save(folder)
    assert ModelCard.load(folder / "README.md").content == card.content


def test_a_readme_that_is_all_the_users_is_kept_to_the_byte(tmp_path):
    save(tmp_path, 1)
    mine = b"## Settings\n\nCaf\xe9, in another encoding.\n\n\n## Audit"
    (tmp_path / "README.md").write_bytes(mine)
    save(tmp_path, 2)
    assert mine in (tmp_path / "README.md").read_bytes()


def test_edited_figures_leave_the_header_and_are_not_lost(model):
    card = model_card(model.model_)
    after = ModelCard(with_notes(card, with_notes(card, "").replace('"Held-out rows"', '"Our test set"')))
    assert "Our test set" in after.text
    assert {result.dataset_name for result in after.data.eval_results} == {"Held-out rows"}


@pytest.mark.parametrize("folder", ["format-1/default", "format-3/aspects", "format-3/exported"])
def test_a_header_that_the_hubs_tools_restyled_is_not_taken_for_edited(folder, tmp_path):
    card, fresh = (
        ModelCard.load(RELEASED[0].parents[2] / folder / "README.md"),
        RELEASED[-1].read_text().partition("<!--")[0],
    )
    card.data.license = "mit"
    card.save(tmp_path / "README.md")
    after = ModelCard(with_notes(fresh, (tmp_path / "README.md").read_text()))
    assert after.text == ModelCard(with_notes(fresh, "")).text
    assert after.data.to_dict() == ModelCard(fresh).data.to_dict() | {"license": "mit"}


def test_a_loaded_export_does_not_replace_a_trainable_model(tmp_path):
    released = RELEASED[0].parents[2] / "format-3"
    folder, exported = shutil.copytree(released / "frozen", tmp_path / "model"), load(released / "exported")
    before = sorted(os.listdir(folder))
    with pytest.raises(InputError, match="holds a trainable model"):
        exported.save(folder)
    assert sorted(os.listdir(folder)) == before
    exported.save(tmp_path / "copy")
    exported.save(tmp_path / "copy")


@dataclass
class Section:
    threshold: float
    counts: list[int]
    limit: int | None
    span: tuple[int, int]


@pytest.mark.parametrize(
    "wrong",
    [{"threshold": value} for value in (None, "0.5", float("nan"), True)]
    + [{"counts": [1, "2"]}, {"limit": 1.5}, {"span": [1]}],
    ids=json.dumps,
)
def test_a_field_is_checked_by_its_annotation(tmp_path, wrong):
    sound = {"threshold": 1, "counts": [1, 2], "limit": None, "span": [1, 2]}
    check_manifest(tmp_path, {"section": sound, "history": []}, section=Section)
    with pytest.raises(InputError, match=rf"damaged \(section\.{next(iter(wrong))} in whyword.json cannot be"):
        check_manifest(tmp_path, {"section": sound | wrong}, section=Section)
