"""Whole flights against the test autopilot, through real MAVLink packets, on a stepped clock."""

import cmath
import math
import random

import pytest
from pymavlink.dialects.v20 import common as mav

from drone_autonomy.core.types.decisions import Action
from test.onboard.flight.autopilot import GROUND_M, Autopilot, item
from test.onboard.flight.flown import Flight, searching, tracking

WAYPOINT, LAND = mav.MAV_CMD_NAV_WAYPOINT, mav.MAV_CMD_NAV_LAND


def test_nothing_is_commanded_until_an_operator_enables_it(stack):
    flight = Flight(Autopilot(stack, gimbal=True))
    flight.fly(Action.TRACK, 10)
    assert flight.autopilot.commands == []
    assert flight.node.authority.manual
    assert flight.enable().accepted
    flight.fly(None, 1)
    flight.fly(Action.SEARCH, 5)
    assert (flight.autopilot.commands, flight.autopilot.setpoints) == ([], 0)
    assert not flight.node.authority.manual


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("armed", False, "not armed"),
        ("status", mav.MAV_STATE_STANDBY, "not flying"),
        ("status", mav.MAV_STATE_CRITICAL, "failsafe"),
        ("mode", "pilot", "resume its mission"),
        ("fix_type", 1, "no GPS fix"),
        ("type", mav.MAV_TYPE_FIXED_WING, "multicopters"),
        ("battery_percent", 25, "cannot afford"),
        ("battery_percent", -1, "charge is unknown"),
    ],
)
def test_enabling_is_refused_with_the_cause(stack, name, value, cause):
    autopilot = Autopilot(stack)
    setattr(autopilot, name, value)
    receipt = Flight(autopilot).enable()
    assert not receipt.accepted
    assert cause in receipt.message


def test_another_aircraft_on_the_link_is_named_and_never_flown():
    flight = Flight(Autopilot("px4", system_id=7))
    assert "system 7" in flight.enable().message


@pytest.mark.parametrize(
    ("name", "value"), [("COM_RC_OVERRIDE", 1), ("COM_OBL_RC_ACT", 7), ("COM_OBL_RC_ACT", None)]
)
def test_an_unsafe_or_unknown_px4_parameter_is_named_until_it_is_mended(name, value):
    autopilot = Autopilot("px4")
    autopilot.parameters[name] = value
    flight = Flight(autopilot)
    receipt = flight.enable()
    assert (receipt.accepted, name in receipt.message) == (False, True)
    autopilot.parameters[name] = 3
    flight.fly(None, 2)
    assert flight.enable().accepted


def test_the_operator_is_told_if_the_aircraft_would_hover_without_this_node():
    autopilot = Autopilot("ardupilot")
    assert "will hover" in Flight(autopilot).enable().message
    autopilot.parameters |= {"SYSID_MYGCS": 1, "FS_GCS_ENABLE": 1}
    assert Flight(autopilot).enable().message == "flight is enabled"


def test_an_aircraft_that_cannot_measure_its_battery_flies_with_no_reserve():
    autopilot = Autopilot("px4")
    autopilot.battery_percent = -1
    assert Flight(autopilot, flight={"battery_reserve_percent": 0}).enable().accepted


def test_a_drifting_person_stays_in_view_from_a_stand_off(stack, gimbal):
    flight = tracking(stack, gimbal)
    flight.fly(Action.TRACK, 30)
    assert flight.worst_off_centre < 0.8
    assert abs(flight.person - flight.autopilot.at) == pytest.approx(12 if gimbal else 2.6, abs=1.5)
    assert flight.autopilot.altitude_m == pytest.approx(GROUND_M + 30, abs=0.1)


def test_a_fixed_oblique_camera_stands_off_as_far_as_its_angle_needs(stack):
    autopilot = Autopilot(stack)
    flight = searching(autopilot, geo={"mount_pitch_deg": -40})
    flight.person = 60 + 10j
    flight.fly(Action.TRACK, 20)
    assert flight.off_centre(mount_tilt_deg=40) < 0.4
    assert abs(flight.person - autopilot.at) > 20


def test_each_request_for_imagery_looks_from_a_new_side(stack, gimbal):
    flight = tracking(stack, gimbal)
    flight.drift = 0j
    for viewpoint in (1, 2):
        flight.fly(Action.REPOSITION, 14, viewpoint)
        assert flight.worst_off_centre < 0.9
        side = (flight.person - flight.autopilot.at) / 1j**viewpoint
        assert abs(cmath.phase(side)) < 0.1


