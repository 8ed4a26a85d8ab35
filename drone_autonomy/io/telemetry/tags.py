"""A photo's EXIF and XMP tags, and the pose and time that each maker writes into them."""

import math
import re
import struct
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone
from typing import Any

import PIL.Image
from PIL.ExifTags import GPS, IFD, Base

from drone_autonomy.core.geo.earth import position_on_earth
from drone_autonomy.core.geo.rotation import from_compass
from drone_autonomy.core.types.frames import Datum, Height, Pose
from drone_autonomy.core.types.geometry import LatLon, Quaternion

GPS_HEIGHT_SIGMA_M = 8.0
RTK_FIXED = 50

# Makers write attributes, and photo editors save them again as elements. Neither is always
# well-formed XML. `drone` is Autel's prefix, and `Camera` is Pix4D's.
_PROPERTY = re.compile(
    r"\b(?:drone(?:-dji|-skydio|-parrot)?|DJI|Camera|exif|crs):(\w{1,40})"
    r"""(?:\s?=\s?["']|>)([^"'<>]{1,400})["'<]"""
)
_SKYDIO_CAMERA = re.compile(
    r"skydio:CameraOrientationNED\b(.{0,600}?)(?:/>|OrientationNED>)", re.DOTALL
)
_XMP_DEGREES = re.compile(r"([0-9]{1,3}),([0-9.]{1,20})(?:,([0-9.]{1,20}))?([NSEW])")


@dataclass(frozen=True)
class Tags:
    """Whatever a photo lacks is empty."""

    exif: Mapping[int, Any] = field(default_factory=dict)
    gps: Mapping[int, Any] = field(default_factory=dict)
    xmp: Mapping[str, str] = field(default_factory=dict)
    """By name, without its prefix."""
    thumbnail: bytes = b""

    def number(self, *names: str | int) -> float:
        """Return the first of these XMP or EXIF tags that is a number, or NaN."""
        given = (self.xmp.get(n) if isinstance(n, str) else self.exif.get(n) for n in names)
        return next((each for each in map(_number, given) if math.isfinite(each)), math.nan)


def read_tags(photo: PIL.Image.Image) -> Tags:
    """Read a photo's tags. Damaged ones are left out."""
    packet = photo.info.get("xmp")
    text = packet.decode(errors="replace") if isinstance(packet, bytes) else ""
    xmp = {name: value.strip() for name, value in _PROPERTY.findall(text) if value.strip()}
    if skydio := _SKYDIO_CAMERA.search(text):
        xmp |= {f"Camera{axis}Degree": value for axis, value in _PROPERTY.findall(skydio[1])}
    with suppress(OSError, ValueError, TypeError, SyntaxError, OverflowError, struct.error):
        # For a PNG without tags, Pillow would decode every pixel to look for them at the end.
        exif = PIL.Image.Image.getexif(photo)
        small = exif.get_ifd(IFD.IFD1) if photo.format in ("JPEG", "MPO") else {}
        start = small.get(Base.JpegIFOffset, 0) + len(b"Exif\0\0")
        thumbnail = photo.info.get("exif", b"")[start:][: small.get(Base.JpegIFByteCount, 0)]
        return Tags({**exif, **exif.get_ifd(IFD.Exif)}, exif.get_ifd(IFD.GPSInfo), xmp, thumbnail)
    return Tags(xmp=xmp)


def pose_of(tags: Tags) -> Pose:
    sigma_m = tags.number("GPSXYAccuracy")
    return Pose(
        _position(tags),
        camera_enu=_camera_enu(tags),
        position_sigma_m=sigma_m if sigma_m > 0 else None,
        heights=tuple(each for each in _heights(tags) if abs(each.metres) < 10_000),
    )


def time_of(tags: Tags) -> datetime | None:
    """Return when a photo was taken: with a zone if it gives one, or has a GPS time."""
    written, zone, part = (
        str(tags.exif.get(tag, "")).strip("\0 ")
        for tag in (Base.DateTimeOriginal, Base.OffsetTimeOriginal, Base.SubsecTimeOriginal)
    )
    written += "." + (part[:6] if part.isdecimal() else "0")
    with suppress(ValueError):
        return datetime.strptime(written + zone, "%Y:%m:%d %H:%M:%S.%f%z")
    with suppress(KeyError, ValueError, TypeError, OverflowError):
        day = datetime.strptime(tags.gps[GPS.GPSDateStamp], "%Y:%m:%d").replace(tzinfo=timezone.utc)
        hours = _sexagesimal(tags.gps[GPS.GPSTimeStamp])
        return day + timedelta(hours=hours)
    with suppress(ValueError):
        return datetime.strptime(written, "%Y:%m:%d %H:%M:%S.%f")  # noqa: DTZ007
    return None


