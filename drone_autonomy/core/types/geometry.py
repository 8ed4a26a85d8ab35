"""Where things are, in the image and on the ground."""

from dataclasses import dataclass
from typing import NamedTuple


class Box(NamedTuple):
    """A rectangle in source pixels."""

    left: float
    top: float
    width: float
    height: float

    @property
    def centre(self) -> tuple[float, float]:
        return self.left + self.width / 2, self.top + self.height / 2


class LatLon(NamedTuple):
    """A WGS 84 position."""

    latitude_deg: float
    longitude_deg: float


class Quaternion(NamedTuple):
    """A rotation, in the order that ROS uses."""

    x: float
    y: float
    z: float
    w: float


@dataclass(frozen=True)
class Place:
    """Where a person is on the ground, how sure that is, and how they drift."""

    position: LatLon
    error_m: float
    """The radius that holds the person 19 times in 20."""
    drift_east_mps: float = 0.0
    drift_north_mps: float = 0.0
    seen_s: float | None = None
    """When the person was seen there. None in what 0.2.0 stored."""
    aged_s: float | None = None
    """The later time to which `position` and `error_m` have been carried, if any."""
    caveat: str = ""
    """Why the radius is wider than the sensors alone would make it, in a searcher's words."""
