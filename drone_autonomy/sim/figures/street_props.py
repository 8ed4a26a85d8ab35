"""Things in a street that a detector takes for people. Each stands on z = 0 and faces +y."""

import math

from drone_autonomy.sim.fields import Rng, pick
from drone_autonomy.sim.figures.solids import Paint, Solid, ball, bar, block, rod, turn_x, turn_y
from drone_autonomy.sim.figures.wardrobe import any_colour, dark, fabric, pale, safety, vivid

_TYRE = Paint((0.08, 0.08, 0.08), creases=0.2)
_SIDEWAYS = turn_y(math.pi / 2)


def enamel(rng: Rng) -> Paint:
    return Paint(any_colour(rng), creases=0.25, gloss=rng.uniform(0, 0.5))


def bicycle(rng: Rng) -> list[Solid]:
    frame = enamel(rng)
    solids = [
        bar((0, -0.5, 0.33), (0, 0.4, 0.85), 0.03, frame),
        bar((0, 0, 0.3), (0, -0.2, 0.88), 0.03, frame),
        bar((0, 0.55, 0.33), (0, 0.38, 1.02), 0.028, frame),
        bar((-0.28, 0.38, 1.02), (0.28, 0.38, 1.02), 0.022, _TYRE),
        ball((0, -0.2, 0.9), (0.09, 0.15, 0.04), _TYRE),
    ]
    corners = [(0.33 * math.cos(k * 1.047), 0.33 + 0.33 * math.sin(k * 1.047)) for k in range(7)]
    for axle in (-0.52, 0.55):
        rim = [(0, axle + along, up) for along, up in corners]
        solids += [bar(rim[k], rim[k + 1], 0.027, _TYRE) for k in range(6)]
    return solids


def scooter(rng: Rng) -> list[Solid]:
    shell, seat = enamel(rng), Paint(dark(rng), gloss=0.25)
    solids = [rod((0, y, 0.25), (0.25, 0.25, 0.06), _TYRE, _SIDEWAYS) for y in (-0.58, 0.65)]
    solids += [
        ball((0, -0.38, 0.52), (0.2, 0.52, 0.22), shell),
        ball((0, -0.3, 0.74), (0.16, 0.42, 0.08), seat),
        block((0, 0.15, 0.27), (0.17, 0.3, 0.04), seat),
        ball((0, 0.52, 0.66), (0.22, 0.15, 0.38), shell, turn_x(0.3)),
        ball((0, 0.45, 1.02), (0.13, 0.1, 0.08), pick(rng, (shell, seat, Paint(pale(rng))))),
        bar((-0.33, 0.4, 1.03), (0.33, 0.4, 1.03), 0.025, _TYRE),
    ]
    if rng.random() < 0.4:
        solids.append(pick(rng, (ball, block))((0, -0.8, 0.92), (0.19, 0.18, 0.15), enamel(rng)))
    if rng.random() < 0.2:  # a quilt against the wind
        solids.append(ball((0, 0.5, 0.75), (0.35, 0.14, 0.42), fabric(rng, vivid(rng), 0.8)))
    return solids


def car(rng: Rng) -> list[Solid]:
    colour = pick(rng, (pale, dark, vivid), (0.5, 0.3, 0.2))(rng)
    shell, glass = Paint(colour, creases=0.12, gloss=0.3), Paint(dark(rng), creases=0.3, gloss=0.5)
    long, tall = rng.uniform(1.8, 2.4), rng.uniform(0.22, 0.4)
    cabin, back = long * rng.uniform(0.45, 0.65), -rng.uniform(0.15, 0.5)
    solids = [
        block((0, 0, 0.55), (0.86, long - 0.25, 0.3), shell),
        rod((0, back, 0.85), (2 * tall, cabin * 1.2, 0.76), glass, _SIDEWAYS),
        block((0, back, 0.82 + 2 * tall), (0.7, cabin * 0.62, 0.04), shell),
        block((0, back, 0.8 + tall), (0.78, 0.06, tall), shell),
    ]
    for end, lamp in ((1, (0.9, 0.9, 0.9)), (-1, (0.1, 0.1, 0.65))):
        solids.append(rod((0, end * (long - 0.3), 0.55), (0.86, 0.35, 0.29), shell))
        solids.append(rod((0, end * long * 0.6, 0.32), (0.32, 0.32, 0.89), _TYRE, _SIDEWAYS))
        solids += [
            ball((x, end * (long - 0.1), 0.72), (0.2, 0.12, 0.09), Paint(lamp)) for x in (-0.6, 0.6)
        ]
    return solids


