"""From heights above take-off, sea level or the ellipsoid to the height above the ground."""

import math
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from drone_autonomy.core.geo.terrain import Terrain, terrain_of
from drone_autonomy.core.settings.geo import GeoSettings
from drone_autonomy.core.types.frames import Datum, Height, Pose
from drone_autonomy.core.types.geometry import LatLon

NO_HEIGHT = "no fresh height above ground"
BELOW_TAKEOFF = "the drone is below its launch point, and there is no terrain"
NO_TERRAIN = "the height is above sea level, and there is no terrain"
NO_GEOID = "no fresh height but that above the ellipsoid, and geo.geoid_m is not set"
NO_TAKEOFF = "the launch point is not known"
TAKEOFF_ELSEWHERE = "the launch point is not on the terrain"
UNDERGROUND = "its height puts the drone under the terrain"

BAROMETER_SIGMA_M = 1.0
LAUNCH_WITHIN_M = 100.0
"""How far an unknown launch point is taken to lie from the start of the recording."""
OFF_TERRAIN_M = 100.0
"""This far from any measured ground, the terrain says nothing."""
_AROUND = np.mgrid[-4:5, -4:5].reshape(2, -1).T * LAUNCH_WITHIN_M
_HERE = np.zeros((1, 2))


class Clearance(NamedTuple):
    """The aircraft's height above the ground below it."""

    height_m: float
    sigma_m: float
    terrain: Terrain | None = None
    """Without it, the ground is taken as level."""
    level_with: LatLon | None = None
    """The point whose height level ground has, if it is not below the aircraft."""
    level_within_m: float = 0.0
    """How far from `level_with` that point may really be."""


def with_height_agl(pose: Pose, settings: GeoSettings) -> Pose:
    """Fill in the launch point that the settings give, and `height_agl_m`."""
    pose = replace(pose, takeoff=settings.takeoff_position or pose.takeoff)
    found = clearance(pose, settings)
    return replace(pose, height_agl_m=None if isinstance(found, str) else found.height_m)


def clearance(pose: Pose, settings: GeoSettings) -> Clearance | str:
    """Return the surest height above the ground, or the reason why there is none."""
    heights = pose.heights or (Height(Datum.GROUND, pose.height_agl_m or math.nan),)
    heights = tuple(each for each in heights if math.isfinite(each.metres + each.sigma_m))
    terrain, takeoff = terrain_of(settings), settings.takeoff_position or pose.takeoff
    if terrain and pose.position and terrain.gap_m(pose.position, _HERE)[0] < OFF_TERRAIN_M:
        return _over_terrain(terrain, pose.position, heights, takeoff, pose, settings)
    by_datum = {each.above: each for each in heights}
    if (height := by_datum.get(Datum.GROUND)) and height.metres > 0:
        return Clearance(height.metres, _sigma_m(height, settings))
    if height := by_datum.get(Datum.TAKEOFF):
        if height.metres <= 0:
            return BELOW_TAKEOFF
        level = (takeoff, 0.0) if takeoff else (pose.start, LAUNCH_WITHIN_M)
        return Clearance(height.metres, _sigma_m(height, settings), None, *level)
    return NO_TERRAIN if Datum.SEA_LEVEL in by_datum else NO_HEIGHT


def _over_terrain(
    terrain: Terrain,
    position: LatLon,
    heights: tuple[Height, ...],
    takeoff: LatLon | None,
    pose: Pose,
    settings: GeoSettings,
) -> Clearance | str:
    below_m, below_sigma_m = _ground_m(terrain, position, settings, pose.position_sigma_m)
    datums = {Datum.GROUND: (below_m, below_sigma_m), Datum.SEA_LEVEL: (0.0, 0.0)}
    if settings.geoid_m is not None:
        datums[Datum.ELLIPSOID] = -settings.geoid_m, 0.0
    if takeoff:
        datums[Datum.TAKEOFF] = _ground_m(terrain, takeoff, settings)
    elif any(each.above is Datum.TAKEOFF for each in heights):
        start_m, start_sigma_m = _ground_m(terrain, pose.start or position, settings)
        relief_m = np.ptp(terrain.surface_m(pose.start or position, _AROUND))
        datums[Datum.TAKEOFF] = start_m, math.hypot(start_sigma_m, relief_m / 3)
    found = sorted(
        (math.hypot(_sigma_m(each, settings), datum[1]), datum[0] + each.metres - below_m)
        for each in heights
        if (datum := datums.get(each.above))
    )
    if not found:
        return NO_GEOID if heights else NO_HEIGHT
    sigma_m, height_m = found[0]
    for other_sigma_m, other_m in found[1:]:
        # Two good heights that disagree: a wrong launch point, or a rangefinder over trees.
        if other_sigma_m < 10 and abs(other_m - height_m) > 3 * math.hypot(sigma_m, other_sigma_m):
            sigma_m = abs(other_m - height_m) / 2
    if 2 * sigma_m > max(height_m, 10) and any(each.above is Datum.TAKEOFF for each in heights):
        if not takeoff:
            return NO_TAKEOFF
        if terrain.height_m(takeoff) is None:
            return TAKEOFF_ELSEWHERE
    return Clearance(height_m, sigma_m, terrain) if height_m > 0 else UNDERGROUND


@lru_cache(maxsize=8)
def _ground_m(
    terrain: Terrain, position: LatLon, settings: GeoSettings, position_sigma_m: float | None = None
) -> tuple[float, float]:
    """Return the ground's height at a position that a receiver gave, and its sigma."""
    slope = math.hypot(*terrain.slopes(position, _HERE)[0])
    guess_m = terrain.gap_m(position, _HERE)[0] * math.tan(math.radians(settings.max_slope_deg))
    across_m = math.hypot(position_sigma_m or settings.position_sigma_m, terrain.cell_m / 8)
    sigma_m = math.hypot(settings.terrain_sigma_m, slope * across_m, guess_m / 2)
    return float(terrain.surface_m(position, _HERE)[0]), sigma_m


def _sigma_m(height: Height, settings: GeoSettings) -> float:
    if height.above in (Datum.SEA_LEVEL, Datum.ELLIPSOID):
        return height.sigma_m
    least_m = BAROMETER_SIGMA_M if height.above is Datum.TAKEOFF else 0.0
    return math.hypot(height.sigma_m, least_m, settings.height_sigma_share * height.metres)
