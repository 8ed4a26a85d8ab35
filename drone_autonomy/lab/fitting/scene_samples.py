"""Shows a detector the survey's pictures, and keeps what was measured beside what it found."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from drone_autonomy.core.detection.detector import PersonDetector
from drone_autonomy.core.reliability.evidence import EvidenceCollector
from drone_autonomy.core.settings.decision import DecisionSettings
from drone_autonomy.core.settings.detector import DetectorSettings
from drone_autonomy.core.types.arrays import Floats
from drone_autonomy.core.types.detections import Detection
from drone_autonomy.core.types.frames import Image
from drone_autonomy.lab.fitting.scene_survey import (
    COVERED,
    DRAWN,
    FAR,
    Exposure,
    SurveyedPicture,
    exposures,
)
from drone_autonomy.lab.training.datasets import LabelledImage
from drone_autonomy.lab.training.trials import CLEAN, FALSE, Trial, kept_share
from drone_autonomy.sim.scenes import Grounds

FOUND_SCORE = DecisionSettings().alert_threshold
FOLDS = 5
PATCHES = 2
"""Fewer than in flight, to save time. The heads are linear, so more only make them steadier."""


class Measured(NamedTuple):
    """What came of one picture."""

    group: str
    thermal: bool
    features: Floats
    detections: tuple[Detection, ...]
    peopled: Floats | None = None
    """For every other scene, the features of the picture with its people in it."""


Sample = Trial[Measured]


@dataclass
class Sampler:
    """Runs the bundle in a folder. Its scene model is not read."""

    folder: Path
    grounds: Grounds

    @cached_property
    def _detector(self) -> PersonDetector:
        return PersonDetector(DetectorSettings(bundle=str(self.folder), threads=1))

    def scene(self, subject: SurveyedPicture) -> list[Sample]:
        """Count who is found in each picture, and measure the features of its empty twin."""
        pictures = exposures(subject, self.grounds)
        return [
            self._sample(subject.scene, each, self._measure(twin), peopled=subject.scene % 2 == 0)
            for each, twin in pictures
        ]

    def photo(self, labelled: LabelledImage) -> tuple[Sample, Sample]:
        """Take a whole image as it is: without the verifier, and with it."""
        boxes = (np.array(each).reshape(-1, 4) for each in (labelled.people, labelled.ignored))
        whole = Exposure(labelled.source, labelled.group, CLEAN, labelled.read(), *boxes)
        features = self._measure(whole.image)
        return self._sample(0, whole, features), self._sample(0, whole, features, verify=True)

    def _measure(self, image: Image) -> Floats:
        output, _ = self._detector.detect(image)
        return EvidenceCollector(self._detector.encoder, PATCHES).collect(0, output).features

    def _sample(
        self,
        scene: int,
        exposure: Exposure,
        features: Floats,
        *,
        verify: bool = False,
        peopled: bool = False,
    ) -> Sample:
        source, group, condition, image, people, ignored = exposure
        output, found = self._detector.detect(image, verify=verify)
        own = self._measure(image) if peopled else None
        measured = Measured(group, output.thermal, features, found, own)
        return Trial(scene, source, condition, image.size / 3e6, people, ignored, (), measured)


class SampleTable:
    """Samples, a row each. A spoiled picture's clean one must be among them."""

    def __init__(self, samples: Sequence[Sample]) -> None:
        self.samples = samples
        self.features = np.array([each.result.features for each in samples])
        results = (each.result for each in samples)
        self.as_flown = np.array([r.features if r.peopled is None else r.peopled for r in results])
        """Features of pictures that show their people and of those that do not, half and half."""
        self.scene = np.array([each.scene for each in samples])
        self.source = np.array([each.source for each in samples])
        self.kind = np.array([each.condition.kind for each in samples])
        self.severity = np.array([each.condition.severity for each in samples])
        self.harmless = np.isin(self.kind, (CLEAN.kind, COVERED, FAR))
        self.best_scores, self.false_scores = zip(*map(_scores, samples), strict=True)
        self.people = np.array([len(each.people) for each in samples])
        self.found = np.array([(best > FOUND_SCORE).sum() for best in self.best_scores])
        self.kept = kept_share(samples, self.found.tolist())
        self.size_px = np.array([_mean_size_px(each.people) for each in samples])

    @cached_property
    def site_fold(self) -> NDArray[np.intp]:
        """Leaves a colour source out whole, as a new camera is. Thermal goes by its flights."""
        return self._folds(
            [
                f"{each.source} {each.result.group or each.scene}"
                if each.result.thermal or not each.result.group or each.source == DRAWN
                else each.source
                for each in self.samples
            ]
        )

    @cached_property
    def flight_fold(self) -> NDArray[np.intp]:
        return self._folds([each.result.group or str(each.scene) for each in self.samples])

    def _folds(self, names: list[str]) -> NDArray[np.intp]:
        """Deal the names out, the commonest first. With too few, deal the scenes."""
        first = dict(zip(self.scene[::-1].tolist(), names[::-1], strict=True))
        _, which, counts = np.unique(
            [first[scene] for scene in self.scene.tolist()], return_inverse=True, return_counts=True
        )
        if len(counts) < FOLDS or counts.max() > len(which) / 2:
            return np.asarray(self.scene % FOLDS)
        return np.asarray(np.argsort(np.argsort(-counts, kind="stable"))[which] % FOLDS)


def _scores(sample: Sample) -> tuple[Floats, Floats]:
    """Return each person's score, and the scores of the false detections."""
    found = sample.result.detections
    scores = np.array([each.score for each in found])
    matches = sample.match(np.array([each.box for each in found]).reshape(-1, 4), scores)
    return matches.best_score, scores[matches.person == FALSE]


def _mean_size_px(people: Floats) -> float:
    return float(np.exp(np.log(people[:, 2:].prod(1)).mean() / 2)) if len(people) else 1.0
