import json
from zipfile import ZipFile

import pyproj
import pytest

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.types.geometry import LatLon
from drone_autonomy.ground.search.area import read_area
from test.ground.search.made import area_file, box

RING, HOLE = box(0, 0, 200, 100), box(50, 20, 100, 60)


def kml(body, name="Förest"):
    return (
        '<?xml version="1.0" encoding="UTF-8"?><kml xmlns="http://earth.google.com/kml/2.1">'
        f"<Folder><Placemark><name>{name}</name>{body}</Placemark></Folder></kml>"
    )


def coordinates(ring, comma=","):
    text = "\n\t".join(f"{east}{comma}{north}{comma}0" for north, east in ring)
    return f"<coordinates>{text}</coordinates>"


def polygon(ring, inner="", comma=","):
    outer = (
        f"<outerBoundaryIs><LinearRing>{coordinates(ring, comma)}</LinearRing></outerBoundaryIs>"
    )
    return f"<Polygon>{outer}{inner}</Polygon>"


def gpx(outer, point, *parts):
    points = ("".join(f'<{point} lat="{n}" lon="{e}"/>' for n, e in part) for part in parts)
    body = "".join(f"<trkseg>{each}</trkseg>" if outer == "trk" else each for each in points)
    return f'<gpx xmlns="http://www.topografix.com/GPX/1/1"><{outer}><name>Förest</name>{body}</{outer}></gpx>'


def geojson(kind, nested, **properties):
    geometry = {"type": kind, "coordinates": nested}
    return json.dumps({"type": "Feature", "geometry": geometry, "properties": properties})


def read(tmp_path, name, text):
    (tmp_path / name).write_text(text, "utf-8-sig")
    return read_area(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.kml", kml(polygon(RING))),
        ("a.KML", kml(f"<MultiGeometry>{polygon(RING[:-1], comma=', ')}</MultiGeometry>")),
        ("a.kml", kml(f"<LineString>{coordinates(RING)}</LineString>")),
        ("a.gpx", gpx("trk", "trkpt", RING)),
        ("a.gpx", gpx("trk", "trkpt", RING[:2], RING[2:])),
        ("a.gpx", gpx("rte", "rtept", RING[::-1])),
        ("a.geojson", geojson("MultiPolygon", [[[p[::-1] for p in RING]]], Name="Förest")),
        ("a.json", geojson("LineString", [p[::-1] for p in RING], title="", letter="Förest")),
    ],
    ids=range(8),
)
def test_each_format_gives_the_same_segment(tmp_path, name, text):
    (segment,), warnings = read(tmp_path, name, text)
    assert (segment.name, round(segment.area_m2), warnings) == ("Förest", 20_000, [])


def test_a_hole_is_not_to_be_searched_and_a_kmz_is_opened(tmp_path):
    inner = f"<innerBoundaryIs><LinearRing>{coordinates(HOLE)}</LinearRing></innerBoundaryIs>"
    with ZipFile(tmp_path / "a.kmz", "w") as archive:
        archive.writestr("doc.kml", kml(polygon(RING, inner)))
    assert round(read_area(tmp_path / "a.kmz").segments[0].area_m2) == 18_000


def test_caltopos_folders_and_markers_are_passed_over_and_names_are_made_distinct(tmp_path):
    area = read_area(area_file(tmp_path, **{"A": RING, " A": HOLE, "": RING}))
    assert [segment.name for segment in area.segments] == ["A", "A (2)", "Segment 3"]


def test_an_outline_that_crosses_itself_keeps_both_halves(tmp_path):
    bow_tie = [RING[index] for index in (0, 2, 1, 3, 0)]
    assert round(read_area(area_file(tmp_path, A=bow_tie)).segments[0].area_m2) == 10_000


@pytest.mark.parametrize("origin", [LatLon(-16.8, 179.99), LatLon(69.6, 18.9)])
def test_areas_agree_with_geodesy_anywhere(tmp_path, origin):
    ring = box(0, 0, 3000, 2000, origin)
    north, east = zip(*ring, strict=True)
    true_m2, _ = pyproj.Geod(ellps="WGS84").polygon_area_perimeter(east, north)
    (segment,) = read_area(area_file(tmp_path, A=ring)).segments
    assert segment.area_m2 == pytest.approx(true_m2, rel=1e-3)


def test_a_trail_is_named_as_no_segment(tmp_path):
    trail = (
        f"</Placemark><Placemark><name>Trail</name><LineString>{coordinates(RING[:4])}</LineString>"
    )
    (warning,) = read(tmp_path, "a.kml", kml(polygon(RING) + trail)).warnings
    assert "Trail" in warning


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.shp", "", "must end in"),
        ("a.kml", "<kml>", "cannot be read"),
        ("a.json", "[1]", "not laid out as"),
        ("a.json", "[" * 100_000, "cannot be read"),
        ("a.gpx", gpx("trk", "trkpt", RING[:3]), "enclose no ground: Förest"),
        ("a.json", geojson("Polygon", [[[562434, 4613410]] * 4]), "not a longitude and a latitude"),
        ("a.json", geojson("Polygon", [[[1, 2]] * 4]), "encloses no ground"),
        ("a.json", geojson("Polygon", [[[1, 2], [1, 3]]]), "encloses no ground"),
        ("a.json", geojson("Polygon", [[[1, 2], [1, 3], [9, 3]]]), "100 km across"),
        ("a.json", '{"crs": {"properties": {"name": "EPSG:32616"}}}', "export it in WGS 84"),
    ],
    ids=range(10),
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, name, text, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, name, text)
