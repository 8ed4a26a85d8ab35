import io
import json
from dataclasses import replace
from xml.etree.ElementTree import fromstring
from zipfile import ZipFile

import pytest

from drone_autonomy.core.geo.earth import moved, offset_m
from drone_autonomy.core.types.decisions import Alert, Priority, Verdict
from drone_autonomy.core.types.geometry import LatLon, Place
from drone_autonomy.ground.exports import EXPORTS, write_exports
from drone_autonomy.ground.exports.svg import to_svg
from drone_autonomy.ground.search_map.survey import CAVEAT, Survey
from test.ground.looks import HOME, mapped, through_fog

SURVEY = mapped(through_fog()).survey()
PLACE = Place(moved(HOME, 10, 50), 4.2, 0.8, 0.0)
MARKUP = '<script>alert("Zoë")</script> ]]> & \x00\x1b'
SWIMMER = Alert("a-1", 1, 1.8e9, 1.8e9, "AR2", Priority.HIGH, MARKUP, sighting=1, place=PLACE)
ALERTS = [
    SWIMMER,
    replace(SWIMMER, id="../a-2", verdict=Verdict.REJECT),
    replace(SWIMMER, id="a-3", place=None),
]


def made(name):
    return EXPORTS[name].make(SURVEY, ALERTS)


def test_geojson_has_the_map_the_gap_and_the_sightings_longitude_first():
    features = json.loads(made("search.geojson"))["features"]
    kinds = [each["properties"]["kind"] for each in features]
    assert kinds == ["band"] * 3 + ["gap", "sighting", "sighting"]
    assert features[-2]["geometry"]["coordinates"] == pytest.approx(PLACE.position[::-1], abs=1e-7)
    assert [each["properties"]["status"] for each in features[-2:]] == ["urgent", "rejected"]
    assert all(CAVEAT in each["properties"]["description"] for each in features)


def test_kml_has_the_same_and_markup_stays_text():
    root = fromstring(made("search.kml"))
    assert len(root.findall(".//{*}Polygon")) == 4
    point = root.find(".//{*}Point/{*}coordinates").text.split(",")
    assert list(map(float, point)) == pytest.approx(PLACE.position[::-1], abs=1e-7)
    descriptions = [each.text for each in root.findall(".//{*}description")]
    assert all(CAVEAT in text and "<" not in text for text in descriptions)
    assert "2027-01-15 08:00:00 UTC" in descriptions[-1]


def test_tak_gets_an_event_for_each_sighting_that_was_not_rejected():
    package = ZipFile(io.BytesIO(made("sightings.tak.zip")))
    (content,) = fromstring(package.read("MANIFEST/manifest.xml")).iter("Content")
    event = fromstring(package.read(content.get("zipEntry")))
    point = event.find("point").attrib
    assert (float(point["lat"]), float(point["lon"])) == pytest.approx(PLACE.position, abs=1e-7)
    assert point["ce"] == "4.2"
    assert event.get("start") < event.get("stale")
    assert CAVEAT in event.find("detail/remarks").text


def test_the_plan_flies_over_the_gap_only():
    plan = json.loads(made("gaps.plan"))
    takeoff, *waypoints, home = plan["mission"]["items"]
    assert (takeoff["command"], home["command"]) == (22, 20)
    spots = [offset_m(HOME, LatLon(*each["params"][4:6])) for each in waypoints]
    assert all(abs(east) < 30 and 165 < north < 285 for east, north in spots)
    assert {each["params"][6] for each in waypoints} == {30}
    assert CAVEAT in plan["description"]


def test_the_plan_has_the_keys_of_one_that_qgroundcontrol_saved(shared_data):
    theirs = json.loads((shared_data / "telemetry/qgc_plan/example-mission.plan").read_text())
    ours = json.loads(made("gaps.plan"))
    assert ours.keys() - {"description"} == theirs.keys()
    for section in ("mission", "geoFence", "rallyPoints"):
        assert ours[section].keys() == theirs[section].keys()
        assert ours[section]["version"] == theirs[section]["version"]
    for index in (0, 1, -1):
        mine, saved = ours["mission"]["items"][index], theirs["mission"]["items"][index]
        assert mine.keys() == saved.keys()
        assert (mine["command"], mine["frame"]) == (saved["command"], saved["frame"])


@pytest.mark.parametrize("survey", [SURVEY, Survey()])
def test_the_picture_carries_the_caveat_and_no_markup_of_others(survey):
    svg = fromstring(to_svg(survey, ALERTS))
    assert CAVEAT in " ".join(each.text for each in svg.findall("{*}text"))
    assert svg.find(".//{*}script") is None


def test_a_flight_with_no_position_leaves_no_export_of_an_earlier_one(tmp_path):
    assert write_exports(tmp_path, SURVEY, ALERTS) == list(EXPORTS)
    assert write_exports(tmp_path, Survey(), []) == list(tmp_path.iterdir()) == []