def post(rng: Rng) -> list[Solid]:
    """Return a lamp post, a sign or a traffic light."""
    tall, radius = rng.uniform(1, 4.5), rng.uniform(0.03, 0.09)
    metal = Paint(pick(rng, (pale, dark, any_colour))(rng), creases=0.3)
    face = fabric(rng, any_colour(rng), 0.7)
    wide, high = rng.uniform(0.12, 0.42, 2).tolist()
    top = pick(
        rng,
        (
            ball((0, 0, tall), rng.uniform(0.1, 0.25), enamel(rng)),
            block((0, 0.05, tall - high), (wide, rng.uniform(0.02, 0.15), high), face),
            ball((0, 0.05, tall), (wide, 0.04, wide), face),
            bar((0, 0, tall), (0, 0.9, tall + 0.15), 0.07, metal),
        ),
    )
    foot = rod((0, 0, high), (radius * 1.9, radius * 1.9, high), pick(rng, (metal, enamel(rng))))
    return [rod((0, 0, tall / 2), (radius, radius, tall / 2), metal), top, foot]


def bollard(rng: Rng) -> list[Solid]:
    """Return a bollard, a hydrant or a traffic cone."""
    tall, radius = rng.uniform(0.25, 0.6), rng.uniform(0.05, 0.17)
    colour = pick(rng, (safety, any_colour))(rng)
    paint = Paint(
        colour, pick(rng, (pale, dark))(rng), (0, 0, rng.uniform(3, 9)), pick(rng, (0, 0.45))
    )
    if rng.random() < 0.35:
        return [
            ball((0, 0, 0.3), (0.12, 0.12, 0.42), paint),
            block((0, 0, 0), (0.2, 0.2, 0.04), paint),
        ]
    return [
        rod((0, 0, tall), (radius, radius, tall), paint),
        ball((0, 0, 2 * tall), radius * 1.1, paint),
    ]


def cabinet(rng: Rng) -> list[Solid]:
    """Return a bin, a barrel, a hoarding or a meter box."""
    wide, deep, tall = rng.uniform((0.16, 0.06, 0.25), (0.45, 0.35, 0.9)).tolist()
    form = pick(rng, (block, block, rod))
    sides = fabric(rng, any_colour(rng), 0.5)._replace(creases=0.4)
    lid = form((0, 0, 2 * tall), (wide * 1.05, deep * 1.05, 0.04), pick(rng, (sides, enamel(rng))))
    return [form((0, 0, tall), (wide, deep, tall), sides), lid]


def furniture(rng: Rng) -> list[Solid]:
    """Return a chair, a bench or a stall with goods on it."""
    paint, wide = enamel(rng), pick(rng, (0.23, 0.23, 0.8))
    solids = [block((0, 0, 0.45), (wide, 0.24, 0.03), paint)]
    solids += [block((x, 0, 0.22), (0.025, 0.22, 0.22), paint) for x in (-wide, wide)]
    if rng.random() < 0.65:
        return [*solids, block((0, -0.24, 0.72), (wide, 0.025, 0.2), paint)]
    return solids + [ball((x, 0, 0.58), 0.16, enamel(rng)) for x in rng.uniform(-wide, wide, 4)]


def parasol(rng: Rng) -> list[Solid]:
    reach = rng.uniform(0.7, 1.3)
    cloth = Paint(any_colour(rng), any_colour(rng), (5, 0, 0), pick(rng, (0, 0.5)), 0.4)
    return [ball((0, 0, 2.1), (reach, reach, 0.22), cloth), rod((0, 0, 1), (0.03, 0.03, 1), _TYRE)]


def fence(rng: Rng) -> list[Solid]:
    paint, tall, bays = enamel(rng), rng.uniform(0.35, 0.7), int(rng.integers(2, 7))
    radius = rng.uniform(0.03, 0.09)
    posts = [rod((0, 0.6 * k, tall), (radius, radius, tall), paint) for k in range(bays + 1)]
    return posts + [bar((0, 0, z), (0, 0.6 * bays, z), 0.025, paint) for z in (tall, 1.8 * tall)]
