"""The search map as one SVG picture, with its legend and caveat, for the report and the console."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from xml.etree.ElementTree import Element, tostring

from drone_autonomy.core.geo.earth import offset_m
from drone_autonomy.core.types.decisions import Alert
from drone_autonomy.ground.exports.features import (
    BAND_COLOURS,
    GAP_COLOUR,
    STATUS_COLOURS,
    areas,
    band_name,
)
from drone_autonomy.ground.exports.markup import child
from drone_autonomy.ground.search_map.survey import CAVEAT, Point, Survey

WIDTH, MAP_HEIGHT, LINE, MARGIN = 720, 400, 18, 24
INK, PAPER = "#1c2530", "#f4f4f0"
NUMBERED_GAPS = 20


@dataclass(frozen=True)
class _Sheet:
    """Lays metres on the page, north up."""

    centre: Point
    px_a_metre: float

    @classmethod
    def round(cls, points: Sequence[Point]) -> "_Sheet":
        (west, east), (south, north) = (
            (min(axis), max(axis)) for axis in zip(*points, strict=True)
        )
        scale = min(
            (WIDTH - 2 * MARGIN) / max(east - west, 40),
            (MAP_HEIGHT - 2 * MARGIN) / max(north - south, 40),
        )
        return cls(((west + east) / 2, (south + north) / 2), scale)

    def at(self, point: Point) -> Point:
        return (
            round(WIDTH / 2 + (point[0] - self.centre[0]) * self.px_a_metre, 1),
            round(MAP_HEIGHT / 2 - (point[1] - self.centre[1]) * self.px_a_metre, 1),
        )

    def line(self, points: Sequence[Point]) -> str:
        return "M" + " ".join("{},{}".format(*self.at(point)) for point in points)


def to_svg(survey: Survey, alerts: Sequence[Alert] = ()) -> str:
    """Return markup that is safe to put in a page. It has no script, style sheet or link."""
    svg = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "role": "img", "fill": INK})
    svg.attrib |= {"font-family": "sans-serif", "font-size": "12", "aria-label": "Search map"}
    child(svg, "rect", width="100%", height="100%", fill=PAPER)
    notes = textwrap.wrap(CAVEAT, 112)
    if survey.unplaced:
        notes += textwrap.wrap(
            f"Frames with no position, and so no credit: {survey.unplaced}.", 112
        )
    if survey.origin is None:
        top, notes = 0, ["No ground has been mapped.", *notes]
    else:
        _draw_map(svg, survey, alerts)
        _draw_legend(svg, survey)
        top = MAP_HEIGHT + 2 * LINE + 6
    for row, note in enumerate(notes, 1):
        child(svg, "text", note, x=10, y=top + row * LINE)
    svg.set("viewBox", f"0 0 {WIDTH} {top + len(notes) * LINE + 10}")
    return tostring(svg, encoding="unicode")


def _draw_map(svg: Element, survey: Survey, alerts: Sequence[Alert]) -> None:
    origin = survey.position((0.0, 0.0))
    sightings = [(each, offset_m(origin, each.place.position)) for each in alerts if each.place]
    rims = [polygon[0] for band in survey.bands for polygon in band.polygons]
    points = [point for line in (*rims, *survey.paths) for point in line]
    sheet = _Sheet.round(points + [point for _, point in sightings])
    for area in areas(survey):
        outline = "".join(sheet.line(ring) + "z" for polygon in area.polygons for ring in polygon)
        paint = {"fill": area.colour} if area.opacity else {"fill": "none", "stroke": area.colour}
        child(child(svg, "path", d=outline, fill_rule="evenodd", **paint), "title", area.title)
    for path in survey.paths:
        child(svg, "path", d=sheet.line(path), fill="none", stroke=INK, stroke_dasharray="2 3")
        x, y = sheet.at(path[-1])
        child(svg, "path", d=f"M{x},{y - 5}l5,5 -5,5 -5,-5z", stroke=PAPER)
    for number, gap in enumerate(survey.gaps[:NUMBERED_GAPS], 1):
        x, y = sheet.at(offset_m(origin, gap.centre))
        child(svg, "text", str(number), x=x, y=y + 4, text_anchor="middle", font_weight="bold")
    for marker, point in sightings:
        x, y = sheet.at(point)
        group = child(svg, "g", fill="#6a3fe0", data_alert=marker.id)
        child(group, "title", marker.id)
        assert marker.place
        radius = round(marker.place.error_m * sheet.px_a_metre, 1)
        child(group, "circle", cx=x, cy=y, r=radius, fill_opacity=0.2)
        child(group, "circle", cx=x, cy=y, r=5, stroke="white", stroke_width=1.5)
    bar_m = 10 ** math.floor(math.log10(200 / sheet.px_a_metre))
    child(svg, "rect", x=10, y=MAP_HEIGHT - 12, width=round(bar_m * sheet.px_a_metre), height=3)
    child(svg, "text", f"{bar_m:g} m", x=10, y=MAP_HEIGHT - 16)
    child(svg, "text", "North is up", x=WIDTH - 10, y=MAP_HEIGHT - 10, text_anchor="end")


def _draw_legend(svg: Element, survey: Survey) -> None:
    bands = [(band_name(band), fill) for band, fill in zip(survey.bands, BAND_COLOURS, strict=True)]
    rows = (
        ("Chance of finding a person", "rect", bands),
        ("Sightings", "circle", [(s.value, c) for s, c in STATUS_COLOURS.items()]),
    )
    for row, (heading, shape, keys) in enumerate(rows, 1):
        y = MAP_HEIGHT + row * LINE
        child(svg, "text", heading, x=10, y=y, font_weight="bold")
        for column, (name, colour) in enumerate(keys):
            x, rounding = 205 + 100 * column, 6 if shape == "circle" else 0
            child(svg, "rect", x=x, y=y - 10, width=12, height=12, rx=rounding, fill=colour)
            child(svg, "text", name, x=x + 17, y=y)
    child(svg, "rect", x=605, y=y - 10, width=12, height=12, fill="none", stroke=GAP_COLOUR)
    child(svg, "text", "gap", x=622, y=y)
