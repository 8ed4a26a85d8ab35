"""Roads, paving, paint, roofs and facades, seen from the air."""

import math
import string
from collections.abc import Sequence

import cv2
import numpy as np

from drone_autonomy.sim.fields import Array, Rng, blur, clouds, grain, log_uniform, pick, three
from drone_autonomy.sim.figures.solids import Colour, turn_z
from drone_autonomy.sim.figures.wardrobe import any_colour, dark, hsv, pale
from drone_autonomy.sim.ground.terrain import BUILT, Backdrop

_SUBPIXEL_BITS = 3
_COURT_HUES = (0.02, 0.05, 0.38, 0.58)
_WHITE, _YELLOW = (0.88, 0.9, 0.9), (0.25, 0.72, 0.85)


class _Plane:
    """A flat surface in the picture, painted in metres. `axes` are its x and y in pixels."""

    def __init__(self, canvas: Array, origin_px: Array, axes: Array) -> None:
        self.canvas, self.origin_px, self.axes = canvas, origin_px, axes

    def polygon(self, corners_m: Sequence[Sequence[float]] | Array, colour: Colour) -> None:
        corners = (np.asarray(corners_m) @ self.axes + self.origin_px) * 2**_SUBPIXEL_BITS
        ink = (*(255 * channel for channel in colour), 255)
        cv2.fillConvexPoly(self.canvas, corners.astype(np.int32), ink, cv2.LINE_AA, _SUBPIXEL_BITS)

    def patch(self, x: float, y: float, wide: float, long: float, colour: Colour) -> None:
        self.polygon(((x, y), (x + wide, y), (x + wide, y + long), (x, y + long)), colour)

    def disc(self, x: float, y: float, radius: float, colour: Colour) -> None:
        angles = np.arange(10) * math.pi / 5
        self.polygon(np.column_stack([np.cos(angles), np.sin(angles)]) * radius + (x, y), colour)

    def write(self, rng: Rng, x: float, y: float, tall: float, colour: Colour) -> None:
        text = "".join(
            pick(rng, string.ascii_letters + "#&%@48") for _ in range(rng.integers(1, 7))
        )
        left, top = (np.array([x, y]) @ self.axes + self.origin_px).astype(int).tolist()
        size = max(tall * float(np.linalg.norm(self.axes[0])) / 25, 0.3)
        ink = (*(255 * channel for channel in colour), 255)
        cv2.putText(self.canvas, text, (left, top), 0, size, ink, 1 + int(size * 1.5), cv2.LINE_AA)


def _stone(rng: Rng) -> Colour:
    hue = pick(rng, (0.02, 0.08, 0.11, 0.6)) + rng.normal(0, 0.015)
    return hsv(hue, 0.45 * rng.random() ** 2.5, rng.uniform(0.35, 0.85))


def _shaded(colour: Colour, gain: float) -> Colour:
    return min(colour[0] * gain, 1), min(colour[1] * gain, 1), min(colour[2] * gain, 1)


def build_on(rng: Rng, ground: Backdrop, px_per_m: float, pitch_rad: float) -> Backdrop:
    """Lay a piece of town over the ground, whose own texture shows through as wear."""
    side = len(ground.picture)
    canvas = np.zeros((side, side, 4), np.uint8)
    px_per_m = min(px_per_m, 45)
    heading = (
        rng.uniform(0, math.pi)
        if rng.random() < 0.6
        else rng.normal(0, 0.1) + pick(rng, (0, math.pi / 2))
    )
    cos, sin = math.cos(heading), math.sin(heading)
    axes = np.array([(cos, sin), (-sin, cos)]) * (1, max(math.sin(pitch_rad), 0.35)) * px_per_m
    plane = _Plane(canvas, rng.uniform(0.3, 0.7, 2) * side, axes)
    reach_m = 1.1 * side / px_per_m
    for _ in range(rng.integers(1, 4)):
        _paving(rng, plane, reach_m)
    if rng.random() < 0.7:
        _road(rng, plane, reach_m)
    _marks(rng, plane, reach_m / 2)
    for _ in range(pick(rng, (0, 0, 1, 1, 2))):
        foot_px = rng.uniform((-0.2, 0.05), (0.9, 0.55)) * side
        _building(rng, _Plane(canvas, foot_px, axes), px_per_m * max(math.cos(pitch_rad), 0.2))
    for _ in range(pick(rng, (0, 0, 1, 2, 3))):
        _jumble(rng, _Plane(canvas, rng.uniform(0, side, 2), np.eye(2) * px_per_m))

    paint = cv2.cvtColor(canvas, cv2.COLOR_BGRA2BGR).astype(np.float32) * (1 / 255)
    grey = cv2.cvtColor(ground.picture, cv2.COLOR_BGR2GRAY)
    wear = (grey - blur(grey, 8)) * rng.uniform(0, 0.6) + grain(rng, grey.shape)[..., 0] * 0.015
    wear += clouds(rng, grey.shape, px_per_m * 3, 5) * rng.uniform(0.015, 0.09)
    opacity = canvas[..., 3].astype(np.float32) * (1 / 255)
    picture = ground.picture * three(1 - opacity) + paint * three(1 + wear)
    return Backdrop(picture, np.where(opacity > 0.5, np.uint8(BUILT), ground.terrain))


