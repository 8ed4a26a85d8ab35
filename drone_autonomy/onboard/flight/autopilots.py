"""Where PX4 and ArduPilot differ."""

import math
from typing import Protocol

from pymavlink.dialects.v20 import common as mavlink

from drone_autonomy.onboard.flight.aircraft import Setpoint
from drone_autonomy.onboard.flight.commands import Command, Commands
from drone_autonomy.onboard.flight.link import COMPONENT_ID

CHANGE_MODE = mavlink.MAV_DO_REPOSITION_FLAGS_CHANGE_MODE
CUSTOM_MODE = mavlink.MAV_MODE_FLAG_CUSTOM_MODE_ENABLED
LEVEL_GIMBAL = mavlink.GIMBAL_MANAGER_FLAGS_ROLL_LOCK | mavlink.GIMBAL_MANAGER_FLAGS_PITCH_LOCK


class Autopilot(Protocol):
    """One flight stack's modes, as a heartbeat's `custom_mode`, and its way to fly a setpoint."""

    mission_mode: int
    guided_mode: int
    resume: Command
    """Returns to the mission."""

    def guide(self, commands: Commands, now_s: float, to: Setpoint, *, mode_is_fresh: bool) -> None:
        """Fly to a setpoint in the guided mode. Only with a fresh mode may a command set it."""

    def aim(self, commands: Commands, now_s: float, to: Setpoint) -> None:
        """Point the gimbal."""


class Px4:
    """PX4 1.14 or later. It is guided in Hold mode."""

    _AUTO, _HOLD, _MISSION = 4, 3, 4
    mission_mode = _AUTO << 16 | _MISSION << 24
    guided_mode = _AUTO << 16 | _HOLD << 24
    resume = Command(mavlink.MAV_CMD_DO_SET_MODE, (CUSTOM_MODE, _AUTO, _MISSION))

    def __init__(self, system_id: int) -> None:
        self._claim_gimbal = Command(
            mavlink.MAV_CMD_DO_GIMBAL_MANAGER_CONFIGURE, (system_id, COMPONENT_ID, -1, -1)
        )

    def guide(self, commands: Commands, now_s: float, to: Setpoint, *, mode_is_fresh: bool) -> None:
        # PX4 refuses a reposition that does not also ask for Hold mode.
        if mode_is_fresh:
            commands.offer(now_s, reposition(to, CHANGE_MODE))

    def aim(self, commands: Commands, now_s: float, to: Setpoint) -> None:
        commands.offer(now_s, self._claim_gimbal)
        if commands.accepted(self._claim_gimbal.id):
            commands.offer(now_s, _point_gimbal(to))


class ArduCopter:
    """ArduPilot Copter 4.3 or later."""

    mission_mode = 3
    guided_mode = 4
    resume = Command(mavlink.MAV_CMD_DO_SET_MODE, (CUSTOM_MODE, mission_mode))

    def guide(self, commands: Commands, now_s: float, to: Setpoint, *, mode_is_fresh: bool) -> None:  # noqa: ARG002
        # Without the flag, a reposition that crosses the pilot's change of mode is denied.
        # Copter ignores its speed and heading, and it can undo the last heading command.
        if commands.offer(now_s, reposition(to, 0)):
            commands.expire(mavlink.MAV_CMD_CONDITION_YAW)
        heading_deg = round(math.degrees(to.heading_rad)) % 360
        commands.offer(now_s, Command(mavlink.MAV_CMD_CONDITION_YAW, (heading_deg,)))
        speed = mavlink.SPEED_TYPE_GROUNDSPEED, to.speed_mps, -1
        commands.offer(now_s, Command(mavlink.MAV_CMD_DO_CHANGE_SPEED, speed))

    def aim(self, commands: Commands, now_s: float, to: Setpoint) -> None:
        commands.offer(now_s, _point_gimbal(to))


def reposition(to: Setpoint, flags: int) -> Command:
    """Give the altitude above sea level: PX4 reads it so whatever the frame says."""
    heading_rad = round(math.remainder(to.heading_rad, math.tau), 2)
    return Command(
        mavlink.MAV_CMD_DO_REPOSITION,
        (to.speed_mps, flags, 0, heading_rad),
        Command.at(to.position, to.altitude_m),
    )


def _point_gimbal(to: Setpoint) -> Command:
    """Use angles. A region of interest outlives a takeover, and ending it lifts the camera."""
    pitch_deg = round(-math.degrees(to.camera_tilt_rad))
    yaw_deg = round(math.degrees(to.camera_pan_rad))
    return Command(
        mavlink.MAV_CMD_DO_GIMBAL_MANAGER_PITCHYAW,
        (pitch_deg, yaw_deg, math.nan, math.nan, LEVEL_GIMBAL),
    )
