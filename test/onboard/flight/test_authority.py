"""Whole flights against the test autopilot, through real MAVLink packets, on a stepped clock."""

import cmath
import math
import random

import numpy as np
import pytest
from pymavlink.dialects.v20 import common as mav

from drone_autonomy.core.geo.camera import camera_from_fov
from drone_autonomy.core.geo.projection import View
from drone_autonomy.core.geo.rotation import from_compass, matrix
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.types.decisions import Action, FlightCommand
from drone_autonomy.core.types.geometry import Place
from drone_autonomy.onboard.flight.authority import AuthorityManager
from drone_autonomy.onboard.flight.vectors import moved
from test.onboard.flight.autopilot import GROUND_M, HOME, Autopilot

STEP_S = 0.1
CAMERA = camera_from_fov(1280, 720, 70)


class Flight:
    def __init__(self, autopilot, **settings):
        self.autopilot = autopilot
        self.now_s = 100.0
        self.person, self.drift = 20 + 8j, 0j
        self.lost_up = self.lost_down = lambda: False
        self.worst_off_centre = 0.0
        self._codec = mav.MAVLink(self, 1, mav.MAV_COMP_ID_ONBOARD_COMPUTER)
        self.authority_manager = AuthorityManager(
            Settings.model_validate(settings), self._codec.send
        )
        self.fly(None, 2)

    def write(self, packet):
        if not self.lost_up():
            self.autopilot.receive(packet)

    def enable(self):
        return self.authority_manager.enable(self.now_s)

    def fly(self, action, seconds, viewpoint=0):
        self.worst_off_centre = 0.0
        for _ in range(round(seconds / STEP_S)):
            self.now_s += STEP_S
            self.person += self.drift * STEP_S
            if action:
                place = Place(moved(HOME, self.person), 2.0, self.drift.imag, self.drift.real)
                command = FlightCommand(0.0, action, sighting=1, place=place, viewpoint=viewpoint)
                self.authority_manager.on_command(self.now_s, command)
            packets = [each for each in self.autopilot.advance(STEP_S) if not self.lost_down()]
            self.authority_manager.step(
                self.now_s, self._codec.parse_buffer(b"".join(packets)) or ()
            )
            self.worst_off_centre = max(self.worst_off_centre, self.off_centre())

    def off_centre(self):
        """Return 0 for a person in the middle of the picture and 1 for one at its edge."""
        craft = self.autopilot
        rotation = matrix(from_compass(craft.heading_rad, -craft.tilt_rad))
        view = View(CAMERA, HOME, craft.altitude_m - GROUND_M, rotation)
        way = self.person - craft.at
        pixel = view.to_pixels(np.array([[way.imag, way.real]]))[0]
        return np.nan_to_num(np.abs(pixel / CAMERA.centre_px - 1).max(), nan=math.inf)


@pytest.fixture(params=["px4", "ardupilot"])
def stack(request):
    return request.param


@pytest.fixture(params=[True, False], ids=["gimbal", "fixed"])
def gimbal(request):
    return request.param


def tracking(stack, gimbal=False, **settings):
    flight = Flight(Autopilot(stack, gimbal), **settings)
    assert flight.enable().accepted
    flight.drift = 1 + 1j
    flight.fly(Action.TRACK, 10)
    assert flight.autopilot.mode == "guided"
    return flight


def test_nothing_is_commanded_until_an_operator_enables_it(stack):
    flight = Flight(Autopilot(stack, gimbal=True))
    flight.fly(Action.TRACK, 10)
    assert flight.autopilot.commands == []
    assert flight.authority_manager.authority.manual
    assert flight.enable().accepted
    flight.fly(None, 1)
    flight.fly(Action.SEARCH, 5)
    assert flight.autopilot.commands == []
    assert not flight.authority_manager.authority.manual


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("armed", False, "not armed"),
        ("status", mav.MAV_STATE_STANDBY, "not flying"),
        ("status", mav.MAV_STATE_CRITICAL, "failsafe"),
        ("mode", "pilot", "resume its mission"),
        ("fix_type", 1, "no GPS fix"),
        ("type", mav.MAV_TYPE_FIXED_WING, "multicopters"),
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


