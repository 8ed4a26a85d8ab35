"""Faults of the video's way from the sensor: its processing, its codec and its link."""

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
    log_uniform,
    pick,
    step,
    to_bytes,
)


def _blocks(values: Array, side_px: int, picture: Array) -> Array:
    """Enlarge one value a block to one a pixel."""
    return values.repeat(side_px, 0).repeat(side_px, 1)[: len(picture), : picture.shape[1]]


def macroblocks(picture: Array, severity: float, rng: Rng) -> Array:
    """Fill lost blocks from the wrong place, or with a wrong colour."""
    side_px = pick(rng, (8, 16, 16, 32))
    grid = len(picture) // side_px + 1, picture.shape[1] // side_px + 1
    lost = _blocks(1.0 * (rng.random(grid) < 0.03 + 0.92 * severity), side_px, picture)
    right, down = (_blocks(rng.normal(0, 40, grid), side_px, picture) for _ in range(2))
    tint = _blocks(grain(rng, grid, 3), side_px, picture) * rng.uniform(0, 60)
    return blend(picture, displace(picture, right, down) + tint, lost)


def smear(picture: Array, severity: float, rng: Rng) -> Array:
    """Repeat the last good row down each lost slice."""
    rows, slice_px = np.arange(len(picture)), int(log_uniform(rng, 16, 160))
    lost = (rows + rng.integers(slice_px)) % slice_px > slice_px * (0.97 - severity)
    return picture[np.maximum.accumulate(rows * ~lost)]


def interlacing(picture: Array, severity: float, rng: Rng) -> Array:
    """Weave fields that were taken at different moments."""
    field = np.arange(len(picture))[:, None] // pick(rng, (1, 1, 2, 4)) % 2 - 0.5
    return displace(picture, field * (1 + 50 * severity**1.5), field * severity * rng.normal(0, 8))


def posterizing(picture: Array, severity: float, rng: Rng) -> Array:
    """Keep few levels, with or without dither."""
    level = 10 + 230 * severity**1.6
    dither = grain(rng, picture.shape) * (0.35 * level * (rng.random() < 0.5))
    return np.asarray(np.round((picture + dither) / level) * level)


def wrong_colours(picture: Array, severity: float, rng: Rng) -> Array:
    """Mix the channels, and lay them out of register."""
    mixing = np.eye(3) + severity * rng.normal(0, 0.7, (3, 3))
    mixed = cv2.transform(picture - 110, mixing) + 110 + severity * rng.normal(0, 50, 3)
    shifts = rng.normal(0, 12 * severity * (rng.random() < 0.5), (3, 2)).round().astype(int)
    return np.dstack([np.roll(mixed[..., at], shifts[at], (0, 1)) for at in range(3)])


def wrong_tones(picture: Array, severity: float, rng: Rng) -> Array:
    """Fold or wrap the range of brightness, as a wrong bit depth does."""
    stretched = picture * (1.1 + 6 * severity**2) + severity * rng.uniform(0, 255)
    wrapped = stretched - 255 * np.floor(stretched / 255)
    return np.asarray(wrapped if rng.random() < 0.5 else 255 - abs(255 - 2 * wrapped))


def fixed_pattern(picture: Array, severity: float, rng: Rng) -> Array:
    """Give each column, or each row, its own offset, and kill some."""
    across = rng.random() < 0.6
    line = (1, picture.shape[1]) if across else (len(picture), 1)
    offsets = clouds(rng, line, log_uniform(rng, 1, 6), 2)[..., None] * (3 + 110 * severity**2)
    dead = rng.random((*line, 1)) < 0.5 * severity**2 * rng.random()
    return np.where(dead, np.float32(pick(rng, (0, 255))), picture + offsets)


def sharpening(picture: Array, severity: float, rng: Rng) -> Array:
    """Enhance edges until little else is left."""
    smooth = blur(picture, log_uniform(rng, 0.8, 4))
    flattened = severity * rng.random()
    edges = (picture - smooth) * (1.5 + 25 * severity**2)
    return np.asarray(smooth * (1 - flattened) + flattened * rng.uniform(0, 160) + edges)


def denoising(picture: Array, severity: float, rng: Rng) -> Array:
    """Wipe out what is small, and leave large edges sharp."""
    side_px = 3 + 2 * round(11 * severity**1.5)
    how = pick(rng, (cv2.MORPH_OPEN, cv2.MORPH_CLOSE, cv2.MORPH_ERODE, None, None))
    if how is None:
        return cv2.medianBlur(to_bytes(picture), side_px)
    return cv2.morphologyEx(to_bytes(picture), how, np.ones((side_px, side_px), np.uint8))


def overlay(picture: Array, severity: float, rng: Rng) -> Array:
    """Burn in lines of telemetry, some on panels."""
    height, width = picture.shape[:2]
    shown, size = to_bytes(picture), log_uniform(rng, 0.4, 1.4)
    ink = pick(rng, ((255, 255, 255), (60, 255, 60), (0, 220, 255)))
    panels = rng.random() < 0.4
    for _ in range(1 + int(severity**1.5 * height * width / (1500 * size**2))):
        left, top = rng.integers((-60, 0), (width, height + 10)).tolist()
        if panels:
            cv2.rectangle(shown, (left, top, int(150 * size), int(25 * size)), (25, 25, 25), -1)
        text = f"ALT {rng.uniform(0, 999):.1f}"
        cv2.putText(shown, text, (left, top + int(22 * size)), 0, size, ink, 1 + int(size))
    return shown


def ringing(picture: Array, severity: float, rng: Rng) -> Array:
    """Echo every edge along the line, as a bad cable does."""
    delay_px, kernel = int(rng.integers(3, 9)), np.zeros((1, 65), np.float32)
    echoes = kernel[0, 32::delay_px]
    echoes[:] = (-0.3 - 0.7 * severity) ** np.arange(len(echoes))
    echoes[0] += 1 - echoes.sum()
    hum = step(clouds(rng, picture.shape, 40, 1, 8), 0.5, 1) * (0.3 * severity)
    return blend(cv2.filter2D(picture, -1, kernel), 128.0, hum)
