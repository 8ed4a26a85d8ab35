import math

import numpy as np
import pytest
from pymavlink import mavutil
from pymavlink.dialects.v20 import common as mav

from drone_autonomy.core.geo.earth import distance_m
from drone_autonomy.core.geo.rotation import from_compass, matrix, to_compass
from drone_autonomy.core.geo.terrain import Terrain
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.types.decisions import Action, FlightCommand
from drone_autonomy.core.types.frames import Datum, Height
from drone_autonomy.core.types.geometry import LatLon
from drone_autonomy.onboard.flight.authority import AuthorityManager
from drone_autonomy.onboard.flight.vehicle_state import Attitude, Fix, VehicleStateReader
from test.onboard.flight.autopilot import Autopilot
from test.onboard.flight.flown import Flight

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


def test_messages_that_waited_out_a_stall_keep_their_own_time():
    vehicle = VehicleStateReader(Settings())
    vehicle.read(50.0, position(7000))
    assert vehicle.read(54.0, position(7100)).stamp_s == pytest.approx(50.1, abs=0.01)


def test_a_clock_that_runs_slow_is_caught_up_with():
    vehicle = VehicleStateReader(Settings())
    stamps = [vehicle.read(step / 5, position(100 * step)).stamp_s for step in range(100)]
    assert stamps[-1] > 99 / 5 - 2.1


@pytest.mark.parametrize("tilt_deg", [30, 70, 90, 100])
@pytest.mark.parametrize("lean_rad", [0j, -0.3 + 0j, 0.2j, 0.1 - 0.2j])
def test_a_servo_gimbals_angles_are_read_as_its_servos(stack, tilt_deg, lean_rad):
    flight = Flight(craft := Autopilot(stack, gimbal=True))
    craft.heading_rad, craft.lean, craft.gimbal.tilt_rad = 1.45, lean_rad, math.radians(tilt_deg)
    craft.armed = False  # so that it stays as it is
    packets = b"".join(craft.advance(1))
    samples = flight.node.step(flight.now_s + 1, mav.MAVLink(None).parse_buffer(packets))
    camera = next(each for each in samples if getattr(each, "of_gimbal", False))
    truth = matrix(from_compass(1.45, -math.radians(tilt_deg)))
    assert matrix(camera.body_enu) == pytest.approx(truth, abs=0.03)


def test_a_gimbal_of_unknown_kind_is_believed_only_while_the_aircraft_is_level():
    craft = Autopilot("ardupilot", gimbal=True)
    craft.parameters["MNT1_TYPE"] = None
    flight = Flight(craft)
    flight.fly(None, 4)
    assert not flight.node.vehicle.aircraft(flight.now_s).has_gimbal
    craft.mode = "pause"
    flight.fly(None, 8)
    assert flight.node.vehicle.aircraft(flight.now_s).has_gimbal


def test_a_height_above_home_follows_the_terrain_for_guidance_and_keeps_its_datum(tmp_path):
    slope = np.repeat(np.array([[200], [200], [212]], np.float32), 3, axis=1)
    corner = LatLon(LAT / 1e7 - 0.002, LON / 1e7 - 0.001)
    Terrain(slope, np.zeros((3, 3), np.uint16), corner, (0.001, 0.001)).save(tmp_path / "hill.npz")
    vehicle = VehicleStateReader(Settings(geo={"terrain": str(tmp_path / "hill.npz")}))
    home = LAT - 10_000, LON, 210_000, 0, 0, 0, [0] * 4, 0, 0, 0
    vehicle.read(0.0, mav.MAVLink_home_position_message(*home))
    vehicle.read(0.0, mav.MAVLink_attitude_message(0, 0, 0, 0, 0, 0, 0))
    report = vehicle.read(0.0, position()).heights
    assert vehicle.aircraft(0.0).height_agl_m == pytest.approx(18, abs=0.1)
    assert report.heights == (Height(Datum.TAKEOFF, 30), Height(Datum.SEA_LEVEL, 240, 10))


def test_nan_attitude_is_dropped(heading_east):
    assert heading_east.read(1.0, mav.MAVLink_attitude_message(0, 0, 0, math.nan, 0, 0, 0)) is None
    assert heading_east.aircraft(1.0).heading_rad == math.pi / 2


def test_real_px4s_servo_gimbal_looks_along_the_nose_whatever_its_flags_say(shared_data):
    path = shared_data / "telemetry/simulators/px4_gimbal_hold_track_viewpoint_resume.tlog"
    log, node = mavutil.mavlink_connection(str(path)), AuthorityManager(Settings(), lambda *_: True)
    codec, seen = mav.MAVLink(None, 1, 1), []
    unlogged = codec.param_value_encode(b"MNT_DO_STAB", 0, mav.MAV_PARAM_TYPE_INT32, 1, 0)
    while (logged := log.recv_msg()).get_type() != "COMMAND_INT":  # until its first detour
        node.step(logged._timestamp, codec.parse_buffer(logged.get_msgbuf() + unlogged.pack(codec)))
        if (aircraft := node.vehicle.aircraft(logged._timestamp)) and aircraft.has_gimbal:
            seen.append((aircraft.heading_rad, aircraft.camera_pan_rad))
    log.close()
    headings_rad, pans_rad = np.abs(seen).T
    assert headings_rad.max() > 1
    assert pans_rad.max() < math.radians(3)


def test_a_real_ardupilot_log_gives_true_telemetry_and_no_chance_to_fly(shared_data):
    """The log has radio noise, a ground station, a reboot, failsafes, and no mission in the air."""
    log = mavutil.mavlink_connection(str(shared_data / "telemetry/tlog/flight.tlog"))
    codec, sent, refusals = mav.MAVLink(None), [], set()
    codec.robust_parsing = True
    authority_manager = AuthorityManager(Settings(), lambda message, *_: sent.append(message))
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
    commands = {message.command for message in sent if message.get_type() == "COMMAND_LONG"}
    assert commands == {mav.MAV_CMD_SET_MESSAGE_INTERVAL}
    assert {each.get_type() for each in sent} == {"HEARTBEAT", "COMMAND_LONG", "PARAM_REQUEST_READ"}
