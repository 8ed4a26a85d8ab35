"""A flight of the node's code against the test autopilot: real packets, on a stepped clock."""

import math

from pymavlink.dialects.v20 import common as mav

from drone_autonomy.core.geo.rotation import compose, from_compass, matrix, turn
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.types.decisions import Action, FlightCommand
from drone_autonomy.core.types.geometry import Place
from drone_autonomy.onboard.flight.authority import AuthorityManager
from drone_autonomy.onboard.flight.vectors import moved
from drone_autonomy.sim.trials.rig import HALF_PICTURE
from test.onboard.flight.autopilot import HOME, Autopilot

STEP_S = 0.05


class Flight:
    def __init__(self, autopilot, **settings):
        self.autopilot = autopilot
        self.now_s = 100.0
        self.drift = 0j
        self.lost_up = self.lost_down = lambda: False
        self.held = None
        """If this is a list, the node's next change of mode waits in it, with all that follows."""
        self.worst_off_centre = 0.0
        self.queue, self._outbox = [], []
        self._codec = mav.MAVLink(self, 1, mav.MAV_COMP_ID_ONBOARD_COMPUTER)
        self.node = AuthorityManager(Settings.model_validate(settings), self._send)
        self.person = 0j
        self.fly(None, 2)
        self.person = autopilot.at + 10 + 8j

    @property
    def warning(self):
        return self.node.warning(self.now_s)

    def write(self, packet):
        self._outbox.append(packet)

    def enable(self):
        return self.node.enable(self.now_s)

    def stall(self, seconds):
        """Let the aircraft fly on, while its messages wait for the node."""
        for _ in range(round(seconds / STEP_S)):
            self.now_s += STEP_S
            self.person += self.drift * STEP_S
            self.queue += [each for each in self.autopilot.advance(STEP_S) if not self.lost_down()]

    def step(self, now_s):
        packets, self.queue = self.queue, []
        self.node.step(now_s, self._codec.parse_buffer(b"".join(packets)) or ())
        sent, self._outbox = b"".join(each for each in self._outbox if not self.lost_up()), []
        commands = [getattr(each, "command", 0) for each in self._codec.parse_buffer(sent) or ()]
        if self.held or (self.held == [] and mav.MAV_CMD_DO_SET_MODE in commands):
            self.held.append(sent)
        else:
            self.autopilot.receive(sent)

    def fly(self, action, seconds, viewpoint=0):
        self.worst_off_centre = 0.0
        for _ in range(round(seconds / STEP_S)):
            self.stall(STEP_S)
            if action:
                place = Place(moved(HOME, self.person), 2.0, self.drift.imag, self.drift.real)
                command = FlightCommand(0.0, action, sighting=1, place=place, viewpoint=viewpoint)
                self.node.on_command(self.now_s, command)
            self.step(self.now_s)
            self.worst_off_centre = max(self.worst_off_centre, self.off_centre())

    def until(self, action, condition, timeout_s=60):
        end_s = self.now_s + timeout_s
        while not condition():
            assert self.now_s < end_s, self.warning
            self.fly(action, STEP_S)

    def off_centre(self, mount_tilt_deg=90):
        """Return 0 for a person in the middle of the picture and 1 for one at its edge."""
        craft = self.autopilot
        body = from_compass(craft.heading_rad, craft.lean.real, craft.lean.imag)
        camera = compose(body, turn(0, -math.radians(mount_tilt_deg), 0))
        if gimbal := craft.gimbal:
            camera = from_compass(craft.heading_rad + gimbal.pan_rad, -gimbal.tilt_rad)
        way = self.person - craft.at
        ahead, *across = matrix(camera).T @ (way.imag, way.real, -craft.height_m)
        shares = [abs(a) / half for a, half in zip(across, HALF_PICTURE, strict=True)]
        return max(shares) / ahead if ahead > 0 else math.inf

    def _send(self, message, deadline_s=math.inf):
        if self.now_s <= deadline_s:
            self._codec.send(message)
        return self.now_s <= deadline_s


def searching(autopilot, **settings):
    flight = Flight(autopilot, **settings)
    assert (receipt := flight.enable()).accepted, receipt.message
    flight.fly(Action.SEARCH, 0.6)
    return flight


def tracking(stack, gimbal=False, **settings):
    flight = searching(Autopilot(stack, gimbal), **settings)
    flight.drift = 1 + 1j
    flight.fly(Action.TRACK, 10)
    assert flight.autopilot.mode == "guided"
    return flight
