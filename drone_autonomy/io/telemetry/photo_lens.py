"""A photo's lens, and whether the picture is still the one that its tags describe."""

import io
import math
from contextlib import suppress
from dataclasses import replace

import cv2
import numpy as np
import PIL.Image
from PIL.ExifTags import Base

from drone_autonomy.core.geo.camera import fitted
from drone_autonomy.core.types.frames import Camera, Image
from drone_autonomy.io.telemetry.lens import (
    camera_from_35mm,
    camera_from_focal,
    is_sensor_shape,
    zoomed,
)
from drone_autonomy.io.telemetry.tags import Tags

TURNED = "it was turned, so the camera's angles may not be those of the picture"
CROPPED = "it was cropped or edited, so its tags no longer describe it"
NO_LENS = "its tags do not give the lens: set camera.horizontal_fov_deg"
MM_A_UNIT = {2.0: 25.4, 3.0: 10.0, 4.0: 1.0, 5.0: 0.001}
WARPED_SIGMA_SHARE = 0.1
"""A wide lens whose distortion was left in, and is not given."""


def lens_of(tags: Tags, image: Image, named: Camera | None) -> Camera | str:
    """Return the photo's lens, or why it has none. `named` serves if its tags give none."""
    height, width = image.shape[:2]
    stated = tags.number(Base.ExifImageWidth), tags.number(Base.ExifImageHeight)
    if tags.number(Base.Orientation) > 1 or height > width:
        return TURNED
    if not (is_stated := all(1 <= side <= 100_000 for side in stated)):
        stated = width, height
    same_shape = math.isclose(width / height, stated[0] / stated[1], rel_tol=0.003)
    like_thumbnail = _like_thumbnail(image, tags.thumbnail)
    if (
        like_thumbnail is False
        or tags.xmp.get("HasCrop") == "True"
        or (is_stated and not (same_shape and is_sensor_shape(width, height)))
    ):
        return CROPPED
    camera = fitted(_from_tags(tags, *map(int, stated)) or named, width, height)
    if camera is None:
        return NO_LENS
    if 1 < (zoom := tags.number(Base.DigitalZoomRatio)) < 200:
        # Most makers leave the zoom out of the focal length. The radius allows for those who don't.
        doubt = camera.focal_sigma_share + (zoom - 1) / 2
        camera = replace(zoomed(camera, zoom), focal_sigma_share=doubt)
    if width < stated[0] and not like_thumbnail:
        # It was made smaller or cut down, and nothing says which.
        cut_px = (1 - width / stated[0]) * math.hypot(width, height) / 2
        camera = replace(camera, centre_sigma_share=cut_px / camera.focal_px[0] / 2)
    return camera


def _from_tags(tags: Tags, width: int, height: int) -> Camera | None:
    warped = tags.number("DewarpFlag") == 0
    if warped and (calibrated := _from_dewarp_data(tags, width, height)):
        return calibrated
    unit_mm = MM_A_UNIT.get(tags.number(Base.FocalPlaneResolutionUnit), math.nan)
    focal_px = tags.number(Base.FocalLength) * tags.number(Base.FocalPlaneXResolution) / unit_mm
    camera = camera_from_35mm(width, height, tags.number(Base.FocalLengthIn35mmFilm))
    camera = camera or camera_from_focal(width, height, focal_px)
    return replace(camera, focal_sigma_share=WARPED_SIGMA_SHARE) if camera and warped else camera


def _from_dewarp_data(tags: Tags, width: int, height: int) -> Camera | None:
    """Read DJI's `date;fx,fy,cx,cy,k1,k2,p1,p2,k3`, whose centre counts from the picture's."""
    try:
        numbers = [float(n) for n in tags.xmp.get("DewarpData", "").rpartition(";")[2].split(",")]
        fx, fy, cx, cy, *terms = numbers
    except ValueError:
        return None
    # It is of the whole sensor, though the photo may have been made smaller.
    scale = width / 2 / half if (half := tags.number("CalibratedOpticalCenterX")) > 0 else 1.0
    scale = 1.0 if abs(scale - 1) < 0.05 else scale
    camera = camera_from_focal(width, height, fx * scale)
    possible = len(terms) == 5 and all(abs(each) < 2 for each in terms)
    if not (camera and possible and math.isclose(fx, fy, rel_tol=0.05)):
        return None
    if not math.hypot(cx, cy) < 0.1 * fx:
        return None
    centre_px = width / 2 + cx * scale, height / 2 + cy * scale
    focal_px = fx * scale, fy * scale
    return replace(camera, focal_px=focal_px, centre_px=centre_px, distortion=tuple(terms))


def _like_thumbnail(image: Image, thumbnail: bytes) -> bool | None:
    """Say whether the picture still shows what the camera's thumbnail does. None if unclear."""
    with (
        suppress(OSError, ValueError),
        PIL.Image.open(io.BytesIO(thumbnail), formats=["JPEG"]) as file,
    ):
        if max(file.size) > 1024:
            return None
        small = np.asarray(file.convert("L"))
        step = max(image.shape[1] // 512, 1)
        grey = cv2.cvtColor(np.ascontiguousarray(image[::step, ::step]), cv2.COLOR_BGR2GRAY)
        bar = max(round(len(small) - small.shape[1] * grey.shape[0] / grey.shape[1]) // 2, 0)
        # A thumbnail of another shape is either stretched or has black bars.
        whole, *versions = (
            cv2.resize(each, (24, 18), interpolation=cv2.INTER_AREA).ravel()
            for each in (grey, small, small[bar : max(len(small) - bar, bar + 1)])
        )
        if min(each.std() for each in (whole, *versions)) > 4:
            likeness = np.asarray(np.corrcoef([whole, *versions]))[0, 1:].max()
            return True if likeness > 0.95 else None if likeness > 0.6 else False
    return None