def test_holding_keeps_a_drifting_candidate_in_view(stack, gimbal):
    flight = tracking(stack, gimbal)
    flight.fly(Action.HOLD, 3)
    held_at = flight.autopilot.at
    flight.drift = 1.5j
    flight.fly(Action.HOLD, 25)
    assert flight.worst_off_centre < 1
    assert (abs(flight.autopilot.at - held_at) < 1) == gimbal


def test_the_search_resumes_where_it_stopped(stack, gimbal):
    flight = searching(Autopilot(stack, gimbal))
    stopped_at = flight.autopilot.at
    flight.drift = 2j
    flight.fly(Action.TRACK, 20)
    flight.until(Action.SEARCH, lambda: flight.autopilot.mode != "guided")
    assert abs(flight.autopilot.at - stopped_at) < 3
    flight.fly(Action.SEARCH, 5)
    assert not gimbal or flight.autopilot.gimbal.tilt_rad == pytest.approx(math.pi / 2)
    assert flight.autopilot.mode == "mission"
    flight.fly(Action.TRACK, 3)
    assert flight.autopilot.mode == "guided"


def test_the_speed_limit_holds_on_both_autopilots(stack):
    flight = tracking(stack, flight={"max_speed_mps": 3})
    flight.person += 200
    start = flight.autopilot.at
    flight.fly(Action.TRACK, 20)
    assert 40 < abs(flight.autopilot.at - start) <= 60.1


def test_when_decisions_stop_the_aircraft_holds_and_then_resumes(stack):
    flight = tracking(stack)
    flight.fly(None, 10)
    assert (flight.autopilot.mode, abs(flight.autopilot.velocity) < 0.1) == ("guided", True)
    flight.until(None, lambda: flight.autopilot.mode == "mission")
    assert not flight.node.authority.manual


@pytest.mark.parametrize("cause", ["disabled", "battery"])
def test_a_detour_that_must_end_goes_back_to_the_mission_and_no_other_starts(stack, cause):
    flight = tracking(stack, gimbal=True)
    if cause == "disabled":
        flight.node.disable()
    else:
        flight.autopilot.battery_percent = 22
    flight.until(Action.TRACK, lambda: flight.autopilot.mode == "mission")
    flight.fly(Action.TRACK, 8)
    assert (flight.autopilot.mode, flight.node.session) == ("mission", None)
    assert abs(flight.autopilot.velocity) == pytest.approx(5, abs=0.1)
    assert cause in flight.node.authority.reason


def test_a_battery_that_drains_fast_affords_less():
    flight = Flight(Autopilot("px4"))
    for percent in range(56, 44, -1):
        flight.autopilot.battery_percent = percent
        flight.fly(None, 4)
    assert "cannot afford" in flight.enable().message
    assert Flight(flight.autopilot).enable().accepted


@pytest.mark.parametrize(
    "ahead",
    [
        [item(LAND, at=300)],
        [item(WAYPOINT, at=300), item(LAND, at=305)],
        [item(mav.MAV_CMD_DO_LAND_START), item(WAYPOINT, at=300), item(LAND, at=900)],
    ],
    ids=["land", "approach", "landing sequence"],
)
def test_a_mission_that_is_changed_to_a_landing_is_never_left(stack, ahead):
    flight = searching(Autopilot(stack))
    flight.autopilot.mission[1:] = [item(mav.MAV_CMD_DO_CHANGE_SPEED, 1, 5)] * 2 + ahead
    flight.fly(None, 1.1)
    flight.fly(Action.TRACK, 5)
    assert flight.autopilot.setpoints == 0
    assert "returning or landing" in flight.node.authority.reason


def test_a_survey_goes_on_triggering_along_the_same_lane():
    autopilot = Autopilot("px4")
    autopilot.mission[:0] = item(WAYPOINT, at=-300), item(mav.MAV_CMD_DO_SET_CAM_TRIGG_DIST, 20)
    autopilot.item = 3
    flight = searching(autopilot)
    flight.fly(Action.TRACK, 5)
    flight.fly(Action.SEARCH, 15)
    assert (autopilot.mode, autopilot.item, autopilot.triggering) == ("mission", 3, True)


