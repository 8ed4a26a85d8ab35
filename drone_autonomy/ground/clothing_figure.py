"""The colours of a candidate, read from the close-up that its alert carries.

The close-up is in every alert, journal and flight recording, so the ground station and a
replay all read the same. It needs no network, so it holds for any model bundle.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from drone_autonomy.core.types.arrays import Floats

SIDE = 40
"""Few candidates have more pixels than this across their close-up."""
LEAST_CONTRAST = 4.0
"""In CIELAB units. Below it, nothing in the middle differs from the ground."""
GREY_CHROMA = 2.0
_WEIGHING = np.array([0.6, 1, 1], np.float32)
"""Light and shade change the lightness of the ground more than its colour."""

_OFFSET = (np.dstack(np.meshgrid(range(SIDE), range(SIDE))) + 0.5) / SIDE - 0.5
_RADIUS = np.linalg.norm(_OFFSET, axis=2)
_MIDDLE, _EDGE = _RADIUS < 0.275, _RADIUS > 0.33
_CENTRED = np.exp(-((_RADIUS[_MIDDLE] / 0.21) ** 4))


@dataclass(frozen=True, eq=False)
class Foreground:
    """The pixels in the middle of a close-up. A row for each."""

    bgr: Floats
    lab: Floats
    offset: Floats
    """How far right of the middle and below it, as shares of the close-up."""
    weight: Floats
    """How surely it is part of the candidate and not of the ground. They sum to 1."""


def figure_in(crop_jpeg: bytes) -> Foreground | None:
    """Find what stands out from the ground. A thermal, grey or unreadable picture has nothing."""
    data = np.frombuffer(crop_jpeg, np.uint8)
    crop = cv2.imdecode(data, cv2.IMREAD_REDUCED_COLOR_4) if crop_jpeg else None
    if crop is None:
        return None
    bgr = cv2.resize(crop, (SIDE, SIDE)).astype(np.float32) / 255
    lab = cv2.cvtColor(bgr, cv2.COLOR_BGR2Lab)
    if np.abs(lab[..., 1:]).max() < GREY_CHROMA:
        return None
    # The ground may have many colours, so each pixel is held against the nearest few of them.
    middle, ground = lab[_MIDDLE] * _WEIGHING, lab[_EDGE][::5] * _WEIGHING
    distances, _ = cv2.batchDistance(middle, ground, cv2.CV_32F, K=6)
    contrast = distances[:, -1]
    strong = np.quantile(contrast, 0.95)
    if strong < LEAST_CONTRAST:
        return None
    weight = _CENTRED * np.minimum(contrast / (0.6 * strong), 1) ** 2
    return Foreground(bgr[_MIDDLE], lab[_MIDDLE], _OFFSET[_MIDDLE], weight / weight.sum())
