"""Speed, height floor and geofence. Every setpoint passes through here."""

import math
from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np

from drone_autonomy.core.settings.flight import FlightSettings
from drone_autonomy.core.types.geometry import LatLon
from drone_autonomy.onboard.flight.aircraft import Aircraft, Setpoint
from drone_autonomy.onboard.flight.vectors import moved, vector

REACH_S = 2.5
"""A setpoint is at most this far ahead, so the aircraft stops soon if no other follows."""
FENCE_STEP_M = 0.5


class Limits:
    """The limits of one excursion from the search."""

    def __init__(self, settings: FlightSettings, departure: LatLon) -> None:
        self._settings = settings
        self._departure = departure
        offsets = [vector(departure, corner) for corner in settings.corners]
        self._fence = np.array([(corner.real, corner.imag) for corner in offsets], np.float32)
        self._borders = [self._within_reach_m, *([self._within_fence_m] if offsets else [])]

    def enforce(self, wanted: Setpoint, aircraft: Aircraft) -> Setpoint:
        """Return as much of `wanted` as is allowed."""
        speed_mps = min(wanted.speed_mps, self._settings.max_speed_mps)
        start = vector(self._departure, aircraft.position)
        way = vector(self._departure, wanted.position) - start
        way *= min(1.0, speed_mps * REACH_S / abs(way)) if way else 0.0
        share = min(_share_inside(border, start, way) for border in self._borders)
        floor_m = aircraft.altitude_m - aircraft.height_agl_m + self._settings.min_height_m
        return replace(
            wanted,
            position=moved(self._departure, start + share * way),
            altitude_m=max(wanted.altitude_m, floor_m),
            speed_mps=speed_mps,
            limit="geofence" if share < 1 else "height floor" * (wanted.altitude_m < floor_m),
        )

    def _within_reach_m(self, point: complex) -> float:
        return self._settings.max_excursion_m - abs(point)

    def _within_fence_m(self, point: complex) -> float:
        return cv2.pointPolygonTest(self._fence, (point.real, point.imag), measureDist=True)


def _share_inside(clearance_m: Callable[[complex], float], start: complex, way: complex) -> float:
    """Walk the whole way: in a fence with bays, both ends can be inside and the middle not."""
    # An aircraft that is outside already, or whose search was, may go no further out.
    least_m = min(0.0, clearance_m(start), clearance_m(0j))
    steps = math.ceil(abs(way) / FENCE_STEP_M)
    for step in range(steps):
        if clearance_m(start + way * (step + 1) / steps) < least_m - 1e-3:
            return step / steps
    return 1.0
