"""Light solids, sink them in water, and lay them on a picture with their shadows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from drone_autonomy.sim.fields import Array, Rng, Shape, blur, clouds, grain, step, three
from drone_autonomy.sim.figures.raycast import Rays, Surface
from drone_autonomy.sim.figures.solids import Solid

_SAMPLES = 4000
_SHADOW_SAMPLES = 300


@dataclass(frozen=True)
class Light:
    """Daylight. `sun` is a unit vector towards it; `tint` holds the exposure too."""

    sun: Array
    ambient: float
    tint: Array
    shadow: float


@dataclass(frozen=True)
class Immersion:
    """The water round a figure: its colour, how far one sees into it, and how much it foams."""

    colour: Array
    clarity_m: float
    splash: float = 0.0


@dataclass(frozen=True)
class Layer:
    """A patch whose top left is `corner_px` from a figure's origin."""

    corner_px: Array
    pixels: Array

    def overlap(self, at_px: Array, shape: Shape) -> tuple[tuple[slice, slice], Array]:
        """Return the window of a picture that this covers, and its own pixels in that window."""
        left, top = (at_px + self.corner_px).tolist()
        height, width = self.pixels.shape[:2]
        rows = slice(max(top, 0), max(min(top + height, shape[0]), top, 0))
        columns = slice(max(left, 0), max(min(left + width, shape[1]), left, 0))
        own = self.pixels[
            rows.start - top : rows.stop - top, columns.start - left : columns.stop - left
        ]
        return (rows, columns), own


@dataclass(frozen=True)
class Sprite:
    """A drawn figure: premultiplied BGRA, and the tight box (left, top, right, bottom) of it."""

    body: Layer
    shadow: Layer | None
    box_px: Array

    def cast_shadow(self, picture: Array, at_px: Array) -> None:
        if self.shadow is not None:
            window, shade = self.shadow.overlap(at_px, picture.shape)
            picture[window] *= shade

    def paste(self, picture: Array, at_px: Array) -> None:
        window, pixels = self.body.overlap(at_px, picture.shape)
        picture[window] = picture[window] * (1 - pixels[..., 3:]) + pixels[..., :3]


def looking_down(pitch_rad: float, px_per_m: float, roll_rad: float = 0) -> Array:
    """Return the projection of a distant camera that faces +y, `pitch_rad` below the horizon."""
    sin, cos = math.sin(pitch_rad), math.cos(pitch_rad)
    right, down = np.array([1, 0, 0]), np.array([0, -sin, -cos])
    roll_sin, roll_cos = math.sin(roll_rad) * px_per_m, math.cos(roll_rad) * px_per_m
    return np.array(
        [right * roll_cos + down * roll_sin, down * roll_cos - right * roll_sin, (0, -cos, sin)]
    )


def draw(
    rng: Rng,
    solids: Sequence[Solid],
    projection: Array,
    light: Light,
    water: Immersion | None = None,
) -> Sprite:
    """Draw solids that stand on the plane z = 0, or float in it."""
    px_per_m = float(np.linalg.norm(projection[0]))
    margin_px = 2 + int(0.25 * px_per_m) if water and water.splash else 2
    rays = Rays(solids, projection, samples=_SAMPLES, margin_px=margin_px)
    surface = rays.surface()
    colour = _shade(rng, solids, surface, light, projection[2])
    opacity = np.ones(len(colour), np.float32)
    if water:
        colour, opacity = _sink(rng, surface, colour, water)
    pixels = np.zeros((rays.shape[0] * rays.shape[1], 4), np.float32)
    pixels[surface.pixel] = np.column_stack([colour * opacity[:, None], opacity])
    layer = _to_pixels(pixels.reshape(*rays.shape, 4), rays)
    if water:
        layer = _disturb(rng, layer, _waterline(surface, rays), water, px_per_m)
    boxed = np.array([solid.boxed for solid in solids])[surface.solid] & (opacity > 0.2)
    shadow = None if water else _shadow(rng, solids, projection, light)
    body = Layer(rays.corner_px, blur(layer, rng.uniform(0.25, 0.55)))
    return Sprite(body, shadow, _box(surface.pixel[boxed], rays))


def _to_pixels(samples: Array, rays: Rays) -> Array:
    finer = rays.shape[1] > rays.size_px[0]
    return cv2.resize(
        samples, rays.size_px, interpolation=cv2.INTER_AREA if finer else cv2.INTER_LINEAR
    )


def _box(pixel: Array, rays: Rays) -> Array:
    if not pixel.size:
        return np.zeros(4)
    rows, columns = np.divmod(pixel, rays.shape[1])
    corners = np.array([(columns.min(), rows.min()), (columns.max() + 1, rows.max() + 1)])
    return np.ravel(corners * rays.size_px / rays.shape[::-1] + rays.corner_px)


