"""A folder saved by a release opens in every later one, and gives the answers that it gave then.

The folders are never regenerated. They hold tiny models of the synthetic sample, with vectors cut to a few dimensions.
"""

import json
import shutil
from pathlib import Path

import pytest

from whyword import load
from whyword.saving.store import VERSION

RELEASED = Path(__file__).parent / "released"
FOLDERS = [f"format-{version}/{kind}" for version in (1, 2, 3, 4) for kind in ("default", "paper")]
FOLDERS += [f"format-3/{kind}" for kind in ("aspects", "background", "frozen", "exported")]
FOLDERS += [
    f"format-4/{kind}" for kind in ("aspects", "background", "frozen", "exported", "ngrams", "described", "ranked")
]


def roughly(record):
    """With room for rounding in every score."""
    if "decisions" in record:
        return record | {"decisions": list(map(roughly, record["decisions"]))}
    return record | {"score": pytest.approx(record["score"], abs=1e-4)}


@pytest.mark.parametrize("folder", FOLDERS)
def test_a_released_folder_gives_its_recorded_answers(folder):
    recorded = json.loads((RELEASED / folder / "answers.json").read_text())
    found = load(RELEASED / folder).explain([record["text"] for record in recorded])
    assert [one.to_dict() for one in found] == list(map(roughly, recorded))


def test_todays_format_has_its_folders():
    assert f"format-{VERSION}/default" in FOLDERS


@pytest.mark.parametrize("folder", ["format-1/default", "format-1/paper", "format-2/default", "format-3/frozen"])
def test_a_migrated_model_saves_in_todays_format_and_leaves_its_source_alone(folder, tmp_path):
    source = shutil.copytree(RELEASED / folder, tmp_path / "old")
    before = {path.name: path.read_bytes() for path in source.iterdir()}
    texts = [record["text"] for record in json.loads(before["answers.json"])]
    load(source).save(tmp_path / "new")
    assert json.loads((tmp_path / "new" / "whyword.json").read_text())["version"] == VERSION
    assert load(tmp_path / "new").explain(texts) == load(source).explain(texts)
    assert {path.name: path.read_bytes() for path in source.iterdir()} == before
