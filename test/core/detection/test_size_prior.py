import numpy as np
import pytest

from drone_autonomy.core.detection.size_prior import size_gains
from drone_autonomy.core.geo.view import View
from drone_autonomy.core.types.detections import Detection, Posture
from drone_autonomy.core.types.frames import Camera
from drone_autonomy.core.types.geometry import Box, LatLon

DOWN = np.array([[0, -1, 0], [0, 0, 1], [-1, 0, 0]], float)
PIXEL_M = 0.02


def score_of(length_m, posture=Posture.UPRIGHT, *, height_sigma_m=1.0, axes=DOWN):
    camera = Camera(2000, 1000, (2000, 2000), (1000, 500))
    view = View(camera, LatLon(50, 8), 40, axes, height_sigma_m=height_sigma_m)
    box = Box(1000, 400, length_m / PIXEL_M, 0.6 * length_m / PIXEL_M)
    found = Detection(box, 0.7, 0.1, 0.1, (1, 1, 1, 1), posture)
    return found.with_gain(size_gains([found], view)[0]).score


@pytest.mark.parametrize("length_m", [0.4, 1.0, 2.3])
def test_a_persons_size_changes_nothing(length_m):
    assert score_of(length_m) == 0.7


@pytest.mark.parametrize("length_m", [0.2, 3.7])
def test_another_size_raises_no_alert_unless_the_height_is_unsure(length_m):
    assert score_of(length_m) < 0.2
    assert score_of(length_m, height_sigma_m=25) > 0.55


def test_a_swimmer_may_show_only_a_head():
    assert score_of(0.22, Posture.IN_WATER) == 0.7


def test_a_box_above_the_horizon_has_no_size():
    assert score_of(9, axes=np.eye(3)) == 0.7
