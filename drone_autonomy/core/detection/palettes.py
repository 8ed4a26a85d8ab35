"""Undoes a thermal camera's palette, going by the pixels alone, since video never names it.

Distances between colours are in 8-bit levels of Y, Cr and Cb.
"""

from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from drone_autonomy.core.types.arrays import Floats
from drone_autonomy.core.types.frames import Image

SAMPLES = (64, 48)
GREY_CHROMA, TINT_CHROMA, VIVID_CHROMA = 1.5, 12, 45
PALETTE_WITHIN = 32
"""Makers' versions of one palette differ by this much. No daylight scene is so saturated."""
TINT_QUANTILES, TINT_WITHIN = (0.8, 0.99), np.array([0.1, 0.28])
"""In a tint, brightness tells most pixels' colour, and nearly all's, to within these shares of the
colour's whole swing. Open water comes close, but has foam and things in it."""
LEAST_TINT_RANGE = 36
"""A thermal camera stretches its contrast. Muddy water, which is as plain in hue, has less."""

_RAINBOWS = (cv2.COLORMAP_JET, cv2.COLORMAP_TURBO, cv2.COLORMAP_RAINBOW, cv2.COLORMAP_HSV)
_IRONBOW = -1
_IRONBOW_BGR = ((0, 0, 0), (140, 0, 50), (150, 0, 175), (20, 80, 235), (0, 190, 255), (255,) * 3)
_RAMPS = (_IRONBOW, cv2.COLORMAP_INFERNO, cv2.COLORMAP_HOT)
"""These grow brighter with heat. JPEG keeps brightness sharper than colour, so it is read."""
_CELL = 8
_NEUTRAL = np.array([0, 128, 128], np.float32)


def views_of(image: Image) -> tuple[Image, ...]:
    """Return the pictures to search for one frame, the likeliest first.

    A colour picture is returned itself. A thermal one becomes grey heat in both polarities:
    black-hot cannot be told from white-hot, and on sunlit ground people are the cooler.
    Where it could be either, all three are returned.
    """
    sample = _ycrcb(cv2.resize(image, SAMPLES, interpolation=cv2.INTER_NEAREST))
    # Bars and glare are grey in any camera.
    lit = sample.compress((sample[:, 0] > 8) & (sample[:, 0] < 247), axis=0)
    if len(lit) < len(sample) / 20:
        lit = sample
    chroma = np.median(np.hypot(lit[:, 1], lit[:, 2]))
    if chroma <= GREY_CHROMA:
        return _from_grey(image)
    palette = _nearest_palette(lit) if chroma >= VIVID_CHROMA else None
    if palette in _RAINBOWS:
        cells = np.asarray(cv2.cvtColor(image, cv2.COLOR_BGR2YCrCb), np.uint8) // _CELL
        return _polarities(_table(palette)[0][tuple(cells.transpose(2, 0, 1))])
    if palette is None and (chroma < TINT_CHROMA or not _is_tint(lit)):
        return (image,)
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    if palette is not None:
        return _polarities(grey)
    # A tint dims the picture, but not its strongest channel.
    gain = max(cv2.mean(image)) / cv2.mean(grey)[0]
    return image, *_polarities(cv2.convertScaleAbs(grey, alpha=gain))


def _polarities(heat: cv2.typing.MatLike) -> tuple[Image, Image]:
    hot = np.asarray(cv2.cvtColor(heat, cv2.COLOR_GRAY2BGR), np.uint8)
    return hot, ~hot


def _ycrcb(image: cv2.typing.MatLike) -> Floats:
    return np.asarray(cv2.cvtColor(image, cv2.COLOR_BGR2YCrCb).reshape(-1, 3) - _NEUTRAL)


def _from_grey(image: Image) -> tuple[Image, ...]:
    """Read a mostly grey picture. Red in it is red-hot's hottest, or else a jacket on snow."""
    blue, green, red = cv2.split(image)
    if max(cv2.norm(each, green, cv2.NORM_INF) for each in (blue, red)) < VIVID_CHROMA:
        return _polarities(green)
    return *_polarities(cv2.addWeighted(red, 0.75, cv2.subtract(red, green), 0.5, 0)), image


def _is_tint(sample: Floats) -> bool:
    """Say whether colour follows from brightness alone."""
    level = sample[:, 0].astype(int) // 4
    count = np.bincount(level)
    sums = np.column_stack([np.bincount(level, channel) for channel in sample[:, 1:].T])
    ramp = sums / np.maximum(count, 1)[:, None]
    used = np.flatnonzero(count > 2)
    if len(used) * 4 < LEAST_TINT_RANGE:
        return False
    stray = np.quantile(np.hypot(*(sample[:, 1:] - ramp.take(level, 0)).T), TINT_QUANTILES)
    return bool((stray < TINT_WITHIN * np.hypot(*np.ptp(ramp[used], axis=0))).all())


def _nearest_palette(sample: Floats) -> int | None:
    cells = tuple(((sample + _NEUTRAL) // _CELL).astype(int).T)
    stray = {each: np.quantile(_table(each)[1][cells], 0.8) for each in (*_RAMPS, *_RAINBOWS)}
    nearest = min(stray, key=lambda each: stray[each])
    return nearest if stray[nearest] < PALETTE_WITHIN else None


@cache
def _table(palette: int) -> tuple[NDArray[np.uint8], Floats]:
    """Return the heat that each cell of YCrCb is nearest to in a palette, and how near."""
    if palette == _IRONBOW:
        at = np.linspace(0, 255, len(_IRONBOW_BGR))
        channels = [np.interp(range(256), at, stops) for stops in zip(*_IRONBOW_BGR, strict=True)]
        colours: cv2.typing.MatLike = np.dstack(channels).astype(np.uint8)
    else:
        colours = cv2.applyColorMap(np.arange(256, dtype=np.uint8), palette)
    shape = (256 // _CELL,) * 3
    centres = (np.indices(shape, np.float32).reshape(3, -1).T.copy() + 0.5) * _CELL - _NEUTRAL
    distance, heat = cv2.batchDistance(centres, _ycrcb(colours), cv2.CV_32F, K=1)
    return heat.astype(np.uint8).reshape(shape), distance.astype(np.float32).reshape(shape)
