"""A lens that is moving, out of focus, wet, frosted or covered."""

import math

import cv2
import numpy as np

from drone_autonomy.sim.faults.sensor import add_grain
from drone_autonomy.sim.fields import (
    Array,
    Rng,
    blend,
    blur,
    clouds,
    displace,
    log_uniform,
    ramp,
    step,
    to_bytes,
)


def streak_kernel(length_px: float, angle_rad: float) -> Array:
    reach = math.ceil(length_px / 2)
    rows, columns = np.indices((2 * reach + 1,) * 2) - reach
    along = columns * math.cos(angle_rad) + rows * math.sin(angle_rad)
    across = rows * math.cos(angle_rad) - columns * math.sin(angle_rad)
    kernel = (1 - abs(across)).clip(0) * (length_px / 2 + 0.5 - abs(along)).clip(0, 1)
    return np.asarray(kernel / kernel.sum(), np.float32)


def motion_blur(picture: Array, severity: float, rng: Rng) -> Array:
    length_px = (2 + 75 * severity**1.7) * rng.uniform(0.85, 1.15)
    angle = rng.uniform(0, math.pi) if rng.random() < 0.75 else math.pi / 2 * rng.integers(2)
    bend = rng.normal(0, 0.3) * (rng.random() < 0.4)
    height, width = picture.shape[:2]
    smeared: Array = to_bytes(picture)
    # Averaging two shifted copies, at half the shift each time, makes a line in log time.
    shift_px = length_px / 4
    while shift_px > 0.35:
        right, down = shift_px * math.cos(angle), shift_px * math.sin(angle)
        first, second = (
            cv2.getRectSubPix(
                smeared,
                (width, height),
                ((width - 1) / 2 + side * right, (height - 1) / 2 + side * down),
            )
            for side in (-1, 1)
        )
        smeared = cv2.addWeighted(first, 0.5, second, 0.5, 0)
        shift_px, angle = shift_px / 2, angle + bend
    return _exposed(smeared.astype(np.float32), rng)


def defocus(picture: Array, severity: float, rng: Rng) -> Array:
    sigma_px = (0.6 + 11 * severity**1.8) * rng.uniform(0.85, 1.15)
    if rng.random() < 0.5:
        return _exposed(blur(picture, sigma_px), rng)
    height, width = picture.shape[:2]
    shrink = max(sigma_px / 1.6, 1)
    size = math.ceil(width / shrink), math.ceil(height / shrink)
    small = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
    disc = (1.8 * sigma_px / shrink + 0.5 - np.hypot(*(np.indices((7, 7)) - 3))).clip(0, 1)
    small = cv2.filter2D(small, -1, disc / disc.sum())
    return _exposed(cv2.resize(small, (width, height), interpolation=cv2.INTER_CUBIC), rng)


def _exposed(picture: Array, rng: Rng) -> Array:
    """Sensor noise comes after the lens, so a blurred frame may still have sharp grain."""
    return add_grain(picture, rng.uniform(0.5, 4), rng) if rng.random() < 0.4 else picture


def wet_lens(picture: Array, severity: float, rng: Rng) -> Array:
    drop_px = log_uniform(rng, 18, 90)
    stretch = rng.uniform(0.2, 0.5) if rng.random() < 0.35 else 1.0  # drops that have run
    water = clouds(rng, picture.shape, drop_px / stretch**0.5, 1, stretch)
    wet = step(water, 1.4 - 3.2 * severity, rng.uniform(0.15, 0.7))
    bend = drop_px**2 * rng.uniform(0.02, 0.12)
    right, down = (cv2.Sobel(water, -1, *order, scale=bend / 8) for order in ((1, 0), (0, 1)))
    through = blur(displace(picture, right, down), 1.5 + severity * rng.uniform(4, 10))
    through = blend(through, 230.0, wet * (1 - wet) * rng.uniform(0, 0.9) + rng.uniform(0, 0.2))
    return blend(blur(picture, 0.3 + 1.5 * severity * rng.random()), through, wet)


def obstruction(picture: Array, severity: float, rng: Rng) -> Array:
    if rng.random() < 0.55:  # mud
        field = clouds(rng, picture.shape, log_uniform(rng, 30, 200), int(rng.integers(1, 4)))
        cover = step(field, 1.5 - 3.8 * severity, rng.uniform(0.15, 0.9))
    else:  # a leaf, a strap or a landing leg
        field = ramp(rng, picture.shape) + 0.12 * clouds(rng, picture.shape, 200, 2)
        cover = step(field, 0.85 - 2.2 * severity, rng.uniform(0.03, 0.3))
    shade = log_uniform(rng, 6, 190)
    colour = shade * (1 + rng.uniform(0, 0.35) * np.array([-1, rng.uniform(-0.2, 0.6), 0.5]))
    thing = blend(np.zeros_like(picture), colour, 1 + 0.12 * clouds(rng, picture.shape, 90, 3))
    return _exposed(blend(picture, thing, cover), rng)


def frost(picture: Array, severity: float, rng: Rng) -> Array:
    rows, columns = (np.linspace(-1, 1, side, dtype=np.float32) for side in picture.shape[:2])
    growth = np.hypot(rows[:, None], columns) + 0.2 * clouds(rng, picture.shape, 80, 4)
    ice = step(growth, 1.15 - 1.9 * severity, 0.6)
    crystals = step(-abs(clouds(rng, picture.shape, log_uniform(rng, 10, 30), 3)), -0.3, 0.3)
    frosted = blend(
        blur(picture, 2 + 7 * severity), np.array([245, 235, 225]), 0.5 + 0.35 * crystals
    )
    return blend(picture, frosted, ice)


def vibration(picture: Array, severity: float, rng: Rng) -> Array:
    """Shake a rolling shutter: rows wobble, and each is exposed in several places."""
    rows = np.arange(picture.shape[0], dtype=np.float32)[:, None]
    phase = rows * (2 * math.pi / log_uniform(rng, 14, 70))
    sway_px = 0.7 + 18 * severity**1.6
    ghosts = [
        displace(picture, np.sin(phase + lag) * sway_px, np.cos(phase + 2 * lag) * sway_px * 0.5)
        for lag in (rng.uniform(0, 1, 4) + np.arange(4) * 1.57).tolist()
    ]
    return np.asarray(sum(ghosts) / len(ghosts))
