"""Seas, lakes and rivers: waves from a spectrum, and the sky, sun and foam that they show."""

import math

import cv2
import numpy as np

from drone_autonomy.sim.fields import (
    Array,
    Rng,
    Shape,
    blend,
    blur,
    clouds,
    flat,
    grain,
    log_uniform,
    pick,
    ramp,
    step,
    three,
)
from drone_autonomy.sim.figures.wardrobe import hsv

# Ranges of hue, saturation and value.
_WATERS = (
    ((0.52, 0.25, 0.2), (0.63, 0.85, 0.7)),  # open sea
    ((0.4, 0.25, 0.2), (0.53, 0.85, 0.75)),  # turquoise lake
    ((0.17, 0.15, 0.18), (0.42, 0.55, 0.58)),  # green
    ((0.06, 0.15, 0.3), (0.15, 0.55, 0.78)),  # flood
    ((0.45, 0.02, 0.2), (0.65, 0.25, 0.7)),  # under cloud
    ((0.3, 0.15, 0.06), (0.65, 0.7, 0.25)),  # deep or peaty
)


def water_colour(rng: Rng, *, inland: bool = False) -> Array:
    low, high = pick(rng, _WATERS, (1, 1, 2.5, 4, 1.5, 1) if inland else (3, 2.5, 2, 1, 2, 1.5))
    return np.array(hsv(*rng.uniform(low, high)), np.float32)


def wave_slopes(
    rng: Rng, side: int, wavelength_px: float, squash: float = 1
) -> tuple[Array, Array]:
    """Return the slopes away from the camera and across. Both tile, and have unit spread."""
    across = np.fft.rfftfreq(side).astype(np.float32)
    away = np.fft.fftfreq(side).astype(np.float32)[:, None] * squash
    wavenumber = np.sqrt(across**2 + away**2) + 1e-6
    wind = rng.uniform(0, math.pi)
    downwind = abs(across * math.cos(wind) + away * math.sin(wind)) / wavenumber
    finest_px = log_uniform(rng, 2, max(wavelength_px / 5, 2.5))
    spectrum = np.exp(
        -1 / (wavenumber * wavelength_px + 0.15) ** 2
        - (wavenumber * finest_px) ** 2
        - np.log(wavenumber) * rng.uniform(1.5, 2.3)
        + (downwind - 1) * rng.uniform(0.5, 4)
    )
    heights = grain(rng, spectrum.shape, 2).view(np.complex64)[..., 0] * spectrum
    first, second = (np.fft.irfft2(heights * (1j * k), (side, side)) for k in (away, across))
    return (first / first.std()).astype(np.float32), (second / second.std()).astype(np.float32)


def water(rng: Rng, base: Array, px_per_m: float, squash: float, *, inland: bool = False) -> Array:
    """Put waves on a square of still water, and perhaps glitter and foam on the waves."""
    side = base.shape[0]
    wavelength_px = min(max(px_per_m * log_uniform(rng, 0.5, 6), 9), 260)
    away, across = wave_slopes(rng, side, wavelength_px, squash)
    gusts = clouds(rng, base.shape, log_uniform(rng, 60, 300), 2, 1 / squash)
    away *= 1 + gusts * rng.uniform(0, 0.3)
    if rng.random() < 0.65:  # a swell under the chop
        swell = clouds(rng, base.shape, wavelength_px * rng.uniform(0.6, 2), 3, 1.3 / squash)
        weight = rng.uniform(0.3, 0.8)
        away = away * math.sqrt(1 - weight**2) + swell * weight
    roughness = log_uniform(rng, 0.04, 0.6 if inland else 1)
    picture = base * three(1 + away * (0.16 * roughness) + gusts * rng.uniform(0, 0.05))
    # Faces tilted away reflect more sky (Fresnel); a bright cloud edge makes that a sharp step.
    sky = np.array(hsv(rng.uniform(0.53, 0.64), rng.uniform(0, 0.4), rng.uniform(0.65, 1)))
    mirror = step(away, rng.uniform(-1, 1.2), log_uniform(rng, 0.5, 4))
    picture = blend(picture, sky, mirror * (roughness * rng.uniform(0.1, 0.6)))
    if rng.random() < 0.3:
        picture = blend(picture, rng.uniform(0.8, 1), foam(rng, away, px_per_m, squash))
    if rng.random() < (0.25 if inland else 0.55):
        picture += glitter(rng, away, across)
    return picture


