"""Geofences: the one in the settings, and the autopilot's own."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from pymavlink.dialects.v20 import common as mavlink

from drone_autonomy.core.types.geometry import LatLon
from drone_autonomy.onboard.flight.commands import from_e7
from drone_autonomy.onboard.flight.link import Message
from drone_autonomy.onboard.flight.vectors import vector

Clearance = Callable[[complex], float]
"""Metres from a point to a border, negative on the forbidden side."""

POLYGONS = {
    mavlink.MAV_CMD_NAV_FENCE_POLYGON_VERTEX_INCLUSION: False,
    mavlink.MAV_CMD_NAV_FENCE_POLYGON_VERTEX_EXCLUSION: True,
}
CIRCLES = {
    mavlink.MAV_CMD_NAV_FENCE_CIRCLE_INCLUSION: False,
    mavlink.MAV_CMD_NAV_FENCE_CIRCLE_EXCLUSION: True,
}


@dataclass(frozen=True)
class Zone:
    """A polygon, or a circle round a single point."""

    points: tuple[LatLon, ...]
    radius_m: float = 0.0
    keep_out: bool = False

    def clearance(self, origin: LatLon, margin_m: float = 0.0) -> Clearance:
        """Return the clearance of points that are given as vectors from `origin`."""
        offsets = [vector(origin, point) for point in self.points]
        corners = np.array([(each.real, each.imag) for each in offsets], np.float32)

        def clearance_m(point: complex) -> float:
            if len(offsets) == 1:
                inside_m = self.radius_m - abs(point - offsets[0])
            else:
                inside_m = cv2.pointPolygonTest(corners, (point.real, point.imag), measureDist=True)
            return (-inside_m if self.keep_out else inside_m) - margin_m

        return clearance_m


@dataclass(frozen=True)
class Fence:
    """The autopilot's own fence."""

    zones: tuple[Zone, ...] = ()
    ceiling_m: float = math.inf
    """Above sea level."""


@dataclass(frozen=True)
class FenceParameters:
    """What an autopilot's parameters say of its fence. Distances are from home."""

    radius_m: float = math.inf
    ceiling_m: float = math.inf
    uses_zones: bool = True

    def build(self, items: Sequence[Message], home: LatLon, home_altitude_m: float) -> Fence:
        zones = list(_zones(items)) if self.uses_zones else []
        if math.isfinite(self.radius_m):
            zones.append(Zone((home,), self.radius_m))
        return Fence(tuple(zones), home_altitude_m + self.ceiling_m)


def _zones(items: Sequence[Message]) -> Iterator[Zone]:
    corners: list[LatLon] = []
    for item in items:
        point = from_e7(item.x, item.y)
        if item.command in CIRCLES:
            yield Zone((point,), item.param1, CIRCLES[item.command])
        elif item.command in POLYGONS:
            corners.append(point)
            if len(corners) >= item.param1:
                yield Zone(tuple(corners), keep_out=POLYGONS[item.command])
                corners = []
