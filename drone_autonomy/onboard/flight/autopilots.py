"""Where PX4 and ArduPilot differ."""

import math
from collections.abc import Mapping
from typing import Protocol

from pymavlink.dialects.v20 import common as mavlink

from drone_autonomy.onboard.flight.commands import Command
from drone_autonomy.onboard.flight.fence import FenceParameters
from drone_autonomy.onboard.flight.gimbal import GimbalFrames

Parameters = Mapping[str, float]
CUSTOM_MODE = mavlink.MAV_MODE_FLAG_CUSTOM_MODE_ENABLED


class Autopilot(Protocol):
    """One flight stack. Modes are a heartbeat's `custom_mode`."""

    mission_mode: int
    guided_mode: int
    """The one mode in which the stack obeys SET_POSITION_TARGET_GLOBAL_INT."""
    parameter_names: tuple[str, ...]
    """What the methods below read."""
    streams_before_guided: bool
    """It enters the guided mode only while setpoints arrive."""
    smooths_setpoints: bool
    """It plans its own way to a position, and would fly on at a velocity that it was given."""
    gimbal_needs_claim: bool
    restores_speed: bool
    """It resumes a mission at the mission's speed."""

    def set_mode(self, mode: int) -> Command: ...

    def setup_fault(self, parameters: Parameters) -> str:
        """Say which parameter makes a detour unsafe, and what to set it to."""

    def returns_if_node_dies(self, parameters: Parameters, system_id: int) -> bool: ...

    def fence(self, parameters: Parameters) -> FenceParameters: ...

    def gimbal_frames(self, parameters: Parameters) -> GimbalFrames:
        """Say what the gimbal angles that the autopilot itself reports are measured from."""


class Px4:
    """PX4 1.14 or later. It is guided in Offboard mode."""

    _AUTO, _MISSION, _OFFBOARD = 4, 4, 6
    _STICKS_IN_AUTO, _STICKS_IN_OFFBOARD = 1, 2
    _POSITION, _RETURN, _HOLD = 0, 3, 5

    mission_mode = _AUTO << 16 | _MISSION << 24
    guided_mode = _OFFBOARD << 16
    parameter_names: tuple[str, ...] = (
        "COM_RC_OVERRIDE", "COM_OBL_RC_ACT", "MNT_DO_STAB",
        "GF_ACTION", "GF_MAX_HOR_DIST", "GF_MAX_VER_DIST",
    )  # fmt: skip
    streams_before_guided = gimbal_needs_claim = restores_speed = True
    smooths_setpoints = False

    def set_mode(self, mode: int) -> Command:
        return Command(mavlink.MAV_CMD_DO_SET_MODE, (CUSTOM_MODE, mode >> 16 & 0xFF, mode >> 24))

    def setup_fault(self, parameters: Parameters) -> str:
        if unread := {"COM_RC_OVERRIDE", "COM_OBL_RC_ACT"} - parameters.keys():
            return f"the autopilot has not yet told its {min(unread)}"
        sticks = int(parameters["COM_RC_OVERRIDE"])
        if sticks & self._STICKS_IN_AUTO and not sticks & self._STICKS_IN_OFFBOARD:
            return "the pilot's sticks could not take over a detour: set COM_RC_OVERRIDE to 3"
        if parameters["COM_OBL_RC_ACT"] not in (self._POSITION, self._RETURN, self._HOLD):
            return "the aircraft could come down if this computer stalled: set COM_OBL_RC_ACT to 3"
        return ""

    def returns_if_node_dies(self, parameters: Parameters, system_id: int) -> bool:  # noqa: ARG002
        return parameters.get("COM_OBL_RC_ACT") == self._RETURN

    def fence(self, parameters: Parameters) -> FenceParameters:
        if parameters.get("GF_ACTION") == 0:
            return FenceParameters(uses_zones=False)
        return FenceParameters(
            radius_m=parameters.get("GF_MAX_HOR_DIST") or math.inf,
            ceiling_m=parameters.get("GF_MAX_VER_DIST") or math.inf,
        )

    def gimbal_frames(self, parameters: Parameters) -> GimbalFrames:
        # output_rc.cpp reports its servos' angles, and flags every axis as locked to the earth.
        stabilised = parameters.get("MNT_DO_STAB")
        return GimbalFrames(None if stabilised is None else stabilised == 1, yaw_from_nose=True)


class ArduCopter:
    """ArduPilot Copter 4.3 or later. It is guided in Guided mode."""

    _SERVO_MOUNT = 1
    _CEILING, _CIRCLE, _ZONES = 1, 2, 4
    _GCS_LOSS_RETURNS = 1, 2, 3, 4, 6

    mission_mode = 3
    guided_mode = 4
    parameter_names: tuple[str, ...] = (
        "MNT1_TYPE", "FS_GCS_ENABLE", "SYSID_MYGCS",
        "FENCE_ENABLE", "FENCE_TYPE", "FENCE_RADIUS", "FENCE_ALT_MAX",
    )  # fmt: skip
    streams_before_guided = gimbal_needs_claim = restores_speed = False
    smooths_setpoints = True

    def set_mode(self, mode: int) -> Command:
        return Command(mavlink.MAV_CMD_DO_SET_MODE, (CUSTOM_MODE, mode))

    def setup_fault(self, parameters: Parameters) -> str:  # noqa: ARG002
        return ""

    def returns_if_node_dies(self, parameters: Parameters, system_id: int) -> bool:
        # Guided mode has no failsafe of its own, but the ground station's can watch this computer.
        watched = parameters.get("SYSID_MYGCS") == system_id
        return watched and parameters.get("FS_GCS_ENABLE") in self._GCS_LOSS_RETURNS

    def fence(self, parameters: Parameters) -> FenceParameters:
        kinds = int(parameters.get("FENCE_TYPE", 0)) if parameters.get("FENCE_ENABLE") else 0
        return FenceParameters(
            parameters.get("FENCE_RADIUS", math.inf) if kinds & self._CIRCLE else math.inf,
            parameters.get("FENCE_ALT_MAX", math.inf) if kinds & self._CEILING else math.inf,
            uses_zones=bool(kinds & self._ZONES),
        )

    def gimbal_frames(self, parameters: Parameters) -> GimbalFrames:
        # AP_Mount_Servo.cpp reports its servos' angles, and flags roll and pitch as from level.
        mount = parameters.get("MNT1_TYPE")
        return GimbalFrames(None if mount is None else mount == self._SERVO_MOUNT)


AUTOPILOTS: Mapping[int, Autopilot] = {
    mavlink.MAV_AUTOPILOT_PX4: Px4(),
    mavlink.MAV_AUTOPILOT_ARDUPILOTMEGA: ArduCopter(),
}
