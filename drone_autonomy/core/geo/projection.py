"""From a box in the picture to a place on the ground, with the radius that holds the person."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from drone_autonomy.core.geo.camera import Points, fitted, to_rays
from drone_autonomy.core.geo.earth import moved
from drone_autonomy.core.geo.rotation import matrix, to_compass
from drone_autonomy.core.geo.terrain import Metres
from drone_autonomy.core.geo.view import View, view_of
from drone_autonomy.core.settings.geo import GeoSettings
from drone_autonomy.core.types.detections import Detection
from drone_autonomy.core.types.frames import Frame, Pose
from drone_autonomy.core.types.geometry import LatLon, Place

SIGMAS_ON_A_LINE, SIGMAS_IN_A_CIRCLE = 2.1, 2.5
"""What holds 24 in 25 of a normal distribution: a little over the promise, as none is quite so."""
DEEPEST_DROP_M = 150.0
"""Ground much further down than was assumed would show nobody large enough to be found."""
WIDEST_RADIUS_M = 500.0
"""Beyond this, a bearing serves a searcher better than a place."""
LENS_SIGMA_SHARE = 0.02  # of the focal length, which files round and focus changes
WORST_BEARING_SIGMA_DEG = 20.0
NEAR_HORIZON = "too near the horizon"

LEVEL_ASSUMED = "there is no terrain, so the ground was taken as level"
TERRAIN_GAP = "the terrain has no heights here"
RIDGE = "the line of sight grazes a ridge"
TURNING = "the camera was turning, or its angles were late"


def locate(
    view: View, detections: Sequence[Detection], settings: GeoSettings, seen_s: float | None = None
) -> list[Place | None]:
    """Return each detection's place, or None where its ray may miss or graze the ground."""
    if not detections:
        return []
    boxes = np.array([(*each.box, *each.box_sigma[:2]) for each in detections])
    rays = view.rays(boxes[:, :2] + boxes[:, 2:4] / 2)
    points = rays * view.range_m(rays)[:, None]
    # The box's centre is not quite where the person meets the ground, hence the share of its size.
    sigma_px = np.hypot(np.hypot(boxes[:, 4], boxes[:, 5]), boxes[:, 2:4].max(axis=1) / 4)
    errors_m, caveats = _radii(view, rays, points, sigma_px, settings)
    return [
        Place(moved(view.position, east_m, north_m), error_m, 0.0, 0.0, seen_s, None, caveat)
        if error_m < WIDEST_RADIUS_M
        else None
        for (east_m, north_m, _), error_m, caveat in zip(
            points.tolist(), errors_m.tolist(), caveats, strict=True
        )
    ]


def bearings_deg(frame: Frame, detections: Sequence[Detection]) -> list[float | None]:
    """Return the way from the aircraft to each detection, clockwise from north.

    None where the lens or its aim is unknown, or the detection is nearly straight below.
    """
    pose, lens = frame.pose, fitted(frame.camera, frame.image.shape[1], frame.image.shape[0])
    if lens is None or pose.camera_enu is None or pose.turn_sigma_deg > WORST_BEARING_SIGMA_DEG:
        return [None] * len(detections)
    centres = np.array([each.box.centre for each in detections]).reshape(-1, 2)
    return [
        math.degrees(math.atan2(east, north)) % 360 if math.hypot(east, north) > -up / 10 else None
        for east, north, up in (to_rays(lens, centres) @ matrix(pose.camera_enu).T).tolist()
    ]


def resolutions_m(frame: Frame, pixels: Points, settings: GeoSettings) -> Metres | None:
    """Return the metres that each pixel spans on the ground: NaN for sky, None if unknown.

    Without a GPS fix, the ground is taken as level.
    """
    pose = frame.pose
    if pose.position is None:
        pose = replace(pose, position=LatLon(0.0, 0.0))
    view = view_of(frame.camera, pose, frame.image.shape[1], frame.image.shape[0], settings)
    if isinstance(view, str):
        return None
    rays = view.rays(pixels)
    return np.asarray(
        view.range_m(rays) * (rays @ view.body_to_enu[:, 0]) / view.camera.focal_px[0]
    )


def camera_pitch_deg(pose: Pose) -> float | None:
    """Return the camera's pitch: 0 at the horizon, -90 straight down."""
    return None if pose.camera_enu is None else math.degrees(to_compass(pose.camera_enu)[1])


