"""What every export and page shows of a search, in the same words and colours."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePath

import shapely

from drone_autonomy.core.geo.earth import offset_m
from drone_autonomy.core.types.geometry import LatLon
from drone_autonomy.ground.exports.coordinates import (
    degrees_text,
    mgrs_text,
    radius_m,
    time_text,
)
from drone_autonomy.ground.search.finds import Find, FindStatus, FindView
from drone_autonomy.ground.search_map.patch import polygons_of
from drone_autonomy.ground.search_map.survey import Gap, Polygon, ProbabilityBand, Survey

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


def band_name(band: ProbabilityBand) -> str:
    return f"{100 * band.low:.0f} to {band.high:.0%}"


def causes_text(gap: Gap) -> str:
    if len(gap.causes) < 2:
        return gap.cause
    return ", ".join(f"{cause} ({share:.0%})" for cause, share in gap.causes)


def percent(share: float) -> str:
    """Round down, so that ground is never said to be all searched when it is not."""
    return f"{math.floor(round(100 * share, 6))}%"


def source_name(view: FindView) -> str:
    """Give a drone's name, or a file's with its folder: cards reuse names across folders."""
    path = PurePath((view.pictures and view.pictures[0].file) or view.source)
    name = "/".join(path.parts[1:][-2:]) if path.is_absolute() else view.source
    return f"{name} ({view.camera})" if view.camera else name


def clock(elapsed_s: float, digits: int = 1) -> str:
    """Write a time from the start as a video player does."""
    minutes, seconds = divmod(round(elapsed_s, digits), 60)
    hours, minutes = divmod(int(minutes), 60)
    padded = f"{seconds:0{3 + digits if digits else 2}.{digits}f}"
    return f"{hours}:{minutes:02}:{padded}" if hours else f"{minutes}:{padded}"


def when(view: FindView, stamp_s: float) -> str:
    """Give the date and time of day, or else the time into the recording. A photo may have none."""
    if time := view.time_of(stamp_s):
        return time_text(time)
    return "" if view.is_photo else f"{clock(stamp_s)} into the recording"


def placed_at(find: Find) -> datetime | None:
    """Give the date and time at which a find was at its place."""
    return find.placed.time_of(find.placed.placed_s) if find.placed else None


def describe(find: Find) -> str:
    """Say in a few sentences what a ground team needs to know."""
    said = [f"{find.status.value.capitalize()}, best score {find.score:.2f}."]
    if (view := find.placed) and (place := view.place):
        at = when(view, view.placed_s)
        said.append(
            f"Within {radius_m(place.error_m)} m of {degrees_text(place.position)} "
            f"({mgrs_text(place.position)}){f' at {at}' if at else ''}."
        )
        said += filter(None, [drift_text(find)])
    said.append(f"Seen in {', '.join(dict.fromkeys(map(source_name, find.views[:5])))}.")
    if find.review and find.review.note:
        said.append(f"Note: {find.review.note}")
    return " ".join(said)


def drift_text(find: Find) -> str:
    east, north = (find.place.drift_east_mps, find.place.drift_north_mps) if find.place else (0, 0)
    if math.hypot(east, north) < 0.05:
        return ""
    towards_deg = round(math.degrees(math.atan2(east, north))) % 360
    return f"Moving at {math.hypot(east, north):.1f} m/s towards {towards_deg:03}°."
