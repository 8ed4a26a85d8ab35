"""Intrinsics from the focal length that a camera writes into its files."""

import math
from dataclasses import replace

from drone_autonomy.core.types.frames import Camera

FILM_DIAGONAL_MM = 43.27
SENSOR_SHAPES = (5 / 4, 4 / 3, 3 / 2, 16 / 9, 256 / 135)
WIDE_SIGMA_SHARE = 0.05
"""A 16:9 picture is taken as the whole width of a 4:3 sensor, and some cameras use less or more."""
ODD_SHAPE_SIGMA_SHARE = 0.1


def camera_from_focal(width: int, height: int, focal_px: float) -> Camera | None:
    """Return an ideal camera, if there can be such a lens."""
    if not 0.15 * width < focal_px < 1000 * width:
        return None
    doubt = 0.0 if is_sensor_shape(width, height) else ODD_SHAPE_SIGMA_SHARE
    camera = Camera(width, height, (focal_px, focal_px), (width / 2, height / 2))
    return replace(camera, focal_sigma_share=doubt, centre_sigma_share=doubt)


def camera_from_35mm(width: int, height: int, focal_35mm: float) -> Camera | None:
    wide = width > 1.6 * height
    diagonal_px = math.hypot(width, width * 3 / 4 if wide else height)
    camera = camera_from_focal(width, height, diagonal_px * focal_35mm / FILM_DIAGONAL_MM)
    if camera and wide:
        return replace(camera, focal_sigma_share=max(camera.focal_sigma_share, WIDE_SIGMA_SHARE))
    return camera


def zoomed(camera: Camera, ratio: float) -> Camera:
    """Return the camera under a digital zoom."""
    return replace(camera, focal_px=(camera.focal_px[0] * ratio, camera.focal_px[1] * ratio))


def is_sensor_shape(width: int, height: int) -> bool:
    return any(math.isclose(width / height, shape, rel_tol=0.01) for shape in SENSOR_SHAPES)
