"""Too little light, too much, and light in the wrong place."""

import cv2
import numpy as np

from drone_autonomy.sim.faults.sensor import add_grain
from drone_autonomy.sim.fields import Array, Rng, blend, blur, flat, grain, log_uniform


def low_light(picture: Array, severity: float, rng: Rng) -> Array:
    gain = 0.8 * 0.018 ** (severity**1.2)
    gamma = 1 + severity * rng.uniform(0, 1.2) * (rng.random() < 0.5)
    cast = 1 + severity * rng.normal(0.05, 0.15) * np.array([1, 0, -1]) * (rng.random() < 0.6)
    dark: Array = cv2.pow(picture * (1 / 255), gamma) * flat(picture.shape, 255 * gain * cast)
    if rng.random() < 0.25:
        return np.asarray(dark)
    shot = log_uniform(rng, 0.1, 1.6) * (0.3 + severity)
    dark += cv2.sqrt(np.maximum(dark, 0)) * grain(rng, picture.shape, 3) * shot
    dark = add_grain(dark, log_uniform(rng, 0.5, 7) * (0.3 + severity), rng)
    if rng.random() < 0.3:  # the camera turns its gain up, and smooths what that reveals
        dark = blur(dark, rng.uniform(0.4, 1.3)) * gain ** -rng.uniform(0.2, 0.6)
    return np.asarray(dark)


def glare(picture: Array, severity: float, rng: Rng) -> Array:
    """Add the sun's bloom, the veil that it spreads in the lens, and its ghosts."""
    height, width = picture.shape[:2]
    rows, columns = np.indices((64, 64), dtype=np.float32) / 63
    sun_x, sun_y = rng.uniform(-0.1, 1.1, 2).tolist()
    reach = (0.1 + 0.75 * severity) * rng.uniform(0.7, 1.3)
    distance = np.hypot(columns - sun_x, rows - sun_y) / reach
    rays = np.sin(np.arctan2(rows - sun_y, columns - sun_x) * int(rng.integers(3, 9)))
    bloom = np.exp(-(distance ** rng.uniform(1.2, 2.2))) * (1 + rays * rng.uniform(0, 0.15))
    light = bloom * (0.5 + 1.6 * severity) + severity**1.5 * rng.uniform(0.2, 0.8)
    for along in rng.uniform(0.3, 2, rng.integers(4)).tolist():
        ghost = np.hypot(
            columns - sun_x - along * (0.5 - sun_x), rows - sun_y - along * (0.5 - sun_y)
        )
        light += (ghost < rng.uniform(0.03, 0.12)) * np.float32(rng.uniform(0.03, 0.15))
    light = cv2.resize(blur(light.astype(np.float32), 0.8), (width, height))
    colour = 255 - rng.uniform(0, 45) * np.array([1, 0.35, 0])
    if rng.random() < 0.5:
        return np.asarray(picture + blend(np.zeros_like(picture), colour, light * 0.8))
    return blend(picture, colour, np.minimum(light, 1))


def overexposure(picture: Array, severity: float, rng: Rng) -> Array:
    gain = 1.15 * rng.uniform(4, 11) ** (severity**1.4)
    bright: Array = picture * gain + severity**3 * rng.uniform(0, 200)
    if rng.random() < 0.5:
        bright += blur(np.maximum(bright - 255, 0), rng.uniform(1.5, 6)) * (0.5 * severity)
    return bright


def low_contrast(picture: Array, severity: float, rng: Rng) -> Array:
    kept = 0.8 * 0.015 ** (severity**1.3)
    faded = picture * kept + (1 - kept) * rng.uniform(50, 200)
    return add_grain(faded, rng.uniform(0.5, 3), rng) if rng.random() < 0.5 else faded
