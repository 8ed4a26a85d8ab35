"""Render labelled training scenes: people and their look-alikes, on real or procedural ground."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from drone_autonomy.core.detection.layout import TERRAINS
from drone_autonomy.core.types.frames import Image
from drone_autonomy.sim import casting
from drone_autonomy.sim.casting import Posture
from drone_autonomy.sim.fields import Rng, blur, log_uniform, pick, to_bytes
from drone_autonomy.sim.figures.solids import Paint
from drone_autonomy.sim.ground import backdrops
from drone_autonomy.sim.ground.backdrops import Viewport
from drone_autonomy.sim.ground.photos import GroundPhoto, Grounds, background_photos
from drone_autonomy.sim.ground.terrain import WATER, Backdrop
from drone_autonomy.sim.optics import Optics
from drone_autonomy.sim.staging import Compositor, Placed

__all__ = [
    "BACKDROPS",
    "TERRAINS",
    "GroundPhoto",
    "Grounds",
    "RenderedPerson",
    "Scene",
    "background_photos",
    "render_onto",
    "render_scene",
]


@dataclass(frozen=True)
class RenderedPerson:
    """A rendered person. `box` is left, top, width and height; colours are RGB in [0, 1]."""

    box: tuple[float, float, float, float]
    posture: Posture
    skin_tone: float
    top_rgb: tuple[float, float, float]
    trousers_rgb: tuple[float, float, float]
    occlusion: float


@dataclass(frozen=True)
class Scene:
    """A picture and its truth.

    `empty` is the same exposure without the people, or what they ride and carry. `terrain` indexes
    `TERRAINS`, and is 255 where the ground is unknown.
    """

    image: Image
    empty: Image
    terrain: Image
    people: tuple[RenderedPerson, ...]


@dataclass(frozen=True)
class _Setting:
    backdrop: Callable[[Rng, Grounds, Viewport], Backdrop]
    share: float
    most_people: int
    most_things: int
    nadir_share: float
    urban: bool = False


_SETTINGS = (
    _Setting(backdrops.town, 0.33, 32, 15, 0.1, urban=True),
    _Setting(backdrops.country, 0.16, 15, 9, 0.35),
    _Setting(backdrops.rocky, 0.05, 12, 9, 0.6),
    _Setting(backdrops.sea, 0.28, 13, 5, 0.3),
    _Setting(backdrops.shore, 0.10, 13, 7, 0.35),
    _Setting(backdrops.winter, 0.03, 9, 6, 0.35),
    _Setting(backdrops.thermal, 0.05, 18, 5, 0.3, urban=True),
)
_BY_NAME = {setting.backdrop.__name__: setting for setting in _SETTINGS}
BACKDROPS = tuple(_BY_NAME)


def render_scene(
    rng: Rng, grounds: Grounds, side: int = 448, among: Sequence[str] = (), *, faint: bool = False
) -> Scene:
    """Render a square scene in clear weather. The same generator state gives the same scene.

    `among` names the backdrops to choose from evenly, such as `sea`, in place of the usual mix.
    `faint` keeps the people who do not stand out. They would mislead training, but recall must
    count them.
    """
    if among:
        setting = _BY_NAME[pick(rng, among)]
    else:
        setting = pick(rng, _SETTINGS, [setting.share for setting in _SETTINGS])
    thermal = setting.backdrop is backdrops.thermal
    view = _view(rng, setting, side)
    backdrop = setting.backdrop(rng, grounds, view)
    stage = Compositor(rng, backdrop, view, thermal=thermal)
    _populate(rng, stage, setting, view)
    picture, empty, placed = stage.compose(faint=faint)
    optics = Optics.random(rng, view.shape, grey=thermal)
    people = tuple(_label(person, view) for person in placed)
    return Scene(optics.capture(picture), optics.capture(empty), backdrop.terrain, people)


def render_onto(
    rng: Rng, photo: Image, terrain: Image, *, thermal: bool, faint: bool = False
) -> Scene:
    """Draw people onto a square piece of a real picture, and leave the rest of it as it is."""
    afloat = (terrain == WATER).mean() > 0.5
    like = "thermal" if thermal else "sea" if afloat else "country"
    setting = replace(_BY_NAME[like], most_things=0)
    view = _view(rng, setting, len(photo))
    stage = Compositor(rng, Backdrop(photo * np.float32(1 / 255), terrain), view, thermal=thermal)
    _populate(rng, stage, setting, view)
    picture, empty, placed = stage.compose(faint=faint)
    # The photo has been through a lens already. Sharper people would give themselves away.
    drawn = blur(picture - empty, rng.uniform(0.4, 1.3))
    people = tuple(_label(person, view) for person in placed)
    return Scene(to_bytes(photo + drawn * 255), photo, terrain, people)


def _view(rng: Rng, setting: _Setting, side: int) -> Viewport:
    nadir = rng.random() < setting.nadir_share
    pitch_deg = rng.uniform(68, 90) if nadir else rng.triangular(10, 40, 72)
    px_per_m = log_uniform(rng, 10, 42) if rng.random() < 0.65 else log_uniform(rng, 5.5, 110)
    if setting.backdrop is backdrops.thermal:
        px_per_m = log_uniform(rng, 8, 30)
    # From above, or in the water, there is less of a person to see.
    if nadir or setting.backdrop in (backdrops.sea, backdrops.shore):
        px_per_m = min(max(px_per_m * 1.2, 11), 105)
    return Viewport(side, px_per_m, math.radians(pitch_deg))


def _populate(rng: Rng, stage: Compositor, setting: _Setting, view: Viewport) -> None:
    room = min(30 / view.px_per_m, 1) * (view.side / 448) ** 2
    for _ in range(round(rng.uniform(0.2, 1) * setting.most_things * room)):
        first = rng.integers(view.side, size=2)
        afloat = stage.is_water(first)
        props = casting.STREET_PROPS if setting.urban else casting.WILD_PROPS
        sprite = stage.sprite(casting.prop(rng, casting.WATER_PROPS if afloat else props), first)
        stage.add_thing(sprite, first)
        for at_px in casting.copies(rng, view, first, sprite) if setting.urban else ():
            stage.add_thing(sprite, at_px)
    count = math.ceil(rng.uniform(0.1, 1) * setting.most_people * room) * (rng.random() < 0.95)
    sociable = rng.uniform(0.1, 0.75) if setting.urban else 0.2
    for at_px, heading_rad in casting.gatherings(rng, view, count, sociable):
        if not stage.has_room(at_px):
            continue
        if stage.is_water(at_px):
            stage.add_person(casting.swimmer(rng, heading_rad), at_px)
        else:
            stage.add_person(casting.person_ashore(rng, heading_rad, urban=setting.urban), at_px)


def _label(placed: Placed, view: Viewport) -> RenderedPerson:
    actor = placed.actor
    assert actor is not None
    # People draw boxes a little wider than the body, and more so round a swimmer.
    slack_m = (0.065, 0.065) if actor.posture == "in_water" else (0.048, 0.035)
    slack_px = 0.8 + np.array(slack_m) * view.px_per_m
    corners = placed.sprite.box_px.reshape(2, 2) + placed.at_px + (-slack_px, slack_px)
    left, top, right, bottom = corners.clip(0, view.side).ravel().tolist()
    return RenderedPerson(
        box=(left, top, right - left, bottom - top),
        posture=actor.posture,
        skin_tone=actor.outfit.skin_tone,
        top_rgb=_rgb(actor.outfit.life_jacket or actor.outfit.top),
        trousers_rgb=_rgb(actor.outfit.trousers),
        occlusion=placed.occlusion,
    )


def _rgb(paint: Paint) -> tuple[float, float, float]:
    blue, green, red = paint.colour
    return red, green, blue
