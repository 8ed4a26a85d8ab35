"""Plain statistics of each region's pixels: how much detail there is at each scale, and colour."""

from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from drone_autonomy.core.geo.camera import Points
from drone_autonomy.core.types.arrays import Floats
from drone_autonomy.core.types.frames import Image
from drone_autonomy.core.types.reliability import REGION_GRID

REGIONS = REGION_GRID[0] * REGION_GRID[1]
SAMPLE_PX = 32
"""Each region is sampled by one square at full resolution, so the cost is the same at any size."""
OCTAVES = 4
STATISTICS = 12
FLOOR = 0.2
"""Grey levels that are added before a logarithm, so that rounding does not count as detail."""
FEATURELESS = (0.25, 0.6)
"""Grey levels of detail at a person's scale: too few to show that ground is there, and enough."""
_OPPONENT = np.array([[0.114, 0.587, 0.299], [0, -0.5, 0.5], [0.5, -0.25, -0.25]], np.float32)


def pixel_statistics(image: Image) -> Floats:
    """Return a row for each region. The first `OCTAVES` columns are log detail, finest first."""
    mosaic = _mosaic(image)
    grey = cv2.cvtColor(mosaic, cv2.COLOR_BGR2GRAY).astype(np.float32)
    level, detail, peaks = grey, [], []
    for _ in range(OCTAVES):
        coarser = cv2.resize(level, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        band = cv2.absdiff(level, cv2.resize(coarser, level.shape[::-1], interpolation=0))
        detail.append(np.log(region_means(band) + FLOOR))
        peaks.append(np.log(np.sqrt(region_means(band * band)) + FLOOR) - detail[-1])
        level = np.asarray(coarser, np.float32)
    across = cv2.absdiff(grey[::2, ::2], grey[::2, 1::2])
    down = cv2.absdiff(grey[::2, ::2], grey[1::2, ::2])
    slant = np.log((region_means(across) + FLOOR) / (region_means(down) + FLOOR))
    small = cv2.resize(mosaic, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    colours = cv2.transform(small.astype(np.float32), _OPPONENT)
    mean = region_means(colours)
    mottle = region_means(cv2.absdiff(colours[::2, ::2], colours[1::2, 1::2]))[:, 1:].sum(1)
    clipped = region_means(cv2.inRange(small, (4, 4, 4), (251, 251, 251))) / -255 + 1
    saturation = np.hypot(mean[:, 1], mean[:, 2])
    logs = np.log(np.column_stack([mean[:, 0] + 4, saturation + 1, mottle + FLOOR]))
    return np.column_stack([*detail, *peaks[:3], slant, logs, clipped])


def detail_shown(statistics: Floats) -> Floats:
    """Return 1 for a region with detail at a person's scale, and 0 for a featureless one."""
    detail = np.exp(statistics[:, 2:OCTAVES]).sum(1) - 2 * FLOOR
    return np.asarray(np.interp(detail, FEATURELESS, (0, 1)))


def roughness(statistics: Floats) -> Floats:
    """Return each region's coarsest detail, as a share of its brightness."""
    return np.asarray(np.exp(statistics[:, OCTAVES - 1] - statistics[:, -4]))


def has_colour(statistics: Floats) -> Floats:
    """Return 0 for a region that is black or grey, as bars and landing legs are, and else 1."""
    brightness, saturation = np.exp(statistics[:, -4:-2]).T
    return np.asarray(
        np.interp(brightness, (25, 50), (0, 1)) * np.interp(saturation, (3, 6), (0, 1))
    )


def region_middles(width: int, height: int) -> Points:
    """Return each region's middle pixel, as x and y."""
    rows, columns = np.indices(REGION_GRID).reshape(2, -1) + 0.5
    return np.column_stack([columns * width / REGION_GRID[1], rows * height / REGION_GRID[0]])


def region_means(layer: cv2.typing.MatLike) -> Floats:
    means = cv2.resize(layer, REGION_GRID[::-1], interpolation=cv2.INTER_AREA)
    return np.asarray(means.reshape(-1, *layer.shape[2:]), np.float32)


def _mosaic(image: Image) -> Image:
    if (short := SAMPLE_PX - min(image.shape[:2])) > 0:
        image = np.pad(image, ((0, short), (0, short), (0, 0)), "edge")
    tops, lefts = map(_starts, image.shape[:2], REGION_GRID)
    squares = np.lib.stride_tricks.sliding_window_view(image, (SAMPLE_PX, SAMPLE_PX, 3))
    picked = squares[tops[:, None], lefts, 0].swapaxes(1, 2)
    return np.asarray(picked.reshape(len(tops) * SAMPLE_PX, -1, 3), np.uint8)


@lru_cache(maxsize=16)
def _starts(side_px: int, count: int) -> NDArray[np.intp]:
    middles = (np.arange(count) + 0.5) * side_px / count
    return np.asarray((middles - SAMPLE_PX / 2).clip(0, side_px - SAMPLE_PX), np.intp)
