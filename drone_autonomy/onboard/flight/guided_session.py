"""One spell at the controls: from the operator's consent until anything else takes over."""

import math
from dataclasses import replace

from pymavlink.dialects.v20 import common as mavlink

from drone_autonomy.core.settings import Settings
from drone_autonomy.onboard.flight import gimbal, mission
from drone_autonomy.onboard.flight.aircraft import Aircraft, Home, Setpoint
from drone_autonomy.onboard.flight.autopilots import Autopilot
from drone_autonomy.onboard.flight.commands import Command, Commands
from drone_autonomy.onboard.flight.downloads import PlanReader
from drone_autonomy.onboard.flight.link import Message, Send
from drone_autonomy.onboard.flight.mode_switch import (
    REQUEST_HEARTBEAT,
    SET_MODE,
    SETTLING_CHECKS,
    TakeoverGuard,
)
from drone_autonomy.onboard.flight.trajectory import Trajectory
from drone_autonomy.onboard.flight.vectors import vector

CLAIM_AFTER_CHECKS = 2
"""PX4 frees the gimbal as it leaves its mission, a moment after the mode has changed."""
ASTRAY_M = 3.0
STILL_MPS = 0.3
PATIENCE_S = 3.0


class GuidedSession:
    """Moves the autopilot between its mission and its guided mode, and flies the setpoints.

    What steers the aircraft is ignored outside the guided mode. The few commands that are obeyed
    in any mode go only with a deadline from `ModeCheck`.
    """

    def __init__(self, autopilot: Autopilot, settings: Settings, send: Send) -> None:
        self.commands = Commands(settings.mavlink, send)
        self.plan = PlanReader(settings.mavlink.system_id, send)
        self.setpoint: Setpoint | None = None
        self.gimbal_failure = ""
        self._autopilot = autopilot
        self._system_id = settings.mavlink.system_id
        self._send = send
        self._mode = autopilot.mission_mode
        self._asked_mode: int | None = None
        self._checks = 0
        """Of the mode, since it last changed or was asked to."""
        self._trajectory: Trajectory | None = None
        self._goal: Setpoint | None = None
        self._flown: list[Message] = []
        """The mission's items before the one that was left."""
        self._restoring: list[Command] | None = None
        self._restore_failure = ""
        self._checked_s = self._following_s = math.inf

    @property
    def left_mission(self) -> bool:
        """Say whether the aircraft is off its mission, or has been asked to leave it."""
        return self._mode != self._autopilot.mission_mode or self._asked_mode is not None

    @property
    def resuming(self) -> bool:
        """Say whether the mission has restarted, and still lacks some of its settings."""
        return self._restoring is not None

    @property
    def needs_checks(self) -> bool:
        return self.left_mission or self.resuming or self.setpoint is not None

    @property
    def failure(self) -> str:
        return self.commands.failure(SET_MODE)

    def warning(self, now_s: float) -> str:
        if now_s - self._checked_s > PATIENCE_S:
            return "the autopilot answers too slowly to change mode: see mavlink.max_round_trip_s"
        if now_s - self._following_s > PATIENCE_S:
            return "the autopilot does not follow: it may be paused, or at a fence or an obstacle"
        if self.setpoint and self.setpoint.limit:
            return f"held back by the {self.setpoint.limit}"
        if self.gimbal_failure:
            return f"the gimbal cannot be pointed: the autopilot {self.gimbal_failure}"
        return self._restore_failure

    def expects(self, mode: int) -> bool:
        """Take a heartbeat's mode, and say whether it is of the session's own making."""
        if mode == self._asked_mode:
            self._mode, self._asked_mode, self._checks = mode, None, 0
            self.commands.clear()
            if mode == self._autopilot.mission_mode:
                self._restoring, self._trajectory = [], None
        return mode == self._mode

    def overruled(self) -> bool:
        """Say whether our change of mode was accepted, and someone at once changed it back."""
        settled = self._asked_mode is not None and self._checks >= SETTLING_CHECKS
        return settled and self.commands.accepted(SET_MODE)

    def guard(self, mode: int) -> TakeoverGuard | None:
        """Return a guard for a mode that someone else has set, if our own change may yet land."""
        ours = self._asked_mode
        if ours is None or mode in (ours, self._mode) or self.commands.accepted(SET_MODE):
            return None
        return TakeoverGuard(self._autopilot, self.commands, ours=ours, pilots=mode)

    def fly(self, now_s: float, aircraft: Aircraft, setpoint: Setpoint | None) -> None:
        """Send a setpoint. With none, the aircraft keeps its last until it is on its mission."""
        if not self.left_mission:
            self._trajectory = Trajectory(now_s, aircraft) if setpoint else None
            if not self.needs_checks:
                self._checks = 0
        self.setpoint, self._goal = setpoint, setpoint or self._goal
        self._checked_s = min(self._checked_s, now_s) if self.needs_checks else math.inf
        self._following_s = min(self._following_s, now_s) if self._astray(aircraft) else math.inf
        if self._trajectory is None or self._goal is None:
            return
        self._trajectory.advance(now_s, self._goal)
        guided = self._mode == self._autopilot.guided_mode
        if guided or self._autopilot.streams_before_guided:
            with_velocity = not self._autopilot.smooths_setpoints
            self._send(self._trajectory.encode(self._system_id, with_velocity=with_velocity))
        if guided and self._asked_mode is None and setpoint and aircraft.has_gimbal:
            self._aim(now_s, setpoint)

    def on_check(self, now_s: float, deadline_s: float, aircraft: Aircraft, home: Home) -> None:
        """Send what is obeyed in any mode, now that the mode is known until `deadline_s`."""
        self._checks += 1
        self._checked_s = now_s
        autopilot = self._autopilot
        wanted_mode = autopilot.guided_mode if self.setpoint else autopilot.mission_mode
        if self._asked_mode is not None:
            if self._checks > SETTLING_CHECKS and not self.commands.accepted(SET_MODE):
                self._asked_mode = None  # it never arrived, so such a change is now the pilot's
        elif self.resuming:
            self._restore(now_s, deadline_s, home)
        elif wanted_mode != self._mode:
            self._switch(now_s, deadline_s, wanted_mode, aircraft)
        elif self.setpoint and aircraft.has_gimbal and autopilot.gimbal_needs_claim:
            self._claim_gimbal(now_s, deadline_s)

    def with_working_gimbal(self, aircraft: Aircraft) -> Aircraft:
        """Return the aircraft, with a gimbal that refuses us taken for a fixed camera."""
        return replace(aircraft, has_gimbal=False) if self.gimbal_failure else aircraft

    def _switch(self, now_s: float, deadline_s: float, mode: int, aircraft: Aircraft) -> None:
        autopilot, commands = self._autopilot, self.commands
        leaving = mode == autopilot.guided_mode
        too_soon = leaving and autopilot.streams_before_guided and self._checks < 2
        if too_soon or not commands.is_due(now_s, autopilot.set_mode(mode)):
            return
        if aircraft.has_gimbal and autopilot.gimbal_needs_claim:
            # PX4 levels the camera as it leaves its mission, unless someone else has the gimbal.
            handover = gimbal.claim(self._system_id) if leaving else gimbal.RELEASE
            commands.send_once(handover, deadline_s)
        # The answer shows the mode that ours replaced, however late the two arrive.
        commands.send_once(REQUEST_HEARTBEAT, deadline_s)
        if not commands.offer(now_s, autopilot.set_mode(mode), deadline_s):
            return
        self._asked_mode, self._checks = mode, 0
        self._flown, self._restore_failure = (self.plan.mission or [])[: self.plan.current.seq], ""
        if self.setpoint and aircraft.has_gimbal and not autopilot.gimbal_needs_claim:
            # ArduPilot returns the gimbal to its default as it leaves its mission.
            commands.send_once(gimbal.point(self.setpoint), deadline_s)
        if not leaving and (speed := self._mission_speed()):
            commands.send_once(speed, deadline_s)  # before it has planned a leg at its default

    def _claim_gimbal(self, now_s: float, deadline_s: float) -> None:
        if self._checks >= CLAIM_AFTER_CHECKS:
            self.commands.offer(now_s, gimbal.claim(self._system_id), deadline_s)

    def _aim(self, now_s: float, setpoint: Setpoint) -> None:
        commands = self.commands
        if commands.accepted(gimbal.CONFIGURE) or not self._autopilot.gimbal_needs_claim:
            commands.offer(now_s, gimbal.point(setpoint))
        self.gimbal_failure = commands.failure(gimbal.CONFIGURE) or commands.failure(gimbal.POINT)

    def _restore(self, now_s: float, deadline_s: float, home: Home) -> None:
        """Put back what the autopilot forgets when its mission is interrupted."""
        wanted = self._restoring or []
        if self._checks == 1:
            roi = mission.roi_command(self._flown, home.altitude_m)
            wanted = list(filter(None, (self._mission_speed(), roi)))
            self.gimbal_failure = ""
        if self._checks <= 2 * SETTLING_CHECKS and self.plan.current.seq < len(self._flown):
            # PX4 goes back a waypoint if a camera was triggering, and stops the camera till there.
            target = self._system_id, mavlink.MAV_COMP_ID_AUTOPILOT1
            self._send(
                mavlink.MAVLink_mission_set_current_message(*target, len(self._flown)), deadline_s
            )
            if (trigger := mission.trigger_command(self._flown)) and trigger not in wanted:
                wanted.append(trigger)
        for command in wanted:
            self.commands.offer(now_s, command, deadline_s)
        failures = [self.commands.failure(command.id) for command in wanted]
        if failure := next(filter(None, failures), ""):
            self._restore_failure = f"the mission resumed, but the autopilot {failure}"
        accepted = all(self.commands.accepted(command.id) for command in wanted)
        done = self._checks > SETTLING_CHECKS and (accepted or failure)
        self._restoring = None if done else wanted

    def _mission_speed(self) -> Command | None:
        return None if self._autopilot.restores_speed else mission.speed_command(self._flown)

    def _astray(self, aircraft: Aircraft) -> bool:
        if self._trajectory is None or abs(aircraft.velocity_mps) > STILL_MPS:
            return False
        return abs(vector(aircraft.position, self._trajectory.position)) > ASTRAY_M
