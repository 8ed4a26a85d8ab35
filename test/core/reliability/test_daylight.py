from datetime import datetime

import numpy as np
import pytest

from drone_autonomy.core.reliability.daylight import is_night, sun_elevation_deg
from drone_autonomy.core.types.frames import Frame, Pose
from drone_autonomy.core.types.geometry import LatLon

GREENWICH, SYDNEY, TROMSO = LatLon(51.48, 0), LatLon(-33.87, 151.21), LatLon(69.65, 18.96)
PICTURE = np.zeros((2, 2, 3), np.uint8)


def utc_s(text):
    return datetime.fromisoformat(text + "+00:00").timestamp()


@pytest.mark.parametrize(("day", "tilt_deg"), [("06-21", 23.44), ("12-21", -23.44)])
def test_the_sun_at_noon_on_a_solstice_stands_at_the_colatitude_and_the_tilt(day, tilt_deg):
    elevation_deg = sun_elevation_deg(utc_s(f"2026-{day}T12:00"), GREENWICH)
    assert elevation_deg == pytest.approx(90 - 51.48 + tilt_deg, abs=0.1)


@pytest.mark.parametrize(
    ("where", "when", "night"),
    [(SYDNEY, "12:00", True), (SYDNEY, "02:00", False), (TROMSO, "23:00", False)],
)
def test_night_follows_the_position_and_not_the_hour(where, when, night):
    at_s = utc_s(f"2026-06-21T{when}")
    assert is_night(Frame(at_s, PICTURE, pose=Pose(where))) is night
    assert is_night(Frame(3, PICTURE, pose=Pose(where), utc_s=at_s)) is night


def test_without_a_clock_or_a_position_it_is_unknown():
    assert is_night(Frame(3, PICTURE, pose=Pose(SYDNEY))) is None
    assert is_night(Frame(1.8e9, PICTURE)) is None
