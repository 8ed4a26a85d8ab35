import math

import pymap3d
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from drone_autonomy.core.geo.earth import distance_m, moved, offset_m
from drone_autonomy.core.geo.rotation import blend, from_compass, matrix, to_compass
from drone_autonomy.core.types.geometry import LatLon

seeded = settings(derandomize=True, deadline=None)
places = st.builds(LatLon, st.floats(-70, 70), st.floats(-180, 180))
metres = st.floats(-500, 500)
angles = st.floats(-3.1, 3.1)


@seeded
@given(places, metres, metres)
def test_offsets_agree_with_the_ellipsoid_and_undo_each_other(origin, east, north):
    point = moved(origin, east, north)
    assert offset_m(origin, point) == pytest.approx((east, north), abs=1e-6)
    assert pymap3d.geodetic2enu(*point, 0, *origin, 0)[:2] == pytest.approx((east, north), abs=0.12)


def test_the_date_line_is_no_obstacle():
    west, east = LatLon(0, 179.9999), LatLon(0, -179.9999)
    assert distance_m(west, east) == pytest.approx(22.26, abs=0.01)
    assert offset_m(west, east) == pytest.approx((22.26, 0), abs=0.01)


@seeded
@given(angles, st.floats(-1.5, 1.5), angles)
def test_compass_angles_come_back(heading, pitch, roll):
    angles = to_compass(from_compass(heading, pitch, roll))
    assert angles == pytest.approx((heading, pitch, roll), abs=1e-6)


def test_compass_angles_follow_the_autopilots_convention():
    assert matrix(from_compass(math.pi / 2))[:, 0] == pytest.approx([1, 0, 0])
    assert matrix(from_compass(0, -math.pi / 2))[:, 0] == pytest.approx([0, 0, -1])
    assert matrix(from_compass(0, 0, math.pi / 2))[:, 1] == pytest.approx([0, 0, 1])
    assert to_compass(from_compass(1, -math.pi / 2)) == pytest.approx((1, -math.pi / 2, 0))


def test_a_blend_goes_the_short_way_round():
    heading = to_compass(blend(from_compass(3.0), from_compass(-3.0), 0.5))[0]
    assert abs(heading) == pytest.approx(math.pi)
