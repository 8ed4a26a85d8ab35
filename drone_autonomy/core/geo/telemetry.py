"""Telemetry samples in, and the camera's pose at a frame's stamp out."""

import math
from bisect import bisect_right
from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

from drone_autonomy.core.geo.earth import moved, offset_m
from drone_autonomy.core.geo.rotation import blend, compose, turn
from drone_autonomy.core.settings.geo import GeoSettings
from drone_autonomy.core.types.clock import jumped_back
from drone_autonomy.core.types.frames import Pose
from drone_autonomy.core.types.geometry import LatLon, Quaternion

Sample = TypeVar("Sample")

KEPT_SAMPLES = 4096  # ten seconds of the fastest IMU


class _Fix(NamedTuple):
    position: LatLon
    sigma_m: float | None


class Telemetry:
    """The last few thousand samples of each stream. Feed it in step with the frames.

    A sample that says "unknown" (no fix, NaN, out of range) ends the one before it at once.
    """

    def __init__(self, settings: GeoSettings) -> None:
        self._mount = turn(
            math.radians(settings.mount_yaw_deg),
            math.radians(settings.mount_pitch_deg),
            math.radians(settings.mount_roll_deg),
        )
        self._fixes = _Stream(_blend_fixes, settings.max_age_s, extrapolate=True)
        self._heights = _Stream(_blend_heights, settings.max_age_s)
        self._attitudes = _Stream(blend, settings.max_attitude_age_s)
        self._gimbal = _Stream(blend, settings.max_attitude_age_s)

    def add_fix(
        self,
        stamp_s: float,
        latitude_deg: float,
        longitude_deg: float,
        *,
        has_fix: bool = True,
        variance_m2: float = 0.0,
    ) -> None:
        """Take a NavSatFix. `variance_m2` is its first covariance term, and 0 means unknown."""
        position = LatLon(float(latitude_deg), float(longitude_deg))
        # Receivers without a fix commonly report 0, 0.
        valid = has_fix and abs(latitude_deg) <= 90 and abs(longitude_deg) <= 180 and any(position)
        sigma_m = math.sqrt(variance_m2) if 0 < variance_m2 < math.inf else None
        self._fixes.add(stamp_s, _Fix(position, sigma_m) if valid else None)

    def add_height(
        self, stamp_s: float, height_agl_m: float, min_m: float = 0.0, max_m: float = 0.0
    ) -> None:
        """Take a Range with its limits. Limits that were left at 0 are ignored."""
        in_range = min_m <= height_agl_m <= max_m or not max_m > min_m
        valid = in_range and 0 < height_agl_m < math.inf
        self._heights.add(stamp_s, float(height_agl_m) if valid else None)

    def add_attitude(self, stamp_s: float, airframe_enu: Quaternion) -> None:
        """Take an Imu's orientation."""
        self._attitudes.add(stamp_s, _checked(airframe_enu))

    def add_gimbal(self, stamp_s: float, camera_enu: Quaternion) -> None:
        """Take the camera's own orientation. From then on the fixed mount is never assumed."""
        self._gimbal.add(stamp_s, _checked(camera_enu))

    def pose_at(self, stamp_s: float) -> Pose:
        if self._gimbal.heard:
            camera_enu = self._gimbal.at(stamp_s)
        else:
            airframe = self._attitudes.at(stamp_s)
            camera_enu = airframe and compose(airframe, self._mount)
        position, sigma_m = self._fixes.at(stamp_s) or (None, None)
        return Pose(position, self._heights.at(stamp_s), camera_enu, sigma_m)


class _Stream(Generic[Sample]):
    """Samples in order of their stamps. None stands for one that said "unknown"."""

    def __init__(
        self,
        between: Callable[[Sample, Sample, float], Sample],
        max_age_s: float,
        *,
        extrapolate: bool = False,
    ) -> None:
        self._between = between
        self._max_age_s = max_age_s
        self._extrapolate = extrapolate
        self._stamps: list[float] = []
        self._samples: list[Sample | None] = []

    @property
    def heard(self) -> bool:
        return bool(self._stamps)

    def add(self, stamp_s: float, sample: Sample | None) -> None:
        if not math.isfinite(stamp_s):
            return
        if self._stamps and jumped_back(stamp_s, self._stamps[-1]):
            self._stamps, self._samples = [], []
        index = bisect_right(self._stamps, stamp_s)
        self._stamps.insert(index, stamp_s)
        self._samples.insert(index, sample)
        del self._stamps[:-KEPT_SAMPLES], self._samples[:-KEPT_SAMPLES]

    def at(self, stamp_s: float) -> Sample | None:
        later = bisect_right(self._stamps, stamp_s)
        fresh = [
            index
            for index in (later - 1, later)
            if 0 <= index < len(self._stamps)
            and abs(self._stamps[index] - stamp_s) <= self._max_age_s
        ]
        if not fresh:
            return None
        first = fresh[0]
        if len(fresh) == 2:
            return self._along(first, later, stamp_s)
        if self._extrapolate and first < later:
            # A baseline as long as the step ahead keeps the receiver's noise from growing.
            baseline_s = max(stamp_s - self._stamps[first], 1e-3)
            earlier = bisect_right(self._stamps, self._stamps[first] - baseline_s) - 1
            if earlier >= 0 and self._stamps[first] - self._stamps[earlier] <= 2 * self._max_age_s:
                return self._along(first, earlier, stamp_s)
        return self._samples[first]

    def _along(self, base: int, other: int, stamp_s: float) -> Sample | None:
        start, end = self._samples[base], self._samples[other]
        if start is None or end is None:
            return start
        share = (stamp_s - self._stamps[base]) / (self._stamps[other] - self._stamps[base])
        return self._between(start, end, share)


def _blend_fixes(start: _Fix, end: _Fix, share: float) -> _Fix:
    east_m, north_m = offset_m(start.position, end.position)
    return _Fix(moved(start.position, east_m * share, north_m * share), start.sigma_m)


def _blend_heights(start: float, end: float, share: float) -> float:
    return start + (end - start) * share


def _checked(rotation: Quaternion) -> Quaternion | None:
    """Refuse NaN, and the zeros of a message that was never filled in."""
    return rotation if 0.9 < math.hypot(*rotation) < 1.1 else None
