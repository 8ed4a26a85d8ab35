"""What a simulated world must do: fly an aircraft one frame on, and show what its camera sees."""

import math
from dataclasses import dataclass
from typing import Protocol

from drone_autonomy.core.geo import earth, rotation
from drone_autonomy.core.geo.camera import camera_from_fov
from drone_autonomy.core.types.frames import Image
from drone_autonomy.core.types.geometry import LatLon, Quaternion

FRAME_S = 0.2
ORIGIN = LatLon(41.67, -86.25)
CAMERA_FOV_DEG = 50.0
CAMERA = camera_from_fov(800, 600, CAMERA_FOV_DEG)
CAMERA_TILT_RAD = math.radians(65)
"""The camera is fixed to the airframe, this far below its nose."""


@dataclass(frozen=True)
class Demand:
    """How to move. The yaw rate is anticlockwise from above, as in ROS."""

    velocity_enu_mps: tuple[float, float, float] = (0.0, 0.0, 0.0)
    yaw_rate_radps: float = 0.0


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The aircraft and its picture in clear air, at a time after zero."""

    time_s: float
    position_m: tuple[float, float, float]
    """East and north of `ORIGIN`, and up from the water."""
    body_enu: Quaternion
    image: Image

    @property
    def position(self) -> LatLon:
        return earth.moved(ORIGIN, *self.position_m[:2])


class World(Protocol):
    """It starts with the aircraft hovering over the route's first point, facing the second."""

    def step(self, demand: Demand) -> Snapshot:
        """Let `FRAME_S` pass."""
        ...


def camera_enu(body_enu: Quaternion) -> Quaternion:
    return rotation.compose(body_enu, rotation.turn(0, -CAMERA_TILT_RAD, 0))