def test_a_silent_autopilot_is_asked_for_telemetry_only():
    autopilot = Autopilot("ardupilot")
    autopilot.streaming = False
    assert Flight(autopilot).enable().accepted
    assert {each.command for each in autopilot.commands} == {mav.MAV_CMD_SET_MESSAGE_INTERVAL}


def test_a_drifting_person_stays_in_view_from_a_stand_off(stack, gimbal):
    flight = tracking(stack, gimbal)
    flight.fly(Action.TRACK, 30)
    assert flight.worst_off_centre < 0.8
    assert abs(flight.person - flight.autopilot.at) == pytest.approx(12 if gimbal else 6.4, abs=1.5)
    assert flight.autopilot.altitude_m == pytest.approx(GROUND_M + 30, abs=0.1)


def test_a_fixed_oblique_camera_stands_off_as_far_as_its_angle_needs(stack):
    autopilot = Autopilot(stack)
    autopilot.tilt_rad = math.radians(40)
    flight = Flight(autopilot, geo={"mount_pitch_deg": -40})
    flight.person = 50 + 10j
    flight.enable()
    flight.fly(Action.TRACK, 20)
    assert flight.worst_off_centre < 0.8
    assert abs(flight.person - autopilot.at) > 20


def test_each_request_for_imagery_looks_from_a_new_side(stack, gimbal):
    flight = tracking(stack, gimbal)
    flight.drift = 0j
    for viewpoint in (1, 2):
        flight.fly(Action.REPOSITION, 10, viewpoint)
        assert flight.worst_off_centre < 0.75
        side = (flight.person - flight.autopilot.at) / 1j**viewpoint
        assert abs(cmath.phase(side)) < 0.1


def test_holding_keeps_a_drifting_candidate_in_view(stack, gimbal):
    flight = tracking(stack, gimbal)
    held_at = flight.autopilot.at
    flight.drift = 1.5j
    flight.fly(Action.HOLD, 25)
    assert flight.worst_off_centre < 1
    assert (abs(flight.autopilot.at - held_at) < 1) == gimbal


def test_the_search_resumes_where_it_stopped(stack, gimbal):
    flight = Flight(Autopilot(stack, gimbal))
    flight.enable()
    stopped_at = flight.autopilot.at
    flight.drift = 2j
    flight.fly(Action.TRACK, 20)
    while flight.autopilot.mode == "guided":
        flight.fly(Action.SEARCH, STEP_S)
    assert abs(flight.autopilot.at - stopped_at) < 2.5
    assert flight.autopilot.tilt_rad == pytest.approx(math.pi / 2)
    flight.fly(Action.SEARCH, 5)
    assert flight.autopilot.mode == "mission"
    flight.fly(Action.TRACK, 3)
    assert flight.autopilot.mode == "guided"


def test_the_speed_limit_holds_on_both_autopilots(stack):
    flight = tracking(stack, flight={"max_speed_mps": 3})
    flight.person += 200
    start = flight.autopilot.at
    flight.fly(Action.TRACK, 20)
    assert 40 < abs(flight.autopilot.at - start) <= 60.1


def test_when_decisions_stop_the_aircraft_holds(stack):
    flight = tracking(stack)
    flight.person += 200
    flight.fly(Action.TRACK, 3)
    start = flight.autopilot.at
    flight.fly(None, 30)
    assert abs(flight.autopilot.at - start) < 10
    assert not flight.authority_manager.authority.manual


def test_when_this_node_stops_the_aircraft_is_not_left_on_a_far_target(stack):
    flight = tracking(stack)
    flight.person += 200
    flight.fly(Action.TRACK, 3)
    start, sent = flight.autopilot.at, len(flight.autopilot.commands)
    flight.authority_manager.disable()
    flight.fly(Action.TRACK, 30)
    assert abs(flight.autopilot.at - start) < 15.5
    assert len(flight.autopilot.commands) == sent


@pytest.mark.parametrize("mode", ["pilot", "rtl", "mission"])
@pytest.mark.parametrize("phase_s", [0.1, 0.4, 0.7, 1.0])
def test_a_change_of_mode_is_never_undone(stack, mode, phase_s):
    flight = tracking(stack, gimbal=True)
    flight.fly(Action.TRACK, phase_s)
    flight.autopilot.mode = mode
    flight.fly(Action.TRACK, 1.1)
    assert flight.autopilot.mode == mode
    assert flight.authority_manager.authority.manual
    sent = len(flight.autopilot.commands)
    flight.autopilot.mode = "mission"
    flight.fly(Action.TRACK, 5)
    assert len(flight.autopilot.commands) == sent
    assert flight.enable().accepted


