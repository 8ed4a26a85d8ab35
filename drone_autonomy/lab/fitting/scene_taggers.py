"""Fits the taggers that ship. They depend on the encoder alone, so `calibrate` leaves them be.

Usage: python -m drone_autonomy.lab.fitting.scene_taggers TRAIN_LABELS BACKGROUNDS
"""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import yaml
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from drone_autonomy.core.detection.detector import PersonDetector
from drone_autonomy.core.detection.encoder import GRID, WIDTH
from drone_autonomy.core.detection.fitted import Affine
from drone_autonomy.core.reliability.evidence import OVERVIEW, PATCHES, PIXELS, EvidenceCollector
from drone_autonomy.core.reliability.taggers import (
    SHOWN_TAGS,
    TAGGERS_FILE,
    Taggers,
    cover_features,
)
from drone_autonomy.core.settings.detector import DetectorSettings
from drone_autonomy.core.types.arrays import Floats
from drone_autonomy.core.types.frames import Image
from drone_autonomy.lab.fitting.estimators import linear, side_by_side
from drone_autonomy.lab.fitting.scene_survey import another_camera
from drone_autonomy.lab.training.datasets import LabelledImage, read_dataset
from drone_autonomy.lab.training.parallel import in_parallel
from drone_autonomy.lab.training.trials import CLEAN, Condition
from drone_autonomy.sim import weather
from drone_autonomy.sim.fields import Rng, blend, clouds, log_uniform, pick, ramp, step, to_bytes
from drone_autonomy.sim.figures.wardrobe import hsv
from drone_autonomy.sim.ground import land, terrain
from drone_autonomy.sim.scenes import GroundPhoto, Grounds, background_photos, render_scene

PICTURES, SIDE_PX = 2400, 336
NOTICEABLE = 0.3
"""A condition has its tag from this severity. Below it, it counts neither way."""
READS = {
    "fog": np.r_[PIXELS],
    "low_light": np.r_[PIXELS],
    "snow": np.r_[PIXELS, OVERVIEW],
    "blur": np.r_[PIXELS, PATCHES],
    "noise": np.r_[PIXELS, PATCHES],
}
"""Given the encoder, fog and darkness are learnt as we draw them, and not as they are."""
TREES, WATER, OPEN, UNSURE = map(ord, "Two.")
Cover = NDArray[np.uint8]


def cover_labels(part: str) -> dict[str, Cover]:
    """Return each labelled photo's cells, by its file's stem."""
    photos = yaml.safe_load(Path(__file__).with_name("scene_cover.yaml").read_bytes())[part]
    return {
        stem: np.array([list(row.encode()) for row in rows.split()], np.uint8)
        for stem, rows in photos.items()
    }


class _Tagged(NamedTuple):
    features: Floats
    tokens: Floats
    cover: Cover
    condition: Condition
    snowy_ground: bool


@dataclass
class _Photographer:
    """Makes a numbered picture whose cover and weather are known."""

    photos: Sequence[GroundPhoto]
    labelled: Sequence[LabelledImage]

    @cached_property
    def _tools(self) -> tuple[PersonDetector, dict[str, Cover]]:
        return PersonDetector(DetectorSettings(threads=1)), cover_labels("fit")

    def __call__(self, number: int) -> _Tagged:
        rng, detector = np.random.default_rng([number, 3]), self._tools[0]
        image, cover, snowy_ground = self._ground(rng)
        image, condition = another_camera(rng, image), CLEAN
        if rng.random() < 0.6:
            kinds = weather.UNTRAINED if rng.random() < 0.2 else weather.FITTED
            condition = Condition(pick(rng, (*kinds, "fog", "snow", "low_light")), rng.random())
            image = weather.spoil(image, *condition, rng)
        elif rng.random() < 0.3:  # as a thermal camera might show it
            grey = np.asarray(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), np.uint8) ^ pick(
                rng, (0, 255)
            )
            image = np.dstack([grey] * 3)
        evidence = EvidenceCollector(detector.encoder, 2).collect(0, detector.detect(image)[0])
        assert evidence.tokens is not None
        fine = cv2.resize(cover, (5 * GRID, 5 * GRID), interpolation=cv2.INTER_NEAREST_EXACT)
        cells = np.sort(fine.reshape(GRID, 5, GRID, 5).swapaxes(1, 2).reshape(GRID**2, -1))
        pure = np.where(cells[:, 5] == cells[:, -6], cells[:, 5], np.uint8(UNSURE))
        tokens = evidence.tokens.reshape(GRID**2, -1).astype(np.float16)
        return _Tagged(evidence.features, tokens, pure, condition, snowy_ground)

    def _ground(self, rng: Rng) -> tuple[Image, Cover, bool]:
        draw, shape = rng.random(), (SIDE_PX, SIDE_PX)
        if draw < 0.62:
            return self._land(rng)
        if draw < 0.74 and (seas := [each for each in self.labelled if each.source == "water"]):
            sea, cover = _piece(rng, pick(rng, seas).read(), np.full((1, 1), WATER, np.uint8))
            if rng.random() < 0.3:
                return sea, cover, False
            return *_flooded(rng, *self._land(rng)[:2], sea), False
        backdrop = pick(rng, ("sea", "shore", "shore", "shore", "winter", "town"))
        scene = render_scene(rng, Grounds(()), SIDE_PX, [backdrop])
        known = np.full(256, OPEN, np.uint8)
        known[[terrain.WATER, terrain.VEGETATION, terrain.UNKNOWN]] = WATER, UNSURE, UNSURE
        picture, cover = scene.image * np.float32(1 / 255), known[scene.terrain]
        if backdrop == "shore":
            px_per_m = log_uniform(rng, 5, 30)
            for draw_land, kind in ((land.meadow, OPEN), (land.canopy, TREES)):
                there = step(ramp(rng, shape) + 0.2 * clouds(rng, shape, 90, 4), 0.1, 0.03)
                picture = blend(picture, draw_land(rng, shape, px_per_m), there)
                cover = np.where(there > 0.5, np.uint8(kind), cover)
        return to_bytes(picture, 255), cover, backdrop == "winter"

    def _land(self, rng: Rng) -> tuple[Image, Cover, bool]:
        photo = pick(rng, [each for each in self.photos if each.path.stem in self._tools[1]])
        return *_piece(rng, photo.read(), self._tools[1][photo.path.stem]), "snow" in photo.tags


