"""Speed, height floor and geofences. Every setpoint passes through here."""

import math
from dataclasses import replace

import numpy as np

from drone_autonomy.core.geo.terrain import Terrain
from drone_autonomy.core.settings.flight import FlightSettings
from drone_autonomy.core.types.geometry import LatLon
from drone_autonomy.onboard.flight.aircraft import Aircraft, Setpoint
from drone_autonomy.onboard.flight.fence import Clearance, Fence, Zone
from drone_autonomy.onboard.flight.vectors import moved, vector

REACH_S = 4.5
"""How far ahead the way is checked: at full speed, the autopilot's lag and the braking distance."""
FENCE_STEP_M = 0.5
FENCE_MARGIN_M = 5.0
"""From the autopilot's own fence, which answers a breach with a failsafe."""
TERRAIN_STEP_M = 1.0
TERRAIN_MARGIN_M = 1.0


class Limits:
    """The limits of one excursion from the search."""

    def __init__(
        self, settings: FlightSettings, departure: LatLon, fence: Fence, terrain: Terrain | None
    ) -> None:
        self._settings = settings
        self._departure = departure
        self._ceiling_m = fence.ceiling_m - FENCE_MARGIN_M
        self._terrain = terrain
        self._last_inside = 0j
        self._left_from_terrain = terrain is not None and terrain.height_m(departure) is not None
        ours = [Zone((departure,), settings.max_excursion_m)]
        ours += [Zone(tuple(settings.corners))] if settings.corners else []
        self._borders = [("geofence", zone.clearance(departure)) for zone in ours] + [
            ("autopilot's fence", zone.clearance(departure, FENCE_MARGIN_M)) for zone in fence.zones
        ]

    def enforce(self, wanted: Setpoint, aircraft: Aircraft) -> Setpoint:
        """Return as much of `wanted` as is allowed."""
        speed_mps = min(wanted.speed_mps, self._settings.max_speed_mps)
        start = vector(self._departure, aircraft.position)
        way = vector(self._departure, wanted.position) - start
        way *= min(1.0, speed_mps * REACH_S / abs(way)) if way else 0.0
        limit = ""
        for name, border in self._borders:
            if (share := _share_inside(border, start, way)) < 1:
                way, limit = way * share, name
        if all(border(start + way) >= min(0.0, border(0j)) - 0.01 for _, border in self._borders):
            self._last_inside = start + way
        elif limit:  # it has overshot or drifted, and to stay where it is would let that go on
            way = self._last_inside - start

        floor_m = aircraft.altitude_m - aircraft.height_agl_m + self._settings.min_height_m
        ahead_m, share = self._floor_ahead(aircraft, way, floor_m)
        altitude_m = max(wanted.altitude_m, ahead_m)
        altitude_m = max(min(altitude_m, max(self._ceiling_m, aircraft.altitude_m)), floor_m)
        if not limit and (share < 1 or altitude_m > wanted.altitude_m):
            limit = "terrain ahead" if share < 1 else "height floor"
        return replace(
            wanted,
            position=moved(self._departure, start + share * way),
            altitude_m=altitude_m,
            speed_mps=speed_mps,
            limit=limit,
        )

    def _floor_ahead(self, aircraft: Aircraft, way: complex, floor_m: float) -> tuple[float, float]:
        """Return the altitude that clears `way`, and the share of it to fly before climbing."""
        if self._terrain is None:
            return -math.inf, 1.0
        steps = max(math.ceil(abs(way) / TERRAIN_STEP_M), 1)
        points = np.linspace((0, 0), (way.imag, way.real), steps + 1)
        ground_m = self._terrain.heights_m(aircraft.position, points)
        if math.isnan(ground_m[0]):
            return -math.inf, 1.0
        floors_m = floor_m + ground_m - ground_m[0]
        # Ground of unknown height bars the way, unless the search itself is over such ground.
        unknown = np.isnan(floors_m) & self._left_from_terrain
        barred = unknown | (floors_m > max(aircraft.altitude_m, floor_m) + 1e-6)
        share = (int(barred.argmax()) - 1) / steps if barred.any() else 1.0
        return float(np.nanmax(floors_m)) + TERRAIN_MARGIN_M, share


def rise_m(terrain: Terrain | None, start: LatLon, end: LatLon) -> float:
    """Return how much higher the ground is at `end`. Unknown ground is taken as level."""
    start_m, end_m = (terrain.height_m(each) if terrain else None for each in (start, end))
    return 0.0 if start_m is None or end_m is None else end_m - start_m


def _share_inside(clearance_m: Clearance, start: complex, way: complex) -> float:
    """Walk the whole way: in a fence with bays, both ends can be inside and the middle not."""
    if (start_m := clearance_m(start)) > abs(way):
        return 1.0
    # An aircraft that is outside already, or whose search was, may go no further out.
    least_m = min(0.0, start_m, clearance_m(0j))
    steps = math.ceil(abs(way) / FENCE_STEP_M)
    for step in range(steps):
        if clearance_m(start + way * (step + 1) / steps) < least_m - 1e-3:
            return step / steps
    return 1.0
