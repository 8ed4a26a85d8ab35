from functools import cache

import cv2
import numpy as np
import pytest

from drone_autonomy.core.detection.detector import PersonDetector
from drone_autonomy.core.detection.network_output import overlaps
from drone_autonomy.core.detection.palettes import views_of
from drone_autonomy.core.settings.detector import DetectorSettings
from drone_autonomy.sim.scenes import Grounds, render_scene
from test import river


def red_hot(grey):
    cool = np.where(grey > 190, np.clip(190 - 4 * (grey - 190.0), 0, 255), grey).astype(np.uint8)
    return np.dstack([cool, cool, grey])


PALETTES = {
    "black-hot": lambda grey: cv2.cvtColor(~grey, cv2.COLOR_GRAY2BGR),
    "red-hot": red_hot,
    "green": lambda grey: (grey[..., None] * (0.2, 1, 0.2)).astype(np.uint8),
    "sepia": lambda grey: (grey[..., None] * (0.6, 0.85, 1)).astype(np.uint8),
    **{
        name: lambda grey, name=name: cv2.applyColorMap(grey, getattr(cv2, f"COLORMAP_{name}"))
        for name in ("INFERNO", "HOT", "JET", "TURBO", "RAINBOW")
    },
}


@cache
def thermal_scenes():
    return [
        render_scene(np.random.default_rng([5, seed]), Grounds(()), 320, ["thermal"])
        for seed in range(8)
    ]


@cache
def people_found(palette):
    detector, count = PersonDetector(DetectorSettings(threads=1)), 0
    for scene in thermal_scenes():
        image = PALETTES[palette](scene.image[..., 1]) if palette else scene.image
        image = cv2.imdecode(cv2.imencode(".jpg", image)[1], cv2.IMREAD_COLOR)
        found = [each.box for each in detector.detect(image)[1] if each.score > 0.35]
        people = np.reshape([person.box for person in scene.people], (-1, 4))
        count += (overlaps(people, np.reshape(found, (-1, 4))) > 0.3).any(1).sum()
    return count


@pytest.mark.parametrize("palette", PALETTES)
def test_a_palette_costs_few_of_the_people_that_white_hot_shows(palette):
    assert people_found("") > 15
    assert people_found(palette) >= 0.8 * people_found("")


def test_a_colour_picture_is_searched_once_as_it_is():
    (only,) = views_of(river.clip()[0])
    assert only is river.clip()[0]


def test_real_water_is_not_taken_for_a_tint(shared_data):
    video = cv2.VideoCapture(str(shared_data / "flights" / "swimmer.mp4"))
    assert {len(views_of(video.read()[1])) for _ in range(60)} == {1}


def test_a_red_jacket_on_grey_snow_is_still_searched_in_colour():
    snow = np.full((200, 300, 3), 220, np.uint8)
    snow[50:60, 50:54] = (30, 30, 200)
    assert any(view is snow for view in views_of(snow))


@pytest.mark.parametrize("level", [0, 255])
def test_a_blank_picture_has_views(level):
    assert len(views_of(np.full((1, 1, 3), level, np.uint8))) == 2
