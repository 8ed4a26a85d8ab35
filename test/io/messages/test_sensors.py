import pytest

from drone_autonomy.core.settings.geo import GeoSettings
from drone_autonomy.core.types.frames import Datum, Height, HeightReport
from drone_autonomy.core.types.geometry import LatLon
from drone_autonomy.io.messages import topics
from drone_autonomy.io.messages.bags import ROSBAGS
from drone_autonomy.io.messages.convert import to_message
from drone_autonomy.io.messages.sensors import Sensors
from test.io import made


def pose_after(*messages, **geo):
    sensors = Sensors(GeoSettings(**geo))
    for topic, message in messages:
        sensors.add(topic, message, 5.0)
    return sensors.frame(5.0, made.noise()).pose


def heights(pose):
    return {each.above: each.metres for each in pose.heights}


@pytest.mark.parametrize(
    ("metres", "above", "expected"),
    [
        (30, "ground", {Datum.GROUND: 30}),
        (201, "ground", {}),
        (-20, "ground", {}),
        (-20, "takeoff", {Datum.TAKEOFF: -20}),
    ],
)
def test_only_a_rangefinder_has_limits(metres, above, expected):
    told = topics.HEIGHT_AGL, made.height(5, metres)
    assert heights(pose_after(told, height_agl_above=above)) == expected


def test_heights_with_their_datums_take_the_place_of_height_agl():
    report = HeightReport(5.0, (Height(Datum.TAKEOFF, 42.0),), LatLon(*made.HERE))
    pose = pose_after(
        (topics.HEIGHTS, to_message(report, ROSBAGS)),
        (topics.HEIGHT_AGL, made.height(5, 42)),
        (topics.FIX, made.fix(5)),
    )
    assert heights(pose) == {Datum.TAKEOFF: 42, Datum.ELLIPSOID: 250}
    assert (pose.height_agl_m, pose.takeoff) == (42, made.HERE)
