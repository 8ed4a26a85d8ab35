"""The river that simulated flights search: its shape, its ground, and what is in and beside it.

It runs east for ever: each reach is the mirror image of the one before.
"""

import math
from dataclasses import replace
from functools import cache

import cv2
import numpy as np

from drone_autonomy.core.types.frames import Image
from drone_autonomy.sim.fields import Array, Rng, blend, clouds, flat, pick, step, three, to_bytes
from drone_autonomy.sim.figures import poses, wild_props
from drone_autonomy.sim.figures.bodies import afloat, body
from drone_autonomy.sim.figures.solids import Paint, Solid, grounded, moved, turn_z
from drone_autonomy.sim.figures.wardrobe import Outfit, safety, street_clothes, vivid
from drone_autonomy.sim.ground import land
from drone_autonomy.sim.ground.water import wave_slopes
from drone_autonomy.sim.scenario import ScenarioFigure

REACH_M = 72.0
"""The side of the textures, which cover east from 0 to this, and north evenly about 0."""
TEXTURE_PX = 1728
PX_PER_M = TEXTURE_PX / REACH_M
CURRENT_MPS = 0.5
WATER_COLOUR = np.array([0.36, 0.42, 0.3], np.float32)
SUN = np.array([-0.35, -0.45, 0.82])


def shores_m(east_m: Array) -> tuple[Array, Array]:
    """Return how far north the south and the north waterlines lie."""
    phase = east_m * (math.pi / REACH_M)
    middle = 1.5 * np.cos(phase)
    return (
        middle - 11 + 0.9 * np.cos(4 * phase) + 0.3 * np.cos(13 * phase),
        middle + 11 + 0.8 * np.cos(3 * phase) + 0.3 * np.cos(17 * phase),
    )


def is_afloat(east_m: float, north_m: float) -> bool:
    south, north = shores_m(np.asarray(east_m))
    return bool(south < north_m < north)


@cache
def land_texture() -> Image:
    """Return one reach of the banks as BGRA, north up, clear where the water is."""
    rng, shape = np.random.default_rng(3), (TEXTURE_PX, TEXTURE_PX)
    metres = (np.arange(TEXTURE_PX, dtype=np.float32) + 0.5) / PX_PER_M
    south, north = shores_m(metres)
    north_m = REACH_M / 2 - metres[:, None]
    inland_m = np.maximum(south - north_m, north_m - north)
    ragged_m = inland_m + 0.6 * clouds(rng, shape, 3 * PX_PER_M, 5)
    pebbles = land.shingle(np.random.default_rng(6), shape, PX_PER_M)
    picture = pebbles * three(0.65 + 0.35 * step(inland_m, 0.1, 0.6))
    picture = blend(picture, land.meadow(rng, shape, PX_PER_M), step(ragged_m, 2.2, 0.5))
    picture = blend(
        picture, land.canopy(rng, shape, PX_PER_M), step(ragged_m * 3 - inland_m * 2, 11, 0.4)
    )
    opacity = step(inland_m, -1.2, 1.2) ** 2  # the bed shows through the shallows
    return np.dstack([to_bytes(picture, 255), to_bytes(opacity, 255)])


@cache
def water_texture() -> Image:
    """Return one reach of water. It tiles."""
    rng, side = np.random.default_rng(1), TEXTURE_PX // 2
    slope, _ = wave_slopes(rng, side, 2.5 * PX_PER_M)
    picture = flat(slope.shape, WATER_COLOUR) * three(1 + 0.045 * slope)
    picture = blend(picture, np.array([0.85, 0.78, 0.7]), step(slope, 0.4, 3) * 0.22)
    return np.asarray(cv2.repeat(to_bytes(picture, 255), 2, 2), np.uint8)


def scenery(reach: int) -> list[tuple[list[Solid], tuple[float, float]]]:
    """Return the rocks and shrubs along one reach, each with its place."""
    rng = np.random.default_rng(reach % 2**32)
    things = []
    for east_m in rng.uniform(reach, reach + 1, 14) * REACH_M:
        side, make = pick(rng, (-1, 1)), pick(rng, (wild_props.rocks, wild_props.shrub))
        inland_m = rng.uniform(0.5, 2) if make is wild_props.rocks else rng.uniform(3, 7)
        north_m = float(shores_m(east_m)[side > 0]) + side * inland_m
        things.append((make(rng), (float(east_m), north_m)))
    return things


def place_of(figure: ScenarioFigure, time_s: float) -> tuple[float, float]:
    return figure.at_m[0] + figure.drift_mps * time_s, figure.at_m[1]


def solids_of(figure: ScenarioFigure) -> list[Solid]:
    """Build a figure round the origin. What is below z = 0 is under water."""
    rng = np.random.default_rng(figure.look)
    heading = turn_z(rng.uniform(0, 2 * math.pi))
    outfit = _bright_clothes(rng)
    match figure.kind:
        case "swimmer":
            solids = afloat(body(outfit, replace(poses.floating(rng), topple=1.42)), 0.1)
        case "life_jacket":
            outfit = replace(outfit, life_jacket=Paint(safety(rng)))
            solids = afloat(body(outfit, replace(poses.floating(rng), topple=1.35)), 0.18)
        case "standing":
            solids = grounded(body(outfit, poses.walking(rng)))
        case "lying":
            solids = grounded(body(outfit, poses.lying(rng)))
        case "clothes":
            dummy = afloat(body(outfit, poses.floating(rng)), 0.03)
            solids = [s for s in dummy if s.paint is outfit.top] + wild_props.tangle(rng)
        case "overalls":
            cloth = Paint(safety(rng))
            empty = Outfit(0, cloth, cloth, cloth, cloth, cloth, cloth, cloth, cloth)
            solids = afloat(body(empty, replace(poses.floating(rng), topple=1.42)), 0.1)[3:]
        case "log":
            solids = wild_props.log(rng)
        case "buoy":
            solids = wild_props.buoy(rng)
    return moved(solids, heading)


def _bright_clothes(rng: Rng) -> Outfit:
    top, worn = Paint(vivid(rng)), street_clothes(rng)
    bare_headed = replace(worn, hat=None, umbrella=None, bag=None, backpack=None, skirt=None)
    return replace(bare_headed, top=top, sleeve=top, forearm=worn.skin)
