"""Faults of the camera that need no network to see: black, saturated, blank and frozen."""

import cv2
import numpy as np

from drone_autonomy.values.frames import Frame, Image

SAMPLES = (160, 90)
BLACK, WHITE = 6, 250
CLIPPED_SHARE = 0.8
LEAST_CHANGE = 0.05
"""The mean change in grey levels below which two frames are one. A live sensor's noise is more."""


def sampled(image: Image) -> Image:
    """Return a small picture of single pixels, so that their noise is not averaged away."""
    return np.asarray(cv2.resize(image, SAMPLES, interpolation=cv2.INTER_NEAREST), np.uint8)


class CameraWatch:
    """Watches one run of frames."""

    def __init__(self, frozen_after_s: float) -> None:
        self._frozen_after_s = frozen_after_s
        self._still: tuple[float, Image] | None = None

    def fault(self, frame: Frame) -> str:
        """Return what is wrong with the camera, or nothing."""
        sample = sampled(frame.image)
        if self._still is None or cv2.absdiff(sample, self._still[1]).mean() > LEAST_CHANGE:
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
