"""Choose the people and things in a scene, and where each one is."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np

from drone_autonomy.sim.fields import Array, Rng, log_uniform, pick
from drone_autonomy.sim.figures import poses, street_props, wild_props
from drone_autonomy.sim.figures.bodies import afloat, body
from drone_autonomy.sim.figures.solids import Solid, grounded, moved, turn_z
from drone_autonomy.sim.figures.sprites import Sprite
from drone_autonomy.sim.figures.wardrobe import Outfit, street_clothes, water_clothes
from drone_autonomy.sim.ground.backdrops import Viewport

Posture: TypeAlias = Literal["in_water", "lying", "upright"]
Props: TypeAlias = Mapping[Callable[[Rng], list[Solid]], float]
"""Makers of things, and how common each is."""

STREET_PROPS: Props = {
    street_props.scooter: 4,
    street_props.bicycle: 1.3,
    street_props.car: 2,
    street_props.post: 3,
    street_props.bollard: 2.5,
    street_props.cabinet: 2.5,
    street_props.furniture: 1.3,
    street_props.parasol: 0.5,
    street_props.fence: 0.7,
    wild_props.shrub: 2.5,
    wild_props.litter: 2,
    wild_props.tangle: 0.7,
}
WILD_PROPS: Props = {
    wild_props.rocks: 4,
    wild_props.log: 3,
    wild_props.shrub: 3,
    wild_props.litter: 2.5,
    wild_props.tangle: 2,
    wild_props.animal: 1,
    street_props.post: 1,
    street_props.bollard: 1,
    street_props.cabinet: 1,
    street_props.car: 0.4,
}
WATER_PROPS: Props = {
    wild_props.buoy: 3,
    wild_props.boat: 2,
    wild_props.log: 2,
    wild_props.bird: 1.5,
    wild_props.tangle: 1.2,
    wild_props.rocks: 1,
    wild_props.litter: 0.7,
    wild_props.life_ring: 0.4,
}


@dataclass(frozen=True)
class Actor:
    """A person, ready to draw at the origin."""

    solids: list[Solid]
    outfit: Outfit
    posture: Posture


def swimmer(rng: Rng, heading_rad: float) -> Actor:
    outfit = water_clothes(rng)
    doing = pick(rng, (poses.treading_water, poses.swimming, poses.floating), (0.42, 0.3, 0.28))
    freeboard_m = rng.uniform(0.02, 0.14)
    if doing is poses.treading_water:
        wading = rng.random() < 0.12
        freeboard_m = rng.uniform(0.3, 0.7) if wading else rng.uniform(0.08, 0.28)
    freeboard_m += 0.07 * (outfit.life_jacket is not None)
    solids = afloat(body(outfit, doing(rng)), freeboard_m)
    return Actor(moved(solids, turn_z(heading_rad) * rng.uniform(0.9, 1.1)), outfit, "in_water")


def person_ashore(rng: Rng, heading_rad: float, *, urban: bool) -> Actor:
    doing = pick(
        rng,
        (poses.walking, poses.riding, poses.sitting, poses.crouching, poses.bending, poses.lying),
        (72, 14, 8, 2, 2, 2) if urban else (54, 2, 11, 5, 4, 24),
    )
    outfit = street_clothes(rng)
    if doing is not poses.walking:
        outfit = replace(outfit, umbrella=None, bag=None)
    solids = body(outfit, doing(rng))
    if doing is poses.riding:
        mount = pick(rng, (street_props.scooter, street_props.scooter, street_props.bicycle))(rng)
        solids = moved(solids, shift=(0, -0.2, 0.93)) + [s._replace(boxed=False) for s in mount]
    stature = rng.uniform(0.62, 0.85) if rng.random() < 0.06 else rng.uniform(0.9, 1.08)
    solids = moved(grounded(solids), turn_z(heading_rad) * stature)
    return Actor(solids, outfit, "lying" if doing is poses.lying else "upright")


def prop(rng: Rng, props: Props) -> list[Solid]:
    make = pick(rng, list(props), list(props.values()))
    return moved(make(rng), turn_z(rng.uniform(0, 2 * math.pi)) * rng.uniform(0.85, 1.15))


def gatherings(
    rng: Rng, view: Viewport, count: int, sociable: float
) -> Iterator[tuple[Array, float]]:
    """Yield places and headings; with chance `sociable`, each is beside the one before."""
    at_px, heading = np.zeros(2), 0.0
    for index in range(count):
        if index and rng.random() < sociable:
            bearing = heading + rng.normal(0, 0.6)
            gap_px = log_uniform(rng, 0.55, 2) * view.px_per_m
            at_px = at_px + np.array([math.cos(bearing), -math.sin(bearing) * view.squash]) * gap_px
            facing = heading + rng.normal(0, pick(rng, (0.15, 0.15, 2)))
        else:
            half_height_px = 0.7 * view.px_per_m * math.cos(view.pitch_rad)
            at_px = rng.uniform((0, half_height_px), (view.side, view.side + half_height_px))
            facing = heading = rng.uniform(0, 2 * math.pi)
        yield at_px.astype(int), facing


def copies(rng: Rng, view: Viewport, first_px: Array, sprite: Sprite) -> list[Array]:
    """Return more places for a thing: in a row, as in a cycle rack, or here and there."""
    if rng.random() < 0.7:
        return list(rng.integers(view.side, size=(pick(rng, (0, 0, 1, 2)), 2)))
    bearing = rng.uniform(0, math.pi)
    gap_px = min(sprite.body.pixels.shape[:2]) * log_uniform(rng, 0.6, 3)
    stride = np.array([math.cos(bearing), math.sin(bearing) * view.squash]) * gap_px
    places = np.arange(1, rng.integers(2, 7))
    return list((first_px + np.outer(rng.normal(places, 0.08), stride)).astype(int))
