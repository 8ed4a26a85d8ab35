"""Things in the line of sight, and light that reaches the sensor by a wrong path."""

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
    displace,
    grain,
    log_uniform,
    pick,
    step,
    three,
    to_bytes,
)


def _waves(rng: Rng, shape: Shape, period_px: float, angle_rad: float) -> Array:
    rows, columns = np.indices(shape[:2], dtype=np.float32, sparse=True)
    along = columns * math.cos(angle_rad) + rows * math.sin(angle_rad)
    return np.asarray(np.sin(along * (math.tau / period_px) + rng.uniform(0, math.tau)))


def _paint(rng: Rng) -> Array:
    return np.asarray(rng.uniform(10, 240) + rng.normal(0, 25, 3))


def mesh(picture: Array, severity: float, rng: Rng) -> Array:
    """Look through a net, or a propeller guard."""
    period_px, angle = log_uniform(rng, 5, 45), rng.uniform(0, math.pi)
    wires = np.maximum(*(_waves(rng, picture.shape, period_px, angle + t) for t in (0, 1.5)))
    cover = blur(step(wires, 0.95 - 1.5 * severity, 0.1), rng.uniform(0.4, 1.5))
    return blend(picture, _paint(rng), cover)


def debris(picture: Array, severity: float, rng: Rng) -> Array:
    """Fill the air with leaves or insects, each in focus."""
    height, width = picture.shape[:2]
    shown, size_px, colour = to_bytes(picture), log_uniform(rng, 3, 30), _paint(rng)
    variety = rng.uniform(5, 70)
    count = 1 + int((0.02 + 1.6 * severity**2) * height * width / (2 * size_px**2))
    spots = rng.uniform(0, (width, height), (count, 1, 2))
    outlines = (spots + rng.normal(0, size_px, (count, 4, 2))).astype(np.int32)
    colours = (colour + rng.normal(0, variety, (count, 3))).tolist()
    for outline, own in zip(outlines, colours, strict=True):
        cv2.fillConvexPoly(shown, outline, own)
    return shown


def cracks(picture: Array, severity: float, rng: Rng) -> Array:
    """Crack, scratch or cobweb the glass."""
    height, width = picture.shape[:2]
    count, stride_px = 1 + int(severity**1.6 * height * width / 350), log_uniform(rng, 8, 60)
    walks = rng.normal(0, stride_px, (count, 5, 2)).cumsum(1) * (30 / stride_px) ** 0.5
    lines = (walks + rng.uniform(0, (width, height), (count, 1, 2))).astype(np.int32)
    marks = np.zeros((height, width), np.uint8)
    cv2.polylines(marks, list(lines), isClosed=False, color=255)
    return blend(picture, _paint(rng), blur(marks * np.float32(1 / 255), rng.uniform(0.4, 1.2)))


def shimmer(picture: Array, severity: float, rng: Rng) -> Array:
    """Bend the light through hot air, or through rough glass."""
    cell_px = log_uniform(rng, 1, 16)
    right, down = (clouds(rng, picture.shape, cell_px, 2) for _ in range(2))
    reach_px = 0.4 + 12 * severity**1.6
    return displace(picture, right * reach_px, down * reach_px)


def reflection(picture: Array, severity: float, rng: Rng) -> Array:
    """Lay shifted or mirrored copies over the picture, as a dome or a double exposure does."""
    copies = [
        np.roll(cv2.flip(picture, -1) if mirrored else picture, shift.astype(int), (0, 1))
        for mirrored in [rng.random() < 0.5]
        for shift in rng.normal(0, 25, (int(rng.integers(1, 5)), 2))
    ]
    share = 0.1 + 0.8 * severity
    return np.asarray(picture * (1 - share) + sum(copies) * (share / len(copies)))


def spin(picture: Array, severity: float, rng: Rng) -> Array:
    """Yaw or zoom during the exposure."""
    height, width = picture.shape[:2]
    turn, smeared = rng.uniform(0, math.tau), to_bytes(picture)
    for halving in range(4):
        amount = (0.005 + 0.12 * severity**1.5) / 2**halving * (-1) ** halving
        warp = cv2.getRotationMatrix2D(
            (width / 2, height / 2), 57 * amount * math.cos(turn), 1 + amount * math.sin(turn)
        )
        moved = cv2.warpAffine(smeared, warp, (width, height), borderMode=cv2.BORDER_REFLECT)
        smeared = np.asarray(cv2.addWeighted(smeared, 0.5, moved, 0.5, 0), np.uint8)
    return smeared


