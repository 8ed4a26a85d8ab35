"""Shows a network labelled pictures, clean and spoiled, and says whom it found."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

from drone_autonomy.core.detection.layout import MATCH_IOU
from drone_autonomy.core.detection.network_output import overlaps
from drone_autonomy.core.types.arrays import Floats
from drone_autonomy.core.types.frames import Image
from drone_autonomy.lab.training.datasets import LabelledImage
from drone_autonomy.lab.training.parallel import in_parallel
from drone_autonomy.sim.scenes import Grounds, RenderedPerson, render_scene
from drone_autonomy.sim.weather import spoil

RENDERED = "rendered"
RENDER_SIDE = 512
FALSE, LEFT_OUT = -1, -2
"""A detection of nobody; and one that counts neither way: a duplicate, or in an ignored region."""
SIGHTED_FROM = 0.8
"""The share of its clean picture's recall that a spoiled picture keeps, if it is sighted."""

_Result = TypeVar("_Result")
_Item = TypeVar("_Item")
_Key = TypeVar("_Key")


class Condition(NamedTuple):
    """A kind of `spoil`, or `clean`, or `far`: the picture shrunk as if from higher up."""

    kind: str = "clean"
    severity: float = 0.0


CLEAN = Condition()


class Plan(NamedTuple):
    """One picture, and the conditions to show it under. With no `labelled` it is rendered."""

    scene: int
    labelled: LabelledImage | None
    conditions: Sequence[Condition]


class Matches(NamedTuple):
    """Detections set against the truth."""

    person: NDArray[np.intp]
    """For each detection, whom it found, or `FALSE` or `LEFT_OUT`."""
    best_score: Floats
    """For each person, the score of the detection that found them, or 0."""


@dataclass(frozen=True)
class Trial(Generic[_Result]):
    """What came of one picture under one condition."""

    scene: int
    source: str
    condition: Condition
    megapixels: float
    people: Floats
    ignored: Floats
    rendered_people: tuple[RenderedPerson, ...]
    result: _Result

    def match(self, boxes: Floats, scores: Floats) -> Matches:
        person, best_score = np.full(len(boxes), FALSE), np.zeros(len(self.people))
        centres = (boxes[:, :2] + boxes[:, 2:] / 2)[:, None] - self.ignored[:, :2]
        within = np.all((centres >= 0) & (centres <= self.ignored[:, 2:]), axis=2)
        person[np.any(within, axis=1)] = LEFT_OUT
        iou = overlaps(boxes, self.people)
        for index in np.argsort(-scores):
            if not (iou[index] >= MATCH_IOU).any():
                continue
            free = iou[index] * (best_score == 0)
            person[index] = free.argmax() if free.max() >= MATCH_IOU else LEFT_OUT
            if person[index] >= 0:
                best_score[person[index]] = scores[index]
        return Matches(person, best_score)


@dataclass(frozen=True)
class TrialRunner(Generic[_Result]):
    """Carries plans out. `examine` is what is done with each picture."""

    examine: Callable[[Image], _Result]
    seed: int
    grounds: Grounds = field(default_factory=lambda: Grounds(()))

    def run(self, plans: Sequence[Plan], description: str) -> list[Trial[_Result]]:
        return [trial for trials in in_parallel(self, plans, description) for trial in trials]

    def __call__(self, plan: Plan) -> list[Trial[_Result]]:
        rng = np.random.default_rng([self.seed, plan.scene, 1])  # no training tile has this seed
        cast: tuple[RenderedPerson, ...] = ()
        if plan.labelled:
            source, clean = plan.labelled.source, plan.labelled.read()
            people, ignored = np.array(plan.labelled.people), np.array(plan.labelled.ignored)
        else:
            scene = render_scene(rng, self.grounds, RENDER_SIDE)
            source, clean, cast = RENDERED, scene.image, scene.people
            people, ignored = np.array([person.box for person in cast]), np.empty(0)
        trials = []
        for condition in plan.conditions:
            image = _under(condition, clean, rng)
            zoom = image.shape[1] / clean.shape[1]
            boxes = people.reshape(-1, 4) * zoom, ignored.reshape(-1, 4) * zoom
            megapixels = image.shape[0] * image.shape[1] / 1e6
            result = self.examine(image)
            trials.append(Trial(plan.scene, source, condition, megapixels, *boxes, cast, result))
        return trials


def _under(condition: Condition, image: Image, rng: np.random.Generator) -> Image:
    if condition == CLEAN:
        return image
    if condition.kind == "far":
        zoom = 0.15**condition.severity
        shrunk = cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        return np.asarray(shrunk, np.uint8)
    return spoil(image, condition.kind, condition.severity, rng)


def kept_share(trials: Sequence[Trial[_Result]], found: Sequence[int]) -> Floats:
    """Return how much of its clean picture's recall each trial keeps; NaN where that had none."""
    pairs = list(zip(trials, found, strict=True))
    clean = {trial.scene: count for trial, count in pairs if trial.condition == CLEAN}
    return np.array([count / (clean[trial.scene] or np.nan) for trial, count in pairs])


def grouped(items: Iterable[_Item], key: Callable[[_Item], _Key]) -> dict[_Key, list[_Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def spread_over_sources(images: Sequence[LabelledImage], most: int) -> set[int]:
    """Return the indexes of up to `most` images of each source, evenly spaced."""
    sources = grouped(range(len(images)), lambda index: images[index].source).values()
    return {each[step * len(each) // most] for each in sources for step in range(most)}
