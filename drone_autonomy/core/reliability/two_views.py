"""Evidence from video: ground repeats from frame to frame, and moves as the aircraft does.

It needs no name for a fault. What does not repeat is in the air or in the signal, and what stays
still while the ground moves is on the lens or the screen.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from drone_autonomy.core.geo.earth import offset_m
from drone_autonomy.core.geo.view import View
from drone_autonomy.core.reliability.pixels import REGIONS, region_means, region_middles
from drone_autonomy.core.tracking.motion import Motion, Warp
from drone_autonomy.core.tracking.pictures import shrunk
from drone_autonomy.core.types.arrays import Floats
from drone_autonomy.core.types.frames import Image

SIZE = (384, 216)
"""At this size a person is a few pixels across, and parallax and the warp's error under one."""
INTERVAL_S = (0.09, 0.35)
"""Frames are compared no more often than the first. Beyond the second, too much has changed."""
REPEATS = (0.15, 0.4)
"""Correlations: with the first, nothing of a region came back. Land has 0.9, and water 0.5."""
LOUD = (1.0, 2.5)
"""Grey levels of detail. Fainter noise hides nobody."""
LEAST_DETAIL = 0.4
LEAST_TRAVEL_PX, LEAST_TRAVEL_M = 10.0, 3.0
"""The ground has surely moved after this far in the picture; by GPS, which wanders, after both."""
BASELINE_S = 3.0


@dataclass
class _Earlier:
    """An earlier frame's detail, and the warp from it to the newest frame."""

    stamp_s: float
    detail: Floats
    view: View | None
    warp: Warp


class TwoViews:
    """Watches one run of frames. Each finding has a value from 0 to 1 for each region."""

    def __init__(self) -> None:
        self.unrepeated: Floats = np.zeros(REGIONS)
        self.stuck: Floats = np.zeros(REGIONS)
        self._last: _Earlier | None = None
        self._anchor: _Earlier | None = None
        """The frame from which the ground's travel is counted."""

    def update(self, stamp_s: float, image: Image, motion: Motion, view: View | None) -> None:
        to_source = np.diag([image.shape[1] / SIZE[0], len(image) / SIZE[1], 1])
        step = np.linalg.inv(to_source) @ motion.warp @ to_source
        for earlier in filter(None, (self._last, self._anchor)):
            earlier.warp = step @ earlier.warp
        last, anchor = self._last, self._anchor
        if last and stamp_s - last.stamp_s < INTERVAL_S[0]:
            return
        detail = _detail(image)
        self._last = _Earlier(stamp_s, detail, view, np.eye(3))
        self.unrepeated = np.zeros(REGIONS)
        if last and stamp_s - last.stamp_s <= INTERVAL_S[1]:
            repeats, strength = _correlation(_warped(last, detail), detail)
            self.unrepeated = np.interp(repeats, REPEATS, (1, 0)) * np.interp(
                strength, LOUD, (0, 1)
            )
        stuck = _stuck(anchor, detail, view) if anchor else np.zeros(REGIONS)
        if stuck is not None:
            self.stuck = stuck
        # A hover shows nothing new about the lens, so what was last found stands.
        if anchor is None or stuck is not None or stamp_s - anchor.stamp_s > BASELINE_S:
            self._anchor = _Earlier(stamp_s, detail, view, np.eye(3))


def _detail(image: Image) -> Floats:
    grey = cv2.cvtColor(shrunk(image, SIZE), cv2.COLOR_BGR2GRAY).astype(np.float32)
    return np.asarray(cv2.GaussianBlur(grey, (3, 3), 0) - cv2.blur(grey, (7, 7)))


def _warped(earlier: _Earlier, now: Floats) -> Floats:
    """Move an earlier frame onto this one. Ground that has just come into view stays as it is."""
    moved = cv2.warpAffine(
        earlier.detail, earlier.warp[:2], SIZE, now.copy(), borderMode=cv2.BORDER_TRANSPARENT
    )
    return np.asarray(moved)


def _correlation(before: Floats, now: Floats) -> tuple[Floats, Floats]:
    """Return how alike each region is, and its detail in the view that has less."""
    first, second = (np.sqrt(region_means(each * each)) for each in (before, now))
    alike = region_means(before * now) / (first * second + 1e-6)
    return alike, np.minimum(first, second)


def _stuck(anchor: _Earlier, detail: Floats, view: View | None) -> Floats | None:
    """Find the regions that stayed still, or None if the ground has not yet surely moved."""
    middles = region_middles(*SIZE)
    steps = middles @ anchor.warp[:2, :2].T + anchor.warp[:2, 2] - middles
    travel_px = np.hypot(*steps.T)
    seen_to_move = np.median(travel_px) >= LEAST_TRAVEL_PX
    if not seen_to_move and _told_travel_px(anchor.view, view) < 2 * LEAST_TRAVEL_PX:
        return None
    still, strength = _correlation(anchor.detail, detail)
    if seen_to_move:
        # A road along the way looks the same both still and moved.
        margin = still - _correlation(_warped(anchor, detail), detail)[0]
        stuck = np.interp(np.minimum(still, margin + 0.25), (0.45, 0.7), (0, 1))
    else:
        stuck = np.interp(still, (0.6, 0.85), (0, 1))
    return np.asarray(stuck * (strength > LEAST_DETAIL))


def _told_travel_px(before: View | None, now: View | None) -> float:
    """Return how far telemetry says that the middle of the picture has moved."""
    if before is None or now is None:
        return 0.0
    flown_m = offset_m(now.position, before.position)
    if math.hypot(*flown_m) < LEAST_TRAVEL_M:
        return 0.0
    middle = np.array([before.camera.centre_px])
    moved = now.to_pixels(before.to_ground(middle, 10.0) + flown_m) - middle
    return float(np.nan_to_num(np.linalg.norm(moved))) * SIZE[0] / now.camera.width
