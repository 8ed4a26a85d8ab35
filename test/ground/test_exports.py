import csv
import io
import json
from dataclasses import replace
from datetime import datetime, timedelta, timezone
from itertools import pairwise
from xml.etree.ElementTree import fromstring
from zipfile import ZipFile

import numpy as np
import pyproj
import pytest
import shapely

from drone_autonomy.core.geo.earth import distance_m, moved, offset_m
from drone_autonomy.core.geo.terrain import Terrain
from drone_autonomy.core.types.geometry import LatLon
from drone_autonomy.ground.exports import exports_of, write_exports
from drone_autonomy.ground.exports.coordinates import mgrs_text, utm_text
from drone_autonomy.ground.exports.geojson import map_geojson
from drone_autonomy.ground.search.finds import FindVerdict
from drone_autonomy.ground.search.record import Search
from drone_autonomy.ground.search_map.segments import Segment
from drone_autonomy.ground.search_map.survey import CAVEAT
from test.ground.looks import HOME, lane, through_fog
from test.ground.search.made import box, view

MARKUP = '=1+1;@x <script>alert("Zoë")</script> ]]> & \x00\x1b'
SWIMMER = view("-alpha", 10, 50, 0.95, error_m=4.9, drift_mps=0.8)


@pytest.fixture
def empty(tmp_path):
    with Search(tmp_path) as search:
        yield search


@pytest.fixture
def search(empty):
    empty.add_looks("alpha", through_fog())
    log, unplaced = view("-alpha", 0, 300, 0.99), view("b", place=None, score=0.83, seen_from=HOME)
    empty.finds.add([SWIMMER, log, unplaced])
    empty.finds.judge([SWIMMER.id], FindVerdict.CONFIRM, "ana", MARKUP)
    empty.finds.judge([log.id], FindVerdict.REJECT, "ana")
    return empty


def made(search, name):
    return exports_of(search)[name].make()


def events(search):
    package = ZipFile(io.BytesIO(made(search, "sightings.tak.zip")))
    contents = fromstring(package.read("MANIFEST/manifest.xml")).iter("Content")
    return [fromstring(package.read(each.get("zipEntry"))) for each in contents]


def flown(search, name="gaps.plan"):
    """The plan's positions and heights, from take-off."""
    *items, home = json.loads(made(search, name))["mission"]["items"]
    assert (items[0]["command"], home["command"]) == (22, 20)
    return [(LatLon(*item["params"][4:6]), item["params"][6]) for item in items]


def test_a_find_has_the_same_name_and_position_in_every_export(search):
    name, position = f"{search.name}-1", pytest.approx(SWIMMER.place.position, abs=1e-7)
    row = next(csv.DictReader(io.StringIO(made(search, "finds.csv").decode("utf-8-sig"))))
    assert (row["name"], (float(row["latitude"]), float(row["longitude"]))) == (name, position)
    point = json.loads(made(search, "search.geojson"))["features"][-2]
    assert (point["properties"]["name"], point["geometry"]["coordinates"][::-1]) == (name, position)
    mark = fromstring(made(search, "search.kml")).findall(".//{*}Placemark")[-2]
    degrees = [float(each) for each in mark.findtext(".//{*}coordinates").split(",")]
    assert (mark.findtext("{*}name"), degrees[::-1]) == (f"{name} (confirmed)", position)
    (event,) = events(search)  # and none for the rejected
    degrees = [float(event.find("point").get(key)) for key in ("lat", "lon")]
    assert (event.find("detail/contact").get("callsign"), degrees) == (name, position)


def test_the_spreadsheet_has_every_find_and_runs_no_formula(search):
    text = made(search, "finds.csv").decode("utf-8-sig")
    rows = list(csv.DictReader(io.StringIO(text)))
    assert [row["status"] for row in rows] == ["confirmed", "possible", "rejected"]
    assert (rows[0]["source"], rows[0]["note"][:9]) == ("'-alpha", "'=1+1;'@x")
    assert rows[0]["last_seen"] == "2027-01-15T08:00:00+00:00"
    assert (rows[1]["latitude"], float(rows[1]["drone_longitude"])) == ("", HOME.longitude_deg)


