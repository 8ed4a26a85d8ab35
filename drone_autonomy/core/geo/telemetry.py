"""Telemetry samples in, and the camera's pose at a frame's stamp out."""

import math
from dataclasses import replace
from typing import NamedTuple

from drone_autonomy.core.geo.earth import distance_m, moved, offset_m, position_on_earth
from drone_autonomy.core.geo.heights import with_height_agl
from drone_autonomy.core.geo.rotation import angle_deg, blend, compose, turn
from drone_autonomy.core.geo.series import Dynamics, Series
from drone_autonomy.core.settings.geo import GeoSettings
from drone_autonomy.core.types.frames import Datum, Height, Pose
from drone_autonomy.core.types.geometry import LatLon, Quaternion

WORST_FIX_SIGMA_M = 100.0
HIGHEST_M = 10_000.0
ON_THE_GROUND_M = 0.3


class _Fix(NamedTuple):
    position: LatLon
    sigma_m: float | None


def _blend_fixes(start: _Fix, end: _Fix, share: float) -> _Fix:
    east_m, north_m = offset_m(start.position, end.position)
    return _Fix(moved(start.position, east_m * share, north_m * share), start.sigma_m)


_FLYING = Dynamics(
    _blend_fixes,
    lambda one, other: distance_m(one.position, other.position),
    usual_rate=10.0,
    usual_acceleration=3.0,
    noise=3.0,
    most_rate=50.0,
    most_acceleration=6.0,
    stops_from=1.5,
    extrapolate=True,
)
_CLIMBING = Dynamics[Height](
    lambda start, end, share: replace(
        start, metres=start.metres + (end.metres - start.metres) * share
    ),
    lambda one, other: abs(one.metres - other.metres),
    usual_rate=2.0,
    usual_acceleration=2.0,
    noise=2.0,
    most_rate=15.0,
    most_acceleration=4.0,
)
_RANGING = replace(_CLIMBING, most_rate=math.inf, most_acceleration=math.inf)  # there are cliffs
_TURNING = Dynamics(blend, angle_deg, usual_rate=30.0, usual_acceleration=20.0)


class Telemetry:
    """The last few thousand samples of each quantity. Feed it in step with the frames.

    A sample that says "unknown" (no fix, NaN, out of range) ends the one before it at once, and
    so does one that its neighbours contradict.
    """

    def __init__(self, settings: GeoSettings) -> None:
        self.takeoff: LatLon | None = None
        self._settings = settings
        self._start: LatLon | None = None
        self._mount = None
        if settings.mount_pitch_deg is not None:
            angles = settings.mount_yaw_deg, settings.mount_pitch_deg, settings.mount_roll_deg
            self._mount = turn(*map(math.radians, angles))
        slow = settings.max_age_s, settings.timing_sigma_s
        quick = settings.max_attitude_age_s, settings.timing_sigma_s
        self._fixes = Series(_FLYING, *slow)
        self._heights = {
            datum: Series(_RANGING if datum is Datum.GROUND else _CLIMBING, *slow)
            for datum in Datum
        }
        self._attitudes, self._gimbal = Series(_TURNING, *quick), Series(_TURNING, *quick)

    def add_fix(
        self,
        stamp_s: float,
        latitude_deg: float,
        longitude_deg: float,
        *,
        has_fix: bool = True,
        variance_m2: float = 0.0,
        step_m: float = 0.0,
    ) -> None:
        """Take a position. A variance of 0 is unknown. `step_m` is what it was rounded to."""
        position = position_on_earth(latitude_deg, longitude_deg) if has_fix else None
        sigma_m = math.sqrt(variance_m2) if 0 < variance_m2 < math.inf else None
        if step_m:
            sigma_m = math.hypot(sigma_m or self._settings.position_sigma_m, step_m / math.sqrt(12))
        usable = position and (sigma_m or 0) < WORST_FIX_SIGMA_M
        self._fixes.add(stamp_s, _Fix(position, sigma_m) if position and usable else None, step_m)

    def add_height(self, stamp_s: float, height: Height) -> None:
        """Take a height, which is NaN if its sensor has none."""
        lowest_m = 0.0 if height.above is Datum.GROUND else -HIGHEST_M
        usable = lowest_m < height.metres < HIGHEST_M
        self._heights[height.above].add(stamp_s, height if usable else None)

    def add_attitude(self, stamp_s: float, airframe_enu: Quaternion) -> None:
        """Take an Imu's orientation."""
        self._attitudes.add(stamp_s, _checked(airframe_enu))

    def add_gimbal(self, stamp_s: float, camera_enu: Quaternion) -> None:
        """Take the camera's own orientation. From then on the fixed mount is never assumed."""
        self._gimbal.add(stamp_s, _checked(camera_enu))

    def pose_at(self, stamp_s: float) -> Pose:
        position, sigma_m = self._position_at(stamp_s)
        heights = tuple(
            replace(found[0], sigma_m=math.hypot(found[0].sigma_m, found[1]))
            for series in self._heights.values()
            if series.heard and (found := series.at(stamp_s))
        )
        if position and not self._start:
            self._start = position
            if any(h.above is Datum.TAKEOFF and abs(h.metres) < ON_THE_GROUND_M for h in heights):
                self.takeoff = self.takeoff or position
        camera_enu, turn_sigma_deg = self._aim_at(stamp_s) or (None, 0.0)
        pose = Pose(
            position, None, camera_enu, sigma_m, heights, turn_sigma_deg, self.takeoff, self._start
        )
        return with_height_agl(pose, self._settings)

    def _position_at(self, stamp_s: float) -> tuple[LatLon | None, float | None]:
        if not (found := self._fixes.at(stamp_s)):
            return None, None
        fix, added_m = found
        sigma_m = math.hypot(fix.sigma_m or self._settings.position_sigma_m, added_m)
        return (fix.position, sigma_m) if sigma_m < WORST_FIX_SIGMA_M else (None, None)

    def _aim_at(self, stamp_s: float) -> tuple[Quaternion, float] | None:
        if self._gimbal.heard:
            return self._gimbal.at(stamp_s)
        if self._mount is None or not (airframe := self._attitudes.at(stamp_s)):
            return None
        return compose(airframe[0], self._mount), airframe[1]


def _checked(rotation: Quaternion) -> Quaternion | None:
    """Refuse NaN, and the zeros of a message that was never filled in."""
    return rotation if 0.9 < math.hypot(*rotation) < 1.1 else None
