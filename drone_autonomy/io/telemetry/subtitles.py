"""The telemetry that DJI drones write as subtitles beside a video, in each model's dialect."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from drone_autonomy.core.geo.earth import distance_m, position_on_earth
from drone_autonomy.core.types.geometry import LatLon, Quaternion
from drone_autonomy.io.telemetry.tags import aim_of

TELEMETRY_SUFFIXES = (".srt", ".ass", ".ssa", ".vtt", ".sub", ".klv", ".gpx", ".csv", ".tlog")
"""Of a file that has its video's name. Only the first kind is read, and the others are named."""
MAX_CUE_CHARS = 4096
FARTHEST_HOME_M = 20_000.0
_M_PER_DEG = 111_320

# A number counts only where its bracket, unit or the next field follows: a line may be cut short.
_NUMBER = r"([-+]?[0-9]{1,6}(?:\.[0-9]{1,17})?)(?= *[\]),°]| ?[mM]\b| +[A-Za-z_]+:)"
_BAROMETER = re.compile(r"\bBAROMETER:(-?[0-9]{1,5}\.[0-9]+)\s")  # it ends its line
_COUNTER = re.compile(r"^[ \t]*[0-9]+[ \t]*$", re.MULTILINE)
_TIME = r"([0-9]{1,3}):([0-9]{2}):([0-9]{2})[,.]([0-9]{3})"
_START, _END = re.compile(rf"{_TIME} *-->"), re.compile(rf"--> *{_TIME}")
_DATE = re.compile(
    r"([0-9]{4})[-.]([0-9]{1,2})[-.]([0-9]{1,2}) ([0-9]{1,2}):([0-9]{2}):([0-9]{2})"
    r"(?:[,.]([0-9]{3}))?"
)
_HOME = re.compile(rf"\bHOME *\( *{_NUMBER} *, *{_NUMBER}")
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
    zoom: float = 1.0
    """The digital zoom, which the focal length leaves out. NaN if it cannot be read."""
    home: LatLon | None = None
    date: datetime | None = None
    """By the camera's clock, whose zone is not written."""


def read_cues(text: str) -> Iterator[Cue]:
    """Read each cue that has a time: its timecode, or else its date after the first cue's."""
    first_date = None
    # The counters part the cues, since editors add and drop blank lines.
    for block in (each[:MAX_CUE_CHARS] for each in _COUNTER.split(text.replace("\r", "\n"))):
        if timecode := _START.search(block):
            yield cue_of(_seconds(*timecode.groups()), block)
        elif date := _date(block):
            first_date = first_date or date
            yield cue_of((date - first_date).total_seconds(), block)


def end_s(text: str) -> float:
    """Return when the last cues end, or 0 if they have no timecodes."""
    ends = _END.findall(text[-3 * MAX_CUE_CHARS :])[-2:]
    return min((_seconds(*each) for each in ends), default=0.0)  # one of them may be damaged


def cue_of(stamp_s: float, text: str) -> Cue:
    position, rounding_m = None, 0.0
    if written := _coordinates(text):
        position = position_on_earth(*map(float, written))
        rounding_m = _M_PER_DEG / 10 ** min(len(each.partition(".")[2]) for each in written)
    barometer = _BAROMETER.search(text)
    height = barometer[1] if barometer else _field(text, r"rel_alt|barometer|hb|(?<=, )h")
    return Cue(
        stamp_s,
        position,
        rounding_m,
        float(height) if height else None,
        _camera_enu(text),
        *_lens(text),
        _home(text, position) if position else None,
        _date(text),
    )


def _seconds(hours: str, minutes: str, seconds: str, milliseconds: str) -> float:
    return int(hours) * 3600 + int(minutes) * 60 + int(seconds) + int(milliseconds) / 1000


def _date(text: str) -> datetime | None:
    with suppress(ValueError):
        if found := _DATE.search(text):
            year, month, day, hour, minute, second, milliseconds = map(int, found.groups("0"))
            date = datetime(year, month, day, hour, minute, second, milliseconds * 1000)  # noqa: DTZ001
            return date if 2000 <= year < 2200 else None
    return None


def _home(text: str, position: LatLon) -> LatLon | None:
    """Read the launch point in whichever order puts it near the aircraft."""
    if not (found := _HOME.search(text)):
        return None
    orders = (position_on_earth(*map(float, found.groups()[::way])) for way in (1, -1))
    home = min(filter(None, orders), key=lambda each: distance_m(position, each), default=None)
    return home if home and distance_m(position, home) < FARTHEST_HOME_M else None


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
    angles = [float(each) for each in (found.groups() if found else named) if each]
    if len(angles) < 3:
        return None
    pitch, roll, yaw = angles
    return aim_of(yaw, pitch, roll)


def _lens(text: str) -> tuple[float | None, float]:
    """Give the focal length and the zoom. Older models write tenths, and ten-thousandths."""
    focal, zoom = _field(text, "focal_len"), _field(text, "dzoom|dzoom_ratio")
    if zoom is None and "dzoom" not in text:
        zoom = "1"
    ratio = float(zoom or 0) / (10_000 if float(zoom or 0) >= 10_000 else 1)
    if not 1 <= ratio < 100:
        return None, float("nan")
    return (float(focal) / (1 if "." in focal else 10) if focal else None), ratio
