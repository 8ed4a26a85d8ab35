"""A thermal camera's counts or degrees as a grey picture."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# What a picture spans at least, so that an even scene is not stretched into noise.
_MIN_SPAN_COUNTS = 255
_MIN_SPAN_DEGREES = 2.55
_MIN_SPAN_OF_ONE = 0.25
"""For floats that were scaled to lie from 0 to 1."""
# Beyond these a number marks a pixel with no reading, as -9999 and NaN do.
_COLDEST, _HOTTEST = -5000, 1e9


def white_hot(readings: NDArray[Any]) -> NDArray[np.uint8] | None:
    """Spread the scene's own range over 8 bits. None if no pixel has a reading.

    The range reaches somewhat past the bulk of the scene: a person, who is a few warm pixels,
    keeps their detail, and a dead pixel or a fire cannot flatten the rest.
    """
    with np.errstate(over="ignore", invalid="ignore"):
        values = readings.astype(np.float32)
        is_read = (values > _COLDEST) & (values < _HOTTEST)
    known = values if is_read.all() else values[is_read][None]
    if not known.size:
        return None
    coldest, hottest = float(known.min()), float(known.max())
    least_span: float = _MIN_SPAN_COUNTS
    if readings.dtype.kind == "f":
        least_span = _MIN_SPAN_OF_ONE if coldest >= 0 and hottest <= 1 else _MIN_SPAN_DEGREES
    low, high = map(float, np.percentile(known[::2, ::2], (0.5, 99.5)))
    reach = max((high - low) / 2, least_span)
    low, high = max(coldest, low - reach), min(hottest, high + reach)
    gain = 255 / max(high - low, least_span)
    grey = (np.where(is_read, values, _COLDEST) - (low + high) / 2) * gain + 127.5
    return np.asarray(np.clip(np.rint(grey), 0, 255), np.uint8)