@pytest.mark.parametrize(
    ("position", "epsg", "square"),
    [
        (HOME, 32616, "16T EM"),
        (LatLon(-33.9, 151.2), 32756, "56H LH"),
        (LatLon(60.4, 5.3), 32632, "32V KN"),
    ],
)
def test_grid_references_agree_with_proj(position, epsg, square):
    east_m, north_m = map(int, pyproj.Transformer.from_crs(4326, epsg).transform(*position))
    assert utm_text(position) == f"{square[:3]} {east_m}E {north_m}N"
    assert mgrs_text(position) == f"{square} {east_m % 100_000:05} {north_m % 100_000:05}"


def test_kml_keeps_markup_as_text(search):
    texts = [
        each.text for each in fromstring(made(search, "search.kml")).findall(".//{*}description")
    ]
    assert all(CAVEAT in text and "<" not in text for text in texts)
    assert "2027-01-15 08:00:00 UTC" in texts[-2]


def test_an_event_has_one_sigma_the_time_of_the_sighting_and_a_uid_for_life(search, tmp_path):
    (event,) = events(search)
    assert event.find("point").get("ce") == "2.00"
    assert event.get("time") == event.get("start") == "2027-01-15T08:00:00Z" < event.get("stale")
    assert events(search)[0].get("uid") == event.get("uid")
    with Search(tmp_path / "other") as other:
        taken = datetime(2026, 5, 4, 10, tzinfo=timezone(timedelta(hours=2)))
        other.finds.add([replace(SWIMMER, epoch=taken, placed_s=0)])
        assert events(other)[0].get("uid") != event.get("uid")
        assert events(other)[0].get("start") == "2026-05-04T08:00:00Z"


def test_polygons_are_valid_and_are_cut_at_the_antimeridian(empty):
    fiji = LatLon(-16.8, 179.9999)
    at = lambda each: replace(each.pose, position=moved(fiji, *offset_m(HOME, each.pose.position)))  # noqa: E731
    empty.add_looks("alpha", [replace(each, pose=at(each)) for each in through_fog()])
    empty.set_segments([Segment("A", [[box(-100, 0, 100, 400, fiji)]])])
    by_kind = {}
    for feature in map_geojson(empty.survey())["features"]:
        shape = shapely.from_geojson(json.dumps(feature))
        west, _, east, _ = shape.bounds
        assert shape.is_valid
        assert -180 <= west <= east <= min(west + 0.01, 180)
        assert feature["properties"]["kind"] == "path" or shape.exterior.is_ccw
        by_kind.setdefault(feature["properties"]["kind"], []).append(shape)
    geod = pyproj.Geod(ellps="WGS84")
    assert sum(geod.geometry_area_perimeter(s)[0] for s in by_kind["segment"]) == pytest.approx(
        8e4, rel=0.01
    )
    assert by_kind.keys() == {"band", "gap", "segment", "path"}


def test_the_plan_flies_over_the_gap_only(search):
    _, *waypoints = flown(search)
    spots = [offset_m(HOME, position) for position, _ in waypoints]
    assert all(abs(east) < 33 and 160 < north < 290 for east, north in spots)
    assert {height_m for _, height_m in waypoints} == {30}


def test_the_plan_passes_over_all_of_a_segment_that_is_left(empty):
    empty.add_looks("alpha", lane())
    corners = [(-200, 0), (200, 0), (200, 90), (-90, 130), (-120, 400), (-200, 400)]
    empty.set_segments([Segment("L", [[[moved(HOME, *corner) for corner in corners]]])])
    swept = shapely.LineString([offset_m(HOME, spot) for spot, _ in flown(empty)]).buffer(30)
    gaps = [shapely.Polygon(gap.polygon[0]) for gap in empty.survey().gaps]
    assert gaps
    assert all(swept.covers(gap) for gap in gaps)


def test_plans_that_leave_gaps_unflown_say_so(empty):
    for count, is_whole in ((20, True), (21, False)):
        sites = [moved(HOME, 3000 * index, 0) for index in range(count)]
        empty.set_segments([Segment(str(each), [[box(0, 0, 50, 50, each)]]) for each in sites])
        assert ("do not cover" not in exports_of(empty)["gaps.plan"].note) == is_whole


