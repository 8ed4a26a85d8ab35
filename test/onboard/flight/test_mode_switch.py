"""A pilot's change of mode stands, whatever its timing."""

import pytest
from pymavlink.dialects.v20 import common as mav

from drone_autonomy.core.types.decisions import Action
from test.onboard.flight.autopilot import Autopilot
from test.onboard.flight.flown import STEP_S, searching, tracking


def about_to(stack, action, held=None):
    """Return a flight whose node will change the mode within a few steps."""
    flight = searching(Autopilot(stack, gimbal=True))
    if action is Action.SEARCH:
        flight.fly(Action.HOLD, 1)
    flight.held = held
    flight.until(action, lambda: action is Action.TRACK or flight.node.session.setpoint is None)
    return flight


def modes_set(flight):
    return sum(each.command == mav.MAV_CMD_DO_SET_MODE for each in flight.autopilot.commands)


@pytest.mark.parametrize("mode", ["pilot", "pause", "rtl", "mission"])
def test_a_takeover_in_a_detour_stands_and_frees_the_gimbal(stack, mode):
    flight = tracking(stack, gimbal=True)
    flight.autopilot.mode = mode
    flight.stall(0.7)
    flight.fly(Action.TRACK, 1.1)
    assert (flight.autopilot.mode, flight.node.authority.manual) == (mode, True)
    assert flight.autopilot.gimbal.owner[1] != 191
    sent = len(flight.autopilot.commands), flight.autopilot.setpoints
    flight.autopilot.mode = "mission"
    flight.fly(Action.TRACK, 2)
    assert (len(flight.autopilot.commands), flight.autopilot.setpoints) == sent
    assert flight.enable().accepted


@pytest.mark.parametrize("action", [Action.TRACK, Action.SEARCH])
@pytest.mark.parametrize("steps", range(4))
@pytest.mark.parametrize("clock_is_stale", [False, True])
def test_no_mode_is_set_on_the_word_of_a_queued_heartbeat(stack, action, steps, clock_is_stale):
    flight = about_to(stack, action)
    flight.fly(action, steps * STEP_S)
    flight.stall(0.05)
    read_s, queued = flight.now_s, len(flight.queue)
    flight.stall(0.7)
    flight.autopilot.mode, before = "rtl", modes_set(flight)
    if clock_is_stale:  # it stalled after reading its messages and the clock
        later, flight.queue = flight.queue[queued:], flight.queue[:queued]
        flight.step(read_s)
        flight.queue = later
    flight.step(flight.now_s)
    flight.fly(action, 2)
    assert (flight.autopilot.mode, modes_set(flight)) == ("rtl", before)


@pytest.mark.parametrize("action", [Action.TRACK, Action.SEARCH])
def test_a_change_that_was_delayed_past_the_pilots_is_taken_back(stack, action):
    flight = about_to(stack, action, held=[])
    flight.until(action, lambda: flight.held)
    flight.autopilot.mode = "rtl"
    late, flight.held = flight.held, None
    flight.autopilot.receive(b"".join(late))
    assert flight.autopilot.mode != "rtl"
    flight.fly(action, 0.3)
    assert (flight.autopilot.mode, flight.node.authority.manual) == ("rtl", True)


def test_a_pilot_who_at_once_goes_back_to_the_mission_is_obeyed(stack):
    flight = searching(Autopilot(stack))
    flight.until(Action.TRACK, lambda: flight.autopilot.mode == "guided")
    flight.autopilot.mode = "mission"
    flight.fly(Action.TRACK, 3)
    assert (flight.autopilot.mode, flight.node.authority.manual) == ("mission", True)


def test_a_pilot_who_switches_through_another_mode_to_the_mission_keeps_it(stack):
    flight = about_to(stack, Action.SEARCH)
    flight.until(Action.SEARCH, lambda: flight.autopilot.mode == "mission")
    flight.autopilot.mode = "rtl"
    flight.stall(1)
    flight.autopilot.mode = "mission"
    flight.fly(Action.SEARCH, 3)
    assert (flight.autopilot.mode, flight.node.authority.manual) == ("mission", True)


def test_a_link_too_slow_to_know_the_mode_never_changes_it(stack):
    flight = searching(Autopilot(stack))
    for _ in range(12):
        flight.stall(0.3)
        flight.fly(Action.TRACK, STEP_S)
    assert modes_set(flight) == 0
    assert "too slowly" in flight.warning