def _paving(rng: Rng, plane: _Plane, reach_m: float) -> None:
    wide, long = rng.uniform(0.3, 1.6, 2) * reach_m
    x, y = rng.normal(0, reach_m / 4, 2) - (wide / 2, long / 2)
    colour = _stone(rng) if rng.random() < 0.88 else hsv(pick(rng, _COURT_HUES), 0.45, 0.6)
    plane.patch(x - 0.2, y - 0.2, wide + 0.4, long + 0.4, _stone(rng))
    plane.patch(x, y, wide, long, colour)
    if rng.random() < 0.35:
        return
    tile_m = max(log_uniform(rng, 0.4, 4), reach_m / 35)
    joint, joint_m = _shaded(colour, rng.uniform(0.7, 1.25)), tile_m * log_uniform(rng, 0.01, 0.2)
    for along in np.arange(0, wide, tile_m):
        plane.patch(x + along, y, joint_m, long, joint)
    for along in np.arange(0, long * (rng.random() < 0.8), tile_m):
        plane.patch(x, y + along, wide, joint_m, joint)
    for column, row in rng.random((pick(rng, (0, 30)), 2)) * (wide, long) // tile_m * tile_m:
        plane.patch(x + column, y + row, tile_m, tile_m, _shaded(colour, rng.uniform(0.75, 1.2)))


def _road(rng: Rng, plane: _Plane, reach_m: float) -> None:
    lanes = int(rng.integers(1, 5))
    wide, left = 3.3 * lanes, rng.normal(-1.6 * lanes, reach_m / 8)
    plane.patch(left - 0.3, -2 * reach_m, wide + 0.6, 4 * reach_m, pale(rng))
    if rng.random() < 0.3:  # a chequered kerb
        for y in np.arange(-reach_m, reach_m, 1.6):
            plane.patch(left - 0.3, y, wide + 0.6, 0.8, (0.12, 0.12, 0.12))
    asphalt = hsv(pick(rng, (0.6, 0.1)), rng.uniform(0, 0.13), rng.uniform(0.22, 0.62))
    plane.patch(left, -2 * reach_m, wide, 4 * reach_m, asphalt)
    ink = _shaded(pick(rng, (_WHITE, _WHITE, _YELLOW)), rng.uniform(0.75, 1.1))
    dash_m = rng.uniform(0.8, 3)
    for lane in range(lanes):
        x = left + 3.3 * lane
        for y in np.arange(-reach_m, reach_m, dash_m * 2.2 if lane else 1e3):
            plane.patch(x + 0.1, y, 0.14, dash_m if lane else 2 * reach_m, ink)
        if rng.random() < 0.4:
            y = rng.normal(0, reach_m / 4)
            plane.patch(x + 1.6, y, 0.18, 1.6, ink)
            plane.polygon(((x + 1.35, y), (x + 2.03, y), (x + 1.69, y - 1)), ink)
    if rng.random() < 0.4:
        y, long = rng.normal(0, reach_m / 5), rng.uniform(2, 5)
        for x in np.arange(left + 0.3, left + wide - 0.4, 0.95):
            plane.patch(x, y, 0.45, long, _WHITE)


