"""The telemetry that DJI drones write as subtitles beside a video, in each model's dialect."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timezone

from drone_autonomy.core.geo.rotation import from_compass
from drone_autonomy.core.types.geometry import LatLon, Quaternion

MAX_CUE_CHARS = 4096
_M_PER_DEG = 111_320

# A number counts only where something follows it: a file that was cut short may end inside one.
_NUMBER = r"([-+]?[0-9]{1,6}(?:\.[0-9]{1,17})?)(?=[\s\]),°mM])"
_COUNTER = re.compile(r"\s*[0-9]+\s*")
_TIMECODE = re.compile(r"([0-9]{1,3}):([0-9]{2}):([0-9]{2})[,.]([0-9]{3}) *-->")
_DATE = re.compile(
    r"([0-9]{4})[-.]([0-9]{1,2})[-.]([0-9]{1,2}) ([0-9]{1,2}):([0-9]{2}):([0-9]{2})"
    r"(?:[,.]([0-9]{3}))?"
)
_GPS = re.compile(rf"\b(?:GPS|RTK) *\( *{_NUMBER} *, *{_NUMBER} *,([^)]*)\)", re.IGNORECASE)
_GIMBAL = re.compile(rf"G\.PRY \({_NUMBER}\W*? {_NUMBER}\W*? {_NUMBER}")


@dataclass(frozen=True)
class Cue:
    """One moment of the video. Whatever the dialect leaves out is None."""

    stamp_s: float
    position: LatLon | None = None
    rounding_m: float = 0.0
    """The step between positions that can be written. Older models write only four decimals."""
    height_m: float | None = None
    """Above the take-off point."""
    camera_enu: Quaternion | None = None
    focal_35mm: float | None = None


def read_cues(lines: Iterable[str]) -> Iterator[Cue]:
    """Read each cue that has a time: its timecode, or else its date after the first cue's."""
    first_date_s = None
    for text in _blocks(lines):
        if timecode := _TIMECODE.search(text):
            hours, minutes, seconds, milliseconds = map(int, timecode.groups())
            yield _cue(hours * 3600 + minutes * 60 + seconds + milliseconds / 1000, text)
        elif (date_s := _date_s(text)) is not None:
            first_date_s = first_date_s or date_s
            yield _cue(date_s - first_date_s, text)


def _blocks(lines: Iterable[str]) -> Iterator[str]:
    """Split at the counters, since editors add and drop blank lines."""
    text = ""
    for line in lines:
        if _COUNTER.fullmatch(line):
            yield text
            text = ""
        elif len(text) + len(line) <= MAX_CUE_CHARS:
            text += line
    yield text


def _date_s(text: str) -> float | None:
    if not (found := _DATE.search(text)):
        return None
    year, month, day, hour, minute, second, milliseconds = map(int, found.groups("0"))
    try:
        date = datetime(year, month, day, hour, minute, second, tzinfo=timezone.utc)
    except ValueError:
        return None
    return date.timestamp() + milliseconds / 1000


def _cue(stamp_s: float, text: str) -> Cue:
    position, rounding_m = None, 0.0
    if written := _coordinates(text):
        latitude, longitude = map(float, written)
        if abs(latitude) <= 90 and abs(longitude) <= 180 and (latitude or longitude):
            position = LatLon(latitude, longitude)
            rounding_m = _M_PER_DEG / 10 ** max(len(each.partition(".")[2]) for each in written)
    height = _field(text, r"rel_alt|barometer|hb|(?<=, )h")
    return Cue(
        stamp_s,
        position,
        rounding_m,
        float(height) if height else None,
        _camera_enu(text),
        _focal_35mm(text),
    )


def _field(text: str, names: str) -> str | None:
    found = re.search(rf"\b(?:{names}) *[:( ] *{_NUMBER}", text, re.IGNORECASE)
    return found[1] if found else None


def _coordinates(text: str) -> tuple[str, str] | None:
    """Give latitude and longitude as written, or None where their order cannot be told.

    In `GPS(a, b, c)` the third part names the dialect: a count of satellites follows longitude
    and latitude (Phantom, Mavic), and metres follow latitude and longitude (Matrice).
    """
    latitude, longitude = _field(text, "latitude"), _field(text, "longt?itude")
    if latitude and longitude:
        return latitude, longitude
    if not (found := _GPS.search(text)):
        return None
    first, second, third = found[1], found[2], found[3].strip()
    if abs(float(first)) > 90:
        return second, first
    if abs(float(second)) > 90 or third.upper().endswith("M"):
        return first, second
    return (second, first) if third.isdigit() else None


def _camera_enu(text: str) -> Quaternion | None:
    found = _GIMBAL.search(text)
    named = (_field(text, f"gb_{axis}") for axis in ("pitch", "roll", "yaw"))
    angles = [math.radians(float(each)) for each in (found.groups() if found else named) if each]
    if len(angles) < 3:
        return None
    pitch, roll, yaw = angles
    return from_compass(yaw, pitch, roll)


def _focal_35mm(text: str) -> float | None:
    focal, zoom = _field(text, "focal_len"), _field(text, "dzoom_ratio")
    # Whether the focal length includes a digital zoom is not written, so a zoom gives none.
    if not focal or float(focal) <= 0 or float(zoom or 1) not in {1, 10_000}:
        return None
    return float(focal) if "." in focal else float(focal) / 10  # older models write tenths
