"""The pictures that the scene model is fitted to: real people and ground, clean and spoiled."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from typing import NamedTuple

import cv2
import numpy as np

from drone_autonomy.core.types.arrays import Floats
from drone_autonomy.core.types.frames import Image
from drone_autonomy.lab.training.datasets import LabelledImage
from drone_autonomy.lab.training.trials import CLEAN, RENDERED, Condition, grouped
from drone_autonomy.sim import weather
from drone_autonomy.sim.fields import (
    Array,
    Rng,
    blend,
    log_uniform,
    pick,
    ramp,
    step,
    through_jpeg,
    to_bytes,
)
from drone_autonomy.sim.figures.wardrobe import hsv
from drone_autonomy.sim.ground import land
from drone_autonomy.sim.ground.terrain import UNKNOWN
from drone_autonomy.sim.scenes import GroundPhoto, Grounds, Scene, render_onto, render_scene

SIDE_PX = 448
DRAWN = "drawn"
"""The source of rendered people on a real photo of ground."""
COVERED, FAR = "covered", "far"
"""Harmless conditions: a flat leg or bar over one side, and the picture from higher up."""
SPOILED_VIEWS = 9
_KINDS = (*weather.FITTED, *weather.UNTRAINED, *["mixture"] * 7)


class SurveyedPicture(NamedTuple):
    """One scene to make: from a labelled image, on a photo of ground, or else wholly rendered."""

    scene: int
    origin: LabelledImage | GroundPhoto | None
    spoiled_views: int
    plain: bool = False
    """Calm water, a lawn or snow: there is little to see, yet a person would be seen."""


class Exposure(NamedTuple):
    """One picture of a scene. Boxes are left, top, width and height."""

    source: str
    group: str
    """The flight or site, if it is known."""
    condition: Condition
    image: Image
    people: Floats
    ignored: Floats


def subjects(
    val: Sequence[LabelledImage], ground: Sequence[GroundPhoto], count: int
) -> list[SurveyedPicture]:
    """Plan `count` scenes that are also spoiled, and twice as many that are only clean.

    Half are of real people, with each source as often as any other. A few plain ones follow.
    """
    rng = np.random.default_rng(0)
    sources = list(grouped([each for each in val if each.people], lambda e: e.source).values())
    sites = list(grouped(ground, lambda photo: photo.site).values())
    planned = []
    for scene in range(3 * count):
        spoiled, draw = scene < count, rng.random()
        origin: LabelledImage | GroundPhoto | None = None
        if draw < 0.55:
            origin = pick(rng, pick(rng, sources))
        elif sites and draw < 0.88:
            origin = pick(rng, pick(rng, sites, [len(site) ** 0.5 for site in sites]))
        planned.append(SurveyedPicture(scene, origin, SPOILED_VIEWS * spoiled))
    plain = range(3 * count, 3 * count + count // 3)
    return planned + [
        SurveyedPicture(at, None, SPOILED_VIEWS * (at % 5 == 0), plain=True) for at in plain
    ]


def exposures(subject: SurveyedPicture, grounds: Grounds) -> Iterator[tuple[Exposure, Image]]:
    """Yield each picture, the clean one first, with its twin: the same, but with nobody in it.

    A model that was shown only people would take their absence for blindness.
    """
    rng = np.random.default_rng([subject.scene, 2])  # no training tile has this seed
    peopled, empty = _scene(rng, subject, grounds)
    twins = _conditions(deepcopy(rng), subject, peopled._replace(image=empty))
    for exposure, twin in zip(_conditions(rng, subject, peopled), twins, strict=True):
        yield exposure, twin.image


def _conditions(rng: Rng, subject: SurveyedPicture, scene: Exposure) -> Iterator[Exposure]:
    clean = scene._replace(image=another_camera(rng, scene.image))
    yield clean
    if not subject.spoiled_views:
        return
    yield _far(rng, clean) if subject.scene % 3 else _covered(rng, clean)
    for _ in range(subject.spoiled_views):
        condition = Condition(pick(rng, _KINDS), rng.random())
        image = weather.spoil(clean.image, *condition, rng)
        if rng.random() < 0.3:
            image = through_jpeg(image, int(rng.integers(70, 96)))
        yield clean._replace(condition=condition, image=image)


def _scene(rng: Rng, subject: SurveyedPicture, grounds: Grounds) -> tuple[Exposure, Image]:
    origin, nobody = subject.origin, np.empty((0, 4))
    if isinstance(origin, LabelledImage):
        people, ignored = (
            np.array(each).reshape(-1, 4) for each in (origin.people, origin.ignored)
        )
        zoom = 1.0 if rng.random() < 0.5 else log_uniform(rng, 0.7, 1.8)
        image, corner = _cut(rng, origin.read(), zoom, rng.choice(people)[:2])
        people, ignored = (each * zoom - [*corner, 0, 0] for each in (people, ignored))
        middles = people[:, :2] + people[:, 2:] / 2
        inside = ((middles > 0) & (middles < image.shape[1::-1])).all(1)
        ignored = np.vstack([ignored, people[~inside]])
        source, group, people = origin.source, origin.group, people[inside]
        empty = _painted_out(image, people)
    else:
        if subject.plain:
            scene, source, group = _drawn_on(rng, _plain_ground(rng)), RENDERED, ""
        elif origin is None:
            scene, source, group = render_scene(rng, grounds, SIDE_PX, faint=True), RENDERED, ""
        else:
            photo = _cut(rng, origin.read(), log_uniform(rng, 0.5, 2.2), None)[0]
            scene, source, group = _drawn_on(rng, photo), DRAWN, origin.site
        image, empty, ignored = scene.image, scene.empty, nobody
        people = np.array([person.box for person in scene.people]).reshape(-1, 4)
        if not subject.spoiled_views and subject.scene % 2:  # most ground is empty
            image, people = scene.empty, nobody
    return Exposure(source, group, CLEAN, image, people, ignored), empty


def _painted_out(image: Image, boxes: Floats) -> Image:
    holes = np.zeros(image.shape[:2], np.uint8)
    for left, top, width, height in boxes.astype(int).tolist():
        cv2.rectangle(holes, (left - 1, top - 1, width + 3, height + 3), 1, cv2.FILLED)
    return np.asarray(cv2.inpaint(image, holes, 2, cv2.INPAINT_NS), np.uint8)


def _drawn_on(rng: Rng, ground: Image) -> Scene:
    side = min(ground.shape[:2])
    terrain = np.full((side, side), UNKNOWN, np.uint8)
    return render_onto(rng, ground[:side, :side], terrain, thermal=False, faint=True)


def _plain_ground(rng: Rng) -> Image:
    shape = SIDE_PX, SIDE_PX
    if rng.random() < 0.2:
        return to_bytes(land.snowfield(rng, shape, log_uniform(rng, 8, 40)), 255)
    colour = np.array(hsv(*rng.uniform((0.08, 0.3, 0.3), (0.62, 0.75, 0.65))))
    roughness = log_uniform(rng, 0.012, 0.08)
    return to_bytes(land.mottled(rng, shape, colour, log_uniform(rng, 6, 80), roughness), 255)


def _cut(rng: Rng, image: Image, zoom: float, mark: Floats | None) -> tuple[Image, Floats]:
    """Return a zoomed piece, round a pixel if one is given, and its corner after the zoom."""
    size = np.array(image.shape[1::-1])
    span = np.minimum(np.round(SIDE_PX / zoom), size).astype(int)
    middle = rng.random(2) * size if mark is None else mark + rng.uniform(-0.3, 0.3, 2) * span
    left, top = (middle - span / 2).clip(0, size - span).astype(int).tolist()
    piece = image[top : top + span[1], left : left + span[0]]
    how = cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC
    piece = np.asarray(cv2.resize(piece, None, fx=zoom, fy=zoom, interpolation=how), np.uint8)
    return piece, np.array([left, top]) * zoom


def another_camera(rng: Rng, image: Image) -> Image:
    """Vary what differs between healthy cameras: tone, white balance, sharpness, grain, codec."""
    if rng.random() < 0.4:
        return image
    coloured = bool(np.ptp(image[::8, ::8], axis=2).max() > 2)
    gains = rng.uniform(0.85, 1.2) * (1 + rng.normal(0, 0.04, 3) * coloured)
    curve = 255 * np.linspace(0, 1, 256)[None, :, None] ** log_uniform(rng, 0.7, 1.3) * gains
    picture: Array = cv2.LUT(image, curve.astype(np.float32))
    picture += (picture - cv2.GaussianBlur(picture, (5, 5), 1)) * rng.uniform(-0.5, 0.9)
    picture += rng.standard_normal((*image.shape[:2], 1), np.float32) * log_uniform(rng, 0.3, 2.5)
    image = to_bytes(picture)
    return through_jpeg(image, int(rng.integers(55, 98))) if rng.random() < 0.7 else image


def _far(rng: Rng, clean: Exposure) -> Exposure:
    """Shrink the scene, and tile it back to its size."""
    times = int(rng.integers(2, 5))
    small = cv2.resize(clean.image, None, fx=1 / times, fy=1 / times, interpolation=cv2.INTER_AREA)
    spare = [side - own for side, own in zip(clean.image.shape, small.shape, strict=True)]
    image = np.pad(small, [(0, each) for each in spare], "symmetric")
    height, width = small.shape[:2]
    copies = [[width, 0, SIDE_PX, SIDE_PX], [0, height, SIDE_PX, SIDE_PX]]
    return clean._replace(
        condition=Condition(FAR, 1 - 1 / times),
        image=np.asarray(image, np.uint8),
        people=clean.people / times,
        ignored=np.vstack([clean.ignored / times, copies]),
    )


def _covered(rng: Rng, clean: Exposure) -> Exposure:
    """Hide one side. Its regions earn nothing, so the rest is judged on the people left in it."""
    slope = ramp(rng, clean.image.shape)
    if rng.random() < 0.5:
        slope = np.broadcast_to(pick(rng, (slope[:1], slope[:, :1])), slope.shape)
    edge = float(np.quantile(slope[::8, ::8], rng.uniform(0.65, 0.92)))
    cover = step(slope, edge, float(np.ptp(slope)) * log_uniform(rng, 0.002, 0.04) + 1e-6)
    image = to_bytes(blend(clean.image.astype(np.float32), log_uniform(rng, 1, 120) - 1, cover))
    middles = (clean.people[:, :2] + clean.people[:, 2:] / 2).astype(int)
    columns, rows = middles.clip(0, np.subtract(cover.shape[::-1], 1)).T
    hidden = cover[rows, columns] > 0
    return clean._replace(condition=Condition(COVERED), image=image, people=clean.people[~hidden])
