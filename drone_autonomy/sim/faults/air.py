"""What comes between the ground and the lens."""

import math

import cv2
import numpy as np

from drone_autonomy.sim.faults.lens import streak_kernel
from drone_autonomy.sim.faults.sensor import add_grain
from drone_autonomy.sim.fields import Array, Rng, Shape, blend, blur, clouds, log_uniform, ramp


def fog(picture: Array, severity: float, rng: Rng) -> Array:
    depth = 0.1 + 4.4 * severity**1.5
    unevenness = rng.uniform(0.1, 0.45) * (rng.random() < 0.6)
    banks = clouds(rng, picture.shape, log_uniform(rng, 90, 500), 3) + ramp(rng, picture.shape)
    airlight = rng.uniform(140, 245) * (1 + rng.normal(0.01, 0.02) * np.array([1, 0, -1]))
    if rng.random() < 0.4:
        picture = blur(picture, 0.3 + severity * rng.uniform(0, 2))
    picture = blend(picture, airlight, 1 - np.exp(-depth * np.exp(unevenness * banks)))
    return add_grain(picture, rng.uniform(0.5, 4), rng) if rng.random() < 0.5 else picture


def snow(picture: Array, severity: float, rng: Rng) -> Array:
    """Lay flakes at three distances, with or without the veil of those too far to resolve."""
    veiled = rng.random() < 0.65
    white = rng.uniform(215, 255)
    veil = 1 - math.exp(-(severity**1.4) * rng.uniform(1.2, 3)) if veiled else 0.0
    picture = picture * (1 - veil) + veil * white * rng.uniform(0.75, 0.97)
    depth = 0.004 + severity**2.4 * (
        log_uniform(rng, 0.15, 1.4) if veiled else rng.uniform(1.2, 2.6)
    )
    wind_rad, wind = rng.normal(math.pi / 2, 0.7), rng.uniform(0, 5) * (rng.random() < 0.6)
    finest_px = log_uniform(rng, 0.7, 2)
    clear = np.ones(picture.shape[:2], np.float32)
    for size, share in zip((1, 2, 4), rng.dirichlet((2, 2, 1)), strict=True):
        radius_px = finest_px * size
        clear *= 1 - _flakes(rng, picture.shape, radius_px, depth * share, wind, wind_rad)
    return blend(picture, white, 1 - clear)


def _flakes(
    rng: Rng, shape: Shape, radius_px: float, depth: float, wind: float, wind_rad: float
) -> Array:
    """Return the opacity of flakes of one size, drawn as points at the scale where they are."""
    shrink = max(radius_px / 1.4, 1)
    height, width = int(shape[0] / shrink) + 1, int(shape[1] / shrink) + 1
    area = math.pi * (radius_px / shrink) ** 2
    count = int(depth * height * width / area)
    points = np.zeros(height * width, np.float32)
    points[rng.integers(points.size, size=count)] = area * rng.uniform(0.5, 1.9, count)
    layer = blur(points.reshape(height, width), 0.65 * radius_px / shrink)
    if wind > 1:
        layer = cv2.filter2D(layer, -1, streak_kernel(wind * 2, wind_rad)) * 1.3
    layer = cv2.resize(layer, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC)
    return np.asarray(layer.clip(0, 1))


def rain(picture: Array, severity: float, rng: Rng) -> Array:
    height, width = picture.shape[:2]
    veil = 1 - math.exp(-(severity**1.5) * rng.uniform(0.8, 2.6))
    picture = blur(picture, 0.3 + severity * rng.uniform(0, 2.2))
    picture = picture * ((1 - veil) * rng.uniform(0.75, 1)) + veil * rng.uniform(90, 190)
    angle, length_px = rng.normal(math.pi / 2, 0.35), log_uniform(rng, 10, 55)
    count = int((0.02 + 0.9 * severity**1.7) * height * width / length_px / 2) + 1
    starts = rng.uniform(-length_px, (width + length_px, height + length_px), (count, 2))
    angles = rng.normal(angle, 0.04, count)
    reach = np.column_stack([np.cos(angles), np.sin(angles)]) * rng.uniform(0.4, 1.4, (count, 1))
    lines = np.stack([starts, starts + reach * length_px], axis=1).astype(np.int32)
    streaks = np.zeros((height, width), np.uint8)
    for layer, opacity in enumerate((90, 160, 255)):
        thickness = 1 + int(layer == 2 and rng.random() < 0.3)
        cv2.polylines(
            streaks, list(lines[layer::3]), isClosed=False, color=opacity, thickness=thickness
        )
    wet = blur(streaks.astype(np.float32), rng.uniform(0.5, 1.1)) * (rng.uniform(0.45, 1) / 255)
    return blend(picture, rng.uniform(185, 250), wet)


def smoke(picture: Array, severity: float, rng: Rng) -> Array:
    billows = clouds(rng, picture.shape, log_uniform(rng, 70, 220), 5, rng.uniform(1, 2.5))
    colour = rng.uniform(45, 170) * (1 + rng.uniform(0, 0.25) * np.array([-1, 0, 0.7]))
    lit = blend(np.zeros_like(picture), colour, 1 + 0.15 * clouds(rng, picture.shape, 60, 4))
    depth = (0.1 + 4.5 * severity**1.5) * np.exp(0.55 * billows)
    return blend(picture, lit, 1 - np.exp(-depth))