def _shade(rng: Rng, solids: Sequence[Solid], surface: Surface, light: Light, eye: Array) -> Array:
    paints = [solid.paint for solid in solids]
    table = [(*p.colour, *p.accent, *p.stripes, p.accent_share, p.creases, p.gloss) for p in paints]
    paint = np.array(table, np.float32).take(surface.solid, 0)
    stripes, (share, creases, gloss) = paint[:, 6:9], paint[:, 9:].T
    wavenumbers = rng.standard_normal((3, 6), np.float32) * np.array((7, 7, 16, 16, 30, 30), "f")
    waves = np.sin(surface.position_m @ wavenumbers + rng.random(6, np.float32) * 6)
    phase = np.einsum("ni,ni->n", surface.local, stripes)
    striped = np.array([any(p.stripes) for p in paints])[surface.solid]
    pattern = np.where(striped, np.cos(phase), (waves[:, 2] + waves[:, 3] + waves[:, 4]) / 2.2)
    accented = (pattern > np.cos(share * np.pi)) & (share > 0)
    albedo = np.where(accented[:, None], paint[:, 3:6], paint[:, :3])

    rumple = waves[:, :3] * waves[:, 3:] * (creases[:, None] * rng.uniform(0.15, 0.6))
    normal = surface.normal + rumple
    facing = (normal @ light.sun.astype(np.float32)).clip(0, 1)
    sky = 0.78 + 0.27 * normal[:, 2]
    # Pixels are gamma-encoded, so light adds up before the root is taken.
    lit = np.sqrt((light.ambient * sky) ** 2 + (1.35 - light.ambient**2) * facing)
    lit *= 1 + creases * (waves @ np.full(6, rng.uniform(0.01, 0.06), np.float32))
    halfway = (light.sun + eye) / np.linalg.norm(light.sun + eye)
    shine = gloss * (normal @ halfway.astype(np.float32)).clip(0.3, 1) ** 24
    colour = albedo * lit[:, None] + (shine + 0.04 * facing)[:, None]
    return np.asarray((colour * light.tint.astype(np.float32)).clip(0, 1.25), np.float32)


def _sink(rng: Rng, surface: Surface, colour: Array, water: Immersion) -> tuple[Array, Array]:
    swell = np.sin(surface.position_m[:, :2] @ rng.normal(0, 7, (2, 2)) + rng.uniform(0, 6, 2))
    depth_m = (0.025 * swell.sum(1) - surface.position_m[:, 2]).astype(np.float32)
    under = depth_m > 0
    opacity = np.where(under, 0.8 * np.exp(-depth_m.clip(0) / water.clarity_m), 1)
    stain = (water.colour / (water.colour.max() + 1e-3)) ** 0.5 * 0.9
    return np.where(under[:, None], colour * stain, colour), opacity


def _waterline(surface: Surface, rays: Rays) -> Array:
    """Return two masks: where the figure breaks the surface, and where it is clear of it."""
    height_m = surface.position_m[:, 2]
    masks = np.zeros((rays.shape[0] * rays.shape[1], 2), np.float32)
    masks[surface.pixel] = np.column_stack([abs(height_m) < 0.06, height_m > 0.02])
    return _to_pixels(masks.reshape(*rays.shape, 2), rays)


def _disturb(rng: Rng, layer: Array, masks: Array, water: Immersion, px_per_m: float) -> Array:
    """Refract what is under water, and put ripples and foam round what breaks the surface."""
    wet = 1 - masks[..., 1]
    rows, columns = np.indices(wet.shape, dtype=np.float32)
    ripple = clouds(rng, wet.shape, max(px_per_m * rng.uniform(0.08, 0.25), 1.5))
    sway = ripple * wet * (px_per_m * rng.uniform(0.005, 0.035))
    layer = cv2.remap(layer, columns + sway, rows + sway[::-1] * wet, cv2.INTER_LINEAR)
    if not water.splash:
        return layer
    near = blur(masks[..., 0], 0.5 + px_per_m * rng.uniform(0.05, 0.13))
    near *= wet / (near.max() + 1e-3)
    trough = (near * (1 + np.sin(np.sqrt(near) * 14 + ripple)) * rng.uniform(0, 0.2)).clip(0, 1)
    layer[..., 3] += (1 - layer[..., 3]) * trough
    froth = (
        0.6 * ripple + 0.4 * grain(rng, wet.shape)[..., 0] + clouds(rng, wet.shape, px_per_m / 2)
    )
    foam = step(np.sqrt(near) * (froth + 2.2 * water.splash), 0.9, 0.9) * 0.9
    return np.asarray(layer + (np.array((0.92, 0.93, 0.92, 1), "f") - layer) * foam[..., None])


def _shadow(rng: Rng, solids: Sequence[Solid], projection: Array, light: Light) -> Layer | None:
    if light.shadow <= 0:
        return None
    flatten = np.eye(3) - np.outer(light.sun / light.sun[2], (0, 0, 1))
    onto_ground = np.vstack([projection[:2] @ flatten, (0, 0, 1)])
    # A weak shadow is an overcast one, and so a soft one.
    softness_px = 0.4 + float(np.linalg.norm(projection[0])) * (
        0.07 if light.shadow < 0.3 else 0.012
    )
    margin_px = math.ceil(2 * softness_px)
    rays = Rays(solids, onto_ground, samples=_SHADOW_SAMPLES, margin_px=margin_px)
    shade = blur(_to_pixels(rays.silhouette(), rays), softness_px * rng.uniform(0.8, 1.3))
    return Layer(rays.corner_px, 1 - three(shade) * np.array((0.88, 0.97, 1), "f") * light.shadow)
