"""Whether it is night, from the clock and the position. A thermal picture does not show it."""

import math

from drone_autonomy.core.types.frames import Frame
from drone_autonomy.core.types.geometry import LatLon

J2000_S = 946_728_000
SET_CLOCK_S = 1.6e9
"""An earlier stamp counts from the start of a recording, or comes from a clock that was not set."""
CIVIL_TWILIGHT_DEG = -6.0


def is_night(frame: Frame) -> bool | None:
    """Say whether civil twilight is over, or None without a time and a position."""
    utc_s = frame.stamp_s if frame.utc_s is None else frame.utc_s
    if frame.pose.position is None or (frame.utc_s is None and utc_s < SET_CLOCK_S):
        return None
    return sun_elevation_deg(utc_s, frame.pose.position) < CIVIL_TWILIGHT_DEG


def sun_elevation_deg(utc_s: float, position: LatLon) -> float:
    """Follow the Astronomical Almanac's short formulae, which hold to a tenth of a degree."""
    days = (utc_s - J2000_S) / 86400
    anomaly = math.radians(357.529 + 0.98560028 * days)
    along = math.radians(280.459 + 0.98564736 * days + 1.915 * math.sin(anomaly))
    tilt, latitude = math.radians(23.437), math.radians(position.latitude_deg)
    ascension = math.atan2(math.cos(tilt) * math.sin(along), math.cos(along))
    declination = math.asin(math.sin(tilt) * math.sin(along))
    hour = math.radians(280.46062 + 360.98564737 * days + position.longitude_deg) - ascension
    level = math.cos(latitude) * math.cos(declination) * math.cos(hour)
    return math.degrees(math.asin(math.sin(latitude) * math.sin(declination) + level))
