"""Fits the verifier: its head on training data, then its weight beside the detector's on `val`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression

from drone_autonomy.core.detection.bundle import network_file
from drone_autonomy.core.detection.calibration import Calibration, ashore
from drone_autonomy.core.detection.encoder import Encoder
from drone_autonomy.core.detection.fitted import Affine
from drone_autonomy.core.detection.sessions import CpuSession
from drone_autonomy.core.detection.verifier import (
    VERIFY_FROM,
    CloseUp,
    CloseUpReader,
    Verifier,
    patch_of,
)
from drone_autonomy.core.types.arrays import Floats
from drone_autonomy.core.types.frames import Image
from drone_autonomy.lab.fitting.calibration import box_scale
from drone_autonomy.lab.fitting.estimators import even_sources, linear
from drone_autonomy.lab.fitting.survey import MOST_VAL_IMAGES, Networks
from drone_autonomy.lab.training.datasets import LabelledImage
from drone_autonomy.lab.training.parallel import in_parallel
from drone_autonomy.lab.training.tiles import SIDE
from drone_autonomy.lab.training.trials import (
    CLEAN,
    FALSE,
    LEFT_OUT,
    Plan,
    Trial,
    TrialRunner,
    spread_over_sources,
)
from drone_autonomy.sim.ground.terrain import UNKNOWN
from drone_autonomy.sim.scenes import Grounds, Scene, render_onto, render_scene

MOST_TRAINING_IMAGES = 300
"""Of each source."""
MOST_PEOPLE, MOST_FALSE = 4, 8
"""Of one picture. The false ones are the strongest."""
LEAST_FALSE_RAW_SCORE = 0.15
ZOOMS = {"water": (1.0, 0.6, 0.4), "thermal": (1.0,)}
USUAL_ZOOMS = (1.0, 0.5)
"""Real pictures are also shown as from higher up, where glitter and stones are a person's size."""
REGULARISATION = 0.0015
EMBEDDING_WIDTH = 64


class _Picture(NamedTuple):
    image: Image
    people: Floats
    ignored: Floats

    @classmethod
    def rendered(cls, scene: Scene) -> "_Picture":
        boxes = np.array([person.box for person in scene.people]).reshape(-1, 4)
        return cls(scene.image, boxes, np.empty((0, 4)))


@dataclass
class _Miner:
    """Encodes some of the detector's right and wrong candidates on one image or rendered scene."""

    networks: Networks
    grounds: Grounds

    @cached_property
    def _encoder(self) -> Encoder:
        return Encoder(threads=1)

    def __call__(self, plan: Plan) -> tuple[Floats, list[bool]]:
        rng = np.random.default_rng([plan.scene, 2])
        patches, truth = [], []
        for image, people, ignored in self._pictures(plan.labelled, rng):
            output = self.networks.search(image)
            found = output.candidates
            trial = Trial(plan.scene, "", CLEAN, 0, people, ignored, (), None)
            person = trial.match(found.boxes, found.raw_score).person
            right = rng.permutation(np.flatnonzero(person >= 0))[:MOST_PEOPLE]
            wrong = np.flatnonzero((person == FALSE) & (found.raw_score > LEAST_FALSE_RAW_SCORE))
            most = MOST_PEOPLE if len(people) else round(MOST_FALSE * max(1, image.size / 2e7))
            for index in (*right, *wrong[:most]):
                patches.append(patch_of(output.views[found.view[index]], found.boxes[index]))
                truth.append(bool(person[index] >= 0))
        return self._encoder.encode(patches), truth

    def _pictures(self, real: LabelledImage | None, rng: np.random.Generator) -> Iterator[_Picture]:
        if real is None:
            yield _Picture.rendered(render_scene(rng, self.grounds, SIDE))
            return
        whole = real.read()
        people, ignored = (np.reshape(boxes, (-1, 4)) for boxes in (real.people, real.ignored))
        for zoom in ZOOMS.get(real.source, USUAL_ZOOMS):
            image = np.asarray(cv2.resize(whole, None, None, zoom, zoom, cv2.INTER_AREA), np.uint8)
            yield _Picture(image, people * zoom, ignored * zoom)
            if not real.people and min(image.shape[:2]) > 2 * SIDE:
                # With people drawn on the same ground, the ground itself says nothing.
                top, left = rng.integers(np.array(image.shape[:2]) - SIDE)
                piece = image[top : top + SIDE, left : left + SIDE].copy()
                terrain = np.full((SIDE, SIDE), UNKNOWN, np.uint8)
                yield _Picture.rendered(render_onto(rng, piece, terrain, thermal=False))