def test_two_sites_get_a_plan_each(empty):
    far = moved(HOME, 86_000, 0)
    empty.set_segments(
        [Segment("A", [[box(0, 0, 99, 99)]]), Segment("B", [[box(0, 0, 90, 90, far)]])]
    )
    for name, site in (("gaps.plan", HOME), ("gaps-2.plan", far)):
        assert max(distance_m(site, position) for position, _ in flown(empty, name)) < 200


def test_plans_keep_their_height_over_a_ridge_and_a_void_there_and_back(empty):
    east_m, _ = np.meshgrid(np.arange(-100, 900, 5.0), np.arange(-100, 400, 5.0))
    grid_m = 700 + np.maximum(120 - 0.8 * np.abs(east_m - 250), -30) + 9 * np.sin(east_m / 20)
    south_west, step = moved(HOME, -100, -100), np.subtract(moved(HOME, 5, 5), HOME)[::-1]
    voids = (np.abs(east_m - 600) < 20).astype(np.uint16)
    terrain = Terrain(grid_m.astype(np.float32), voids, south_west, tuple(step.tolist()))
    empty.set_terrain(terrain)
    empty.add_launch_point(HOME)
    empty.set_segments([Segment("A", [[box(400, 0, 700, 100)]])])
    route = flown(empty)
    assert distance_m(route[0][0], HOME) < 0.1 > distance_m(route[-1][0], HOME)
    clearances_m = []
    for (start, start_m), (end, end_m) in pairwise(route):
        spots = np.linspace(offset_m(HOME, start), offset_m(HOME, end), 200)
        flying_m = terrain.height_m(HOME) + np.linspace(start_m, end_m, 200)
        clearances_m += (flying_m - terrain.surface_m(HOME, spots)).tolist()
    assert 39.5 < min(clearances_m) <= np.median(clearances_m) < 45


def test_the_plan_has_the_keys_of_one_that_qgroundcontrol_saved(search, shared_data):
    theirs = json.loads((shared_data / "telemetry/qgc_plan/example-mission.plan").read_text())
    ours = json.loads(made(search, "gaps.plan"))
    assert ours.keys() - {"description"} == theirs.keys()
    for section in ("mission", "geoFence", "rallyPoints"):
        assert ours[section].keys() == theirs[section].keys()
        assert ours[section]["version"] == theirs[section]["version"]
    for index in (0, 1, -1):
        mine, saved = ours["mission"]["items"][index], theirs["mission"]["items"][index]
        assert mine.keys() == saved.keys()
        assert (mine["command"], mine["frame"]) == (saved["command"], saved["frame"])


@pytest.mark.parametrize(
    ("member", "mode", "height"),
    [
        ("template.kml", "heightMode", "height"),
        ("waylines.wpml", "executeHeightMode", "executeHeight"),
    ],
)
def test_the_dji_mission_is_the_same_flight(search, member, mode, height):
    root = fromstring(ZipFile(io.BytesIO(made(search, "gaps.kmz"))).read(f"wpmz/{member}"))
    spaces = {"": "http://www.opengis.net/kml/2.2", "w": "http://www.dji.com/wpmz/1.0.2"}
    assert root.findtext(f".//w:{mode}", namespaces=spaces) == "relativeToStartPoint"
    assert root.findtext("Document/w:missionConfig/w:finishAction", namespaces=spaces) == "goHome"
    marks = root.findall("Document/Folder/Placemark", spaces)
    for index, (mark, (position, height_m)) in enumerate(
        zip(marks, flown(search)[1:], strict=True)
    ):
        texts = [
            mark.findtext(p, namespaces=spaces)
            for p in ("Point/coordinates", "w:index", f"w:{height}")
        ]
        numbers = [float(each) for each in ",".join(texts).split(",")]
        assert numbers == pytest.approx([*position[::-1], index, height_m], abs=1e-7)


def test_a_plan_goes_once_its_gaps_are_searched(search):
    assert {"gaps.plan", "gaps.kmz"} < write_exports(search).keys()
    search.add_looks("bravo", lane())
    assert "gaps.plan" not in write_exports(search)
    assert list(search.folder.glob("gaps*")) == []
