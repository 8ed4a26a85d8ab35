"""A position and a time, written as search teams read them out."""

import math
from datetime import datetime
from functools import cache, lru_cache

from mgrs import MGRS

from drone_autonomy.core.types.geometry import LatLon


def degrees_text(position: LatLon) -> str:
    return f"{position.latitude_deg:.6f}, {position.longitude_deg:.6f}"


def mgrs_text(position: LatLon) -> str:
    """Give the 1 m square, such as `16T EM 62433 13395`. In WGS 84, USNG is the same."""
    packed = _packed(position)
    return f"{packed[:-12]} {packed[-12:-10]} {packed[-10:-5]} {packed[-5:]}"


def utm_text(position: LatLon) -> str:
    """Give zone, band, easting and northing. The polar caps have none."""
    packed = _packed(position)
    if not packed[0].isdigit():
        return ""
    _, _, east_m, north_m = _converter().MGRSToUTM(packed)
    return f"{packed[:-12]} {int(east_m)}E {int(north_m)}N"


def radius_m(error_m: float) -> int:
    """Round up, so that a radius is never said to be smaller than it is."""
    return math.ceil(round(error_m, 3))


def time_text(time: datetime) -> str:
    """Give the date and the time of day, and say whose clock that is."""
    return f"{time:%Y-%m-%d %H:%M:%S} {time.tzname() or 'camera clock'}"


@lru_cache(maxsize=1 << 15)
def _packed(position: LatLon) -> str:
    return str(_converter().toMGRS(*position))


@cache
def _converter() -> MGRS:
    return MGRS()
