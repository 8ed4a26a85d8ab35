"""The lens: intrinsics that fit the picture, and the way between pixels and rays."""

import math
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from drone_autonomy.core.types.frames import Camera

Points = NDArray[np.float64]
"""One point a row. A row of NaN is a point that does not exist."""

PINHOLE_MODELS = ("", "plumb_bob", "rational_polynomial")
FISHEYE_MODELS = ("equidistant", "fisheye")


def camera_from_info(
    width: int, height: int, k: Sequence[float], d: Sequence[float], model: str
) -> Camera | None:
    """Read the fields of a CameraInfo. None if it is uncalibrated or its lens model is unknown."""
    terms = tuple(map(float, d))
    fx, _, cx, _, fy, cy = map(float, k[:6])
    fisheye = model in FISHEYE_MODELS
    if not (fisheye or any(terms)):
        terms = ()
    elif len(terms) not in ((4,) if fisheye else (4, 5, 8, 12, 14)):
        return None
    if terms and model not in PINHOLE_MODELS + FISHEYE_MODELS:
        return None
    if not all(map(math.isfinite, (fx, fy, cx, cy, *terms))) or min(width, height, fx, fy) <= 0:
        return None
    return Camera(width, height, (fx, fy), (cx, cy), terms, fisheye)


def camera_from_fov(width: int, height: int, horizontal_fov_deg: float) -> Camera:
    """Return an ideal camera with square pixels."""
    focal = width / 2 / math.tan(math.radians(horizontal_fov_deg) / 2)
    return Camera(width, height, (focal, focal), (width / 2, height / 2))


def fitted(camera: Camera | None, width: int, height: int) -> Camera | None:
    """Scale intrinsics to a picture's size. None for another shape, whose crop is unknown."""
    if camera is None or (camera.width, camera.height) == (width, height):
        return camera
    across, down = width / camera.width, height / camera.height
    if not math.isclose(across, down, rel_tol=0.01):
        return None
    return replace(
        camera,
        width=width,
        height=height,
        focal_px=(camera.focal_px[0] * across, camera.focal_px[1] * down),
        centre_px=(camera.centre_px[0] * across, camera.centre_px[1] * down),
    )


def to_rays(camera: Camera, pixels: Points) -> Points:
    """Return each pixel's direction in the camera's body axes: 1 forward, then left and up."""
    flat = (pixels - camera.centre_px) / camera.focal_px
    if camera.distortion and len(flat):
        bent, terms = flat.reshape(-1, 1, 2), np.array(camera.distortion)
        undistort = cv2.fisheye.undistortPoints if camera.fisheye else cv2.undistortPoints
        flat = np.asarray(undistort(bent, np.eye(3), terms), float).reshape(-1, 2)
    return np.column_stack([np.ones(len(flat)), -flat])


def to_pixels(camera: Camera, rays: Points) -> Points:
    """Undo `to_rays`. A ray that points behind the camera has no pixel."""
    flat = -rays[:, 1:] / np.where(rays[:, :1] > 1e-9, rays[:, :1], np.nan)
    if camera.distortion and len(flat):
        # Far outside the view the polynomial folds back into the picture, so it is left out there.
        corners = np.array([[0.0, 0.0], [camera.width, camera.height]])
        rim = np.linalg.norm(to_rays(camera, corners)[:, 1:], axis=1).max()
        near = np.linalg.norm(flat, axis=1) <= 1.05 * rim
        if near.any():
            flat[near] = _distorted(camera, flat[near])
    return flat * camera.focal_px + camera.centre_px


def _distorted(camera: Camera, flat: Points) -> Points:
    terms, unmoved = np.array(camera.distortion), np.zeros(3)
    rays = np.column_stack([flat, np.ones(len(flat))]).reshape(-1, 1, 3)
    project = cv2.fisheye.projectPoints if camera.fisheye else cv2.projectPoints
    return np.asarray(project(rays, unmoved, unmoved, np.eye(3), terms)[0], float).reshape(-1, 2)
