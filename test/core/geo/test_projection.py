import math
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from drone_autonomy.core.geo.camera import camera_from_fov, camera_from_info
from drone_autonomy.core.geo.drift import Drift, aged
from drone_autonomy.core.geo.earth import distance_m, moved, offset_m
from drone_autonomy.core.geo.projection import (
    bearings_deg,
    camera_pitch_deg,
    locate,
    resolutions_m,
)
from drone_autonomy.core.geo.rotation import from_compass
from drone_autonomy.core.geo.view import view_of
from drone_autonomy.core.settings.geo import GeoSettings
from drone_autonomy.core.types.frames import Datum, Frame, Height, Pose
from drone_autonomy.core.types.geometry import LatLon, Place, Quaternion
from test.core.tracking.flights import CALM, person

HOME = LatLon(41.67, -86.25)
GEO = GeoSettings(max_slope_deg=0)
K = [1000, 0, 640, 0, 1000, 360, 0, 0, 1]
PLAIN = camera_from_info(1280, 720, K, [0] * 5, "plumb_bob")
BARREL = camera_from_info(1280, 720, K, [-0.25, 0.08, 0.001, -0.001, 0], "plumb_bob")
FISHEYE = camera_from_info(1280, 720, K, [0.05, -0.01, 0, 0], "equidistant")
DOWN = Pose(HOME, 30.0, from_compass(0, -math.pi / 2))


def place_of(x, y, pose=DOWN, camera=PLAIN, size=(1280, 720)):
    return locate(view_of(camera, pose, *size, GEO), [person(x, y)], GEO)[0]


def test_looking_down_and_heading_north_right_is_east_and_up_is_north():
    assert offset_m(HOME, place_of(740, 160).position) == pytest.approx((3, 6))


def test_an_oblique_view_reaches_along_the_heading():
    pose = Pose(HOME, 30.0, from_compass(math.pi / 2, -math.pi / 4))
    assert offset_m(HOME, place_of(640, 360, pose).position) == pytest.approx((30, 0), abs=1e-6)
    assert camera_pitch_deg(pose) == pytest.approx(-45)
    lost = Frame(0, CALM, PLAIN, replace(pose, position=None))
    assert resolutions_m(lost, np.array([[640, 360]]), GEO) == pytest.approx([0.03 * math.sqrt(2)])


def test_with_no_height_there_is_still_a_bearing_unless_it_is_straight_down():
    frame = Frame(0, CALM, PLAIN, Pose(HOME, None, from_compass(math.pi, -math.pi / 2)))
    people = [person(1100, 360), person(640, 360)]
    assert bearings_deg(frame, people) == [pytest.approx(270), None]
    assert bearings_deg(replace(frame, pose=Pose(HOME)), people) == [None, None]


def test_distortion_is_undone():
    k, terms = np.reshape(K, (3, 3)).astype(float), np.array(BARREL.distortion)
    pixel = cv2.projectPoints(np.array([[18.0, -9, 30]]), np.zeros(3), np.zeros(3), k, terms)[0]
    place = place_of(*pixel.ravel(), camera=BARREL)
    assert offset_m(HOME, place.position) == pytest.approx((18, 9), abs=0.02)


@settings(derandomize=True, deadline=None)
@given(
    st.sampled_from([PLAIN, BARREL, FISHEYE]),
    st.builds(from_compass, st.floats(-4, 4), st.floats(-2, 2), st.floats(-4, 4)),
    st.floats(1, 500),
    st.tuples(st.floats(0, 1280), st.floats(0, 720)),
)
def test_any_pixel_has_no_place_or_a_near_one_that_leads_back(camera, rotation, height_m, pixel):
    pose = Pose(HOME, height_m, rotation)
    place = place_of(*pixel, pose, camera)
    if place is not None:
        assert distance_m(HOME, place.position) < 5.7 * height_m
        assert 0 < place.error_m < 5 + 3 * height_m
        ground = np.array([offset_m(HOME, place.position)])
        assert view_of(camera, pose, 1280, 720, GEO).to_pixels(ground)[0] == pytest.approx(
            pixel, abs=1
        )


def test_ground_far_outside_a_distorted_view_does_not_fold_into_it():
    folding = replace(PLAIN, distortion=(-0.2, 0, 0, 0))
    ground = np.column_stack([np.arange(40.0, 200), np.zeros(160)])
    assert (view_of(folding, DOWN, 1280, 720, GEO).to_pixels(ground)[:, 0] > 1280).all()


