"""A camera over the ground: the way between pixels and ground points, and what a ridge hides."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from drone_autonomy.core.geo.camera import Points, fitted, to_pixels, to_rays
from drone_autonomy.core.geo.earth import offset_m
from drone_autonomy.core.geo.heights import clearance
from drone_autonomy.core.geo.rotation import matrix
from drone_autonomy.core.geo.terrain import Metres, Terrain
from drone_autonomy.core.settings.geo import GeoSettings
from drone_autonomy.core.types.frames import Camera, Pose
from drone_autonomy.core.types.geometry import LatLon

FARTHEST_M = 2000.0
"""No ray is followed further over terrain."""
SAMPLES_AT_ONCE, MOST_STEPS, FINE_STEPS = 4000, 64, 4
HORIZON_STEP_RAD = math.radians(0.5)
HIDDEN_BELOW_M = 0.5
"""Ground counts as hidden when it lies this far under the line of sight over nearer ground."""


@dataclass(frozen=True, eq=False)
class View:
    """A camera over the ground. Ground points are metres east and north of `position`."""

    camera: Camera
    position: LatLon
    height_agl_m: float
    """Above the ground straight below."""
    body_to_enu: NDArray[np.float64]
    position_sigma_m: float | None = None
    turn_sigma_deg: float = 0.0
    height_sigma_m: float = 0.0
    terrain: Terrain | None = None
    """Without it, the ground is taken as level."""
    level_with: tuple[float, float] = (0.0, 0.0)
    """The point whose height level ground has."""
    level_within_m: float = 0.0
    max_slope: float = 0.0
    """The metres that ground of unknown height may rise or fall in a metre."""

    def rays(self, pixels: Points) -> Points:
        """Return each pixel's direction, as a unit vector east, north and up."""
        rays = to_rays(self.camera, pixels) @ self.body_to_enu.T
        return np.asarray(rays / np.linalg.norm(rays, axis=1, keepdims=True))

    def to_ground(self, pixels: Points, min_depression_deg: float = 1.0) -> Points:
        """Return where each pixel's ray first meets the ground. NaN if it misses or grazes it."""
        rays = self.rays(pixels)
        ground = rays[:, :2] * self.range_m(rays)[:, None]
        steep = self.facing(rays, ground) >= math.sin(math.radians(min_depression_deg))
        return np.where(steep[:, None], ground, np.nan)

    def to_pixels(self, ground: Points) -> Points:
        """Return where each ground point lies in the picture, hidden or not. NaN if behind."""
        return to_pixels(self.camera, self.to_space(ground) @ self.body_to_enu)

    def to_space(self, ground: Points) -> Points:
        """Return each ground point as metres east, north and up from the camera."""
        return np.column_stack([ground, self._up_m(ground)])

    def pixel_m(self, east_m: float, north_m: float) -> float:
        """Return `resolution_m` at one ground point."""
        return float(self.resolution_m(np.array([[east_m, north_m]]))[0])

    def resolution_m(self, ground: Points) -> Metres:
        """Return the metres that a pixel spans at each ground point, across the line of sight."""
        return np.asarray(self.to_space(ground) @ self.body_to_enu[:, 0] / self.camera.focal_px[0])

    def in_sight(self, ground: Points) -> NDArray[np.bool_]:
        """Say which ground points surely have a clear line to the camera, however it is aimed.

        Not so are those behind a ridge, in a void of the terrain or beyond its edge.
        """
        reach_m = np.hypot(*ground.T).clip(1e-3)
        if self.terrain is None:
            return np.asarray(np.isfinite(reach_m))
        known = (self.terrain.gap_m(self.position, ground) == 0) & (reach_m < FARTHEST_M)
        points, reach_m, step_m = ground[known], reach_m[known], self.terrain.cell_m / 2
        spokes, spoke = np.unique(
            np.rint(np.arctan2(points[:, 1], points[:, 0]) / HORIZON_STEP_RAD), return_inverse=True
        )
        rings_m = np.arange(0, reach_m.max(initial=0) + step_m, step_m).clip(1e-3)
        along = np.column_stack(
            [np.cos(spokes * HORIZON_STEP_RAD), np.sin(spokes * HORIZON_STEP_RAD)]
        )
        rise = self._up_m(along[:, None] * rings_m[:, None]) / rings_m
        horizon = np.maximum.accumulate(rise, axis=1)[spoke, (reach_m / step_m).astype(int)]
        # Both heights are taken on the spoke, or a slope across it would hide itself.
        up_m = self._up_m(along[spoke] * reach_m[:, None])
        known[known] = up_m + HIDDEN_BELOW_M >= horizon * reach_m
        return np.asarray(known)

    def range_m(
        self, rays: Points, lift_m: Metres | float = 0.0, clear_m: Metres | float = 0.0
    ) -> Metres:
        """Return how far each ray runs to the ground, from a camera `lift_m` higher, or NaN.

        `clear_m` is how far each is already known to run.
        """
        lifts_m = np.broadcast_to(lift_m, len(rays))
        if self.terrain is not None:
            return self._march(rays, lifts_m, np.zeros(len(rays)) + clear_m, self.terrain.cell_m)
        descent = np.where(rays[:, 2] < 0, -rays[:, 2], np.nan)
        return np.asarray(np.maximum(self.height_agl_m + lifts_m, 0) / descent)

    def normals(self, ground: Points) -> Points:
        """Return the upward normal at each ground point, scaled so that its last part is 1."""
        slopes = self.terrain.slopes(self.position, ground) if self.terrain else 0 * ground
        return np.column_stack([-slopes, np.ones(len(ground))])

    def facing(self, rays: Points, ground: Points) -> Metres:
        """Return the sine of the angle at which each unit ray meets its ground point."""
        normals = self.normals(ground)
        return np.asarray(-np.sum(rays * normals, axis=1) / np.linalg.norm(normals, axis=1))

    def relief_m(self, ground: Points) -> Metres:
        """Return how far the ground may lie from its assumed height, where none was measured."""
        if self.terrain is None:
            gap_m = np.hypot(np.hypot(*(ground - self.level_with).T), self.level_within_m)
        else:
            gap_m = self.terrain.gap_m(self.position, ground)
        # Where the ground falls away the ray runs further, to where it may have fallen further.
        run = np.hypot(*ground.T) / np.maximum(-self._up_m(ground), 1e-3)
        chase = np.maximum(1 - self.max_slope * run, 0.2)
        return np.asarray(self.max_slope * gap_m / chase)

    def range_sigma_share(self, east_m: float, north_m: float) -> float:
        """Return the error that heights put into the range to a ground point, as a share of it."""
        ground = np.array([[east_m, north_m]])
        sigma_m = math.hypot(self.height_sigma_m, self.relief_m(ground)[0] / 2)
        return sigma_m / max(-float(self.normals(ground)[0] @ self.to_space(ground)[0]), 1.0)

    @cached_property
    def _altitude_m(self) -> float:
        below_m = self.terrain.surface_m(self.position, np.zeros((1, 2)))[0] if self.terrain else 0
        return float(below_m) + self.height_agl_m

    def _up_m(self, ground: Points) -> Metres:
        if self.terrain is None:
            return np.full(ground.shape[:-1], -self.height_agl_m)
        return self.terrain.surface_m(self.position, ground) - self._altitude_m

    def _march(self, rays: Points, lifts_m: Metres, start_m: Metres, cell_m: float) -> Metres:
        """Step along each ray until it is under the surface, then look closely at the last step."""
        range_m = np.where(self.height_agl_m + lifts_m > 0, np.nan, 0.0)
        step_m = cell_m / np.maximum(np.hypot(rays[:, 0], rays[:, 1]), cell_m / FARTHEST_M)
        steps, tracks = np.arange(MOST_STEPS + 1.0)[:, None], rays.T.copy()

        def above_m(which: NDArray[np.intp], along_m: Metres) -> Metres:
            ground = (along_m * tracks[:2, None, which]).transpose(1, 2, 0)
            return np.asarray(lifts_m[which] + along_m * tracks[2, which] - self._up_m(ground))

        going = np.flatnonzero(np.isnan(range_m) & np.isfinite(step_m + lifts_m + start_m))
        met = np.zeros(len(rays), bool)
        while len(going):
            # Far off, a step of 2% of the way is finer than the camera's aim is known.
            step_m[going] = np.maximum(step_m[going], start_m[going] / 50)
            count = min(SAMPLES_AT_ONCE // len(going) + 2, MOST_STEPS)
            under = above_m(going, start_m[going] + step_m[going] * steps[1 : count + 1]) <= 0
            met[going] = hit = under.any(axis=0)
            start_m[going] += step_m[going] * np.where(hit, under.argmax(axis=0), count)
            going = going[~hit & (start_m[going] < FARTHEST_M)]
        which = np.flatnonzero(met)
        fine_m = step_m[which] / FINE_STEPS
        above = above_m(which, start_m[which] + fine_m * steps[: FINE_STEPS + 1])
        above[-1] = np.minimum(above[-1], 0)  # as the step found, whatever the rounding
        last = (above[1:] <= 0).argmax(axis=0)
        over, beneath = (above[last + each, np.arange(len(which))] for each in (0, 1))
        range_m[which] = start_m[which] + fine_m * (last + over / np.maximum(over - beneath, 1e-9))
        return range_m


def view_of(
    camera: Camera | None, pose: Pose, width: int, height: int, settings: GeoSettings
) -> View | str:
    """Return the view of a picture of this size, or the reason why it is unknown."""
    if pose.position is None or not math.isfinite(sum(pose.position)):
        return "no fresh GPS fix"
    above = clearance(pose, settings)
    if isinstance(above, str):
        return above
    if pose.camera_enu is None or not math.hypot(*pose.camera_enu) > 0:
        return "no fresh camera attitude"
    if camera is None:
        return "no camera calibration"
    if (lens := fitted(camera, width, height)) is None:
        return f"the camera calibration is for {camera.width}x{camera.height}, not {width}x{height}"
    return View(
        lens,
        pose.position,
        above.height_m,
        matrix(pose.camera_enu),
        pose.position_sigma_m,
        pose.turn_sigma_deg,
        above.sigma_m,
        above.terrain,
        offset_m(pose.position, above.level_with or pose.position),
        above.level_within_m,
        math.tan(math.radians(settings.max_slope_deg)),
    )
