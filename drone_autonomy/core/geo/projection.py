"""The way between the picture and the ground, which is taken as level below the aircraft."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from drone_autonomy.core.geo.camera import Points, fitted, to_pixels, to_rays
from drone_autonomy.core.geo.earth import moved
from drone_autonomy.core.geo.rotation import matrix, to_compass
from drone_autonomy.core.settings.geo import GeoSettings
from drone_autonomy.core.types.detections import Detection
from drone_autonomy.core.types.frames import Camera, Pose
from drone_autonomy.core.types.geometry import LatLon, Place

SIGMAS_FOR_95_PERCENT = 2.45  # of a circular normal distribution
NEAR_HORIZON = "too near the horizon"


@dataclass(frozen=True, eq=False)
class View:
    """A camera over the ground. Ground points are metres east and north of `position`."""

    camera: Camera
    position: LatLon
    height_agl_m: float
    body_to_enu: NDArray[np.float64]
    position_sigma_m: float | None = None

    def to_ground(self, pixels: Points, min_depression_deg: float = 1.0) -> Points:
        """Return where each pixel's ray meets the ground, or NaN if it is too near the horizon."""
        rays = to_rays(self.camera, pixels) @ self.body_to_enu.T
        least = math.sin(math.radians(min_depression_deg)) * np.linalg.norm(rays, axis=1)
        descent = np.where(-rays[:, 2] >= least, -rays[:, 2], np.nan)
        return rays[:, :2] * (self.height_agl_m / descent)[:, None]

    def to_pixels(self, ground: Points) -> Points:
        """Return where each ground point appears, or NaN if it is behind the camera."""
        rays = np.column_stack([ground, np.full(len(ground), -self.height_agl_m)])
        return to_pixels(self.camera, rays @ self.body_to_enu)

    def pixel_m(self, east_m: float, north_m: float) -> float:
        """Return the metres that one pixel spans at a ground point, across the line of sight."""
        east, north, up = self.body_to_enu[:, 0].tolist()
        depth_m: float = east * east_m + north * north_m - up * self.height_agl_m
        return depth_m / self.camera.focal_px[0]


def view_of(camera: Camera | None, pose: Pose, width: int, height: int) -> View | str:
    """Return the view of a picture of this size, or the reason why it is unknown."""
    lens = fitted(camera, width, height)
    if pose.position is None or not math.isfinite(sum(pose.position)):
        return "no fresh GPS fix"
    if pose.height_agl_m is None or not 0 < pose.height_agl_m < math.inf:
        return "no fresh height above ground"
    if pose.camera_enu is None or not math.hypot(*pose.camera_enu) > 0:
        return "no fresh camera attitude"
    if camera is None:
        return "no camera calibration"
    if lens is None:
        return f"the camera calibration is for {camera.width}x{camera.height}, not {width}x{height}"
    rotation = matrix(pose.camera_enu)
    return View(lens, pose.position, pose.height_agl_m, rotation, pose.position_sigma_m)


def locate(
    view: View, detections: Sequence[Detection], settings: GeoSettings
) -> list[Place | None]:
    """Return each detection's place, or None where it is too near the horizon."""
    centres = np.array([each.box.centre for each in detections]).reshape(-1, 2)
    ground = view.to_ground(centres, settings.min_depression_deg)
    # The box's centre is not quite where the person meets the ground, hence the share of its size.
    sigma_px = np.array(
        [math.hypot(*each.box_sigma[:2], max(each.box[2:]) / 4) for each in detections]
    )
    errors_m = _error_m(view, np.linalg.norm(ground, axis=1), sigma_px, settings)
    return [
        None if math.isnan(error_m) else Place(moved(view.position, east_m, north_m), error_m)
        for (east_m, north_m), error_m in zip(ground.tolist(), errors_m.tolist(), strict=True)
    ]


def camera_pitch_deg(pose: Pose) -> float | None:
    """Return the camera's pitch: 0 at the horizon, -90 straight down."""
    return None if pose.camera_enu is None else math.degrees(to_compass(pose.camera_enu)[1])


def ground_resolution_m(camera: Camera | None, pose: Pose, width: int, height: int) -> float | None:
    """Return the metres that a pixel spans at the picture's centre. It needs no GPS fix."""
    lens, pitch_deg = fitted(camera, width, height), camera_pitch_deg(pose)
    if lens is None or pose.height_agl_m is None or pitch_deg is None or pitch_deg > -1:
        return None
    return pose.height_agl_m / math.sin(math.radians(-pitch_deg)) / lens.focal_px[0]


def _error_m(
    view: View, reach_m: NDArray[np.float64], sigma_px: NDArray[np.float64], settings: GeoSettings
) -> NDArray[np.float64]:
    """Carry each error to the ground to first order, and take the wider axis of the ellipse."""
    slant_m = np.hypot(reach_m, view.height_agl_m)
    ray_rad = np.hypot(math.radians(settings.tilt_sigma_deg), sigma_px / min(view.camera.focal_px))
    along_m = np.hypot(
        slant_m**2 / view.height_agl_m * ray_rad, reach_m * settings.height_sigma_share
    )
    across_m = np.hypot(slant_m * ray_rad, reach_m * math.radians(settings.heading_sigma_deg))
    aircraft_m = view.position_sigma_m or settings.position_sigma_m
    return np.asarray(SIGMAS_FOR_95_PERCENT * np.hypot(np.maximum(along_m, across_m), aircraft_m))
