import math

import pytest

from drone_autonomy.core.geo.earth import moved, offset_m
from drone_autonomy.core.geo.rotation import from_compass, to_compass
from drone_autonomy.core.geo.telemetry import Telemetry
from drone_autonomy.core.settings.geo import GeoSettings
from drone_autonomy.core.types.frames import Pose
from drone_autonomy.core.types.geometry import LatLon, Quaternion

HOME = LatLon(41.67, -86.25)


def flown(stamps=(100.0, 101.0), **geo):
    """East at 10 m/s, climbing at 2 m/s and turning right at 0.2 rad/s."""
    telemetry = Telemetry(GeoSettings(**geo))
    for stamp_s in stamps:
        elapsed_s = stamp_s - 100
        telemetry.add_fix(stamp_s, *moved(HOME, 10 * elapsed_s, 0), variance_m2=4)
        telemetry.add_height(stamp_s, 30 + 2 * elapsed_s)
        telemetry.add_attitude(stamp_s, from_compass(0.2 * elapsed_s))
    return telemetry


@pytest.mark.parametrize("stamps", [(100, 101), (101, 100), (100, 100, 101, 101, math.nan)])
def test_the_pose_is_interpolated_whatever_the_order_of_arrival(stamps):
    pose = flown(stamps).pose_at(100.5)
    assert offset_m(HOME, pose.position) == pytest.approx((5, 0))
    assert (pose.height_agl_m, pose.position_sigma_m) == (31, 2)
    assert to_compass(pose.camera_enu) == pytest.approx((0.1, -math.pi / 2, 0))


def test_the_position_is_carried_on_to_a_frame_newer_than_the_fix():
    assert offset_m(HOME, flown().pose_at(101.6).position) == pytest.approx((16, 0))


@pytest.mark.parametrize("stamp_s", [90, 103, math.nan])
def test_stale_telemetry_gives_no_pose(stamp_s):
    assert flown().pose_at(stamp_s) == Pose()


def test_a_gap_is_not_bridged():
    assert flown((100, 110)).pose_at(105) == Pose()


@pytest.mark.parametrize(
    ("latitude", "longitude", "has_fix"),
    [(*HOME, False), (math.nan, 1, True), (0, 0, True), (95, 1, True), (1, math.inf, True)],
)
def test_a_lost_fix_ends_the_position_at_once(latitude, longitude, has_fix):
    telemetry = flown()
    telemetry.add_fix(101.1, latitude, longitude, has_fix=has_fix)
    assert telemetry.pose_at(101.05).position is not None
    assert telemetry.pose_at(101.2).position is None


@pytest.mark.parametrize("height_m", [math.nan, math.inf, -math.inf, 0, 0.05, 51])
def test_a_range_out_of_its_limits_is_no_height(height_m):
    telemetry = flown()
    telemetry.add_height(101.1, height_m, 0.1, 50)
    assert telemetry.pose_at(101.2).height_agl_m is None


@pytest.mark.parametrize("part", [0.0, math.nan])
def test_an_empty_orientation_is_no_attitude(part):
    telemetry = flown()
    telemetry.add_attitude(101.1, Quaternion(*[part] * 4))
    assert telemetry.pose_at(101.2).camera_enu is None


def test_the_fixed_mount_turns_with_the_airframe():
    pose = flown(mount_pitch_deg=-45, mount_yaw_deg=90).pose_at(101)
    assert to_compass(pose.camera_enu) == pytest.approx((0.2 + math.pi / 2, -math.pi / 4, 0))


def test_a_gimbal_that_falls_silent_is_not_taken_for_a_fixed_mount():
    telemetry = flown((100, 101, 102))
    telemetry.add_gimbal(100, from_compass(1, -0.5))
    assert to_compass(telemetry.pose_at(100).camera_enu) == pytest.approx((1, -0.5, 0))
    assert telemetry.pose_at(102).camera_enu is None


def test_a_clock_that_jumps_back_forgets_the_old_samples():
    telemetry = flown((100, 101, 90))
    assert telemetry.pose_at(90).position is not None
    assert telemetry.pose_at(100.5) == Pose()