def _marks(rng: Rng, plane: _Plane, reach_m: float) -> None:
    """Scatter drain covers, repairs, stains and lettering."""
    for x, y in rng.uniform(-reach_m, reach_m, (rng.integers(2, 16), 2)):
        colour, choice = pick(rng, (_stone, _stone, dark, any_colour))(rng), rng.random()
        if choice < 0.35:
            plane.disc(x, y, rng.uniform(0.15, 0.45), colour)
        elif choice < 0.88:
            plane.patch(x, y, log_uniform(rng, 0.1, 1.5), log_uniform(rng, 0.2, 2), colour)
        else:
            plane.write(rng, x, y, rng.uniform(0.5, 1.5), pick(rng, (_WHITE, _YELLOW)))


def _jumble(rng: Rng, plane: _Plane) -> None:
    """Heap up the small bright and dark shapes of a market, a shop front or a cycle park."""
    spread = turn_z(rng.uniform(0, math.pi))[:2, :2] * rng.uniform(0.5, (4, 1.2))
    for x, y in rng.standard_normal((rng.integers(15, 70), 2)) @ spread.T:
        colour = pick(rng, (dark, any_colour, any_colour, _stone))(rng)
        wide, tall = log_uniform(rng, 0.08, 0.9), log_uniform(rng, 0.1, 0.9)
        plane.patch(x + 0.05, y + 0.1, wide, tall, _shaded(colour, 0.35))
        if rng.random() < 0.5:
            plane.patch(x, y, wide, tall, colour)
        else:
            plane.polygon(rng.normal((x, y), (wide / 2, tall / 2), (3, 2)), colour)


def _building(rng: Rng, ground: _Plane, up_px_per_m: float) -> None:
    along, back = sorted(ground.axes, key=lambda axis: -abs(axis[0]))
    along, back = along * np.sign(along[0]), back * (-1 if back[1] > 0 else 1)
    wide, deep, storeys = rng.uniform(5, 20), rng.uniform(4, 12), int(rng.integers(1, 5))
    up, colour = np.array([0, -up_px_per_m]), pick(rng, (_stone, pale))(rng)
    corner = ground.origin_px + along * wide * (back[0] > 0)
    _wall(
        rng,
        _Plane(ground.canvas, corner, np.array([back, up])),
        deep,
        storeys,
        _shaded(colour, 0.7),
    )
    _wall(
        rng, _Plane(ground.canvas, ground.origin_px, np.array([along, up])), wide, storeys, colour
    )
    roof = _Plane(ground.canvas, ground.origin_px + up * 3 * storeys, np.array([along, back]))
    tiles = pick(rng, (_stone, _stone, any_colour))(rng)
    roof.patch(-0.2, -0.2, wide + 0.4, deep + 0.4, pale(rng))
    roof.patch(0, 0, wide, deep, tiles)
    for x in np.arange(0, wide * (rng.random() < 0.5), rng.uniform(0.4, 1.2)):
        roof.patch(x, 0, 0.08, deep, _shaded(tiles, 0.75))
    for x, y in rng.random((rng.integers(8), 2)) * (wide - 1, deep - 1):
        size = rng.uniform(0.3, 1.3, 2)
        roof.patch(x + 0.15, y - 0.2, size[0], size[1], _shaded(tiles, 0.45))
        roof.patch(x, y, size[0], size[1], any_colour(rng))


def _wall(rng: Rng, wall: _Plane, wide: float, storeys: int, colour: Colour) -> None:
    wall.patch(0, 0, wide, 3 * storeys, colour)
    pane_m, tall_m, glass = rng.uniform(0.4, 1.5), rng.uniform(1, 1.9), dark(rng)
    bays = np.arange(0.4, wide - pane_m, pane_m + rng.uniform(0.4, 1.6))
    for floor in range(0, 3 * storeys, 3):
        wall.patch(0, floor + 2.85, wide, 0.15, _shaded(colour, 0.7))
        for x in bays:
            wall.patch(x, floor + 0.7, pane_m, tall_m, _shaded(glass, rng.uniform(0.6, 2.2)))
            if rng.random() < 0.3:  # a curtain, washing or an air conditioner
                wall.patch(
                    x, floor + rng.uniform(0, 1.2), rng.uniform(0.3, 0.7), 0.7, any_colour(rng)
                )
    for x in rng.uniform(0, wide - 2.5, rng.integers(4)):
        wall.patch(x, 2.2, 2.5, 1, any_colour(rng))
        wall.write(rng, x + 0.1, 2.4, 0.6, any_colour(rng))