def banding(picture: Array, severity: float, rng: Rng) -> Array:
    """Cut the light with a propeller or a flickering lamp, under a rolling shutter."""
    waves = _waves(rng, picture.shape, log_uniform(rng, 4, 90), rng.normal(math.pi / 2, 0.5))
    shade = step(waves, 0.5 - 1.4 * severity, rng.uniform(0.1, 1)) * min(1, 0.2 + severity)
    return blend(picture, float(pick(rng, (0, 0, 255))), shade)


def searchlight(picture: Array, severity: float, rng: Rng) -> Array:
    """Burn out some of the ground and leave the rest dark."""
    field = clouds(rng, picture.shape, log_uniform(rng, 12, 300), 2)
    return np.asarray(picture * three(np.exp((field - 0.8).clip(-2, 1) * (0.1 + 2.5 * severity))))


def dust(picture: Array, severity: float, rng: Rng) -> Array:
    """Raise a gritty brown cloud with the downwash."""
    swirl = clouds(rng, picture.shape, 25, 4, 4)
    grit = three(blur(grain(rng, picture.shape)[..., 0], 0.8) * 45 + swirl * 14)
    depth = (0.1 + 2.8 * severity**1.5) * np.exp(0.4 * swirl)
    return blend(picture, grit + np.array([105, 145, 175], np.float32), 1 - np.exp(-depth))


def grass(picture: Array, severity: float, rng: Rng) -> Array:
    """Catch blades of grass on the gimbal, just out of focus."""
    blades = clouds(rng, picture.shape, 260, 3, rng.uniform(0.02, 0.06))
    colour = three(1 + 0.3 * clouds(rng, picture.shape, 200, 2, 0.03)) * np.array(
        [45, 120, 80], np.float32
    )
    return blend(picture, colour, step(blades, 1.4 - 2.6 * severity, 0.5))


def facets(picture: Array, severity: float, rng: Rng) -> Array:
    """Look through beaded glass, in which each bead turns its piece of the picture round."""
    side_px = 3 + 26 * severity**1.3 * rng.uniform(0.8, 1.2)
    rows, columns = np.indices((len(picture), picture.shape[1]), dtype=np.float32, sparse=True)
    right, down = (side_px - 2 * (each % side_px) for each in (columns, rows))
    return displace(picture, right, down)


def mixture(picture: Array, severity: float, rng: Rng) -> Array:
    """Make up a fault with no name, from a random filter, warp, tone curve and texture."""
    strengths = severity * rng.dirichlet((0.35,) * 4) ** 0.5
    filtered, warped, toned, covered = strengths.tolist()
    for stage in rng.permutation(4).tolist():
        if strengths[stage] < 0.15 * severity:
            continue
        if stage == 0:
            taps = rng.normal(0, 1 + 14 * filtered, (5, 2)).astype(int)
            weights = rng.dirichlet((1,) * 5) + rng.normal(0, 0.6) * np.linspace(-1, 1, 5)
            copies = (np.roll(picture, tap, (0, 1)) for tap in taps)
            echo = sum(copy * weight for copy, weight in zip(copies, weights.tolist(), strict=True))
            picture = picture + (echo - picture) * min(1, 2 * filtered)
        elif stage == 1:
            picture = displace(picture, *(_texture(rng, picture) * 12 * warped for _ in "xy"))
        elif stage == 2:
            knots = np.linspace(0, 255, int(rng.integers(2, 9)))
            bent = knots + toned * (rng.uniform(0, 255, (pick(rng, (1, 3)), len(knots))) - knots)
            table = np.dstack([np.interp(range(256), knots, bent[c % len(bent)]) for c in range(3)])
            picture = cv2.LUT(to_bytes(picture), table.astype(np.float32))
        else:
            paint = three(_texture(rng, picture) * rng.uniform(0, 70)) + np.float32(_paint(rng))
            cover = step(_texture(rng, picture), 1.3 - 3 * covered, log_uniform(rng, 0.05, 3))
            picture = blend(picture, paint, cover * rng.uniform(0.6, 1))
    return picture


def _texture(rng: Rng, picture: Array) -> Array:
    """Return a field of about unit spread: cloudy, streaked, ridged, stepped or striped."""
    cell_px, stretch = log_uniform(rng, 1.5, 90), log_uniform(rng, 0.3, 3) ** pick(rng, (0, 1, 2))
    field = clouds(rng, picture.shape, cell_px, int(rng.integers(1, 4)), max(stretch, 1 / cell_px))
    form = rng.integers(5)
    if form == 0:
        return np.asarray(1.3 - 1.6 * abs(field))
    if form == 1:
        return np.round(field)
    if form == 2:
        return 1.4 * _waves(rng, picture.shape, 2 + cell_px, rng.uniform(0, math.pi))
    return field
