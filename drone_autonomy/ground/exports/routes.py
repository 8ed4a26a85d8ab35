"""Flights over the gaps: one for each site, at a steady height above the terrain."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from drone_autonomy.core.geo.earth import offset_m
from drone_autonomy.core.geo.terrain import Terrain
from drone_autonomy.core.types.geometry import LatLon
from drone_autonomy.ground.exports.coordinates import degrees_text
from drone_autonomy.ground.search_map.survey import Point, Survey

LONGEST_LEG_M = 2000.0
"""Gaps that are further apart than this are different sites."""
LEAST_LEG_M = 1.0
MOST_WAYPOINTS = 400
"""A route ends with the lane that passes this. An autopilot holds about 650."""
MOST_ROUTES = 20
PROFILE_STEP_M = 5.0
PROFILE_TOLERANCE_M = 2.0
"""A route may be higher than it should be by twice this, to save waypoints. It is never lower."""
LEVEL = "Heights are above the launch point, on ground that is taken to be level."
FOLLOWING = "Heights follow the terrain, and hold only if you launch from {}."
VOIDS = "Part of the route has no terrain, and is flown at the height of its highest known ground."
NOT_ALL = f"These {MOST_ROUTES} flights do not cover every gap: export again after flying them."


class Waypoint(NamedTuple):
    """A position, and a height above the launch point."""

    position: LatLon
    height_m: float


@dataclass(frozen=True)
class Route:
    """One flight. Over terrain, its first and last waypoints are above `home`."""

    home: LatLon
    home_altitude_m: float | None
    """The terrain's height there. None if the route does not follow terrain."""
    waypoints: list[Waypoint]
    note: str


def routes_over(
    survey: Survey, launch_points: Sequence[LatLon] = (), terrain: Terrain | None = None
) -> list[Route]:
    """Give the flights that cover the gaps. A site with no launch point starts where it began."""
    routes = list(islice(_routes(survey, launch_points, terrain), MOST_ROUTES + 1))
    if routes[MOST_ROUTES:]:
        return [replace(each, note=f"{each.note} {NOT_ALL}") for each in routes[:MOST_ROUTES]]
    return routes


def _routes(
    survey: Survey, launch_points: Sequence[LatLon], terrain: Terrain | None
) -> Iterator[Route]:
    lanes = [
        [(*end, gap.height_agl_m) for end in lane] for gap in survey.gaps for lane in gap.lanes
    ]
    if not lanes:
        return
    ends, left = np.array(lanes), np.ones(len(lanes), bool)
    origin = survey.position((0.0, 0.0))
    launches = [offset_m(origin, each) for each in launch_points]
    starts = [path[0] for path in survey.paths]
    if terrain:  # a route is measured from its home's height, so that must be known
        launches, starts = (
            [spot for spot in spots if terrain.height_m(survey.position(spot)) is not None]
            for spots in (launches, starts)
        )
    while left.any():
        home = _home(ends[left.argmax(), :, :2], launches, starts)
        flight = _RouteBuilder(survey, home, terrain)
        while left.any() and len(flight.points) < MOST_WAYPOINTS:
            range_m = np.linalg.norm(ends[..., :2] - flight.spot, axis=2)
            lane, end = divmod(int(np.where(left[:, None], range_m, math.inf).argmin()), 2)
            if flight.points and range_m[lane, end] > LONGEST_LEG_M:
                break
            left[lane] = False
            flight.fly_to(*ends[lane, end].tolist())
            flight.fly_to(*ends[lane, 1 - end].tolist())
        yield flight.route()


def _home(lane: NDArray[np.float64], launches: list[Point], starts: list[Point]) -> Point:
    def range_m(spot: Point) -> float:
        return min(math.dist(spot, end) for end in lane)

    for spots in (launches, starts):
        if spots and range_m(nearest := min(spots, key=range_m)) <= LONGEST_LEG_M:
            return nearest
    return float(lane[0, 0]), float(lane[0, 1])


class _RouteBuilder:
    def __init__(self, survey: Survey, home: Point, terrain: Terrain | None) -> None:
        self.spot = self._home = home
        self.points: list[tuple[float, ...]] = []
        """East, north, the ground's height above home (NaN if unknown), and the height above it."""
        self._survey = survey
        self._home_m = terrain.height_m(survey.position(home)) if terrain else None
        self._terrain = None if self._home_m is None else terrain

    def fly_to(self, east_m: float, north_m: float, height_agl_m: float) -> None:
        start, self.spot = self.spot, (east_m, north_m)
        if self._terrain is None or self._home_m is None:
            self.points.append((*self.spot, 0.0, height_agl_m))
            return
        length_m = math.dist(start, self.spot)
        spots = np.linspace(start, self.spot, math.ceil(length_m / PROFILE_STEP_M) + 2)
        rise_m = self._terrain.heights_m(self._survey.position((0.0, 0.0)), spots)
        rise_m = rise_m - self._home_m + PROFILE_TOLERANCE_M
        # A void stands as a wall, so that its edges get waypoints.
        along_m, wall = np.linspace(0, length_m + 1e-3, len(spots)), np.nan_to_num(rise_m, nan=1e6)
        kept = _corners(along_m, wall)[bool(self.points) :]
        self.points += [(*spots[i].tolist(), float(rise_m[i]), height_agl_m) for i in kept]

    def route(self) -> Route:
        if self._terrain:
            self.fly_to(*self._home, self.points[-1][3])
        east_m, north_m, rise_m, above_m = np.array(self.points).T
        heights_m = np.nan_to_num(rise_m, nan=np.nanmax(rise_m)) + above_m
        apart = np.append(True, np.hypot(np.diff(east_m), np.diff(north_m)) >= LEAST_LEG_M)
        # ArduPilot takes a height of 0 to mean the one that it has.
        waypoints = [
            Waypoint(self._survey.position((east, north)), math.ceil(10 * height) / 10 or 0.1)
            for east, north, height in np.column_stack([east_m, north_m, heights_m])[apart].tolist()
        ]
        home = self._survey.position(self._home)
        note = FOLLOWING.format(degrees_text(home)) + f" {VOIDS}" * bool(np.isnan(rise_m).any())
        return Route(
            home,
            self._home_m,
            waypoints,
            f"{note if self._terrain else LEVEL} Check them against trees and wires.",
        )


def _corners(along_m: NDArray[np.float64], height_m: NDArray[np.float64]) -> list[int]:
    """Give the samples between which straight lines keep within the tolerance of a profile."""
    stretch = 1e4  # so that distance from a line is distance in height
    profile = shapely.LineString(np.column_stack([along_m * stretch, height_m]))
    kept = shapely.get_coordinates(profile.simplify(PROFILE_TOLERANCE_M, preserve_topology=False))
    return list(np.searchsorted(along_m * stretch, kept[:, 0]).tolist())
