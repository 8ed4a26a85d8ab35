"""Reading the search area's segments from GeoJSON, KML, KMZ or GPX."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, ParseError, fromstring
from zipfile import BadZipFile, ZipFile

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.geo.earth import distance_m
from drone_autonomy.core.types.geometry import LatLon
from drone_autonomy.ground.search_map.segments import Segment

MOST_BYTES = 64 << 20
WIDEST_M = 100_000.0
"""A segment wider than this is a slip of the hand, or a county's outline."""
CLOSED_SHARE = 0.02
"""A line is an outline if its ends are closer than this share of its length."""

Ring = list[LatLon]


class SearchArea(NamedTuple):
    """The segments of a file, and what else it held that a user might take for one."""

    segments: list[Segment]
    warnings: list[str]


class _Shape(NamedTuple):
    name: str
    polygons: list[list[Ring]]
    lines: list[Ring]


def read_area(path: Path) -> SearchArea:
    """Take each polygon or closed line as a segment. Markers are ignored."""
    try:
        shapes = list(_shapes(path))
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}") from None
    except (ValueError, ParseError, BadZipFile, RecursionError) as error:
        raise InputError(f"{path} cannot be read as a search area: {error}") from None
    except (TypeError, LookupError, AttributeError):
        raise InputError(f"{path} is not laid out as GeoJSON, KML or GPX") from None
    segments, open_lines, names = list[Segment](), [], Counter[str]()
    for shape in shapes:
        name = " ".join(shape.name.split()).encode(errors="replace").decode()
        polygons = shape.polygons + [[line] for line in shape.lines if _is_closed(line)]
        if polygons:
            name = name or f"Segment {len(segments) + 1}"
            names[name] += 1
            name = name if names[name] == 1 else f"{name} ({names[name]})"
            segments.append(_checked(Segment(name, polygons), path))
        elif shape.lines:
            open_lines.append(name or "unnamed")
    left_out = f"these lines of {path.name} enclose no ground: {', '.join(open_lines)}"
    if not segments:
        raise InputError(f"{path} holds no polygon" + (f"; {left_out}" if open_lines else ""))
    return SearchArea(segments, [f"{left_out}. They are not segments"] if open_lines else [])


def _shapes(path: Path) -> Iterator[_Shape]:
    suffix = path.suffix.lower()
    if path.stat().st_size > MOST_BYTES:
        raise ValueError(f"it is over the limit of {MOST_BYTES >> 20} MiB")
    if suffix in (".json", ".geojson"):
        return _geojson(json.loads(path.read_bytes()))
    if suffix == ".kmz":
        with ZipFile(path) as archive:
            names = [name for name in archive.namelist() if name.lower().endswith(".kml")]
            with archive.open(names[0]) as file:
                return _kml(fromstring(file.read(MOST_BYTES)))
    if suffix in (".kml", ".gpx"):
        return (_kml if suffix == ".kml" else _gpx)(fromstring(path.read_bytes().lstrip()))
    raise ValueError("its name must end in .geojson, .json, .kml, .kmz or .gpx")


def _geojson(document: Any) -> Iterator[_Shape]:
    system = (document.get("crs") or {}).get("properties", {}).get("name", "CRS84")
    if not re.search(r"(CRS84|\b4326)$", system):
        raise ValueError(f"it is in {system}; export it in WGS 84")
    for feature in document.get("features", [document]):
        facts = {key.lower(): value for key, value in (feature.get("properties") or {}).items()}
        # CalTopo names an assignment by its letter and number, and may leave its title empty.
        assignment = " ".join(str(facts[key]) for key in ("letter", "number") if facts.get(key))
        shape = _Shape(str(facts.get("title") or facts.get("name") or assignment), [], [])
        if facts.get("class") not in ("LiveTrack", "AppTrack"):  # where a team walked
            _add_geometry(shape, feature.get("geometry", feature) or {})
        yield shape


def _add_geometry(shape: _Shape, geometry: Any) -> None:
    kind, coordinates = geometry.get("type", ""), geometry.get("coordinates")
    for part in coordinates if kind.startswith("Multi") else [coordinates]:
        if kind.endswith("Polygon"):
            shape.polygons.append([[_position(*each[:2]) for each in ring] for ring in part])
        elif kind.endswith("LineString"):
            shape.lines.append([_position(*each[:2]) for each in part])
    for member in geometry.get("geometries", ()):
        _add_geometry(shape, member)


def _kml(root: Element) -> Iterator[_Shape]:
    def rings(parent: Element, path: str) -> list[Ring]:
        texts = (re.sub(r"\s*,\s*", ",", each.text or "") for each in parent.findall(path))
        return [[_position(*each.split(",")[:2]) for each in text.split()] for text in texts]

    for mark in root.findall(".//{*}Placemark"):
        polygons = [
            rings(polygon, "{*}outerBoundaryIs//{*}coordinates")
            + rings(polygon, "{*}innerBoundaryIs//{*}coordinates")
            for polygon in mark.findall(".//{*}Polygon")
        ]
        lines = rings(mark, ".//{*}LineString/{*}coordinates")
        lines += rings(mark, "{*}LinearRing/{*}coordinates")
        yield _Shape(mark.findtext("{*}name", ""), polygons, lines)


def _gpx(root: Element) -> Iterator[_Shape]:
    for line in root.findall("{*}trk") + root.findall("{*}rte"):
        parts = [
            [_position(point.attrib["lon"], point.attrib["lat"]) for point in points]
            for part in line.findall("{*}trkseg") or [line]
            if (points := part.findall("{*}trkpt") + part.findall("{*}rtept"))
        ]
        # A receiver starts a new part whenever it loses its fix.
        joined = [[position for part in parts for position in part]]
        yield _Shape(
            line.findtext("{*}name", ""), [], parts if all(map(_is_closed, parts)) else joined
        )


def _position(longitude: Any, latitude: Any) -> LatLon:
    position = LatLon(float(latitude), float(longitude))
    if not (abs(position.latitude_deg) <= 90 and abs(position.longitude_deg) <= 360):
        raise ValueError(f"{longitude}, {latitude} is not a longitude and a latitude in degrees")
    return position._replace(longitude_deg=math.remainder(position.longitude_deg, 360))


def _is_closed(line: Sequence[LatLon]) -> bool:
    length_m = sum(distance_m(*leg) for leg in pairwise(line))
    return len(line) > 3 and distance_m(line[0], line[-1]) < CLOSED_SHARE * length_m


def _checked(segment: Segment, path: Path) -> Segment:
    rings = [ring for polygon in segment.polygons for ring in polygon]
    if not all(segment.polygons) or min(map(len, rings)) < 3 or segment.area_m2 < 1:
        raise InputError(f"{path}: the segment {segment.name} encloses no ground")
    if max(distance_m(rings[0][0], corner) for ring in rings for corner in ring) > WIDEST_M:
        raise InputError(
            f"{path}: the segment {segment.name} is over {WIDEST_M / 1000:.0f} km across; "
            "mend its corners, or leave it out"
        )
    return segment
