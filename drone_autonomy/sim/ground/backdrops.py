"""Whole backdrops: real ground where there is some, with town, river or snow laid over it."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from drone_autonomy.sim.fields import (
    Array,
    Rng,
    blend,
    blur,
    clouds,
    displace,
    flat,
    log_uniform,
    ramp,
    step,
    three,
)
from drone_autonomy.sim.ground import land, streets
from drone_autonomy.sim.ground.photos import Grounds
from drone_autonomy.sim.ground.terrain import BANK, SNOW, UNKNOWN, VEGETATION, WATER, Backdrop
from drone_autonomy.sim.ground.water import glints, water, water_colour


@dataclass(frozen=True)
class Viewport:
    """A square picture, taken `pitch_rad` below the horizon."""

    side: int
    px_per_m: float
    pitch_rad: float

    @property
    def shape(self) -> tuple[int, int]:
        return self.side, self.side

    @property
    def squash(self) -> float:
        """How much the ground is foreshortened."""
        return max(math.sin(self.pitch_rad), 0.3)


def country(rng: Rng, grounds: Grounds, view: Viewport, prefer: str | None = None) -> Backdrop:
    squash = max(view.squash, 0.55) if rng.random() < 0.5 else 1
    photo = grounds.cut(rng, "land", view.side, squash=squash, prefer=prefer)
    if photo is not None and rng.random() < 0.97:
        return _relit(rng, photo)
    grass = Backdrop.all_of(land.meadow(rng, view.shape, view.px_per_m), VEGETATION)
    woods = Backdrop.all_of(land.canopy(rng, view.shape, view.px_per_m), VEGETATION)
    edge = clouds(rng, view.shape, view.px_per_m * 9, 6)
    return grass.covered(woods, step(edge, rng.uniform(0.3, 2), 0.1))


def rocky(rng: Rng, grounds: Grounds, view: Viewport) -> Backdrop:
    """Break the country up with scree and scrub."""
    ground = country(rng, grounds, view)
    edge = clouds(rng, view.shape, view.px_per_m * log_uniform(rng, 1, 8), 5)
    other = country(rng, grounds, view, "rock") if rng.random() < 0.6 else _bank(rng, grounds, view)
    return ground.covered(other, step(edge, rng.uniform(-0.3, 0.8), 0.3))


def town(rng: Rng, grounds: Grounds, view: Viewport) -> Backdrop:
    ground = country(rng, grounds, view, "built")
    if rng.random() < 0.2:
        ground = _repainted(rng, ground)
    ground = _town_over(rng, grounds, view, ground)
    return _littered(rng, grounds, view, ground) if rng.random() < 0.4 else ground


def _town_over(rng: Rng, grounds: Grounds, view: Viewport, ground: Backdrop) -> Backdrop:
    if rng.random() < 0.3 and (street := grounds.cut(rng, "thermal", view.side)) is not None:
        # Thermal frames are the only real streets at hand; a photo lends them colour.
        tint = blur(ground.picture, 6) * rng.uniform(0.4, 1) + rng.uniform(0.55, 0.8)
        shapes = street.picture if rng.random() < 0.6 else 1 - street.picture
        return Backdrop(shapes * tint, street.terrain)
    if rng.random() < 0.28:
        return ground
    built = streets.build_on(rng, ground, view.px_per_m, view.pitch_rad)
    if rng.random() < 0.5:
        return built
    edge = clouds(rng, view.shape, view.px_per_m * 6, 6)
    trees = step(edge, rng.uniform(0.6, 1.4), 0.08)
    shade = three(1 - displace(trees, 0.0, -0.7 * view.px_per_m) * rng.uniform(0.2, 0.6))
    shaded = Backdrop(built.picture * shade, built.terrain)
    return shaded.covered(country(rng, grounds, view, "forest"), trees)


def sea(rng: Rng, grounds: Grounds, view: Viewport, *, inland: bool = False) -> Backdrop:
    surface = _open_water(rng, grounds, view, inland=inland)
    if rng.random() < 0.5:  # calm, and exposed for the sun's reflections
        mean = flat(view.shape, np.array(cv2.mean(surface)[:3]))
        surface = mean * rng.uniform(0.55, 1) + (surface - mean) * log_uniform(rng, 0.15, 1)
        surface += glints(rng, view.shape)
    return Backdrop.all_of(surface, WATER)


def _open_water(rng: Rng, grounds: Grounds, view: Viewport, *, inland: bool) -> Array:
    colour = water_colour(rng, inland=inland)
    photo = (
        grounds.cut(rng, "water", view.side, squash=max(view.squash, 0.6))
        if rng.random() < 0.4
        else None
    )
    if photo is None or (photo.terrain != WATER).mean() > 0.01:
        base = flat(view.shape, colour) * three(1 + ramp(rng, view.shape) * rng.uniform(0, 0.15))
    else:
        mean = np.array(cv2.mean(photo.picture)[:3])
        contrast = rng.uniform(0.6, 1.6)
        recoloured = mean if rng.random() < 0.2 else colour
        base = photo.picture * contrast + flat(view.shape, recoloured - mean * contrast)
        if rng.random() < 0.4:
            return base
    if rng.random() < 0.15:  # a bed that shows through, or clouds of silt
        bed = step(clouds(rng, view.shape, view.px_per_m * log_uniform(rng, 0.7, 6), 4), 0, 1.5)
        base = blend(base, water_colour(rng, inland=True), bed * rng.uniform(0.2, 0.6))
    return water(rng, base, view.px_per_m, view.squash, inland=inland)


def shore(rng: Rng, grounds: Grounds, view: Viewport) -> Backdrop:
    """Return a river, a shoreline or a flood."""
    ground = (town if rng.random() < 0.12 else country)(rng, grounds, view)
    slope, meander = ramp(rng, view.shape), clouds(rng, view.shape, view.side / 2, 6)
    layout = rng.random()
    if layout < 0.4:
        depth = rng.uniform(0.3, 0.7) - abs(slope + 0.15 * meander)
    elif layout < 0.75:
        depth = slope + 0.15 * meander + rng.uniform(-0.1, 0.5)
    else:
        depth = 0.4 * meander + rng.uniform(0, 0.25)
    if layout < 0.75 and rng.random() < 0.75:
        rough = depth + 0.03 * clouds(rng, view.shape, 14, 3)
        ground = ground.covered(
            _bank(rng, grounds, view), step(rough, -rng.uniform(0.08, 0.45), 0.04)
        )
    if rng.random() < 0.12:
        ground = _snowed_on(rng, ground, view)
    river = sea(rng, grounds, view, inland=True)
    mirrored = step(-displace(depth, 0.0, -rng.uniform(5, 50)), -0.08, 0.1) * rng.uniform(0, 0.6)
    river = Backdrop(blend(river.picture, blur(ground.picture, 3) * 0.5, mirrored), river.terrain)
    return ground.covered(river, step(depth, 0, log_uniform(rng, 0.01, 0.12)))


def winter(rng: Rng, grounds: Grounds, view: Viewport) -> Backdrop:
    return _snowed_on(rng, country(rng, grounds, view), view)


def thermal(rng: Rng, grounds: Grounds, view: Viewport) -> Backdrop:
    """Return white-hot ground: a real frame, or the grey of a colour scene."""
    photo = grounds.cut(rng, "thermal", view.side) if rng.random() < 0.8 else None
    if photo is not None:
        return Backdrop(photo.picture * rng.uniform(0.7, 1.05), photo.terrain)
    ground = (shore if rng.random() < 0.5 else country)(rng, grounds, view)
    grey = blur(cv2.cvtColor(ground.picture, cv2.COLOR_BGR2GRAY), 0.9) * rng.uniform(0.3, 0.7)
    terrain = np.where(ground.terrain == WATER, ground.terrain, np.uint8(UNKNOWN))
    return Backdrop(three(grey + rng.uniform(0.05, 0.25)), terrain)


def _relit(rng: Rng, ground: Backdrop) -> Backdrop:
    """Expose a photo anew, and perhaps fade it as a dry season would."""
    mean = sum(cv2.mean(ground.picture)) / 3
    gain = min(rng.uniform(0.3, 0.55) / (mean + 0.02), 2.2) ** rng.random()
    fade = rng.uniform(-0.15, 0.5) * (rng.random() < 0.5)
    mix = (np.eye(3) * (1 - fade) + fade / 3) * rng.normal(gain, 0.04 * gain, (3, 1))
    return Backdrop(cv2.transform(ground.picture, mix), ground.terrain)


def _repainted(rng: Rng, ground: Backdrop) -> Backdrop:
    """Turn a photo's hues. The photos are few, and a network would learn their clutter by heart."""
    about_grey = cv2.Rodrigues(np.full(3, rng.uniform(0, math.tau) / math.sqrt(3)))[0]
    vividness = rng.uniform(0.5, 1.8)
    mix = about_grey * vividness + (1 - vividness) / 3
    return Backdrop.all_of(cv2.transform(ground.picture, mix), UNKNOWN)


