"""Photos as frames, each with the pose in its EXIF and DJI tags."""

import io
import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import PIL.Image
from PIL.ExifTags import GPS, IFD, Base

from drone_autonomy.core.geo.rotation import from_compass
from drone_autonomy.core.types.frames import Frame, Pose
from drone_autonomy.core.types.geometry import LatLon
from drone_autonomy.io.messages.images import MAX_MESSAGE_BYTES, ImageError, decode_file
from drone_autonomy.io.recording import Dropped, Item, Recording, Shot
from drone_autonomy.io.telemetry.lens import camera_from_35mm

# DJI writes its tags as XML attributes, and photo editors save them again as elements.
_DJI_TAG = re.compile(rb"drone-dji:(\w+)(?:=[\"']|>)([-+]?[0-9]{1,6}(?:\.[0-9]+)?)[\"'<]")


def read_photos(paths: list[Path], fps: float | None, warnings: list[str]) -> Recording:
    """Read photos in this order. Without `fps` they are unrelated, and a stamp only counts them."""
    items = (_item(path, index / (fps or 1), warnings) for index, path in enumerate(paths))
    return Recording("photo sequence" if fps else "photos", items, len(paths), warnings)


def _item(path: Path, stamp_s: float, warnings: list[str]) -> Item:
    try:
        frame = read_photo(path, stamp_s)
    except (ImageError, OSError) as error:
        return Dropped(str(error), path.name)
    with PIL.Image.open(path) as photo:
        # Some thermal cameras record a whole flight as one TIFF. A JPEG's other pages are previews.
        if photo.format != "MPO" and getattr(photo, "is_animated", False):
            warnings.append(f"only the first page of {path.name} was searched")
    return Shot(frame, path.name)


def read_photo(path: Path, stamp_s: float = 0.0) -> Frame:
    if path.stat().st_size > MAX_MESSAGE_BYTES:
        raise ImageError(f"the file is over the limit of {MAX_MESSAGE_BYTES >> 20} MiB")
    data = path.read_bytes()
    image = decode_file(data)
    with PIL.Image.open(io.BytesIO(data)) as photo:
        # For a PNG without tags, Pillow would decode every pixel to look for them at the end.
        exif = PIL.Image.Image.getexif(photo)
        gps, shot = exif.get_ifd(IFD.GPSInfo), exif.get_ifd(IFD.Exif)
        found = _DJI_TAG.findall(photo.info.get("xmp") or b"")
    pose = _pose(gps, {name.decode(): float(value) for name, value in found})
    focal_35mm = _number(shot.get(Base.FocalLengthIn35mmFilm))
    zoomed = _number(shot.get(Base.DigitalZoomRatio)) > 1
    # Nothing says whether the gimbal's angles are those of the stored picture or the turned one.
    turned = exif.get(Base.Orientation, 1) not in {0, 1}
    camera = (
        None if zoomed or turned else camera_from_35mm(image.shape[1], image.shape[0], focal_35mm)
    )
    return Frame(stamp_s, image, camera, pose)


def _pose(gps: Mapping[int, Any], dji: Mapping[str, float]) -> Pose:
    latitude = _degrees(gps.get(GPS.GPSLatitude), gps.get(GPS.GPSLatitudeRef), "NS")
    longitude = _degrees(gps.get(GPS.GPSLongitude), gps.get(GPS.GPSLongitudeRef), "EW")
    located = abs(latitude) <= 90 and abs(longitude) <= 180 and (latitude or longitude)
    height_m = dji.get("RelativeAltitude", 0.0)
    angles = [dji.get(f"Gimbal{axis}Degree", math.nan) for axis in ("Yaw", "Pitch", "Roll")]
    aimed = any(angles) and all(map(math.isfinite, angles))  # some models leave all three at zero
    return Pose(
        LatLon(latitude, longitude) if located else None,
        height_m if height_m > 0 else None,
        from_compass(*map(math.radians, angles)) if aimed else None,
    )


def _degrees(parts: Any, reference: Any, hemispheres: str) -> float:
    """Read degrees, minutes and seconds. NaN if they or their hemisphere are missing."""
    if not isinstance(parts, tuple) or reference not in tuple(hemispheres):
        return math.nan
    degrees = sum(_number(part) / 60.0**index for index, part in enumerate(parts[:3]))
    return degrees if reference == hemispheres[0] else -degrees


def _number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError, ZeroDivisionError):
        return math.nan
