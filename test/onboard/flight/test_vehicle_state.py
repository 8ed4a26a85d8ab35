import math

import numpy as np
import pytest
from pymavlink import mavutil
from pymavlink.dialects.v20 import common as mav

from drone_autonomy.core.geo.earth import distance_m
from drone_autonomy.core.geo.rotation import matrix, to_compass
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.types.decisions import Action, FlightCommand
from drone_autonomy.core.types.geometry import LatLon
from drone_autonomy.onboard.flight.authority import AuthorityManager
from drone_autonomy.onboard.flight.vehicle_state import Attitude, Fix, VehicleStateReader

LAT, LON = 416_700_000, -862_500_000


def position(boot_ms=0):
    return mav.MAVLink_global_position_int_message(boot_ms, LAT, LON, 240_000, 30_000, 0, 0, 0, 0)


def rangefinder(centimetres, orientation=mav.MAV_SENSOR_ROTATION_PITCH_270):
    return mav.MAVLink_distance_sensor_message(0, 20, 4000, centimetres, 0, 0, orientation, 0)


@pytest.fixture
def heading_east():
    vehicle = VehicleStateReader(Settings())
    vehicle.read(0.0, position())
    vehicle.read(0.0, mav.MAVLink_attitude_message(0, 0, 0, math.pi / 2, 0, 0, 0))
    return vehicle


@pytest.mark.parametrize(
    ("flags", "east_north", "pan_deg"),
    [
        (0, (0, -1), 90),
        (mav.GIMBAL_DEVICE_FLAGS_YAW_LOCK, (1, 0), 0),
        (mav.GIMBAL_DEVICE_FLAGS_YAW_IN_EARTH_FRAME, (1, 0), 0),
        (
            mav.GIMBAL_DEVICE_FLAGS_YAW_LOCK | mav.GIMBAL_DEVICE_FLAGS_YAW_IN_VEHICLE_FRAME,
            (0, -1),
            90,
        ),
    ],
)
def test_the_gimbals_flags_say_where_its_yaw_starts(heading_east, flags, east_north, pan_deg):
    c, s = math.cos(math.radians(30)) / 2**0.5, math.sin(math.radians(30)) / 2**0.5
    right_90_down_60 = c, s, -s, c
    status = mav.MAVLink_gimbal_device_attitude_status_message(
        0, 0, 0, flags, right_90_down_60, 0, 0, 0, 0
    )
    view = matrix(heading_east.read(0.0, status).body_enu)[:, 0]
    assert view == pytest.approx([east_north[0] / 2, east_north[1] / 2, -(3**0.5) / 2])
    aircraft = heading_east.aircraft(0.0)
    assert math.degrees(aircraft.camera_tilt_rad) == pytest.approx(60)
    assert math.degrees(aircraft.camera_pan_rad) == pytest.approx(pan_deg)


@pytest.mark.parametrize(
    ("report", "height_m"),
    [
        (rangefinder(2200), 22),
        (rangefinder(4000), 30),
        (rangefinder(500, mav.MAV_SENSOR_ROTATION_NONE), 30),
        (mav.MAVLink_terrain_report_message(LAT, LON, 100, 200, 41, 0, 9), 41),
        (mav.MAVLink_terrain_report_message(LAT, LON, 0, 0, 0, 0, 0), 30),
        (mav.MAVLink_terrain_report_message(LAT + 10**6, LON, 100, 200, 41, 0, 9), 30),
    ],
)
def test_height_comes_from_the_best_source_that_is_valid(heading_east, report, height_m):
    heading_east.read(0.0, report)
    assert heading_east.read(0.1, position(100)).height_agl_m == pytest.approx(height_m)
    assert heading_east.read(9.0, position(9000)).height_agl_m == 30


def test_stamps_ignore_delay_on_the_link_and_survive_a_reboot():
    vehicle = VehicleStateReader(Settings())
    arrivals = [(50.0, 7000), (50.4, 7100), (50.41, 7200), (60.0, 500)]
    stamps = [vehicle.read(now_s, position(boot_ms)).stamp_s for now_s, boot_ms in arrivals]
    assert stamps == pytest.approx([50.0, 50.1, 50.2, 60.0], abs=1e-3)


def test_nan_attitude_is_dropped(heading_east):
    assert heading_east.read(1.0, mav.MAVLink_attitude_message(0, 0, 0, math.nan, 0, 0, 0)) is None
    assert heading_east.aircraft(1.0).heading_rad == math.pi / 2


def test_a_real_ardupilot_log_gives_true_telemetry_and_no_chance_to_fly(shared_data):
    """The log has radio noise, a ground station, a reboot, failsafes, and no mission in the air."""
    log = mavutil.mavlink_connection(str(shared_data / "telemetry/tlog/flight.tlog"))
    codec, sent, refusals = mav.MAVLink(None), [], set()
    codec.robust_parsing = True
    authority_manager = AuthorityManager(Settings(), sent.append)
    fixes, heading_errors, heading_rad = [], [], 0.0
    while logged := log.recv_msg():
        now_s = logged._timestamp
        if logged.get_type() == "BAD_DATA":
            continue
        for sample in authority_manager.step(now_s, codec.parse_buffer(logged.get_msgbuf()) or ()):
            assert now_s - 3 <= sample.stamp_s <= now_s + 1e-6
            if isinstance(sample, Attitude):
                heading_rad = to_compass(sample.body_enu)[0]
            elif isinstance(sample, Fix):
                fixes.append(sample)
                error_rad = math.remainder(math.radians(logged.hdg / 100) - heading_rad, math.tau)
                heading_errors.append(abs(error_rad))
        if logged.get_type() == "HEARTBEAT":
            receipt = authority_manager.enable(now_s)
            assert not receipt.accepted
            refusals.add(receipt.message)
            authority_manager.on_command(now_s, FlightCommand(now_s, Action.HOLD))
    log.close()

    placed = [fix for fix in fixes if fix.position]
    assert 1000 < len(placed) < len(fixes) == 2833
    assert max(distance_m(LatLon(-35.3623, 149.1657), fix.position) for fix in placed) < 150
    assert 2 < max(fix.height_agl_m for fix in placed) < 30
    assert np.median(heading_errors) < math.radians(1)
    assert {"no GPS fix", "the aircraft is not armed"} <= refusals
    assert "the autopilot is in a failsafe, in LOITER" in refusals
    assert "the aircraft is in RTL: start or resume its mission first" in refusals
    commands = {message.command for message in sent if message.get_type() != "HEARTBEAT"}
    assert commands <= {mav.MAV_CMD_SET_MESSAGE_INTERVAL}
