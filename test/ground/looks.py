"""Looks with known truth: from 30 m the camera sees 60 m across and 40 m along its heading."""

import math

from drone_autonomy.core.geo.camera import camera_from_fov
from drone_autonomy.core.geo.earth import moved
from drone_autonomy.core.geo.rotation import from_compass
from drone_autonomy.core.settings.geo import GeoSettings
from drone_autonomy.core.types.frames import Pose
from drone_autonomy.core.types.geometry import LatLon
from drone_autonomy.core.types.looks import Look
from drone_autonomy.ground.search_map.grid import SearchMap

HOME = LatLon(41.67, -86.25)
CAMERA = camera_from_fov(1200, 800, 90)
EAST_HALF_WOODED = bytes(([0] * 8 + [255] * 8) * 9)


def look(stamp_s, east_m=0.0, north_m=0.0, recall=0.85, pitch_deg=-90, **more):
    pose = Pose(moved(HOME, east_m, north_m), 30.0, from_compass(0, math.radians(pitch_deg)))
    return Look(stamp_s, 1200, 800, CAMERA, pose, recall, **more)


def mapped(looks):
    search_map = SearchMap(GeoSettings())
    for each in looks:
        search_map.add(each)
    return search_map


def lane(east_m=0.0, length_m=400, start_s=0.0, **more):
    return [look(start_s + north / 8, east_m, north, **more) for north in range(0, length_m, 4)]


def through_fog():
    """A lane north with a fog bank from 150 m to 300 m."""
    fog = {"recall": 0.0, "reason": "fog"}
    return [look(n / 8, 0, n, **(fog if 150 < n < 300 else {})) for n in range(0, 400, 4)]
