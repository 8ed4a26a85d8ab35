import math

import cv2
import numpy as np
import pytest

from drone_autonomy.core.geo.camera import camera_from_fov
from drone_autonomy.core.geo.earth import moved
from drone_autonomy.core.geo.rotation import from_compass
from drone_autonomy.core.geo.view import view_of
from drone_autonomy.core.reliability.two_views import TwoViews
from drone_autonomy.core.settings.geo import GeoSettings
from drone_autonomy.core.tracking.motion import CameraMotion
from drone_autonomy.core.types.frames import Pose
from drone_autonomy.core.types.geometry import LatLon
from drone_autonomy.core.types.reliability import REGION_GRID

WIDTH, HEIGHT, STEP_PX, PIXEL_M = 640, 360, 10, 0.1
CAMERA = camera_from_fov(WIDTH, HEIGHT, 90)


def texture(seed, rows=HEIGHT):
    coarse = np.random.default_rng(seed).integers(60, 200, (rows // 6, WIDTH // 6, 3), np.uint8)
    return cv2.resize(coarse, (WIDTH, rows), interpolation=cv2.INTER_CUBIC)


LAND = texture(0, 600)


def ground(index):
    return LAND[200 - STEP_PX * index :][:HEIGHT].copy()


def watch(picture, *, told_px=None):
    """Give both findings after a second of flight, by row and column."""
    views, camera = TwoViews(), CameraMotion()
    for index in range(10):
        image, view = picture(index), None
        if told_px is not None:
            position = moved(LatLon(47, 11), 0, index * told_px * PIXEL_M)
            pose = Pose(position, PIXEL_M * WIDTH / 2, from_compass(0, -math.pi / 2))
            view = view_of(CAMERA, pose, WIDTH, HEIGHT, GeoSettings())
        views.update(index / 10, image, camera.update(image, view), view)
    return views.unrepeated.reshape(REGION_GRID), views.stuck.reshape(REGION_GRID)


@pytest.mark.parametrize(
    ("picture", "told_px"),
    [
        (ground, None),
        (ground, STEP_PX),
        (lambda _: ground(0), 0),
        (lambda _: np.full((HEIGHT, WIDTH, 3), 240, np.uint8), STEP_PX),
    ],
    ids=["flying", "with telemetry", "hovering", "featureless snow"],
)
def test_healthy_video_loses_no_region(picture, told_px):
    assert max(each.max() for each in watch(picture, told_px=told_px)) < 0.1


def test_what_keeps_still_while_the_ground_moves_is_on_the_lens():
    def with_a_leaf(index):
        picture = ground(index)
        picture[:, :160] = texture(1)[:, :160]
        return picture

    _, stuck = watch(with_a_leaf)
    assert stuck[:, :4].min() > 0.9
    assert stuck[:, 5:].max() < 0.1


def test_a_road_along_the_way_is_not():
    def with_a_road(index):
        picture = ground(index)
        picture[:, :160] = LAND[:1, :160]
        return picture

    assert watch(with_a_road)[1].max() < 0.1


def test_a_picture_that_keeps_still_while_the_aircraft_flies_is_stuck():
    assert watch(lambda _: ground(0), told_px=STEP_PX)[1].min() > 0.9


def test_detail_that_is_new_in_every_frame_is_not_ground():
    unrepeated, _ = watch(
        lambda index: cv2.addWeighted(ground(index), 0.15, texture(index), 0.85, 0)
    )
    assert unrepeated.mean() > 0.7
