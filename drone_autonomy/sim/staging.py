"""Put figures on a backdrop, and keep account of who can still be seen."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from drone_autonomy.sim.casting import Actor
from drone_autonomy.sim.fields import Array, Rng, blur, clouds, log_uniform, step, three
from drone_autonomy.sim.figures.solids import Paint, Solid, turn_x, turn_z
from drone_autonomy.sim.figures.sprites import Immersion, Layer, Light, Sprite, draw, looking_down
from drone_autonomy.sim.ground.backdrops import Viewport
from drone_autonomy.sim.ground.terrain import WATER, Backdrop

_MOST_HIDDEN = 0.7
_LEAST_IN_FRAME = 0.3
_SMALLEST_PX = 4
# Nobody finds a person whose summed contrast is below these: absolute, and in units of clutter.
_FAINTEST = 0.6
_CAMOUFLAGE = 7


@dataclass(frozen=True)
class Placed:
    """A sprite at a pixel. `actor` is None for a thing."""

    sprite: Sprite
    at_px: Array
    actor: Actor | None = None
    occlusion: float = 0.0


class Compositor:
    """One backdrop under one light, and the figures on it."""

    def __init__(self, rng: Rng, backdrop: Backdrop, view: Viewport, *, thermal: bool) -> None:
        self._rng, self._view, self._thermal = rng, view, thermal
        self._terrain, self._ground = backdrop.terrain, backdrop.picture
        self._light = _daylight(rng, float(self._ground[::8, ::8].mean()))
        self._sunlit: Array = np.ones(view.shape, np.float32)
        self._roll_rad = rng.normal(0, 0.05)
        self._perspective = rng.uniform(0, 0.5) * math.cos(view.pitch_rad)
        self._clarity_m = log_uniform(rng, 0.08, 0.9)
        self._taken = np.zeros(view.shape, np.uint8)
        self._placed: list[Placed] = []
        if thermal:
            self._light, self._clarity_m = Light(self._light.sun, 1.1, np.ones(3), 0), 0.01
        elif self._light.shadow > 0.3 and rng.random() < 0.3 and not (self._terrain == WATER).any():
            self._shade_part()

    def is_water(self, at_px: Array) -> bool:
        return bool(self._terrain[self._pixel(at_px)] == WATER)

    def has_room(self, at_px: Array) -> bool:
        """Say whether a person could be there without standing in someone or something."""
        return not self._taken[self._pixel(at_px)]

    def sprite(self, solids: Sequence[Solid], at_px: Array, *, alive: bool = False) -> Sprite:
        """Draw solids as they would look at that place."""
        rng, pixel = self._rng, self._pixel(at_px)
        nearness = 1 + self._perspective * (pixel[0] / self._view.side - 0.5)
        # In a wide lens that looks steeply down, people lean away from the nadir.
        roll_rad = self._roll_rad + rng.normal(
            0, 0.03 + 0.45 * math.sin(self._view.pitch_rad) ** 12
        )
        projection = looking_down(self._view.pitch_rad, self._view.px_per_m * nearness, roll_rad)
        light = self._light
        if (sunlit := float(self._sunlit[pixel])) < 0.8:
            light = replace(light, ambient=1.0, tint=light.tint * sunlit, shadow=0.0)
        water = None
        if self.is_water(at_px):
            splash = rng.random() ** 1.5 * (rng.random() < (0.75 if alive else 0.5))
            clarity_m = self._clarity_m * rng.uniform(0.7, 1.3)
            water = Immersion(
                self._ground[pixel].clip(0.01), clarity_m, splash * (not self._thermal)
            )
        if self._thermal:
            solids = _heated(rng, solids, float(self._ground[pixel][0]), alive=alive)
        return draw(rng, solids, projection, light, water)

    def add_thing(self, sprite: Sprite, at_px: Array) -> None:
        window, pixels = sprite.body.overlap(at_px, self._view.shape)
        above_foot = np.arange(window[0].start, window[0].stop) < at_px[1] - self._view.px_per_m / 2
        # One may stand behind a thing, though not in its footprint.
        self._taken[window] |= (pixels[..., 3] > 0.5) & ~above_foot[:, None]
        self._placed.append(Placed(sprite, at_px))

    def add_person(self, actor: Actor, at_px: Array) -> None:
        sprite, occlusion = self.sprite(actor.solids, at_px, alive=True), 0.0
        if actor.posture != "in_water" and self._rng.random() < 0.14:
            sprite, occlusion = _behind_leaves(self._rng, sprite)
        reach_px = self._view.px_per_m * (0.5 if actor.posture == "upright" else 1.2)
        reach = round(reach_px), round(reach_px * self._view.squash)
        cv2.ellipse(self._taken, at_px.tolist(), reach, 0, 0, 360, 1, cv2.FILLED)
        self._placed.append(Placed(sprite, at_px, actor, occlusion))

    def compose(self, *, faint: bool = False) -> tuple[Array, Array, list[Placed]]:
        """Return the picture, the picture without its people, and those people.

        Those who do not stand out from the ground are left out, unless `faint`.
        """
        shown = self._visible(faint=faint)
        things = [placed for placed in shown if placed.actor is None]
        people = [placed for placed in shown if placed.actor is not None]
        return self._paint(shown), self._paint(things), people

    def _paint(self, figures: Sequence[Placed]) -> Array:
        picture = self._ground.copy()
        for placed in figures:
            placed.sprite.cast_shadow(picture, placed.at_px)
        for placed in figures:
            placed.sprite.paste(picture, placed.at_px)
        return picture

    def _visible(self, *, faint: bool) -> list[Placed]:
        """Return figures from far to near, less the people whom no labeller would find."""
        clear = np.ones(self._view.shape, np.float32)
        shown = []
        for placed in sorted(self._placed, key=lambda placed: -placed.at_px[1]):
            window, pixels = placed.sprite.body.overlap(placed.at_px, clear.shape)
            opacity = pixels[..., 3]
            uncovered = float((opacity * clear[window]).sum()) / (float(opacity.sum()) + 1e-6)
            occlusion = max(1 - (1 - placed.occlusion) * uncovered, 0)
            showing = pixels * clear[window][..., None]
            if placed.actor is None or (
                occlusion < _MOST_HIDDEN
                and self._in_frame(placed)
                and (faint or _stands_out(showing, self._ground[window]))
            ):
                shown.append(replace(placed, occlusion=occlusion))
                clear[window] *= 1 - opacity
        return shown[::-1]

    def _in_frame(self, placed: Placed) -> bool:
        corners = placed.sprite.box_px.reshape(2, 2) + placed.at_px
        whole, inside = np.ptp(corners, axis=0), np.ptp(corners.clip(0, self._view.side), axis=0)
        return bool(inside.max() >= _SMALLEST_PX and inside.prod() > _LEAST_IN_FRAME * whole.prod())

    def _pixel(self, at_px: Array) -> tuple[int, int]:
        column, row = at_px.clip(0, self._view.side - 1).tolist()
        return row, column

    def _shade_part(self) -> None:
        """Throw the shadows of trees and buildings that are out of view."""
        rng = self._rng
        edge = clouds(rng, self._view.shape, log_uniform(rng, 80, 400), int(rng.integers(1, 7)))
        shade = blur(step(edge, rng.uniform(0, 1), 0.06), 1.0)
        self._sunlit = 1 - shade * self._light.shadow * 0.85
        self._ground = self._ground * three(self._sunlit)


def _daylight(rng: Rng, ground_brightness: float) -> Light:
    overcast = rng.random() < 0.45
    zenith_rad = rng.uniform(0.05, 0.45) if overcast else rng.uniform(0.15, 1.15)
    sun = turn_z(rng.uniform(0, 2 * math.pi)) @ turn_x(zenith_rad)[:, 2]
    exposure = min(max(ground_brightness * 1.6 + 0.45, 0.7), 1.05) * rng.uniform(0.8, 1.25)
    tint = exposure * (1 + rng.normal(0, 0.04) * np.array([1, 0, -1]))
    if overcast:
        return Light(
            sun, rng.uniform(0.85, 1.1), tint, rng.uniform(0.05, 0.29) * (rng.random() < 0.75)
        )
    return Light(sun, rng.uniform(0.45, 0.8), tint, rng.uniform(0.3, 0.75))


def _stands_out(pixels: Array, ground: Array) -> bool:
    """Say whether a figure differs from the ground by more than the ground does from itself."""
    mean, spread = cv2.meanStdDev(ground)
    contrast = float(np.linalg.norm(pixels[..., :3] - mean.ravel() * pixels[..., 3:]))
    return contrast > max(_FAINTEST, _CAMOUFLAGE * float(np.linalg.norm(spread)))


def _behind_leaves(rng: Rng, sprite: Sprite) -> tuple[Sprite, float]:
    """Let the ground show through part of a sprite, as if it were in front."""
    pixels = sprite.body.pixels
    leaves = clouds(rng, pixels.shape, max(pixels.shape) * rng.uniform(0.15, 0.6), 3)
    kept = pixels * (1 - step(leaves, rng.uniform(0, 0.9), 0.3))[..., None]
    occlusion = 1 - float(kept[..., 3].sum()) / (float(pixels[..., 3].sum()) + 1e-6)
    return replace(sprite, body=Layer(sprite.body.corner_px, kept)), occlusion


def _heated(rng: Rng, solids: Sequence[Solid], ground: float, *, alive: bool) -> list[Solid]:
    """Repaint solids as a white-hot camera sees them: skin glows, and clothes a little less."""
    level = min(max(ground + 0.2, rng.uniform(0.6, 1)), 1) if alive else ground + rng.normal(0, 0.2)
    heats: dict[Paint, float] = {solids[0].paint: level + 0.1}
    heated = []
    for solid in solids:
        heat = heats.setdefault(solid.paint, level + rng.normal(-0.03, 0.06))
        heat = heat if solid.boxed else ground * 0.7
        heated.append(solid._replace(paint=Paint((heat, heat, heat), creases=0.4)))
    return heated
