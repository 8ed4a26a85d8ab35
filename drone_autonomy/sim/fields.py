"""Random fields and the blending that every part of the renderer is built from."""

import math
from bisect import bisect
from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from typing import Any, TypeAlias, TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

from drone_autonomy.core.types.frames import Image

Rng: TypeAlias = np.random.Generator
Array: TypeAlias = NDArray[Any]  # OpenCV's annotations do not keep the element type
Shape: TypeAlias = tuple[int, ...]

_GRAIN_SIDE = 1024
_Option = TypeVar("_Option")


def log_uniform(rng: Rng, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def pick(rng: Rng, options: Sequence[_Option], weights: Sequence[float] | None = None) -> _Option:
    """Choose one; `Generator.choice` is slow, and turns its options into an array."""
    edges = list(accumulate(weights or [1] * len(options)))
    return options[bisect(edges, rng.random() * edges[-1])]


@cache
def _grain_bank(channels: int) -> Array:
    shape = (_GRAIN_SIDE, _GRAIN_SIDE, channels)
    return np.random.default_rng(channels).standard_normal(shape, dtype=np.float32)


def grain(rng: Rng, shape: Shape, channels: int = 1) -> Array:
    """Return unit white noise, height x width x channels, cut from a bank: drawing it is slow."""
    height, width = shape[:2]
    top, left = rng.integers(_GRAIN_SIDE // 2, size=2)
    bank = _grain_bank(channels)[top:, left:]
    if height > bank.shape[0] or width > bank.shape[1]:
        bank = np.tile(bank, (height // bank.shape[0] + 1, width // bank.shape[1] + 1, 1))
    return bank[:height, :width].copy()


def clouds(rng: Rng, shape: Shape, cell_px: float, octaves: int = 1, stretch: float = 1) -> Array:
    """Return smooth noise of about unit spread, its largest features `cell_px` tall."""
    height, width = shape[:2]
    field: Array = np.zeros((2, 2), np.float32)
    weights = 0.55 ** np.arange(octaves)
    for octave, weight in enumerate(weights / np.linalg.norm(weights)):
        cell = max(cell_px / 2**octave, 1)
        size = int(width / cell / stretch) + 2, int(height / cell) + 2
        field = cv2.resize(field, size, interpolation=cv2.INTER_CUBIC)
        field = field + grain(rng, size[::-1])[..., 0] * float(weight)
    return cv2.resize(field, (width, height), interpolation=cv2.INTER_CUBIC)


def ramp(rng: Rng, shape: Shape) -> Array:
    """Return a slope from about -1 to 1 across the picture, in a random direction."""
    angle = rng.uniform(0, 2 * math.pi)
    rows = np.linspace(-1, 1, shape[0], dtype=np.float32)[:, None]
    columns = np.linspace(-1, 1, shape[1], dtype=np.float32)
    return np.asarray(rows * math.sin(angle) + columns * math.cos(angle))


def step(field: Array, edge: float | Array, softness: float) -> Array:
    """Return 0 below `edge`, rising to 1 over `softness`."""
    return np.asarray(np.clip((field - edge) * (1 / softness), 0, 1), np.float32)


def three(field: Array) -> Array:
    """Repeat one channel as three, which is far faster than numpy's broadcasting."""
    return cv2.cvtColor(np.asarray(field, np.float32), cv2.COLOR_GRAY2BGR)


def flat(shape: Shape, colour: Array | float) -> Array:
    row = np.empty((1, shape[1], 3), np.float32)
    row[:] = colour
    return np.repeat(row, shape[0], axis=0)


def blend(under: Array, over: Array | float, opacity: Array) -> Array:
    """Lay a picture or a plain colour over another."""
    layer = over if isinstance(over, np.ndarray) and over.ndim == 3 else flat(under.shape, over)
    result: Array = layer - under
    result *= three(opacity)
    result += under
    return result


def blur(picture: Array, sigma_px: float) -> Array:
    """Blur with a Gaussian; a wide one is done at a lower resolution."""
    if sigma_px < 4:
        size = 2 * math.ceil(2.5 * sigma_px) + 1
        return cv2.GaussianBlur(picture, (size, size), sigma_px)
    height, width = picture.shape[:2]
    shrink = sigma_px / 2
    size_px = math.ceil(width / shrink), math.ceil(height / shrink)
    small = cv2.resize(picture, size_px, interpolation=cv2.INTER_AREA)
    return cv2.resize(cv2.GaussianBlur(small, (0, 0), 1.9), (width, height))


def displace(picture: Array, right_px: Array | float, down_px: Array | float) -> Array:
    """Take each pixel from a place that far away."""
    grid: Array = np.indices(picture.shape[:2], dtype=np.float32)
    grid[0] += down_px
    grid[1] += right_px
    return cv2.remap(picture, grid[1], grid[0], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)


def to_bytes(picture: Array, gain: float = 1) -> Image:
    return np.asarray(cv2.convertScaleAbs(np.maximum(picture, 0), alpha=gain), np.uint8)


def through_jpeg(image: Array, quality: int) -> Image:
    _, encoded = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])
    return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR), np.uint8)
