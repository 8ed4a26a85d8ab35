"""What the aircraft senses: a picture, and what was known when it was taken."""

from dataclasses import dataclass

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


@dataclass(frozen=True)
class Pose:
    """The camera at a frame's stamp. Whatever is unknown or stale is None."""

    position: LatLon | None = None
    height_agl_m: float | None = None
    camera_enu: Quaternion | None = None
    """Turns the camera's body axes (x along the view, y left, z up) into east, north and up."""
    position_sigma_m: float | None = None
    """The receiver's own estimate of its horizontal error, along one axis."""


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
