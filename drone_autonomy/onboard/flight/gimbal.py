"""MAVLink's gimbal protocol: the commands that point one, and the meaning of its angles."""

import math
from dataclasses import dataclass

from pymavlink.dialects.v20 import common as mavlink

from drone_autonomy.core.geo.rotation import compose, from_compass, matrix, turn
from drone_autonomy.core.types.geometry import Quaternion
from drone_autonomy.onboard.flight.aircraft import Setpoint
from drone_autonomy.onboard.flight.commands import Command
from drone_autonomy.onboard.flight.link import COMPONENT_ID, Message

CONFIGURE = mavlink.MAV_CMD_DO_GIMBAL_MANAGER_CONFIGURE
POINT = mavlink.MAV_CMD_DO_GIMBAL_MANAGER_PITCHYAW
RELEASE = Command(CONFIGURE, (-3, -3, -1, -1))
"""Gives up control, if we have it."""
FROM_LEVEL = mavlink.GIMBAL_MANAGER_FLAGS_ROLL_LOCK | mavlink.GIMBAL_MANAGER_FLAGS_PITCH_LOCK
LEVEL_RAD = math.radians(2)


def claim(system_id: int) -> Command:
    return Command(CONFIGURE, (system_id, COMPONENT_ID, -1, -1))


def point(to: Setpoint) -> Command:
    """Use angles. A region of interest outlives a takeover, and ending it lifts the camera."""
    pitch_deg = round(-math.degrees(to.camera_tilt_rad))
    yaw_deg = round(math.degrees(to.camera_pan_rad))
    return Command(POINT, (pitch_deg, yaw_deg, math.nan, math.nan, FROM_LEVEL))


@dataclass(frozen=True)
class GimbalFrames:
    """What a gimbal's angles are measured from, whatever its flags say."""

    from_airframe: bool | None = False
    """Pitch and roll are from the airframe, not from level. None is unknown."""
    yaw_from_nose: bool = False

    def camera_enu(self, status: Message, attitude: Message) -> Quaternion | None:
        """Return the camera's rotation from GIMBAL_DEVICE_ATTITUDE_STATUS and ATTITUDE."""
        leaning = math.hypot(attitude.pitch, attitude.roll) > LEVEL_RAD
        if not 0.9 < math.hypot(*status.q) < 1.1 or (self.from_airframe is None and leaning):
            return None
        w, x, y, z = status.q
        angles = Quaternion(x, -y, -z, w)  # forward, right, down to forward, left, up
        if self.from_airframe:
            airframe = from_compass(attitude.yaw, attitude.pitch, attitude.roll)
            return compose(airframe, _through_servos(angles, attitude.roll))
        from_north = not self.yaw_from_nose and _flags_say_from_north(status.flags)
        return compose(from_compass(0.0 if from_north else attitude.yaw), angles)


def _through_servos(angles: Quaternion, lean_rad: float) -> Quaternion:
    """Return the camera's turn on the airframe, from the angles of three servos.

    Both stacks pack them in the order yaw, pitch, roll. A gimbal's joints go yaw, roll, pitch,
    which is the only order in which the roll servo steadies a camera that looks down.
    """
    forward, left, up = matrix(angles).T
    upright = math.copysign(1, up[2])  # pitch goes beyond straight down, and roll stays small
    level = upright * math.hypot(forward[0], forward[1])
    pitch_rad = math.atan2(forward[2], level)
    # Straight down, yaw and roll are packed as one, and the roll servo opposes the lean.
    roll_rad = math.atan2(upright * left[2], abs(up[2])) if abs(level) > 1e-3 else -lean_rad
    unrolled = matrix(compose(angles, turn(0, 0, -roll_rad)))[:, 1]
    yaw_rad = math.atan2(unrolled[0], unrolled[1])
    return compose(turn(yaw_rad, 0, roll_rad), turn(0, pitch_rad, 0))


def _flags_say_from_north(flags: int) -> bool:
    if flags & mavlink.GIMBAL_DEVICE_FLAGS_YAW_IN_VEHICLE_FRAME:
        return False
    north = mavlink.GIMBAL_DEVICE_FLAGS_YAW_IN_EARTH_FRAME | mavlink.GIMBAL_DEVICE_FLAGS_YAW_LOCK
    return bool(flags & north)
