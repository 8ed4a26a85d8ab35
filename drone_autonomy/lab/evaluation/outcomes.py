"""Runs a bundle over labelled pictures as the aircraft would, and sets it against the truth."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from drone_autonomy.core.detection.calibration import Z_90
from drone_autonomy.core.detection.detector import PersonDetector
from drone_autonomy.core.detection.layout import BLIND_BELOW
from drone_autonomy.core.reliability.monitor import Measurements, Monitor, SceneAnalyser
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.types.arrays import Floats
from drone_autonomy.core.types.detections import Detection
from drone_autonomy.core.types.frames import Frame, Image
from drone_autonomy.core.types.reliability import Reliability
from drone_autonomy.lab.training.trials import (
    CLEAN,
    LEFT_OUT,
    SIGHTED_FROM,
    Trial,
    kept_share,
)

LEAST_SCORE = 0.001
"""Average precision counts detections far weaker than those that are reported in flight."""


class PictureResult(NamedTuple):
    """One picture's detections, a row each, and its reliability."""

    boxes: Floats
    scores: Floats
    sigmas: Floats
    reliability: Reliability
    ungated: tuple[Reliability, ...]
    """At each of `alert_levels` with the gate's thresholds off, so that only a fault loses it."""
    raw_boxes: Floats
    raw_scores: Floats
    raw_vacuity: Floats


def alert_levels(settings: Settings) -> list[float]:
    """Give a few values of `alert_threshold`. Expected recall at any other lies between theirs."""
    return sorted({0.0, settings.decision.alert_threshold, 0.6, 1.0})


def _ungated(
    findings: Measurements,
    detections: Sequence[Detection],
    settings: Settings,
    alert_threshold: float,
) -> Reliability:
    def judged(min_expected_recall: float) -> Reliability:
        changes = {"alert_threshold": alert_threshold, "min_expected_recall": min_expected_recall}
        off = {"uncertainty_threshold": 1, "covariate_coverage": 0}
        decision = settings.decision.model_copy(update=off | changes)
        return Monitor(settings.model_copy(update={"decision": decision})).judge(
            findings, detections
        )

    # An unknown scale lowers the claim only to the minimum, so at 1 it is what the gate reads.
    return replace(judged(0), expected_recall=judged(1).expected_recall)


@dataclass
class PictureEvaluator:
    """Judges each picture alone, as a photo."""

    settings: Settings

    @cached_property
    def _detector(self) -> PersonDetector:
        changes = {"min_score": LEAST_SCORE, "threads": 1}
        return PersonDetector(self.settings.detector.model_copy(update=changes))

    def __call__(self, image: Image) -> PictureResult:
        output, found = self._detector.detect(image, verify=True)
        raw, settings = output.candidates, self.settings
        reported = [each for each in found if each.score >= settings.detector.min_score]
        findings = SceneAnalyser(settings, self._detector).analyse(Frame(0, image), output)
        return PictureResult(
            boxes=np.array([each.box for each in found]).reshape(-1, 4),
            scores=np.array([each.score for each in found]),
            sigmas=np.array([each.box_sigma for each in found]).reshape(-1, 4),
            reliability=Monitor(settings).judge(findings, reported),
            ungated=tuple(
                _ungated(findings, reported, settings, at) for at in alert_levels(settings)
            ),
            raw_boxes=raw.boxes,
            raw_scores=raw.raw_score,
            raw_vacuity=2 / raw.dirichlet.sum(1),
        )


class Detections:
    """The detections of some trials that count, a row each.

    `raw` takes as many from each picture, but as the network alone ranks and scores them.
    """

    def __init__(
        self, trials: Sequence[Trial[PictureResult]], least: float, *, raw: bool = False
    ) -> None:
        frames, scores, right, held = [], [], [], []
        for index, trial in enumerate(trials):
            result = trial.result
            boxes, score = (result.raw_boxes, result.raw_scores) if raw else result[:2]
            count = np.count_nonzero(result.scores >= least)
            boxes, score = boxes[:count], score[:count]
            person = trial.match(boxes, score).person
            counted, hit = person != LEFT_OUT, np.flatnonzero(person >= 0)
            frames.append(np.full(counted.sum(), index))
            scores.append(score[counted])
            right.append(person[counted] >= 0)
            if not raw:
                held.append(
                    abs(boxes[hit] - trial.people[person[hit]]) <= Z_90 * result.sigmas[hit]
                )
        self.frame, self.score, self.right = map(np.hstack, (frames, scores, right))
        self.interval_held = np.vstack(held) if held else np.empty(0)


class Frames:
    """Some trials, a row each. A spoiled picture's clean one must be among them."""

    def __init__(self, trials: Sequence[Trial[PictureResult]], found_score: float) -> None:
        self.trials = trials
        self.people = np.array([len(trial.people) for trial in trials])
        self.best_scores = [trial.match(*trial.result[:2]).best_score for trial in trials]
        self.found = np.array([(best > found_score).sum() for best in self.best_scores])
        self.kind = np.array([trial.condition.kind for trial in trials])
        self.source = np.array([trial.source for trial in trials])
        self.clean = self.kind == CLEAN.kind
        kept = kept_share(trials, self.found.tolist())
        self.blind, self.sighted = kept < BLIND_BELOW, (kept >= SIGHTED_FROM) & ~self.clean
        judged = [trial.result.reliability for trial in trials]
        self.uncertainty = np.array([each.uncertainty for each in judged])
        self.coverage = np.array([each.coverage for each in judged])
        self.expected_recall = np.array([each.expected_recall for each in judged])
        self.lost = np.array([each.loss_of_reliability for each in judged])
