import json
import shutil
from pathlib import Path

import pytest

from drone_autonomy.core.detection.bundle import DEFAULT_BUNDLE, Bundle
from drone_autonomy.core.detection.detector import PersonDetector
from drone_autonomy.core.errors import InputError
from drone_autonomy.core.settings.detector import DetectorSettings
from test import river


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(DEFAULT_BUNDLE, tmp_path / "bundle")


def test_the_shipped_bundle_is_whole_credited_and_under_forty_megabytes():
    bundle = Bundle.open()
    files = list(bundle.folder.iterdir())
    assert {file.name for file in files} == {"card.json", *bundle.card.sha256}
    assert sum(file.stat().st_size for file in files) <= 40e6
    assert any("HIT-UAV" in credit for credit in bundle.card.credits)


def test_a_bundle_of_format_1_still_finds_the_swimmer():
    folder = Path(__file__).parent / "data" / "bundle-format-1"
    model = PersonDetector(DetectorSettings(bundle=str(folder), provider="cpu"))
    assert model.detect(river.clip()[0])[1][0].score > 0.7


@pytest.mark.parametrize("name", ["network.int8.onnx", "scene.float16.json"])
def test_a_part_that_was_cut_short_or_removed_is_named(copy, name):
    (copy / name).write_bytes((copy / name).read_bytes()[:-9])
    with pytest.raises(InputError, match=f"{name} is missing, damaged"):
        Bundle.open(copy)
    (copy / name).unlink()
    with pytest.raises(InputError, match=f"{name} is missing, damaged"):
        Bundle.open(copy)


def test_a_part_fitted_to_another_network_is_refused(copy):
    shutil.copy(copy / "detection.float16.json", copy / "detection.int8.json")
    with pytest.raises(InputError, match=r"detection\.int8\.json .* from another bundle"):
        Bundle.open(copy)


def test_a_newer_format_asks_for_an_upgrade(copy):
    (copy / "card.json").write_text(json.dumps({"format_version": 3, "unheard_of": True}))
    with pytest.raises(InputError, match=r"card\.json has format version 3.*upgrade"):
        Bundle.open(copy)


@pytest.mark.parametrize("text", ["", "{", "[]", '{"name": "x"}'])
def test_a_damaged_card_is_named(copy, text):
    (copy / "card.json").write_text(text)
    with pytest.raises(InputError, match=r"card\.json is damaged"):
        Bundle.open(copy)


def test_another_folder_is_no_bundle(tmp_path):
    with pytest.raises(InputError, match="is not a model bundle"):
        Bundle.open(tmp_path)
