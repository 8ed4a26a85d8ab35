"""Rotations from body axes (x forward, y left, z up) into east, north and up, as ROS has them."""

import math

import numpy as np
from numpy.typing import NDArray

from drone_autonomy.core.types.geometry import Quaternion


def from_compass(heading_rad: float, pitch_rad: float = 0.0, roll_rad: float = 0.0) -> Quaternion:
    """Turn the angles of MAVLink and DJI into a rotation.

    Heading runs clockwise from north, pitch is positive upward (-pi/2 looks straight down), and
    roll is positive with the right side down.
    """
    return turn(heading_rad - math.pi / 2, pitch_rad, roll_rad)


def to_compass(rotation: Quaternion) -> tuple[float, float, float]:
    """Return heading, pitch and roll. Straight down or up, roll is 0 and heading takes it all."""
    forward, left, up = matrix(rotation).T
    level = math.hypot(forward[0], forward[1])
    pitch = math.atan2(forward[2], level)
    if level < 1e-6:
        return math.atan2(left[1], -left[0]), pitch, 0.0
    return math.atan2(forward[0], forward[1]), pitch, math.atan2(left[2], up[2])


def turn(right_rad: float, up_rad: float, roll_rad: float) -> Quaternion:
    """Return a turn relative to a body, such as a camera's on its airframe."""
    yaw = Quaternion(0.0, 0.0, -math.sin(right_rad / 2), math.cos(right_rad / 2))
    pitch = Quaternion(0.0, -math.sin(up_rad / 2), 0.0, math.cos(up_rad / 2))
    roll = Quaternion(math.sin(roll_rad / 2), 0.0, 0.0, math.cos(roll_rad / 2))
    return compose(compose(yaw, pitch), roll)


def compose(body: Quaternion, mount: Quaternion) -> Quaternion:
    """Return the rotation of something that is turned by `mount` on a body turned by `body`."""
    a, b = body, mount
    return Quaternion(
        a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
        a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
        a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
        a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z,
    )


def blend(start: Quaternion, end: Quaternion, share: float) -> Quaternion:
    """Go `share` of the shorter way from `start` to `end`; near enough slerp for close samples."""
    sign = math.copysign(1, sum(a * b for a, b in zip(start, end, strict=True)))
    mixed = [a * (1 - share) + b * sign * share for a, b in zip(start, end, strict=True)]
    length = math.hypot(*mixed)
    return Quaternion(*(part / length for part in mixed))


def angle_deg(one: Quaternion, other: Quaternion) -> float:
    """Return the least turn from one rotation to the other."""
    alike = sum(a * b for a, b in zip(one, other, strict=True))
    cosine = abs(alike) / math.hypot(*one) / math.hypot(*other)
    return math.degrees(2 * math.acos(min(cosine, 1.0)))


def matrix(rotation: Quaternion) -> NDArray[np.float64]:
    """Return the matrix whose columns are the body's forward, left and up."""
    x, y, z, w = rotation
    half = [
        [-y * y - z * z, x * y - z * w, x * z + y * w],
        [x * y + z * w, -x * x - z * z, y * z - x * w],
        [x * z - y * w, y * z + x * w, -x * x - y * y],
    ]
    return np.asarray(np.eye(3) + np.array(half) * (2 / (x * x + y * y + z * z + w * w)))
