"""An endless, seeded stream of training tiles: real and rendered, in clear weather and foul."""

from collections import Counter
from collections.abc import Sequence
from enum import IntEnum
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import cv2
import numpy as np
from numpy.typing import NDArray

from drone_autonomy.core.detection.layout import MID_GREY, POSTURES, TAGS, TERRAINS
from drone_autonomy.core.types.arrays import Floats
from drone_autonomy.core.types.detections import Posture
from drone_autonomy.core.types.frames import Image
from drone_autonomy.lab.training.datasets import LabelledImage
from drone_autonomy.sim import weather
from drone_autonomy.sim.ground.terrain import UNKNOWN
from drone_autonomy.sim.scenes import GroundPhoto, Grounds, Scene, background_photos, render_scene

SIDE = 448
MOST_PEOPLE = 96
REAL_SHARE = 0.34
SPOILED_SHARE = 0.34


class Taught(IntEnum):
    """How much of a tile's truth is learnt. A teacher holds the rest as it was."""

    NOTHING = 0
    PRESENCE = 1
    """Only that there is nobody outside its people's boxes."""
    SCORES = 2
    """Also that its people are to be found, but not how a box fits them."""
    EVERYTHING = 3


class Tile(NamedTuple):
    """A square picture and its truth, in arrays of a fixed size."""

    image: Image
    empty: Image
    """The same picture without its people. It teaches what an empty frame would have shown."""
    terrain: Image
    corners: NDArray[np.float32]
    """Left, top, right and bottom of each person. The spare rows are zero."""
    postures: NDArray[np.uint8]
    faults: NDArray[np.float32]
    """The severity of each tag, then of the worst fault of any kind."""
    taught: Taught = Taught.EVERYTHING


class TileSource(Protocol):
    """Tile number `index` depends on the seed and the data alone."""

    def __getitem__(self, index: int) -> Tile: ...


def grounds_of(images: Sequence[LabelledImage], backgrounds: Path | None) -> Grounds:
    """Gather ground to draw on: the backgrounds, and the sources named `water` and `thermal`."""
    photos = background_photos(backgrounds) if backgrounds else []
    for kind in ("water", "thermal"):
        photos += [
            GroundPhoto(image.path, kind, image.group, image.people + image.ignored)
            for image in images
            if image.source == kind
        ]
    return Grounds(photos)


class Tiles:
    """Labelled images and rendered scenes, or with no images the scenes alone."""

    def __init__(
        self,
        images: Sequence[LabelledImage],
        backgrounds: Path | None,
        seed: int,
        among: Sequence[str] = (),
    ) -> None:
        self.images, self.seed, self.among = images, seed, among
        self.grounds = grounds_of(images, backgrounds)
        counts = Counter(image.source for image in images)
        odds = np.array([counts[image.source] ** -0.5 for image in images])  # lifts small sources
        self._odds = odds / odds.sum()

    def __getitem__(self, index: int) -> Tile:
        rng = np.random.default_rng([self.seed, index])
        if rng.random() < REAL_SHARE and self.images:
            labelled = self.images[rng.choice(len(self.images), p=self._odds)]
            source = labelled.read()
            tile = cut(labelled, source, window(rng, source, np.array(labelled.people)))
        else:
            # A few are enlarged, as a sensor finer than its lens shows people.
            side = int(SIDE * rng.uniform(0.45, 0.8)) if rng.random() < 0.08 else SIDE
            tile = tile_of(render_scene(rng, self.grounds, side, self.among))
        if rng.random() < SPOILED_SHARE:
            for _ in range(1 + (rng.random() < 0.2)):
                tile = _spoiled(rng, tile)
        return tile


def stacked(tiles: TileSource, indexes: range) -> list[NDArray[Any]]:
    """Return some tiles, field by field."""
    return [np.stack(field) for field in zip(*(tiles[index] for index in indexes), strict=True)]


