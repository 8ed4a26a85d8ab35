"""Things in the country and on the water that a detector takes for people."""

import math

from drone_autonomy.sim.fields import Rng, log_uniform, pick
from drone_autonomy.sim.figures.solids import (
    Paint,
    Solid,
    ball,
    bar,
    block,
    rod,
    turn_x,
    turn_y,
    turn_z,
)
from drone_autonomy.sim.figures.street_props import enamel
from drone_autonomy.sim.figures.wardrobe import any_colour, dark, fabric, hsv, pale, safety


def _bark(rng: Rng) -> Paint:
    colour = hsv(rng.uniform(0.05, 0.12), rng.uniform(0.1, 0.55), rng.uniform(0.12, 0.7))
    return Paint(colour, dark(rng), accent_share=rng.uniform(0, 0.35), creases=2)


def _lumps(rng: Rng, count: int, spread_m: float, size_m: float, paint: Paint) -> list[Solid]:
    return [
        pick(rng, (ball, ball, block))(
            (rng.normal(0, spread_m), rng.normal(0, spread_m), size_m * rng.uniform(0, 0.7)),
            size_m * rng.uniform(0.35, 1, 3),
            paint,
            turn_z(rng.uniform(0, 3)) @ turn_x(rng.normal(0, 0.5)),
        )
        for _ in range(count)
    ]


def rocks(rng: Rng) -> list[Solid]:
    colour = hsv(rng.uniform(0.03, 0.15), rng.uniform(0, 0.3), rng.uniform(0.2, 0.92))
    size_m = log_uniform(rng, 0.15, 0.6)
    return _lumps(rng, int(rng.integers(1, 7)), size_m, size_m, Paint(colour, creases=2.2))


def log(rng: Rng) -> list[Solid]:
    paint, half_m, radius = _bark(rng), rng.uniform(0.4, 1.5), log_uniform(rng, 0.05, 0.22)
    solids = [bar((0, -half_m, radius / 2), (0, half_m, radius / 2), radius, paint)]
    for along in rng.uniform(-half_m, half_m, rng.integers(4)):
        tip = rng.normal(0, 0.4), along + rng.normal(0.2, 0.3), rng.uniform(0, 0.4)
        solids.append(bar((0, along, radius / 2), tip, radius * 0.4, paint))
    return solids


def shrub(rng: Rng) -> list[Solid]:
    """Return a bush, a potted plant or a young tree, whose trunk may be whitewashed."""
    hue, value = rng.uniform(0.12, 0.38), rng.uniform(0.15, 0.55)
    leaves = Paint(
        hsv(hue, rng.uniform(0.3, 0.7), value), hsv(hue, 0.5, value / 2), (0, 0, 0), 0.42, 2.5
    )
    trunk_m, crown_m = pick(rng, (0.1, 0.5, rng.uniform(0.8, 2))), rng.uniform(0.2, 0.55)
    stem = rng.uniform(0.12, 0.22) if trunk_m == 0.5 else 0.06
    paint = pick(rng, (_bark(rng), Paint(pale(rng))))
    centres = rng.normal((0, 0, trunk_m + crown_m * 0.7), crown_m * 0.45, (7, 3))
    crown = [ball(centre, crown_m * rng.uniform(0.4, 0.8, 3), leaves) for centre in centres]
    return [rod((0, 0, trunk_m / 2), (stem, stem, trunk_m / 2), paint), *crown]


def litter(rng: Rng) -> list[Solid]:
    """Return bags, crates or a tarpaulin, in the colours that clothes have."""
    size_m = log_uniform(rng, 0.12, 0.4)
    return [
        lump
        for _ in range(rng.integers(1, 4))
        for lump in _lumps(
            rng, int(rng.integers(1, 3)), size_m, size_m, fabric(rng, any_colour(rng))
        )
    ]


