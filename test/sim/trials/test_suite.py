"""The trials that qualify real firmware, flown against the test autopilot on a stepped clock."""

import pytest
from pymavlink.dialects.v20 import common as mav
from typer.testing import CliRunner

from drone_autonomy.cli import build_app
from drone_autonomy.core.errors import InputError
from drone_autonomy.core.settings import Settings
from drone_autonomy.sim.trials import suite
from drone_autonomy.sim.trials.rig import TrialRig
from test.onboard.flight.autopilot import Autopilot, OnLoopback

each_stack = pytest.mark.parametrize("stack", ["px4", "ardupilot"])


class Stepped:
    fault = ""

    def __init__(self, autopilot):
        self.write = autopilot.receive
        self._autopilot = autopilot
        self._codec = mav.MAVLink(None)

    def receive(self):
        return self._codec.parse_buffer(b"".join(self._autopilot.advance(0.05))) or []


def fly(autopilot, *names):
    autopilot.land()
    results = suite.fly(TrialRig(Stepped(autopilot), Settings()), suite.select(names, 30, seed=1))
    return {result.name: result for result in results}


@each_stack
def test_every_trial_passes(stack):
    results = fly(Autopilot(stack, gimbal=True))
    assert [result for result in results.values() if result.verdict != "pass"] == []
    assert "given back" in results["takeovers"].detail


def test_an_aircraft_with_no_gimbal_skips_the_gimbals_trials():
    results = fly(Autopilot("ardupilot"), "gimbal", "track")
    assert [result.verdict for result in results.values()] == ["skip", "pass"]


def test_firmware_that_ignores_a_change_of_speed_fails():
    autopilot = Autopilot("ardupilot")
    autopilot.results[mav.MAV_CMD_DO_CHANGE_SPEED] = mav.MAV_RESULT_ACCEPTED
    result = fly(autopilot, "resume")["resume"]
    assert (result.verdict, result.detail[-16:]) == ("FAIL", "at 10.0 m/s of 4")


@each_stack
def test_a_real_vehicle_is_refused_before_anything_acts_on_it(stack):
    autopilot = Autopilot(stack, gimbal=True)
    autopilot.simulated = False
    with pytest.raises(InputError, match="not simulated"):
        fly(autopilot)
    assert (autopilot.commands, autopilot.setpoints, len(autopilot.mission)) == ([], 0, 3)


def test_an_unknown_trial_is_refused_with_the_choices():
    with pytest.raises(InputError, match="takeovers"):
        suite.select(["loop"], 1, 0)


def test_the_command_prints_a_verdict_for_each_trial():
    with OnLoopback(Autopilot("px4")) as port:
        result = CliRunner().invoke(build_app(), ["trials", port.url, "take-off"])
    assert (result.exit_code, result.output) == (
        0,
        "skip take-off   the aircraft is flying already\n",
    )
