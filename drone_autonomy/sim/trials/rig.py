"""The flight code that the MAVLink node runs, on a simulator's clock and with faults to order."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
from pymavlink.dialects.v20 import common as mavlink

from drone_autonomy.core.geo.rotation import compose, matrix, turn
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.types.decisions import Action, FlightCommand
from drone_autonomy.core.types.geometry import Place, Quaternion
from drone_autonomy.onboard.flight import gimbal
from drone_autonomy.onboard.flight.authority import AuthorityManager
from drone_autonomy.onboard.flight.commands import Command
from drone_autonomy.onboard.flight.link import COMPONENT_ID, Message
from drone_autonomy.onboard.flight.mission import ROIS
from drone_autonomy.onboard.flight.vectors import moved
from drone_autonomy.onboard.flight.vehicle_state import Attitude
from drone_autonomy.sim.trials.pilot import Pilot, Port, TrialError

HEIGHT_M = 30.0
LANE_M = 400.0
SEARCH_TILT_DEG = 70
HALF_PICTURE = math.tan(math.radians(35)), math.tan(math.radians(35)) * 9 / 16
"""Tangents of half the width and height of a 16:9 picture that is 70 degrees wide."""


class TrialRig:
    """Stands in for perception and the decision: a trial sets `action`, and moves `person`."""

    def __init__(self, port: Port, settings: Settings) -> None:
        self.pilot = Pilot(port, settings.mavlink.system_id)
        self.settings = settings
        self.action: Action | None = None
        self.person: complex | None = None
        """Metres from home, north + 1j * east."""
        self.walk_mps = 0j
        self.viewpoint = 0
        self.lane = 1j
        """The direction of the search."""
        self.lane_item = 0
        self.watchers: list[Callable[[], object]] = []
        """Called at every tick."""
        self.gimbal_samples = 0
        self.stalled_until_s = self.link_held_until_s = -math.inf
        self.hold_next_mode_change_s = 0.0
        """Delays the node's next change of mode on the link, after it has been sent."""
        self._port = port
        self._inbox: list[Message] = []
        self._outbox: list[bytes] = []
        self._codec = mavlink.MAVLink(
            SimpleNamespace(write=self._outbox.append), settings.mavlink.system_id, COMPONENT_ID
        )
        self._ticked_s = 0.0
        self._body: Quaternion | None = None
        self._gimbal: Quaternion | None = None
        self.restart_node()
        self.pilot.on_tick = self._tick

    @property
    def has_gimbal(self) -> bool:
        return self._gimbal is not None

    @property
    def off_mission(self) -> bool:
        return self.pilot.mode == self.pilot.autopilot.guided_mode

    @property
    def camera_enu(self) -> Quaternion:
        """The camera's rotation, as the node reports it."""
        geo = self.settings.geo
        pitch_deg = -90 if geo.mount_pitch_deg is None else geo.mount_pitch_deg
        mount = turn(math.radians(geo.mount_yaw_deg), math.radians(pitch_deg), 0)
        return self._gimbal or compose(self._body or turn(0, 0, 0), mount)

    def in_picture(self, point: complex, share: float = 1.0) -> bool:
        """Say whether a point on the ground is within this share of the picture."""
        way = point - self.pilot.at
        ahead, left, up = matrix(self.camera_enu).T @ (way.imag, way.real, -self.pilot.height_m)
        return bool(np.all(np.abs([left, up]) < np.multiply(HALF_PICTURE, ahead * share)))

    def mid_picture(self) -> complex:
        east, north, up = matrix(self.camera_enu)[:, 0]
        return self.pilot.at + complex(north, east) * self.pilot.height_m / max(-up, 0.3)

    def restart_node(self, battery_reserve_percent: float = 0.0) -> None:
        """Start afresh. A simulated battery lasts only minutes, so by default it is ignored."""
        flight = self.settings.flight.model_copy(
            update={"battery_reserve_percent": battery_reserve_percent, "fence_deg": ()}
        )
        geo = self.settings.geo.model_copy(update={"terrain": ""})
        settings = self.settings.model_copy(update={"flight": flight, "geo": geo})
        self.node = AuthorityManager(settings, self._send)
        self.action, self.person, self.walk_mps, self.viewpoint = None, None, 0j, 0
        self.stalled_until_s = self.link_held_until_s = -math.inf
        self.hold_next_mode_change_s = 0.0
        self.watchers.clear()
        self._inbox.clear()

    def enable(self) -> None:
        pilot = self.pilot
        if not pilot.wait(lambda: self.node.enable(pilot.now_s).accepted, 10):
            raise TrialError(f"flight was refused: {self.node.enable(pilot.now_s).message}")

    def order(self, action: Action) -> None:
        """Give the order, and wait until the aircraft is off its mission, or back on it."""
        pilot, self.action = self.pilot, action
        autopilot = pilot.autopilot
        mode = autopilot.mission_mode if action is Action.SEARCH else autopilot.guided_mode
        if not pilot.wait(lambda: pilot.mode == mode or self.node.authority.manual, 90) or (
            self.node.authority.manual
        ):
            cause = self.node.warning(pilot.now_s) or f"it stayed in {pilot.mode_name}"
            raise TrialError(f"the aircraft did not {action.value}: {cause}")

    def at(self, command_id: int, point: complex, *params: float) -> Command:
        """Return a mission item at search height."""
        position = moved(self.pilot.home, point)
        return Command(
            command_id, params, position, HEIGHT_M, mavlink.MAV_FRAME_GLOBAL_RELATIVE_ALT
        )

    def start_mission(self, speed_mps: float, extras: Sequence[Command] = ()) -> None:
        """Upload and start: take off, fly one lane across the line through home, and return."""
        pilot = self.pilot
        if pilot.armed:
            pilot.set_mode(pilot.modes["Pause"])
            pilot.wait(lambda: pilot.speed_mps < 0.5, 15)
        self.lane = 1j if pilot.at.imag < 5 else -1j
        waypoint, yaw = mavlink.MAV_CMD_NAV_WAYPOINT, math.nan if pilot.is_px4 else 0
        own_gimbal = Command(gimbal.CONFIGURE, (self.settings.mavlink.system_id, 1, -1, -1))
        look_down = Command(gimbal.POINT, (-SEARCH_TILT_DEG, 0, yaw, yaw, gimbal.FROM_LEVEL))
        items = [
            *[self.at(waypoint, 0j)] * (not pilot.is_px4),  # ArduPilot's first item is its home
            self.at(mavlink.MAV_CMD_NAV_TAKEOFF, pilot.at, 0, 0, 0, yaw),
            self.at(waypoint, pilot.at, 0, 0, 0, yaw),
            Command(mavlink.MAV_CMD_DO_CHANGE_SPEED, (1, speed_mps, -1)),
            *[own_gimbal] * (self.has_gimbal and pilot.is_px4),
            *[look_down] * (self.has_gimbal and not any(each.id in ROIS for each in extras)),
            *extras,
            self.at(waypoint, pilot.at + self.lane * LANE_M, 0, 0, 0, yaw),
            Command(mavlink.MAV_CMD_NAV_RETURN_TO_LAUNCH),
        ]
        self.lane_item = len(items) - 2
        pilot.upload(items)
        pilot.go_to_item(0 if pilot.is_px4 else 1)
        pilot.sleep(1)
        if not pilot.armed:
            self._take_off()
        pilot.set_mode(pilot.autopilot.mission_mode)

    def search(self, speed_mps: float, extras: Sequence[Command] = ()) -> None:
        """Fly a new lane, enable flight, and wait until the aircraft is up to speed."""
        pilot = self.pilot
        self.start_mission(speed_mps, extras)
        pilot.require(lambda: pilot.item == self.lane_item, 90, "the mission did not start")
        self.enable()
        for _ in range(2):  # ArduPilot passes through the speed before it settles on it
            pilot.wait(lambda: abs(pilot.speed_mps / speed_mps - 1) < 0.05, 10)
            pilot.sleep(2)

    def wait_until_ready(self) -> None:
        """Wait for the node to hear the gimbal, and for an estimator that can start 100 m out."""
        pilot = self.pilot
        pilot.sleep(5)
        known = {"HOME_POSITION", "GLOBAL_POSITION_INT", "MISSION_CURRENT"}
        pilot.require(lambda: pilot.last.keys() >= known, 120, "the aircraft has no position")

        def unsettled() -> bool:
            return pilot.speed_mps > 0.5 or abs(pilot.at) > 3

        for _ in range(12):
            if pilot.armed or not pilot.wait(unsettled, 10):
                return
            pilot.sleep(5)

    def _take_off(self) -> None:
        pilot = self.pilot
        mode = pilot.autopilot.mission_mode if pilot.is_px4 else pilot.autopilot.guided_mode

        def arm() -> None:
            pilot.send(pilot.autopilot.set_mode(mode))
            pilot.sleep(0.2)
            pilot.send(Command(mavlink.MAV_CMD_COMPONENT_ARM_DISARM, (1,)))

        pilot.insist(arm, lambda: pilot.armed, 90, "the aircraft did not arm")
        pilot.send(Command(mavlink.MAV_CMD_MISSION_START))

    def _tick(self, messages: list[Message]) -> None:
        now_s = self.pilot.now_s
        if self.person is not None:
            self.person += self.walk_mps * (now_s - self._ticked_s)
        self._ticked_s = now_s
        self._inbox += messages
        if now_s >= self.stalled_until_s:
            self._step_node(now_s)
        if now_s >= self.link_held_until_s:
            for packet in self._outbox:
                self._port.write(packet)
            self._outbox.clear()
        for watcher in self.watchers:
            watcher()

    def _step_node(self, now_s: float) -> None:
        if self.action:
            command = FlightCommand(now_s, self.action, sighting=1, viewpoint=self.viewpoint)
            if self.person is not None:
                position, walk = moved(self.pilot.home, self.person), self.walk_mps
                command = replace(command, place=Place(position, 2.0, walk.imag, walk.real))
            self.node.on_command(now_s, command)
        messages, self._inbox = self._inbox, []
        for sample in self.node.step(now_s, messages):
            if isinstance(sample, Attitude) and sample.of_gimbal:
                self._gimbal, self.gimbal_samples = sample.body_enu, self.gimbal_samples + 1
            elif isinstance(sample, Attitude):
                self._body = sample.body_enu

    def _send(self, message: Message, deadline_s: float = math.inf) -> bool:
        if self.pilot.now_s > deadline_s:
            return False
        self._codec.send(message)
        changes_mode = getattr(message, "command", None) == mavlink.MAV_CMD_DO_SET_MODE
        if changes_mode and self.hold_next_mode_change_s:
            self.link_held_until_s = self.pilot.now_s + self.hold_next_mode_change_s
            self.hold_next_mode_change_s = 0.0
        return True