def _littered(rng: Rng, grounds: Grounds, view: Viewport, ground: Backdrop) -> Backdrop:
    """Strew person-sized scraps of another photo about: real texture that is still nobody."""
    source = grounds.cut(rng, "land", view.side, prefer="built")
    if source is None:
        return ground
    scraps = _repainted(rng, source).picture * rng.uniform(0.7, 1.4)
    size_px = max(view.px_per_m * rng.uniform(0.6, 1.4), 5)
    blobs = clouds(rng, view.shape, size_px, 2, stretch=rng.uniform(0.4, 1))
    opacity = blur(step(blobs, rng.uniform(1.7, 2.2), 0.15), 0.5)
    shadow = three(
        1 - displace(opacity, *rng.normal(0, size_px / 5, 2).tolist()) * rng.uniform(0, 0.5)
    )
    return Backdrop(blend(ground.picture * shadow, scraps, opacity), ground.terrain)


def _bank(rng: Rng, grounds: Grounds, view: Viewport) -> Backdrop:
    if rng.random() < 0.3:
        photo = grounds.cut(rng, "land", view.side, prefer="shore")
        if photo is not None and (photo.terrain == BANK).all():
            return photo
    return Backdrop.all_of(land.shingle(rng, view.shape, view.px_per_m), BANK)


def _snowed_on(rng: Rng, ground: Backdrop, view: Viewport) -> Backdrop:
    """Cover the ground but for its darkest parts, which stand for trees and rocks."""
    grey = cv2.cvtColor(ground.picture, cv2.COLOR_BGR2GRAY)
    lie: Array = (grey - grey.mean()) / (grey.std() + 0.02) + 0.7 * clouds(rng, view.shape, 120, 4)
    bare = Backdrop(ground.picture * 0.35 + three(grey) * 0.4, ground.terrain)
    snow = Backdrop.all_of(land.snowfield(rng, view.shape, view.px_per_m), SNOW)
    return bare.covered(snow, step(lie, rng.uniform(-2.4, -0.6), 0.7))