def mine(
    folder: Path, images: Sequence[LabelledImage], grounds: Grounds, scenes: int
) -> tuple[Floats, Floats]:
    """Return the encoder's features of candidates, and which are people."""
    chosen = [images[index] for index in sorted(spread_over_sources(images, MOST_TRAINING_IMAGES))]
    plans = [Plan(scene, each, [CLEAN]) for scene, each in enumerate([*chosen, *[None] * scenes])]
    mined = in_parallel(_Miner(Networks(folder, ["int8"]), grounds), plans, "Mining")
    features, truth = zip(*mined, strict=True)
    return np.vstack(features), np.hstack(truth)


def taught(features: Floats, truth: Floats) -> Verifier:
    """Return a verifier with a new head. `weighed` makes it ready for use."""
    person = linear(LogisticRegression(C=REGULARISATION, max_iter=300), features, truth > 0, None)
    axes = PCA(min(EMBEDDING_WIDTH, len(features)), random_state=0).fit(features)
    # Half whitened: the first axes say mostly what the ground is like, and would drown the rest.
    weights = axes.components_.T / axes.explained_variance_**0.25
    embedding = Affine(weights=weights, bias=-axes.mean_ @ weights)
    return Verifier(
        person=person, embedding=embedding, score=Affine(weights=0, bias=0), box_scale=(1, 1)
    )


class MeasuredCandidates(NamedTuple):
    """A picture's likely candidates, as the detector and the close-ups show them."""

    scores: Floats
    ashore: Floats
    thermal: bool
    close_ups: list[CloseUp]


@dataclass
class _Measurer:
    networks: Networks
    calibration: Calibration

    @cached_property
    def _reader(self) -> CloseUpReader:
        network = CpuSession(self.networks.folder / network_file("int8"), threads=1)
        return CloseUpReader(Encoder(threads=1), network)

    def __call__(self, image: Image) -> MeasuredCandidates:
        output = self.networks.search(image)
        scores = self.calibration.scores(output.candidates)
        likely = np.flatnonzero(scores >= VERIFY_FROM)
        close_ups = [self._reader.read(output, index) for index in likely.tolist()]
        return MeasuredCandidates(scores[likely], ashore(output)[likely], output.thermal, close_ups)


def measure(
    folder: Path, calibration: Calibration, val: Sequence[LabelledImage]
) -> list[Trial[MeasuredCandidates]]:
    plans = [Plan(i, val[i], [CLEAN]) for i in sorted(spread_over_sources(val, MOST_VAL_IMAGES))]
    runner = TrialRunner(_Measurer(Networks(folder, ["int8"]), calibration), 0)
    return runner.run(plans, "Weighing the verifier")


def weighed(verifier: Verifier, trials: Sequence[Trial[MeasuredCandidates]]) -> Verifier:
    """Fit how far each opinion counts, and the size of the boxes."""
    opinions, truth, sources, pairs, shares = [], [], [], [], []
    for trial in trials:
        scores, on_land, thermal, close_ups = trial.result
        boxes = np.array([each.box for each in close_ups]).reshape(-1, 4)
        for index, who in enumerate(trial.match(boxes, scores).person):
            if who != LEFT_OUT:
                opinions.append(verifier.opinions(close_ups[index], scores[index], thermal=thermal))
                truth.append(who >= 0)
                sources.append(trial.source)
            if who >= 0:
                pairs.append((boxes[index], trial.people[who]))
                shares.append(on_land[index])
    if len(set(truth)) < 2:
        return verifier  # there is nothing to tell apart, so the old weights stand
    score = linear(LogisticRegression(), np.array(opinions), np.array(truth), even_sources(sources))
    found, true = np.swapaxes(pairs, 0, 1)
    scale = box_scale(found, true, np.array(shares))
    return verifier.model_copy(update={"score": score, "box_scale": scale})
