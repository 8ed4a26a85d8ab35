"""Faults of the camera that need no network to see: black, saturated, blank and frozen."""

from itertools import combinations

import cv2
import numpy as np

from drone_autonomy.core.reliability.pixels import region_means
from drone_autonomy.core.types.frames import Frame, Image

SAMPLES = (160, 90)
BLACK, WHITE = 6, 250
CLIPPED_SHARE = 0.8
LEAST_CHANGE = 0.05
"""A region that changed by fewer grey levels is as it was. A live sensor's noise is more."""
LIVE_SHARE = 0.1
"""No more of a frozen picture changes than this: a clock or a height is often drawn over it."""


def is_thermal(image: Image, step_px: int = 32) -> bool:
    """Say whether a picture has no colour."""
    channels = cv2.split(image[::step_px, ::step_px])
    return all(cv2.absdiff(*pair).max() <= 2 for pair in combinations(channels, 2))


def _changed(now: cv2.typing.MatLike, before: cv2.typing.MatLike) -> bool:
    change = region_means(cv2.absdiff(now, before).astype(np.float32)).mean(1)
    return bool((change > LEAST_CHANGE).mean() > LIVE_SHARE)


class CameraFaultDetector:
    """Watches one run of frames."""

    def __init__(self, frozen_after_s: float) -> None:
        self._frozen_after_s = frozen_after_s
        self._still: tuple[float, cv2.typing.MatLike] | None = None

    def fault(self, frame: Frame) -> str:
        """Return what is wrong with the camera, or nothing."""
        # Single pixels, so that their noise is not averaged away.
        sample = cv2.resize(frame.image, SAMPLES, interpolation=cv2.INTER_NEAREST)
        if self._still is None or _changed(sample, self._still[1]):
            self._still = frame.stamp_s, sample
        grey = cv2.cvtColor(sample, cv2.COLOR_BGR2GRAY)
        if (grey <= BLACK).mean() > CLIPPED_SHARE:
            return "the picture is black"
        if (grey >= WHITE).mean() > CLIPPED_SHARE:
            return "the picture is saturated"
        if grey.min() == grey.max():
            return "the picture is blank"
        if frame.stamp_s - self._still[0] >= self._frozen_after_s:
            return "the picture is frozen"
        return ""
