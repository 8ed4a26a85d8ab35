"""What the aircraft senses: a picture, and what was known when it was taken."""

from dataclasses import dataclass
from enum import Enum

import numpy as np
from numpy.typing import NDArray

from drone_autonomy.core.types.geometry import LatLon, Quaternion

Image = NDArray[np.uint8]
"""Rows, columns, then blue, green and red. A thermal picture repeats its one channel."""


@dataclass(frozen=True)
class Camera:
    """Pinhole intrinsics for a picture of `width` by `height`, with OpenCV's distortion terms."""

    width: int
    height: int
    focal_px: tuple[float, float]
    centre_px: tuple[float, float]
    distortion: tuple[float, ...] = ()
    fisheye: bool = False
    """The terms belong to OpenCV's fisheye model, which ROS calls `equidistant`."""
    focal_sigma_share: float = 0.0
    """Doubt about the focal length beyond the usual, as a share of it."""
    centre_sigma_share: float = 0.0
    """Doubt about the centre, as a share of the focal length: the picture may be a crop."""


class Datum(str, Enum):
    """What a height is measured from."""

    GROUND = "ground"
    """The ground below the aircraft, as by a rangefinder."""
    TAKEOFF = "takeoff"
    SEA_LEVEL = "sea_level"
    ELLIPSOID = "ellipsoid"


@dataclass(frozen=True)
class Height:
    """One measurement of the aircraft's height."""

    above: Datum
    metres: float
    sigma_m: float = 0.0
    """Above the ground or take-off, this comes on top of `geo.height_sigma_share`."""


@dataclass(frozen=True)
class HeightReport:
    """All that an autopilot knows of its height at one moment."""

    stamp_s: float
    heights: tuple[Height, ...]
    takeoff: LatLon | None = None
    """The launch point."""


@dataclass(frozen=True)
class Pose:
    """The camera at a frame's stamp. Whatever is unknown or stale is None."""

    position: LatLon | None = None
    height_agl_m: float | None = None
    """Above the ground below: the best that `heights` give. With no `heights`, it was measured."""
    camera_enu: Quaternion | None = None
    """Turns the camera's body axes (x along the view, y left, z up) into east, north and up."""
    position_sigma_m: float | None = None
    """The horizontal error along one axis, where the receiver or the fix's age tells of it."""
    heights: tuple[Height, ...] = ()
    turn_sigma_deg: float = 0.0
    """The error of `camera_enu` that comes of its age and the camera's rate of turn."""
    takeoff: LatLon | None = None
    """The launch point."""
    start: LatLon | None = None
    """Where the recording began. An unknown launch point is taken to be near it."""


@dataclass(frozen=True)
class Context:
    """Conditions that the operator, a sensor or a weather service reports, such as `snow`."""

    source: str
    conditions: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Frame:
    """One picture with its telemetry."""

    stamp_s: float
    image: Image
    camera: Camera | None = None
    pose: Pose = Pose()
    context: tuple[Context, ...] = ()
    """The latest report of each source."""
    camera_name: str = ""
    """Which of the aircraft's cameras took it. The first has no name."""
    fault: str = ""
    """What its source knows to be wrong with the picture, such as lost video packets."""
    utc_s: float | None = None
    """When a photo was taken, as Unix time, if its file leaves no doubt."""
