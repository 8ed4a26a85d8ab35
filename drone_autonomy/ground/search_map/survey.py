"""The search map at one moment, as shapes. Points are metres east and north of its origin."""

from dataclasses import dataclass
from typing import NamedTuple

from drone_autonomy.core.geo.earth import moved
from drone_autonomy.core.types.geometry import LatLon

Point = tuple[float, float]
Polygon = list[list[Point]]
"""Closed rings: the outer one anticlockwise, then the holes clockwise."""

CAVEAT = (
    "This map covers only people who are visible from the air: nobody under trees, roofs or water. "
    "Blank ground was not searched, and a current can carry a person into searched water. "
    "Its probabilities were checked on real photos of people, not on real searches."
)
BAND_EDGES = (0.0, 0.2, 0.4, 0.6, 0.8, 1.0)
UNDER_TREES = "tree canopy"


class ProbabilityBand(NamedTuple):
    """Ground where a person would have been found with a probability from `low` to `high`."""

    low: float
    high: float
    area_m2: float
    polygons: list[Polygon]


@dataclass(frozen=True)
class Gap:
    """Connected ground that should be searched and does not count as searched."""

    cause: str
    """The commonest reason."""
    centre: LatLon
    area_m2: float
    probability: float
    polygon: Polygon
    lanes: tuple[tuple[Point, Point], ...]
    """The lines to fly along. There are none under trees, where flying again would not help."""
    height_agl_m: float = 0.0
    """The height that the lanes are spaced for."""
    segment: str = ""
    causes: tuple[tuple[str, float], ...] = ()
    """Each reason with its share of the gap, the commonest first."""

    @property
    def advice(self) -> str:
        return "fly again" if self.lanes else "search on foot"


@dataclass(frozen=True)
class SegmentCover:
    """How well one segment has been searched, over all sorties."""

    name: str
    area_m2: float
    searched_m2: float
    probability: float
    """Of detecting a person who is anywhere in it, with every spot equally likely."""
    polygons: list[Polygon]

    @property
    def searched_share(self) -> float:
        return self.searched_m2 / self.area_m2


@dataclass(frozen=True)
class Survey:
    """All that the views and exports show."""

    origin: LatLon | None = None
    """None until there is a segment, or a frame has had a position."""
    bands: tuple[ProbabilityBand, ...] = ()
    gaps: tuple[Gap, ...] = ()
    """The largest first."""
    paths: tuple[list[Point], ...] = ()
    searched_m2: float = 0.0
    unplaced: str = ""
    """How many frames earned nothing for want of a position, and why."""
    segments: tuple[SegmentCover, ...] = ()

    def position(self, point: Point) -> LatLon:
        assert self.origin is not None, "a survey with points has an origin"
        return moved(self.origin, *point)
