"""The search map's bands, gaps and segments, in the colours that every export and page uses."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import shapely

from drone_autonomy.core.geo.earth import offset_m
from drone_autonomy.core.types.geometry import LatLon
from drone_autonomy.ground.exports.wording import band_name, causes_text, percent
from drone_autonomy.ground.search.finds import FindStatus
from drone_autonomy.ground.search_map.patch import polygons_of
from drone_autonomy.ground.search_map.survey import Polygon, Survey

BAND_COLOURS = ("#e4572e", "#f3a65a", "#f2e394", "#7fbfb0", "#1f7a8c")
GAP_COLOUR, SEGMENT_COLOUR = "#b3001b", "#1c2530"
STATUS_COLOURS = {
    FindStatus.CONFIRMED: "#00803a",
    FindStatus.FLAGGED: "#a85f00",
    FindStatus.LIKELY: "#d1006f",
    FindStatus.POSSIBLE: "#6a3fe0",
    FindStatus.REJECTED: "#6f6f6f",
}
DEGREE_GRID = 1e-7


@dataclass(frozen=True)
class Area:
    """A band of the map, a gap or a segment."""

    title: str
    colour: str
    opacity: float
    polygons: list[Polygon]
    properties: dict[str, object]


def areas(survey: Survey) -> Iterator[Area]:
    for band, colour in zip(survey.bands, BAND_COLOURS, strict=False):
        if band.polygons:
            title = f"Probability of detection: {band_name(band)}"
            facts = {"kind": "band", "low": band.low, "high": band.high, "area_m2": band.area_m2}
            yield Area(title, colour, 0.55, band.polygons, dict(facts))
    for number, gap in enumerate(survey.gaps, 1):
        title = f"Gap {number}, {gap.advice}: {causes_text(gap)}, {gap.area_m2:,.0f} m²"
        facts = {"kind": "gap", "cause": gap.cause, "advice": gap.advice, "segment": gap.segment}
        yield Area(title, GAP_COLOUR, 0.0, [gap.polygon], {**facts, "area_m2": round(gap.area_m2)})
    for cover in survey.segments:
        title = (
            f"{cover.name}: {percent(cover.searched_share)} searched, "
            f"probability of detection {percent(cover.probability)}"
        )
        facts = {
            "kind": "segment",
            "name": cover.name,
            "area_m2": round(cover.area_m2),
            "searched_m2": round(cover.searched_m2),
            "probability_of_detection": round(cover.probability, 3),
        }
        yield Area(title, SEGMENT_COLOUR, 0.0, cover.polygons, dict(facts))


def in_degrees(survey: Survey, shape: shapely.Geometry) -> list[shapely.Geometry]:
    """Give a shape in longitude and latitude, cut in two where it crosses the antimeridian."""
    north, east = origin = survey.position((0.0, 0.0))
    a_degree_m = offset_m(origin, LatLon(north + 1, east + 1))
    whole = shapely.transform(shape, lambda metres: metres / a_degree_m + (east, north))
    west_deg, _, east_deg, _ = whole.bounds
    parts = []
    for turn in range(math.floor((west_deg + 180) / 360), math.floor((east_deg + 180) / 360) + 1):
        part = shapely.transform(whole, lambda degrees, turn=turn: degrees - (360 * turn, 0))
        if west_deg < -180 or east_deg > 180:
            part = shapely.clip_by_rect(part, -180, -90, 180, 90)
        parts.append(part)
    return parts


def polygons_in_degrees(survey: Survey, area: Area) -> list[Polygon]:
    polygons = [shapely.Polygon(outline, holes) for outline, *holes in area.polygons]
    parts = shapely.get_parts(in_degrees(survey, shapely.GeometryCollection(polygons)))
    return polygons_of(shapely.set_precision(shapely.make_valid(parts), DEGREE_GRID))
