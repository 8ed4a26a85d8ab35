"""Balls, rods and blocks, in metres: x right, y forward, z up."""

import math
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple, TypeAlias

import numpy as np

from drone_autonomy.sim.fields import Array

Colour: TypeAlias = tuple[float, float, float]
"""Blue, green and red in [0, 1]."""
Vector: TypeAlias = Sequence[float] | Array

LEVEL = np.eye(3)


class Form(IntEnum):
    """The unit shape that a solid is a stretched copy of. A rod lies along its z axis."""

    BALL = 0
    ROD = 1
    BLOCK = 2


class Paint(NamedTuple):
    """A colour, with stripes or blotches of a second one."""

    colour: Colour
    accent: Colour = (0, 0, 0)
    stripes: tuple[float, float, float] = (0, 0, 0)  # radians a half-axis; zero gives blotches
    accent_share: float = 0.0
    creases: float = 1.0
    gloss: float = 0.0


class Solid(NamedTuple):
    """One shape; the columns of `axes` are its half-axes."""

    form: Form
    centre: Array
    axes: Array
    paint: Paint
    boxed: bool = True  # a rider's box leaves the bicycle out


def turn_x(angle_rad: float) -> Array:
    cos, sin = math.cos(angle_rad), math.sin(angle_rad)
    return np.array(((1, 0, 0), (0, cos, -sin), (0, sin, cos)))


def turn_y(angle_rad: float) -> Array:
    cos, sin = math.cos(angle_rad), math.sin(angle_rad)
    return np.array(((cos, 0, sin), (0, 1, 0), (-sin, 0, cos)))


def turn_z(angle_rad: float) -> Array:
    cos, sin = math.cos(angle_rad), math.sin(angle_rad)
    return np.array(((cos, -sin, 0), (sin, cos, 0), (0, 0, 1)))


def ball(centre: Vector, radii: Vector | float, paint: Paint, frame: Array = LEVEL) -> Solid:
    return Solid(Form.BALL, np.asarray(centre), frame * radii, paint)


def rod(centre: Vector, radii: Vector, paint: Paint, frame: Array = LEVEL) -> Solid:
    return Solid(Form.ROD, np.asarray(centre), frame * radii, paint)


def block(centre: Vector, radii: Vector, paint: Paint, frame: Array = LEVEL) -> Solid:
    return Solid(Form.BLOCK, np.asarray(centre), frame * radii, paint)


def bar(start: Vector, end: Vector, radius_m: float, paint: Paint) -> Solid:
    x, y, z = np.subtract(end, start).tolist()
    frame = turn_z(math.atan2(y, x)) @ turn_y(math.atan2(math.hypot(x, y), z))
    return rod(np.add(start, end) / 2, (radius_m, radius_m, math.hypot(x, y, z) / 2), paint, frame)


def moved(solids: Sequence[Solid], frame: Array = LEVEL, shift: Vector = (0, 0, 0)) -> list[Solid]:
    """Turn or scale solids about the origin, then shift them."""
    centres = np.array([solid.centre for solid in solids]) @ frame.T + shift
    axes = frame @ np.array([solid.axes for solid in solids])
    return [
        Solid(solid.form, centre, half_axes, solid.paint, solid.boxed)
        for solid, centre, half_axes in zip(solids, centres, axes, strict=True)
    ]


def grounded(solids: Sequence[Solid]) -> list[Solid]:
    """Lift or lower solids until the lowest touches the ground."""
    lowest = min(solid.centre[2] - math.hypot(*solid.axes[2]) for solid in solids)
    return moved(solids, shift=(0, 0, -lowest))