def _flooded(rng: Rng, ground: Image, cover: Cover, sea: Image) -> tuple[Image, Cover]:
    """Lay a real sea's ripples, calmed and perhaps muddied, over some of the land."""
    colour = 255 * np.array(hsv(*rng.uniform((0.06, 0.08, 0.35), (0.16, 0.5, 0.8))))
    ripples = (sea - sea.mean((0, 1))).mean(2, keepdims=True) * log_uniform(rng, 0.1, 0.8)
    water = ripples + (colour if rng.random() < 0.75 else sea.mean((0, 1)))
    wet = step(clouds(rng, sea.shape, log_uniform(rng, 70, 250), 5), rng.uniform(-0.7, 0.2), 0.05)
    image = to_bytes(blend(ground.astype(np.float32), water.astype(np.float32), wet))
    cover = np.asarray(cv2.resize(cover, wet.shape, interpolation=cv2.INTER_NEAREST_EXACT))
    return image, np.where(wet > 0.5, np.uint8(WATER), cover)


def _piece(rng: Rng, photo: Image, cells: Cover) -> tuple[Image, Cover]:
    """Cut the same turned piece from a photo and from its labels."""
    size = np.array(photo.shape[:2])
    span = np.minimum(size.min() * log_uniform(rng, 0.2, 1.2) * rng.uniform(0.8, 1.25, 2), size)
    first = rng.uniform(0, size - span + 1e-6).astype(int)
    (top, left), (bottom, right), turns = first, first + span.astype(int), int(rng.integers(4))
    image = cv2.resize(photo[top:bottom, left:right], (2 * SIDE_PX, 2 * SIDE_PX))
    image = cv2.resize(image, (SIDE_PX, SIDE_PX), interpolation=cv2.INTER_AREA)
    rows = np.arange(top, bottom, 4) * len(cells) // size[0]
    cover = cells[rows[:, None], np.arange(left, right, 4) * cells.shape[1] // size[1]]
    return np.rot90(image, turns).astype(np.uint8, "C"), np.rot90(cover, turns).copy()


def fit_taggers(labelled: Sequence[LabelledImage], backgrounds: Path) -> Taggers:
    job = _Photographer(background_photos(backgrounds), labelled)
    pictures = in_parallel(job, range(PICTURES), "Tagging")
    visible = [each for each in pictures if each.condition.severity < 0.45]
    cover = np.hstack([each.cover for each in visible])
    kept = np.flatnonzero(cover != UNSURE)[::2]
    tokens = np.vstack([cover_features(each.tokens[None])[0] for each in visible])[kept]
    # In the last layer a token has taken on too much of what is round it to outline a wood.
    woods = _logistic(tokens[:, WIDTH:], cover[kept] == TREES, 1e-2)
    covers = [
        Affine(weights=np.pad(woods.weights, (WIDTH, 0)), bias=woods.bias),
        _logistic(tokens, cover[kept] == WATER, 1e-3),
    ]
    conditions = [_tagger(pictures, tag) for tag in SHOWN_TAGS]
    return Taggers(conditions=side_by_side(conditions), covers=side_by_side(covers))


def _tagger(pictures: Sequence[_Tagged], tag: str) -> Affine:
    has = np.array([weather.TAGS.get(each.condition.kind) == tag for each in pictures])
    counted = ~has | np.array([each.condition.severity >= NOTICEABLE for each in pictures])
    if tag == "snow":
        has |= [each.snowy_ground and each.condition.severity < 0.45 for each in pictures]
    features = np.array([each.features for each in pictures])
    columns = READS[tag]
    fitted = _logistic(features[counted][:, columns], has[counted], 3e-3)
    weights = np.zeros(features.shape[1])
    weights[columns] = fitted.weights
    return Affine(weights=weights[PIXELS.start :], bias=fitted.bias)


def _logistic(rows: Floats, truth: NDArray[np.bool_], freedom: float) -> Affine:
    estimator = LogisticRegression(C=freedom, class_weight="balanced", max_iter=300, tol=1e-3)
    return linear(estimator, rows, truth, None)


if __name__ == "__main__":
    fitted = fit_taggers(read_dataset(Path(sys.argv[1]), "train"), Path(sys.argv[2]))
    TAGGERS_FILE.write_text(fitted.model_dump_json() + "\n")