def tangle(rng: Rng) -> list[Solid]:
    """Return branches, weed or scrap."""
    paint = _bark(rng) if rng.random() < 0.6 else enamel(rng)
    ends = rng.normal((0, 0, 0.1), rng.uniform(0.1, (0.5, 0.5, 0.3)), (rng.integers(3, 9), 2, 3))
    return [bar(start, end, rng.uniform(0.015, 0.06), paint) for start, end in ends]


def animal(rng: Rng) -> list[Solid]:
    coat, size = pick(rng, (_bark(rng), Paint(pale(rng)), Paint(dark(rng)))), rng.uniform(0.4, 1.1)
    legs = [
        rod((x * size, y * size, 0.3 * size), (0.05 * size, 0.05 * size, 0.3 * size), coat)
        for x in (-0.13, 0.13)
        for y in (-0.42, 0.42)
    ]
    trunk = ball((0, 0, 0.75 * size), (0.25 * size, 0.65 * size, 0.26 * size), coat)
    return [
        *legs,
        trunk,
        ball((0, 0.75 * size, 0.9 * size), (0.1 * size, 0.24 * size, 0.12 * size), coat),
    ]


def bird(rng: Rng) -> list[Solid]:
    feathers = Paint(pick(rng, (pale, pale, dark))(rng))
    if rng.random() < 0.5:
        return [
            ball((0, 0, 0.04), (0.1, 0.24, 0.1), feathers),
            ball((0, 0.18, 0.2), 0.05, feathers),
        ]
    flap = rng.uniform(-0.5, 0.5)
    wings = [
        ball((s * 0.27, 0, 1), (0.3, 0.08, 0.015), feathers, turn_y(s * flap)) for s in (-1, 1)
    ]
    return [ball((0, 0, 1), (0.06, 0.2, 0.06), feathers), *wings]


def buoy(rng: Rng) -> list[Solid]:
    paint = Paint(pick(rng, (safety, safety, pale, any_colour))(rng), creases=0.15, gloss=0.4)
    radius, tall = rng.uniform(0.13, 0.45), rng.uniform(0.2, 0.7)
    solids = [
        pick(rng, (ball, ball, rod))((0, 0, radius / 3), (radius, radius, radius * 0.9), paint)
    ]
    if rng.random() < 0.4:
        solids.append(
            rod((0, 0, tall), (radius / 4, radius / 4, tall), pick(rng, (paint, enamel(rng))))
        )
    return solids


def boat(rng: Rng) -> list[Solid]:
    """Return an empty board, kayak, dinghy or motor boat."""
    hull = Paint(pick(rng, (pale, pale, any_colour, safety))(rng), creases=0.15, gloss=0.3)
    long = rng.uniform(1, 3)
    if rng.random() < 0.3:
        well = ball((0, 0, 0.1), (0.2, 0.4, 0.07), enamel(rng))
        return [ball((0, 0, 0.03), (0.33, long * 0.7, 0.12), hull), well]
    wide = long * rng.uniform(0.3, 0.42)
    deck = Paint(pick(rng, (pale, any_colour))(rng), creases=0.4)
    solids = [
        rod((0, 0, 0.15), (wide, long, 0.25), hull),
        block((0, -long / 2, 0.15), (wide * 0.97, long / 2, 0.25), hull),
        block((0, -long / 4, 0.2), (wide * 0.7, long * 0.65, 0.22), deck),
        ball((0, -long - 0.1, 0.5), (0.18, 0.3, 0.25), Paint(dark(rng), gloss=0.4)),
    ]
    for y in rng.uniform(-0.8, 0.5, rng.integers(1, 6)) * long:
        size = rng.uniform(0.1, (wide * 0.6, 0.35, 0.3))
        solids.append(block((rng.normal(0, wide / 4), y, 0.5), size, enamel(rng)))
    return solids


def life_ring(rng: Rng) -> list[Solid]:
    paint = Paint(pick(rng, (safety, dark))(rng), creases=0.2)
    rim = [
        (0.3 * math.cos(k * math.pi / 4), 0.3 * math.sin(k * math.pi / 4), 0.04) for k in range(9)
    ]
    return [bar(rim[k], rim[k + 1], 0.075, paint) for k in range(8)]
