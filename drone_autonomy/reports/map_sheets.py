"""The report's maps, laid out: one for each site, north up. Labels never cover each other."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import shapely

from drone_autonomy.core.geo.earth import offset_m
from drone_autonomy.ground.exports.areas import STATUS_COLOURS, Area, areas
from drone_autonomy.ground.exports.routes import LONGEST_LEG_M
from drone_autonomy.ground.search.finds import Find, FindStatus
from drone_autonomy.ground.search_map.survey import Point, Survey

WIDTH, MARGIN, LEAST_HEIGHT, MOST_HEIGHT = 400, 22, 180, 440
"""In units that are about a pixel on a phone."""
LETTER, LINE = 6.6, 12
MOST_SHEETS, MOST_MARKS, MOST_GAP_LABELS = 6, 500, 30


class MapMark(NamedTuple):
    """A find on a sheet."""

    find: Find
    x: float
    y: float
    radius: float
    colour: str


class MapLabel(NamedTuple):
    """Text, centred on `x`."""

    text: str
    x: float
    y: float
    kind: str


@dataclass
class MapSheet:
    """What `report_map.html.j2` draws."""

    centre: Point
    scale: float
    """Units to a metre."""
    height: int
    areas: list[tuple[Area, str]] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)
    marks: list[MapMark] = field(default_factory=list)
    labels: list[MapLabel] = field(default_factory=list)

    @property
    def bar_m(self) -> float:
        most_m = WIDTH / 4 / self.scale
        power = 10.0 ** math.floor(math.log10(most_m))
        return max(step * power for step in (1, 2, 5) if step * power <= most_m)

    def at(self, point: Sequence[float]) -> Point:
        x = WIDTH / 2 + (point[0] - self.centre[0]) * self.scale
        return round(x, 1), round(self.height / 2 - (point[1] - self.centre[1]) * self.scale, 1)

    def line(self, points: Sequence[Point]) -> str:
        spots = [self.at(point) for point in points]
        moved = [spot for spot, last in zip(spots, [None, *spots], strict=False) if spot != last]
        return "M" + " ".join(f"{x:g},{y:g}" for x, y in moved)

    def label(self, text: str, point: Point, kind: str, rises: Sequence[float]) -> None:
        """Put text at the first of some heights above a point where there is room, if any."""
        (x, y), half = self.at(point), LETTER * len(text) / 2
        x = min(max(x, half), WIDTH - half)
        for row in (y - rise for rise in rises):
            if not any(
                abs(row - other.y) < LINE and abs(x - other.x) < half + LETTER * len(other.text) / 2
                for other in self.labels
            ):
                self.labels.append(MapLabel(text, x, row, kind))
                return


def map_sheets(survey: Survey, finds: Sequence[Find]) -> list[MapSheet]:
    if survey.origin is None:
        return []
    shown = [find for find in finds if find.status is not FindStatus.REJECTED]
    spots = [(f, offset_m(survey.origin, f.place.position)) for f in shown if f.place][:MOST_MARKS]
    drawn = list(areas(survey))
    lines = [polygon[0] for area in drawn for polygon in area.polygons]
    lines += [[spot] for _, spot in spots] + [[path[0]] for path in survey.paths]
    return [_sheet(survey, site, drawn, spots) for site in _sites(lines)][:MOST_SHEETS]


def _sites(lines: list[list[Point]]) -> Iterator[shapely.Polygon]:
    """Yield the bounds of each group of shapes that lies apart from the rest, the largest first."""
    bounds = np.array([(*np.min(line, axis=0), *np.max(line, axis=0)) for line in lines])
    reach = np.array([-1, -1, 1, 1]) * LONGEST_LEG_M / 2
    boxes = shapely.box(*np.unique(np.round(bounds + reach, -2), axis=0).T)
    corners = shapely.points(bounds[:, :2])
    for site in sorted(shapely.get_parts(shapely.union_all(boxes)), key=lambda part: -part.area):
        own = bounds[shapely.intersects(site, corners)]
        yield shapely.box(*(own[:, :2].min(axis=0) - 1), *(own[:, 2:].max(axis=0) + 1))


def _sheet(
    survey: Survey, site: shapely.Polygon, drawn: list[Area], spots: list[tuple[Find, Point]]
) -> MapSheet:
    west, south, east, north = site.bounds

    def holds(point: Point) -> bool:
        return bool(west <= point[0] <= east and south <= point[1] <= north)

    across_m, up_m = max(east - west, 40), max(north - south, 40)
    scale = min((WIDTH - 2 * MARGIN) / across_m, (MOST_HEIGHT - 2 * MARGIN) / up_m)
    height = max(round(up_m * scale) + 2 * MARGIN, LEAST_HEIGHT)
    sheet = MapSheet(((west + east) / 2, (south + north) / 2), scale, height)
    for area in drawn:
        if rings := [ring for each in area.polygons if holds(each[0][0]) for ring in each]:
            sheet.areas.append((area, "".join(sheet.line(ring) + "z" for ring in rings)))
    near = site.buffer(LONGEST_LEG_M / 2).bounds
    for path in (path for path in survey.paths if len(path) > 1):
        parts = shapely.get_parts(shapely.clip_by_rect(shapely.LineString(path), *near))
        sheet.paths += [sheet.line(list(part.simplify(0.5 / scale).coords)) for part in parts]
    _annotate(sheet, survey, spots, holds)
    return sheet


def _annotate(
    sheet: MapSheet, survey: Survey, spots: list[tuple[Find, Point]], holds: Callable[[Point], bool]
) -> None:
    """Mark the finds. The best of them have the first claim on room for a label."""
    for find, spot in spots:
        if holds(spot) and find.place:
            radius = round(find.place.error_m * sheet.scale, 1)
            sheet.marks.insert(
                0, MapMark(find, *sheet.at(spot), radius, STATUS_COLOURS[find.status])
            )
            if len(sheet.labels) < 12 or find.status is FindStatus.CONFIRMED:
                sheet.label(find.name, spot, "find", (7, -15))
    for cover in survey.segments:
        top = max(cover.polygons[0][0], key=lambda corner: corner[1])
        middle = shapely.Polygon(cover.polygons[0][0]).centroid
        if holds(top):
            sheet.label(cover.name[:24], (middle.x, top[1]), "segment", (4, -14, -28))
    for number, gap in enumerate(survey.gaps[:MOST_GAP_LABELS], 1):
        if holds(centre := offset_m(survey.position((0.0, 0.0)), gap.centre)):
            sheet.label(f"gap {number}", centre, "gap", (-4,))
