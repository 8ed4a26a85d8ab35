"""Procedural grass, woods, shingle and snow."""

import cv2
import numpy as np

from drone_autonomy.sim.fields import Array, Rng, Shape, blend, clouds, flat, grain, step, three
from drone_autonomy.sim.figures.wardrobe import hsv


def mottled(rng: Rng, shape: Shape, colour: Array, cell_px: float, roughness: float) -> Array:
    """Return a colour that varies at every scale below `cell_px`."""
    shade = clouds(rng, shape, cell_px, 6) + 0.5 * clouds(rng, shape, 2.5)
    shade += 0.35 * grain(rng, shape)[..., 0]
    return np.asarray(flat(shape, colour) * three(1 + roughness * shade))


def meadow(rng: Rng, shape: Shape, px_per_m: float) -> Array:
    green = np.array(hsv(*rng.uniform((0.17, 0.35, 0.28), (0.31, 0.7, 0.58))))
    dry = np.array(hsv(*rng.uniform((0.09, 0.25, 0.35), (0.18, 0.5, 0.62))))
    grass = mottled(rng, shape, green, px_per_m * 2, rng.uniform(0.06, 0.16))
    worn = step(clouds(rng, shape, px_per_m * 7, 5), rng.uniform(-0.3, 1.2), 2)
    return blend(grass, dry, worn * 0.8)


def canopy(rng: Rng, shape: Shape, px_per_m: float) -> Array:
    green = np.array(hsv(*rng.uniform((0.18, 0.4, 0.22), (0.36, 0.75, 0.48))))
    crowns = clouds(rng, shape, px_per_m * 1.5, 4)
    relief = (crowns - np.roll(crowns, max(int(px_per_m / 6), 1), (0, 1))) * 0.3
    return np.asarray(mottled(rng, shape, green, px_per_m * 0.6, 0.25) * three(1 + relief))


def shingle(rng: Rng, shape: Shape, px_per_m: float) -> Array:
    """Return sand or mud with stones on it."""
    colour = np.array(hsv(*rng.uniform((0.06, 0.08, 0.35), (0.13, 0.4, 0.8))))
    picture = mottled(rng, shape, colour, px_per_m * 2, rng.uniform(0.03, 0.12))
    bumps = clouds(rng, shape, max(px_per_m * rng.uniform(0.15, 0.7), 2.5), 2)
    stones = step(bumps, rng.uniform(0, 1.8), 0.25)
    relief = cv2.Sobel(stones, -1, 0, 1) * 0.12 + stones * rng.uniform(-0.35, 0.35)
    return np.asarray(picture * three(1 + relief))


def snowfield(rng: Rng, shape: Shape, px_per_m: float) -> Array:
    white = np.array(hsv(0.6, rng.uniform(0, 0.1), rng.uniform(0.75, 0.98)))
    drifts = step(clouds(rng, shape, px_per_m * 2.5, 5, 2), 0, 3) * rng.uniform(0.1, 0.7)
    snow = mottled(rng, shape, white, px_per_m, rng.uniform(0.005, 0.03))
    return blend(snow, white * (0.85, 0.72, 0.64), drifts)
