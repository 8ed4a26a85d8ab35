"""Metres east and north of a point, on a plane that touches the WGS 84 ellipsoid there.

Within a kilometre this is true to about 10 cm. `moved` exactly undoes `offset_m` at any range, and
a rectangle in metres is a rectangle in degrees, which the search map relies on.
"""

import math
from functools import lru_cache

from drone_autonomy.core.types.geometry import LatLon, Place

EQUATOR_RADIUS_M = 6_378_137.0
ECCENTRICITY_SQUARED = 6.69437999014e-3


def position_on_earth(latitude_deg: float, longitude_deg: float) -> LatLon | None:
    """Refuse NaN, what is out of range, and the 0, 0 of a receiver with no fix."""
    position = LatLon(float(latitude_deg), float(longitude_deg))
    possible = abs(latitude_deg) <= 90 and abs(longitude_deg) <= 180 and any(position)
    return position if possible else None


def offset_m(origin: LatLon, point: LatLon) -> tuple[float, float]:
    """Return how far `point` lies east and north of `origin`."""
    east, north = metres_a_degree(origin.latitude_deg)
    return (
        _wrapped(point.longitude_deg - origin.longitude_deg) * east,
        (point.latitude_deg - origin.latitude_deg) * north,
    )


def moved(origin: LatLon, east_m: float, north_m: float) -> LatLon:
    """Return the point that lies so far east and north of `origin`."""
    east, north = metres_a_degree(origin.latitude_deg)
    return LatLon(
        origin.latitude_deg + north_m / north, _wrapped(origin.longitude_deg + east_m / east)
    )


def distance_m(one: LatLon, other: LatLon) -> float:
    return math.hypot(*offset_m(one, other))


def drifted(place: Place, elapsed_s: float) -> LatLon:
    """Return where the drift has carried a person after `elapsed_s`."""
    return moved(
        place.position, place.drift_east_mps * elapsed_s, place.drift_north_mps * elapsed_s
    )


@lru_cache(maxsize=64)
def metres_a_degree(latitude_deg: float) -> tuple[float, float]:
    """Return the length of a degree of longitude, then of latitude."""
    latitude = math.radians(latitude_deg)
    flattening = 1 - ECCENTRICITY_SQUARED * math.sin(latitude) ** 2
    prime_vertical = math.radians(EQUATOR_RADIUS_M) / math.sqrt(flattening)
    meridian = prime_vertical * (1 - ECCENTRICITY_SQUARED) / flattening
    return prime_vertical * math.cos(latitude), meridian


def _wrapped(longitude_deg: float) -> float:
    return math.remainder(longitude_deg, 360)