@pytest.mark.parametrize("pitch_deg", [-90, -45, -25])
def test_the_error_radius_holds_the_person_19_times_in_20(pitch_deg):
    rng, inside = np.random.default_rng(0), []
    truth = place_of(800, 400, Pose(HOME, 40.0, from_compass(0, math.radians(pitch_deg))))
    for _ in range(500):
        sigmas = GEO.heading_sigma_deg, GEO.tilt_sigma_deg, GEO.tilt_sigma_deg
        told = Pose(
            moved(HOME, *rng.normal(0, GEO.position_sigma_m, 2)),
            40 * rng.normal(1, GEO.height_sigma_share),
            from_compass(*np.radians(rng.normal((0, pitch_deg, 0), sigmas))),
        )
        place = place_of(*rng.normal((800, 400), 1), told)
        inside.append(distance_m(place.position, truth.position) <= place.error_m)
    assert 0.93 <= np.mean(inside) <= 0.995


def test_a_vague_box_or_a_poor_fix_widens_the_radius():
    view, sharp = view_of(PLAIN, DOWN, 1280, 720, GEO), person(640, 360)
    narrow, wide = locate(view, [sharp, replace(sharp, box_sigma=(60,) * 4)], GEO)
    assert wide.error_m > narrow.error_m + 2
    assert place_of(640, 360, replace(DOWN, position_sigma_m=20)).error_m > 45


def test_a_calibration_for_another_size_is_scaled_and_another_shape_refused():
    assert place_of(370, 80, size=(640, 360)).position == place_of(740, 160).position
    assert (
        view_of(PLAIN, DOWN, 640, 480, GEO) == "the camera calibration is for 1280x720, not 640x480"
    )


@pytest.mark.parametrize(
    ("name", "nonsense", "word"),
    [
        ("position", LatLon(math.nan, 0), "GPS"),
        ("height_agl_m", math.inf, "height"),
        ("camera_enu", Quaternion(0, 0, 0, 0), "attitude"),
    ],
)
def test_missing_telemetry_is_named(name, nonsense, word):
    for value in (None, nonsense):
        assert word in view_of(
            camera_from_fov(64, 48, 70), replace(DOWN, **{name: value}), 64, 48, GEO
        )


@pytest.mark.parametrize(
    ("k", "d", "model"),
    [
        ([0] * 9, [], ""),
        ([math.nan, *K[1:]], [], ""),
        (K, [0.1] * 3, "plumb_bob"),
        (K, [0.1] * 5, "double_sphere"),
    ],
)
def test_a_useless_camera_info_gives_no_camera(k, d, model):
    assert camera_from_info(1280, 720, k, d, model) is None


def drift_of(east_mps, noise_m, aircraft_mps, height_m=30.0, geo=GEO):
    drift, rng = Drift(), np.random.default_rng(0)
    for stamp_s in np.arange(0, 10, 0.1):
        position = moved(HOME, *rng.normal((east_mps * stamp_s, 0), noise_m))
        heights = (Height(Datum.TAKEOFF, height_m),)
        pose = replace(DOWN, position=moved(HOME, aircraft_mps * stamp_s, 0), heights=heights)
        place = drift.follow(
            Place(position, 4.0, seen_s=stamp_s), view_of(PLAIN, pose, 1280, 720, geo)
        )
    return place.drift_east_mps


def test_drift_is_found_through_noise():
    assert drift_of(1.0, 0.7, 1.0) == pytest.approx(1.0, abs=0.15)


def test_noise_and_a_wrong_height_are_not_drift():
    assert drift_of(0.0, 1.0, 0.0) == 0
    assert drift_of(0.4, 0.05, 8.0) == 0


def test_over_ground_of_unknown_height_a_still_person_does_not_drift():
    assert drift_of(3.0, 0.05, 8.0, 60, GeoSettings()) == 0
    assert drift_of(1.0, 0.05, 0.0, 60, GeoSettings()) == pytest.approx(1, abs=0.05)


def test_a_place_follows_its_drift_and_widens_with_age():
    seen = Place(HOME, 4.0, 2.0, 0.0, seen_s=100.0)
    later = aged(seen, 110)
    assert offset_m(HOME, later.position) == pytest.approx((20, 0))
    assert (later.error_m, later.seen_s) == (29, 100)
    assert aged(seen, 99) == seen
    assert aged(later, 110) == later
    for each in (aged(later, 400), aged(seen, 400)):
        assert offset_m(HOME, each.position) == pytest.approx((240, 0))
        assert each.error_m == pytest.approx(4 + 300 * 2.5 + 180 * 2)