def glitter(rng: Rng, away: Array, across: Array) -> Array:
    """Return the sun's reflections, from lone sparks to a blazing path."""
    fine = rng.uniform(0.15, 0.9)  # ripples too small for the spectrum
    size_px = log_uniform(rng, 1, 3.5)
    needed = rng.uniform(1.6, 4.2) + ramp(rng, away.shape) * rng.uniform(0, 1.2)
    off_away = away + clouds(rng, away.shape, size_px) * fine - needed * math.hypot(1, fine * 0.8)
    off_across = (across + grain(rng, away.shape)[..., 0] * fine) * rng.uniform(0.2, 1)
    miss = (off_away**2 + off_across**2) * (-1 / log_uniform(rng, 0.2, 0.7) ** 2)
    sparks: Array = np.exp(np.maximum(miss, -30)) * log_uniform(rng, 1, 12)
    if rng.random() < 0.3:
        streak = pick(rng, ((1, 3), (3, 1), (4, 1), (2, 2)))
        sparks = cv2.blur(sparks, streak)
    sparks = blur(sparks, log_uniform(rng, 0.35, 1.1))
    light = three(np.minimum(sparks + blur(sparks, 2.5) * rng.uniform(0, 0.25), 1.2))
    if rng.random() < 0.5:  # a colour filter array gives points of light false colours
        speckle = cv2.resize(grain(rng, (len(away) // 2 + 1,) * 2, 3), away.shape)
        light *= 1 + speckle * rng.uniform(0.05, 0.4)
    return np.asarray(light * flat(light.shape, 1 - rng.uniform(-0.1, 0.3) * np.array([1, 0.4, 0])))


def glints(rng: Rng, shape: Shape) -> Array:
    """Return the lone sparks of calm water. Two or three together pass for a head and hands."""
    groups = round(log_uniform(rng, 15, 250) * shape[0] * shape[1] / 448**2)
    sizes = rng.geometric(rng.uniform(0.25, 0.7), groups)
    centres = np.repeat(rng.random((groups, 2)) * shape[:2], sizes, axis=0)
    spark_px = rng.uniform(0.6, 1.7)
    scatter = rng.normal(0, spark_px * rng.uniform(1.5, 4), centres.shape) * rng.uniform(
        0.6, 1.4, 2
    )
    sunlight = rng.lognormal((0, -0.05, 0.1), 0.13)
    peaks = log_uniform(rng, 0.1, 0.5) * rng.lognormal(0, 0.6, (len(centres), 1)) * sunlight
    # A spark is smaller than a colour filter array's cell, so each channel gets its own.
    peaks = peaks * rng.lognormal(0, rng.uniform(0, 0.2), (len(centres), 3))
    fringe_px = rng.normal(0, rng.uniform(0, 0.6), (3, 2))
    points = np.zeros((*shape[:2], 3), np.float32)
    for channel, offset in enumerate(fringe_px):
        rows, columns = ((centres + scatter + offset).astype(int) % shape[:2]).T
        points[rows, columns, channel] = peaks[:, channel] * math.tau * spark_px**2
    light = np.minimum(blur(points, spark_px), rng.uniform(0.5, 1.2))
    return np.asarray(light - blur(light, spark_px * 2) * rng.uniform(0, 0.6), np.float32)


def foam(rng: Rng, crests: Array, px_per_m: float, squash: float) -> Array:
    """Return the opacity of whitecaps, or of the lace that a wake or a rapid leaves."""
    shape = crests.shape
    patches = clouds(rng, shape, px_per_m * log_uniform(rng, 0.7, 6), 4, rng.uniform(1, 2) / squash)
    cover = step(
        patches + crests * rng.uniform(0, 0.4), rng.uniform(0.7, 2.4), rng.uniform(0.5, 1.5)
    )
    lace = abs(clouds(rng, shape, max(px_per_m * rng.uniform(0.2, 0.8), 4), 3, 1 / squash))
    bubbles = 0.85 + 0.15 * clouds(rng, shape, 2.5)
    return np.asarray(step(cover * 1.1 - lace, 0, 0.6) * np.minimum(cover * 3, bubbles))
