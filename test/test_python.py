"""The public Python names, and the manual's examples of them."""

import re
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

import drone_autonomy
from test import river

PAGE = (Path(__file__).parents[1] / "docs" / "python.md").read_text("utf-8")
EXAMPLES = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)


@pytest.fixture(scope="module")
def detector():
    return drone_autonomy.Detector()


@pytest.mark.parametrize(
    ("example", "printed"),
    list(zip(EXAMPLES, ["at Box(", " alerts; see", "shape (3,)"], strict=True)),
    ids=["detect", "replay", "settings"],
)
def test_the_manuals_examples_run(example, printed, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    pictures = river.clip()[:3]
    cv2.imwrite("photo.jpg", pictures[0])
    video = cv2.VideoWriter(
        "flight.mp4", cv2.VideoWriter.fourcc(*"mp4v"), 5, pictures[0].shape[1::-1]
    )
    for picture in pictures:
        video.write(picture)
    video.release()
    exec(example, {})
    assert printed in capsys.readouterr().out


def test_the_same_colours_in_any_layout_give_the_same_people(detector):
    picture = river.clip()[0]
    expected = detector.detect(picture).detections
    assert expected
    boxes = [each.box for each in expected]
    for result in (
        detector.detect(picture[..., ::-1], rgb=True),
        detector.detect(cv2.cvtColor(picture, cv2.COLOR_BGR2BGRA)),
        detector.detect(np.asfortranarray(picture)),
    ):
        assert [each.box for each in result.detections] == boxes


def test_one_channel_is_read_as_grey(detector):
    grey = cv2.cvtColor(river.clip()[0], cv2.COLOR_BGR2GRAY)
    expected = detector.detect(np.dstack([grey] * 3)).reliability
    assert detector.detect(grey).reliability == expected
    assert detector.detect(grey[..., None]).reliability == expected


@pytest.mark.parametrize(
    "picture",
    [
        None,
        "photo.jpg",
        np.zeros((0, 0), "u1"),
        np.zeros((3, 64, 64), "u1"),
        np.ones((9, 9, 3)) * (0.2, 0.4, 0.6),
    ],
)
def test_what_is_no_picture_is_refused_in_one_line(detector, picture):
    with pytest.raises(drone_autonomy.InputError, match="picture"):
        detector.detect(picture)


def test_a_missing_recording_is_named():
    with pytest.raises(drone_autonomy.InputError, match="a does not exist"):
        drone_autonomy.replay("a", "b")


def test_importing_the_package_loads_no_library():
    code = (
        "import drone_autonomy, sys; sys.exit('numpy' in sys.modules or 'pydantic' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False, timeout=60).returncode == 0
