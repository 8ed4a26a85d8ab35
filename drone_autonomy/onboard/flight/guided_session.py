"""One spell at the controls: from the operator's consent until anything else takes over."""

from dataclasses import replace

from pymavlink.dialects.v20 import common as mavlink

from drone_autonomy.onboard.flight.aircraft import Aircraft, Setpoint
from drone_autonomy.onboard.flight.autopilots import CHANGE_MODE, Autopilot, reposition
from drone_autonomy.onboard.flight.commands import Commands
from drone_autonomy.onboard.flight.guidance import Guidance

ESSENTIAL = (
    mavlink.MAV_CMD_DO_REPOSITION,
    mavlink.MAV_CMD_DO_SET_MODE,
    mavlink.MAV_CMD_DO_CHANGE_SPEED,
    mavlink.MAV_CMD_CONDITION_YAW,
)
GIMBAL = (mavlink.MAV_CMD_DO_GIMBAL_MANAGER_CONFIGURE, mavlink.MAV_CMD_DO_GIMBAL_MANAGER_PITCHYAW)
MODE_SETTLES_S = 0.7
"""A heartbeat this soon after a change of mode was asked for may still show the old one."""


class GuidedSession:
    """Moves the autopilot between its mission and its guided mode, as guidance asks.

    A command that sets the mode goes only straight after a heartbeat. Sent at any other time, it
    could undo a change that the pilot made since the last one.
    """

    def __init__(self, autopilot: Autopilot, guidance: Guidance, commands: Commands) -> None:
        self.guidance = guidance
        self.commands = commands
        self.setpoint: Setpoint | None = None
        self._autopilot = autopilot
        self._mode = autopilot.mission_mode
        self._asked_mode: int | None = None
        self._asked_s = 0.0

    @property
    def failure(self) -> str:
        return next(filter(None, map(self.commands.failure, ESSENTIAL)), "")

    @property
    def gimbal_failure(self) -> str:
        return next(filter(None, map(self.commands.failure, GIMBAL)), "")

    def expects(self, now_s: float, mode: int) -> bool:
        """Take a heartbeat's mode, and say whether it is of this session's own making."""
        if mode == self._asked_mode:
            self._mode, self._asked_mode = mode, None
            self.commands.clear()
        elif self._asked_mode is not None and now_s - self._asked_s >= MODE_SETTLES_S:
            if self._switch_accepted():
                return False
            self._asked_mode = None  # it never arrived, so such a change would now be the pilot's
        return mode == self._mode

    def steer(self, now_s: float, aircraft: Aircraft, *, mode_is_fresh: bool) -> None:
        if self.gimbal_failure:
            aircraft = replace(aircraft, has_gimbal=False)
        autopilot = self._autopilot
        self.setpoint = setpoint = self.guidance.steer(now_s, aircraft)
        if self._switch_accepted():
            return
        wanted_mode = autopilot.guided_mode if setpoint else autopilot.mission_mode
        if wanted_mode != self._mode:
            switch = reposition(setpoint, CHANGE_MODE) if setpoint else autopilot.resume
            if mode_is_fresh and self.commands.offer(now_s, switch):
                self._asked_mode, self._asked_s = wanted_mode, now_s
        elif setpoint:
            autopilot.guide(self.commands, now_s, setpoint, mode_is_fresh=mode_is_fresh)
            if aircraft.has_gimbal:
                autopilot.aim(self.commands, now_s, setpoint)

    def _switch_accepted(self) -> bool:
        resuming = self._asked_mode == self._autopilot.mission_mode
        switch = mavlink.MAV_CMD_DO_SET_MODE if resuming else mavlink.MAV_CMD_DO_REPOSITION
        return self._asked_mode is not None and self.commands.accepted(switch)