def test_a_pilot_who_at_once_goes_back_to_the_mission_is_obeyed(stack):
    flight = Flight(Autopilot(stack))
    flight.enable()
    while flight.autopilot.mode == "mission":
        flight.fly(Action.TRACK, STEP_S)
    flight.autopilot.mode = "mission"
    flight.fly(Action.TRACK, 3)
    assert flight.autopilot.mode == "mission"
    assert flight.authority_manager.authority.manual


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [("status", mav.MAV_STATE_CRITICAL, "failsafe"), ("fix_type", 1, "no GPS fix")],
)
def test_trouble_that_keeps_the_mode_also_ends_control(stack, name, value, cause):
    flight = tracking(stack)
    setattr(flight.autopilot, name, value)
    flight.fly(Action.TRACK, 1.1)
    assert cause in flight.authority_manager.authority.reason


def test_a_dead_link_ends_control_for_good(stack):
    flight = tracking(stack)
    flight.lost_down = lambda: True
    flight.fly(Action.TRACK, 3.2)
    flight.lost_down = lambda: False
    flight.fly(Action.TRACK, 3)
    assert flight.authority_manager.authority.manual


def test_lost_commands_and_acknowledgements_are_retried(stack):
    flight = Flight(Autopilot(stack, gimbal=True))
    flight.enable()
    rng = random.Random(1)
    flight.lost_up = flight.lost_down = lambda: rng.random() < 0.1
    flight.fly(Action.TRACK, 20)
    assert flight.off_centre() < 0.2
    flight.fly(Action.SEARCH, 15)
    assert flight.autopilot.mode == "mission"
    assert not flight.authority_manager.authority.manual


@pytest.mark.parametrize(
    ("result", "sent", "cause"),
    [
        (mav.MAV_RESULT_TEMPORARILY_REJECTED, 5, "did not accept DO_REPOSITION"),
        (mav.MAV_RESULT_DENIED, 1, "answered DENIED to DO_REPOSITION"),
    ],
)
def test_a_refused_command_is_given_up_and_reported(stack, result, sent, cause):
    flight = Flight(Autopilot(stack))
    flight.enable()
    flight.autopilot.results[mav.MAV_CMD_DO_REPOSITION] = result
    flight.fly(Action.TRACK, 10)
    assert len(flight.autopilot.commands) == sent
    assert cause in flight.authority_manager.authority.reason


def test_a_gimbal_that_refuses_is_flown_as_a_fixed_camera(stack):
    autopilot = Autopilot(stack, gimbal=True)
    autopilot.results[mav.MAV_CMD_DO_GIMBAL_MANAGER_PITCHYAW] = mav.MAV_RESULT_FAILED
    flight = Flight(autopilot)
    flight.enable()
    flight.fly(Action.TRACK, 15)
    assert flight.off_centre() < 0.7
    assert "FAILED" in flight.authority_manager.session.gimbal_failure


def test_a_lost_request_for_guided_mode_does_not_claim_the_pilots_later_one(stack):
    flight = Flight(Autopilot(stack))
    flight.enable()
    flight.lost_up = lambda: True
    flight.autopilot.mission_speed_mps = 0
    flight.fly(Action.HOLD, 1.2)
    flight.lost_up = lambda: False
    flight.fly(Action.SEARCH, 3)
    flight.autopilot.mode = "guided"
    flight.fly(Action.SEARCH, 3)
    assert flight.autopilot.mode == "guided"
    assert flight.authority_manager.authority.manual


def test_a_gimbal_that_sticks_does_not_keep_the_aircraft_from_its_search(stack):
    flight = tracking(stack, gimbal=True)
    flight.autopilot.results[mav.MAV_CMD_DO_GIMBAL_MANAGER_PITCHYAW] = mav.MAV_RESULT_ACCEPTED
    flight.fly(Action.SEARCH, 20)
    assert flight.autopilot.mode == "mission"
