import math

import numpy as np
import pytest

from drone_autonomy.core.geo.earth import distance_m, moved, offset_m
from drone_autonomy.core.geo.rotation import from_compass, to_compass
from drone_autonomy.core.geo.telemetry import Telemetry
from drone_autonomy.core.settings.geo import GeoSettings
from drone_autonomy.core.types.frames import Datum, Height
from drone_autonomy.core.types.geometry import LatLon, Quaternion

HOME = LatLon(41.67, -86.25)


def is_empty(pose):
    return pose.position is pose.height_agl_m is pose.camera_enu is None


def flown(stamps=(100.0, 101.0), **geo):
    """East at 10 m/s, climbing at 2 m/s and turning right at 0.2 rad/s."""
    telemetry = Telemetry(GeoSettings(**{"mount_pitch_deg": -90} | geo))
    for stamp_s in stamps:
        elapsed_s = stamp_s - 100
        telemetry.add_fix(stamp_s, *moved(HOME, 10 * elapsed_s, 0), variance_m2=4)
        telemetry.add_height(stamp_s, Height(Datum.GROUND, 30 + 2 * elapsed_s))
        telemetry.add_attitude(stamp_s, from_compass(0.2 * elapsed_s))
    return telemetry


@pytest.mark.parametrize("stamps", [(100, 101), (101, 100), (100, 100, 101, 101, math.nan)])
def test_the_pose_is_interpolated_whatever_the_order_of_arrival(stamps):
    pose = flown(stamps).pose_at(100.5)
    assert offset_m(HOME, pose.position) == pytest.approx((5, 0))
    assert pose.height_agl_m == 31
    assert 2 < pose.position_sigma_m < 3
    assert to_compass(pose.camera_enu) == pytest.approx((0.1, -math.pi / 2, 0))


def test_the_position_is_carried_on_to_a_frame_newer_than_the_fix():
    assert offset_m(HOME, flown().pose_at(101.6).position) == pytest.approx((16, 0))


@pytest.mark.parametrize("stamp_s", [90, 103, math.nan])
def test_stale_telemetry_gives_no_pose(stamp_s):
    assert is_empty(flown().pose_at(stamp_s))


def test_a_gap_is_not_bridged():
    assert is_empty(flown((100, 110)).pose_at(105))


@pytest.mark.parametrize(
    ("latitude", "longitude", "has_fix"),
    [(*HOME, False), (math.nan, 1, True), (0, 0, True), (95, 1, True), (1, math.inf, True)],
)
def test_a_lost_fix_ends_the_position_at_once(latitude, longitude, has_fix):
    telemetry = flown()
    telemetry.add_fix(101.1, latitude, longitude, has_fix=has_fix)
    assert telemetry.pose_at(101.05).position is not None
    assert telemetry.pose_at(101.2).position is None


@pytest.mark.parametrize("height_m", [math.nan, math.inf, -math.inf, 0, 1e6])
def test_an_impossible_range_is_no_height(height_m):
    telemetry = flown()
    telemetry.add_height(101.1, Height(Datum.GROUND, height_m))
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
    assert is_empty(telemetry.pose_at(100.5))


def test_with_no_gimbal_and_no_mount_the_aim_is_unknown():
    assert GeoSettings().mount_pitch_deg is None
    assert flown(mount_pitch_deg=None).pose_at(101).camera_enu is None


def followed(told_east_m, rate_hz=10, ahead=0, **fix):
    """Give each frame's pose and true place, for 12 s of flight at 8 m/s."""
    telemetry, stamps = Telemetry(GeoSettings()), np.arange(0, 12, 1 / rate_hz).tolist()
    for index, stamp_s in enumerate(stamps):
        telemetry.add_fix(stamp_s, *moved(HOME, told_east_m(stamp_s), 0), **fix)
        if index >= ahead:
            frame_s = stamps[index - ahead]
            yield telemetry.pose_at(frame_s), moved(HOME, 8 * frame_s, 0)


def is_honest(pose, truth):
    return not pose.position or distance_m(pose.position, truth) < 2.1 * pose.position_sigma_m


@pytest.mark.parametrize("jump_m", [12, 30, 300, 38_000])
@pytest.mark.parametrize(("rate_hz", "start_s", "end_s"), [(10, 4, 4.05), (1, 4, 5), (30, 4, 6)])
def test_a_jumped_fix_is_refused_or_inside_its_error(jump_m, rate_hz, start_s, end_s):
    poses = list(followed(lambda t: 8 * t + jump_m * (start_s <= t < end_s), rate_hz))
    assert all(is_honest(*each) for each in poses)
    assert poses[-1][0].position is not None


@pytest.mark.parametrize("wrong", [0, 1])
def test_a_wrong_fix_at_the_start_is_found_out_by_the_next(wrong):
    poses = list(followed(lambda t: 8 * t + 300 * (round(t * 10) == wrong), ahead=2))
    assert all(is_honest(*each) for each in poses)
    assert all(pose.position for pose, _ in poses[4:])


def test_the_error_of_a_stuck_fix_grows_with_the_way_that_may_have_been_flown():
    poses = list(followed(lambda t: 8 * min(t, 4)))
    assert all(is_honest(*each) for each in poses)
    assert poses[30][0].position_sigma_m < 2


def test_a_hover_after_braking_is_not_a_stuck_fix():
    poses = list(followed(lambda t: round(8 * min(t, 4) - min(t, 4) ** 2, 1), step_m=0.11))
    assert poses[-1][0].position_sigma_m < 1.6


def test_noise_and_coarse_rounding_are_not_jumps():
    rng = np.random.default_rng(0)
    noisy = [pose for pose, _ in followed(lambda t: rng.normal(8 * t, 1.5))]
    assert np.median([pose.position_sigma_m for pose in noisy]) < 2
    coarse = list(followed(lambda t: 11 * round(8 * t / 11), step_m=11.1))
    assert all(pose.position and is_honest(pose, truth) for pose, truth in coarse)


@pytest.mark.parametrize("repeats", [False, True])
def test_the_age_of_a_gimbals_angles_times_their_rate_is_in_their_error(repeats):
    telemetry = Telemetry(GeoSettings())
    for tenths in range(30 if repeats else 21):
        telemetry.add_gimbal(tenths / 10, from_compass(math.radians(3 * min(tenths, 20)), -0.8))
    assert telemetry.pose_at(1.5).turn_sigma_deg == pytest.approx(3)
    assert 2.1 * telemetry.pose_at(2.9).turn_sigma_deg > 27


@pytest.mark.parametrize(("first_m", "takeoff"), [(0.1, HOME), (25, None)])
def test_a_recording_that_starts_on_the_ground_gives_the_launch_point(first_m, takeoff):
    telemetry = Telemetry(GeoSettings())
    for stamp_s in range(5):
        telemetry.add_fix(stamp_s, *moved(HOME, 3 * stamp_s, 0))
        telemetry.add_height(stamp_s, Height(Datum.TAKEOFF, first_m + 2 * stamp_s))
        pose = telemetry.pose_at(stamp_s)
    assert (pose.takeoff, pose.start) == (takeoff, HOME)