def _position(tags: Tags) -> LatLon | None:
    if tags.gps.get(GPS.GPSStatus) == "V" or tags.xmp.get("GpsStatus") == "Invalid":
        return None
    gps = tags.gps.get
    written = (
        (
            _degrees(gps(GPS.GPSLatitude), gps(GPS.GPSLatitudeRef), "NS"),
            _degrees(gps(GPS.GPSLongitude), gps(GPS.GPSLongitudeRef), "EW"),
        ),
        (
            tags.number("GpsLatitude", "Latitude"),
            tags.number("GpsLongitude", "GpsLongtitude", "Longitude"),
        ),
        (_xmp_degrees(tags, "GPSLatitude", "NS"), _xmp_degrees(tags, "GPSLongitude", "EW")),
    )
    return next(filter(None, (position_on_earth(*each) for each in written)), None)


def _heights(tags: Tags) -> list[Height]:
    """Give the heights whose datum is sure.

    Without RTK, DJI's and Autel's altitudes are not: real files are over 100 m out. Parrot's
    "above ground" comes from a barometer once the ground is out of its sonar's reach.
    """
    heights = [Height(Datum.TAKEOFF, tags.number("RelativeAltitude", "AboveGroundAltitude"))]
    camera = f"{tags.exif.get(Base.Make)} {tags.exif.get(Base.Model)}".lower().replace(" ", "")
    altitude_m = _number(tags.gps.get(GPS.GPSAltitude))
    altitude_m *= -1 if tags.gps.get(GPS.GPSAltitudeRef) in (1, b"\1") else 1
    if tags.number("RtkFlag") == RTK_FIXED:
        heights.append(Height(Datum.ELLIPSOID, tags.number("AbsoluteAltitude"), 0.5))
    elif "skydio" in camera:
        heights.append(Height(Datum.SEA_LEVEL, tags.number("AbsoluteAltitude"), GPS_HEIGHT_SIGMA_M))
    elif "anafi" in camera:
        datum = Datum.ELLIPSOID if "anafiai" in camera else Datum.SEA_LEVEL
        heights.append(Height(datum, altitude_m, GPS_HEIGHT_SIGMA_M))
    return heights


def _camera_enu(tags: Tags) -> Quaternion | None:
    """Read the camera's own angles. Makers differ on what Pix4D's `Camera:Pitch` means."""
    if tags.number("CamReverse") == 1 or tags.number("GimbalReverse") == 1:
        return None
    yaw, pitch, roll = (
        tags.number(f"Gimbal{axis}Degree", f"Camera{axis}Degree")
        for axis in ("Yaw", "Pitch", "Roll")
    )
    return aim_of(yaw, pitch, roll)


def aim_of(yaw_deg: float, pitch_deg: float, roll_deg: float) -> Quaternion | None:
    """Return a gimbal's rotation, if it can be one. Some models leave all three angles at zero."""
    possible = abs(yaw_deg) <= 360 and abs(pitch_deg) <= 180 and abs(roll_deg) <= 360
    angles = yaw_deg, pitch_deg, roll_deg
    return from_compass(*map(math.radians, angles)) if possible and any(angles) else None


def _xmp_degrees(tags: Tags, name: str, hemispheres: str) -> float:
    found = _XMP_DEGREES.fullmatch(tags.xmp.get(name, ""))
    return _degrees(found.groups("0")[:3], found[4], hemispheres) if found else math.nan


def _degrees(parts: Any, reference: Any, hemispheres: str) -> float:
    """Read degrees, minutes and seconds. NaN if they or their hemisphere are missing."""
    if not isinstance(parts, tuple) or reference not in tuple(hemispheres):
        return math.nan
    return _sexagesimal(parts) * (1 if reference == hemispheres[0] else -1)


def _sexagesimal(parts: tuple[Any, ...]) -> float:
    numbers = [_number(part) for part in parts[:3]]
    if not all(0 <= each <= 60 for each in numbers[1:]):
        return math.nan
    return sum(each / 60.0**index for index, each in enumerate(numbers))


def _number(value: Any) -> float:
    """Read a number or a fraction, or give NaN."""
    try:
        if isinstance(value, str) and "/" in value:
            return float(value.partition("/")[0]) / float(value.partition("/")[2])
        return float(value)
    except (TypeError, ValueError, ZeroDivisionError):
        return math.nan