def _tile(
    image: Image, empty: Image, terrain: Image, boxes: NDArray[np.float64], postures: list[int]
) -> Tile:
    boxes = boxes.reshape(-1, 4)[:MOST_PEOPLE]
    corners = np.zeros((MOST_PEOPLE, 4), np.float32)
    corners[: len(boxes)] = np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]])
    padded = np.array([*postures, *[UNKNOWN] * MOST_PEOPLE][:MOST_PEOPLE], np.uint8)
    return Tile(image, empty, terrain, corners, padded, np.zeros(len(TAGS) + 1, np.float32))


def tile_of(scene: Scene) -> Tile:
    image, empty, terrain = (
        np.asarray(cv2.resize(picture, (SIDE, SIDE), interpolation=how), np.uint8)
        for picture, how in (
            (scene.image, cv2.INTER_CUBIC),
            (scene.empty, cv2.INTER_CUBIC),
            (scene.terrain, cv2.INTER_NEAREST),
        )
    )
    boxes = np.array([person.box for person in scene.people]) * SIDE / len(scene.image)
    postures = [POSTURES.index(Posture(person.posture)) for person in scene.people]
    return _tile(image, empty, terrain, boxes, postures)


def window(rng: np.random.Generator, image: Image, marks: Floats) -> Floats:
    """Return the warp from an image to a tile, more often than not round one of some boxes."""
    zoom = 1.0 if rng.random() < 0.3 else float(np.exp(rng.uniform(-0.45, 0.3)))
    size = np.array(image.shape[1::-1]) * zoom
    centre = rng.random(2) * size
    if len(marks) and rng.random() < 0.7:
        centre = rng.choice(marks)[:2] * zoom + rng.uniform(-0.35, 0.35, 2) * SIDE
    spare = size - SIDE
    corner = np.where(spare > 0, (centre - SIDE / 2).clip(0, spare), spare / 2).round()
    return np.column_stack([np.eye(2) * zoom, (zoom - 1) / 2 - corner])


def cut(labelled: LabelledImage, source: Image, warp: Floats) -> Tile:
    """Cut a tile from a real image, whose ignored regions are painted out."""
    for left, top, width, height in np.array(labelled.ignored).clip(0).astype(int):
        source[top : top + height, left : left + width] = MID_GREY
    image = cv2.warpAffine(source, warp, (SIDE, SIDE), borderValue=(MID_GREY,) * 3)
    zoom = warp[0, 0]
    boxes = np.array(labelled.people).reshape(-1, 4) * zoom
    boxes[:, :2] += warp[:, 2] - (zoom - 1) / 2
    boxes = boxes[((boxes[:, :2] < SIDE) & (boxes[:, :2] + boxes[:, 2:] > 0)).all(1)]

    holes = np.zeros((SIDE, SIDE), np.uint8)
    for left, top, width, height in boxes.astype(int).tolist():
        cv2.rectangle(holes, (left - 1, top - 1, width + 3, height + 3), 1, cv2.FILLED)
    empty = cv2.inpaint(image, holes, 2, cv2.INPAINT_NS)
    afloat = labelled.source == "water"
    terrain = np.full((SIDE, SIDE), TERRAINS.index("water") if afloat else UNKNOWN, np.uint8)
    posture = POSTURES.index(Posture.IN_WATER) if afloat else UNKNOWN
    image, empty = np.asarray(image, np.uint8), np.asarray(empty, np.uint8)
    return _tile(image, empty, terrain, boxes, [posture] * len(boxes))


def _spoiled(rng: np.random.Generator, tile: Tile) -> Tile:
    kind, severity, seed = str(rng.choice(weather.FITTED)), rng.random(), rng.integers(2**32)
    image, empty = (
        weather.spoil(picture, kind, severity, np.random.default_rng(seed))
        for picture in (tile.image, tile.empty)
    )
    added = severity * np.array([*(tag == weather.TAGS[kind] for tag in TAGS), True], np.float32)
    return tile._replace(image=image, empty=empty, faults=np.maximum(tile.faults, added))