def _radii(
    view: View, rays: Points, points: Points, sigma_px: Metres, settings: GeoSettings
) -> tuple[Metres, list[str]]:
    """Return each point's radius, NaN if it has none, and its caveat.

    The errors are carried to the ground to first order. That is blind to a ridge and to ground of
    unknown height, so each ray is also cast from as high and as low as it may start.
    """
    ground, normals = points[:, :2], view.normals(points[:, :2])
    shifts = _shifts(view, rays, points, normals, sigma_px, settings)
    rises = np.einsum("nsk,nk->ns", shifts, normals)
    descent = -np.sum(rays * normals, axis=1)
    least = math.sin(math.radians(settings.min_depression_deg)) * np.linalg.norm(normals, axis=1)
    slide = rays[:, :2] / np.where(descent >= least, descent, np.nan)[:, None]
    east, north = (shifts[..., axis] + rises * slide[:, axis, None] for axis in (0, 1))
    ee, nn, en = (east * east).sum(axis=1), (north * north).sum(axis=1), (east * north).sum(axis=1)
    middle, half_gap = (ee + nn) / 2, np.hypot((ee - nn) / 2, en)
    roundness = np.sqrt(np.abs(middle - half_gap) / (middle + half_gap + 1e-9))
    sigmas = SIGMAS_ON_A_LINE + (SIGMAS_IN_A_CIRCLE - SIGMAS_ON_A_LINE) * roundness**3
    radius_m = sigmas * np.sqrt(middle + half_gap)

    relief_m, measured_m = view.relief_m(ground), 2 * np.linalg.norm(rises, axis=1)
    lifts_m = np.hypot(measured_m, [np.minimum(relief_m, DEEPEST_DROP_M), relief_m]) * [[1], [-1]]
    clear_m = np.outer([1, 0], np.linalg.norm(points, axis=1))  # a higher ray runs further
    ranges_m = view.range_m(np.vstack([rays, rays]), lifts_m.ravel(), clear_m.ravel()).reshape(
        2, -1
    )
    stray_m = np.abs(ranges_m * np.hypot(*rays[:, :2].T) - np.hypot(*ground.T)).max(axis=0)
    beyond_m = np.sqrt(np.maximum(stray_m**2 - (measured_m * np.hypot(*slide.T)) ** 2, 0))
    usual = TURNING if view.turn_sigma_deg > settings.heading_sigma_deg else ""
    caveats = (usual, RIDGE, TERRAIN_GAP if view.terrain else LEVEL_ASSUMED)
    which = np.where((relief_m > 0) & (not usual), 2, (beyond_m > radius_m) & bool(view.terrain))
    return np.hypot(radius_m, beyond_m), [caveats[index] for index in which.tolist()]


def _shifts(
    view: View,
    rays: Points,
    points: Points,
    normals: Points,
    sigma_px: Metres,
    settings: GeoSettings,
) -> Points:
    """Return how far one sigma of each independent error moves each ray at the ground."""
    on_axis = rays @ view.body_to_enu[:, 0]
    off_axis = np.sqrt(np.abs(1 - on_axis**2))
    aim_rad = math.radians(math.hypot(settings.tilt_sigma_deg, view.turn_sigma_deg))
    lens = view.camera
    focal_share = math.hypot(LENS_SIGMA_SHARE, lens.focal_sigma_share)
    lens_rad = np.hypot(focal_share * off_axis * on_axis, lens.centre_sigma_share)
    in_picture_rad = np.hypot(sigma_px / min(lens.focal_px), lens_rad)
    aim_m = np.linalg.norm(points, axis=1) * np.hypot(aim_rad, in_picture_rad)
    aircraft_m = view.position_sigma_m or settings.position_sigma_m
    ground_m = np.zeros(len(rays))
    if view.terrain:
        between_nodes_m = np.hypot(*normals[:, :2].T) * view.terrain.cell_m / 8
        ground_m = np.hypot(settings.terrain_sigma_m, between_nodes_m)
    shifts = np.zeros((len(rays), 7, 3))
    # A shift along the ray moves no place, so the aim may err alike in all three directions.
    shifts[:, :3] = np.eye(3) * aim_m[:, None, None]
    shifts[:, 3, 0] = shifts[:, 4, 1] = aircraft_m
    shifts[:, 5, 2] = np.hypot(view.height_sigma_m, ground_m)
    shifts[:, 6, :2] = points[:, 1::-1] * (1, -1) * math.radians(settings.heading_sigma_deg)
    return shifts
