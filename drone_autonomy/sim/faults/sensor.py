"""Faults of the sensor and of the video link."""

import math

import cv2
import numpy as np

from drone_autonomy.sim.fields import (
    Array,
    Rng,
    blend,
    blur,
    clouds,
    displace,
    grain,
    pick,
    step,
    three,
    through_jpeg,
    to_bytes,
)


def add_grain(picture: Array, sigma: float, rng: Rng) -> Array:
    """Add grey or coloured noise, pixel by pixel or in clumps."""
    coloured = rng.random() < 0.6
    field = grain(rng, picture.shape, 3 if coloured else 1)
    if rng.random() < 0.25:
        field = blur(field, 0.7) * 1.8
    field *= sigma
    return np.asarray(picture + (field if coloured else three(field)))


def noise(picture: Array, severity: float, rng: Rng) -> Array:
    if rng.random() < 0.75:
        return add_grain(picture, 4 + 170 * severity**2, rng)
    hit = rng.random(picture.shape[:2], dtype=np.float32) < 0.003 + 0.8 * severity**2.3
    sparks = (grain(rng, picture.shape, pick(rng, (1, 3))) > 0) * np.float32(255)
    return blend(picture, sparks if sparks.shape[2] == 3 else three(sparks), hit)


def compression(picture: Array, severity: float, rng: Rng) -> Array:
    """Starve a codec: a stream short of bits also drops its resolution."""
    height, width = picture.shape[:2]
    quality = round(45 * 0.035**severity * rng.uniform(0.8, 1.25))
    shrink = 1 + rng.uniform(0, 3) * severity**3
    size = math.ceil(width / shrink), math.ceil(height / shrink)
    small = cv2.resize(to_bytes(picture), size, interpolation=cv2.INTER_AREA)
    return cv2.resize(through_jpeg(small, quality), (width, height))


def low_resolution(picture: Array, severity: float, rng: Rng) -> Array:
    height, width = picture.shape[:2]
    shrink = 1.3 * 16**severity * rng.uniform(0.9, 1.1)
    size = math.ceil(width / shrink), math.ceil(height / shrink)
    down = pick(rng, (cv2.INTER_AREA, cv2.INTER_AREA, cv2.INTER_LINEAR))
    up = pick(rng, (cv2.INTER_NEAREST_EXACT, cv2.INTER_LINEAR, cv2.INTER_CUBIC))
    small = cv2.resize(to_bytes(picture), size, interpolation=down)
    return cv2.resize(small, (width, height), interpolation=up)


def interference(picture: Array, severity: float, rng: Rng) -> Array:
    """Tear an analogue picture's lines apart, and roll bands of static through it."""
    column = (picture.shape[0], 1)
    tear = clouds(rng, column, 12, 3) + grain(rng, column)[..., 0] * 0.6
    torn = displace(picture, tear * (0.5 + 16 * severity**2), 0.0)
    hum = np.sin(np.arange(column[0], dtype=np.float32) * rng.uniform(0.05, 0.6))
    torn += hum[:, None, None] * (4 + 35 * severity)
    bands = step(clouds(rng, column, rng.uniform(10, 50), 2), 1.6 - 2.6 * severity, 0.5)
    static = three(128 + 70 * clouds(rng, picture.shape, 1, 1, 5))
    return blend(torn, static, np.repeat(bands * 0.9, picture.shape[1], axis=1))