def test_ardupilots_pause_keeps_its_mode_and_still_counts():
    flight = searching(autopilot := Autopilot("ardupilot"))
    autopilot.paused = True
    flight.fly(None, 0.3)
    flight.fly(Action.TRACK, 3)
    assert (autopilot.mode, "paused" in flight.warning) == ("mission", True)
    autopilot.paused, flight.person = False, 60j
    flight.fly(Action.TRACK, 10)
    autopilot.paused = True
    flight.fly(Action.SEARCH, 20)
    assert (autopilot.mode, "does not follow" in flight.warning) == ("guided", True)


def test_the_autopilots_radius_and_keep_out_circles_hold_it_back(stack):
    autopilot = Autopilot(stack)
    autopilot.parameters |= {"GF_MAX_HOR_DIST": 60.0, "FENCE_ENABLE": 1, "FENCE_RADIUS": 60.0}
    autopilot.fence = [item(mav.MAV_CMD_NAV_FENCE_CIRCLE_EXCLUSION, 20, at=12 - 50j)]
    flight = searching(autopilot)
    flight.person = 200j
    flight.fly(Action.TRACK, 20)
    assert 52 < abs(autopilot.at) < 56
    flight.person = 12 - 200j
    flight.fly(Action.TRACK, 25)
    assert 24 < abs(autopilot.at - (12 - 50j)) < 28
    assert flight.warning == "held back by the autopilot's fence"


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [("status", mav.MAV_STATE_CRITICAL, "failsafe"), ("fix_type", 1, "no GPS fix")],
)
def test_trouble_that_keeps_the_mode_also_ends_control(stack, name, value, cause):
    flight = tracking(stack)
    setattr(flight.autopilot, name, value)
    flight.fly(Action.TRACK, 1.1)
    assert cause in flight.node.authority.reason


def test_a_dead_link_ends_control_for_good(stack):
    flight = tracking(stack)
    flight.lost_down = lambda: True
    flight.fly(Action.TRACK, 3.2)
    flight.lost_down = lambda: False
    flight.fly(Action.TRACK, 3)
    assert flight.node.authority.manual


def test_lost_commands_and_acknowledgements_are_retried(stack):
    flight = Flight(Autopilot(stack, gimbal=True))
    flight.enable()
    rng = random.Random(1)
    flight.lost_up = flight.lost_down = lambda: rng.random() < 0.1
    flight.fly(Action.TRACK, 20)
    assert flight.off_centre() < 0.3
    flight.fly(Action.SEARCH, 15)
    assert flight.autopilot.mode == "mission"
    assert not flight.node.authority.manual


@pytest.mark.parametrize(
    ("result", "sent", "cause"),
    [
        (mav.MAV_RESULT_TEMPORARILY_REJECTED, 5, "did not accept DO_SET_MODE"),
        (mav.MAV_RESULT_DENIED, 1, "answered DENIED to DO_SET_MODE"),
    ],
)
def test_a_refused_command_is_given_up_and_reported(stack, result, sent, cause):
    flight = Flight(Autopilot(stack))
    flight.enable()
    flight.autopilot.results[mav.MAV_CMD_DO_SET_MODE] = result
    flight.fly(Action.TRACK, 10)
    assert len(flight.autopilot.commands) == sent
    assert cause in flight.node.authority.reason


def test_a_gimbal_that_refuses_is_flown_as_a_fixed_camera(stack):
    autopilot = Autopilot(stack, gimbal=True)
    autopilot.results[mav.MAV_CMD_DO_GIMBAL_MANAGER_PITCHYAW] = mav.MAV_RESULT_FAILED
    flight = Flight(autopilot)
    flight.enable()
    flight.until(Action.TRACK, lambda: autopilot.mode == "guided")
    autopilot.gimbal.tilt_rad = math.pi / 2
    flight.fly(Action.TRACK, 15)
    assert flight.off_centre() < 0.7
    assert "FAILED" in flight.warning


def test_a_gimbal_that_sticks_does_not_keep_the_aircraft_from_its_search(stack):
    flight = tracking(stack, gimbal=True)
    flight.autopilot.results[mav.MAV_CMD_DO_GIMBAL_MANAGER_PITCHYAW] = mav.MAV_RESULT_ACCEPTED
    flight.fly(Action.SEARCH, 20)
    assert flight.autopilot.mode == "mission"
