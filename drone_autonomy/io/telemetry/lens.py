"""Intrinsics from the focal length that a camera writes into its files."""

import math

from drone_autonomy.core.types.frames import Camera

# The long side of a sensor with the diagonal of 35 mm film. 16:9 is cut from a 4:3 sensor.
_THREE_BY_TWO_MM = 36.0
_FOUR_BY_THREE_MM = 34.6


def camera_from_35mm(width: int, height: int, focal_35mm: float | None) -> Camera | None:
    if focal_35mm is None or not 0 < focal_35mm < math.inf:
        return None
    long, short = max(width, height), min(width, height)
    three_by_two = math.isclose(long / short, 1.5, rel_tol=0.02)
    focal_px = long * focal_35mm / (_THREE_BY_TWO_MM if three_by_two else _FOUR_BY_THREE_MM)
    return Camera(width, height, (focal_px, focal_px), (width / 2, height / 2))
