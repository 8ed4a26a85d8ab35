"""Rendered search sites, each littered with copies of one thing that fools the detector."""

import math
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from drone_autonomy.core.types.frames import Image
from drone_autonomy.core.types.geometry import Box
from drone_autonomy.sim import casting
from drone_autonomy.sim.fields import Rng, log_uniform
from drone_autonomy.sim.figures.solids import Colour, Paint, moved, turn_z
from drone_autonomy.sim.ground import backdrops
from drone_autonomy.sim.ground.photos import Grounds
from drone_autonomy.sim.optics import Optics
from drone_autonomy.sim.staging import Compositor, Placed

SIDE_PX = 384
GRID_PX = 96

Clothes = tuple[Colour, Colour]
"""The blue, green and red of a top and of trousers."""


class Truth(NamedTuple):
    """One person in a picture."""

    box: Box
    clothes: Clothes


class Site:
    """One ground, light and camera. Each copy of its thing has its own heading, size and place."""

    def __init__(self, seed: int, grounds: Grounds) -> None:
        self._rng = rng = np.random.default_rng([7, seed])
        self.afloat = seed % 2 == 0
        self._view = backdrops.Viewport(SIDE_PX, log_uniform(rng, 14, 36), rng.uniform(0.6, 1.5))
        ground = backdrops.sea if self.afloat else backdrops.country
        self._backdrop = ground(rng, grounds, self._view)
        self._thing = casting.prop(rng, casting.WATER_PROPS if self.afloat else casting.WILD_PROPS)
        self.colour = max(
            self._thing, key=lambda solid: abs(np.linalg.det(solid.axes))
        ).paint.colour
        self._optics = Optics.random(rng, self._view.shape)
        self._lighting = deepcopy(rng)

    def picture(
        self, things: int, people: int, clothes: Sequence[Clothes] = ()
    ) -> tuple[Image, list[Truth]]:
        """Render the next picture. The first people wear `clothes`, and the rest what they like."""
        rng = self._rng
        stage = Compositor(
            own := deepcopy(self._lighting), self._backdrop, self._view, thermal=False
        )
        own.bit_generator.advance(int(rng.integers(2**32)))
        places = _places(rng)
        for _, at_px in zip(range(things), places, strict=False):
            turn = turn_z(rng.uniform(0, 2 * math.pi)) * rng.uniform(0.85, 1.15)
            stage.add_thing(stage.sprite(moved(self._thing, turn), at_px), at_px)
        for index, at_px in zip(range(people), places, strict=False):
            heading_rad = rng.uniform(0, 2 * math.pi)
            if stage.is_water(at_px):
                actor = casting.swimmer(rng, heading_rad)
            else:
                actor = casting.person_ashore(rng, heading_rad, urban=False)
            stage.add_person(_dressed(actor, clothes[index]) if clothes[index:] else actor, at_px)
        picture, _, placed = stage.compose()
        return self._optics.capture(picture), [_truth(each) for each in placed]


def who_is(box: Box, people: Sequence[Box]) -> int | None:
    """Give the index of the nearest person whom a box is on."""
    gaps = [
        max(abs(np.subtract(box.centre, each.centre)) / (np.maximum(box[2:], each[2:]) * 0.6 + 2))
        for each in people
    ]
    return int(np.argmin(gaps)) if gaps and min(gaps) < 1 else None


def _dressed(actor: casting.Actor, clothes: Clothes) -> casting.Actor:
    """Repaint what covers the trunk and the legs. Bags, hats and bare limbs stay."""
    worn, (top, trousers) = actor.outfit, map(Paint, clothes)
    paints = {worn.trousers: trousers, worn.sleeve: top, worn.top: top, worn.life_jacket: top}
    paints.pop(worn.skin, None)
    solids = [solid._replace(paint=paints.get(solid.paint, solid.paint)) for solid in actor.solids]
    is_clothed = worn.top not in (worn.skin, worn.trousers) and worn.umbrella is None
    outfit = replace(worn, top=top, trousers=trousers)
    return casting.Actor(solids, outfit, actor.posture) if is_clothed else actor


def _truth(placed: Placed) -> Truth:
    first, last = placed.sprite.box_px.reshape(2, 2) + placed.at_px
    outfit = placed.actor.outfit
    return Truth(Box(*first, *(last - first)), (outfit.top.colour, outfit.trousers.colour))


def _places(rng: Rng) -> Iterator[np.ndarray]:
    across = SIDE_PX // GRID_PX
    for cell in rng.permutation(across**2):
        yield ((np.array(divmod(cell, across)) + rng.uniform(0.3, 0.7, 2)) * GRID_PX).astype(int)
