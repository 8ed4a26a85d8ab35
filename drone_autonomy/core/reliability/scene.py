"""What one frame says about the detector: how familiar it is, and the chance of being blind."""

from dataclasses import dataclass

import numpy as np
from pydantic import ConfigDict

from drone_autonomy.core.detection.bundle import scene_file
from drone_autonomy.core.detection.detector import PersonDetector
from drone_autonomy.core.detection.fitted import Affine, Fitted, MlpEnsemble
from drone_autonomy.core.detection.novelty import Novelty
from drone_autonomy.core.reliability.evidence import SUMMARY
from drone_autonomy.core.reliability.recall import RecallModel
from drone_autonomy.core.types.arrays import Floats


@dataclass(frozen=True)
class SceneEstimate:
    """One frame's figures, before the two views and any hysteresis."""

    predictors: Floats
    """What the model of recall reads."""
    uncertainty: float
    interval: tuple[float, float]
    coverage: float


class TagFacts(Fitted):
    """What is known of one condition."""

    training_share: float
    recall: float
    """The mean recall on held-out frames that have it."""


class SceneModel(Fitted):
    """All that was fitted to a network's view of whole frames."""

    model_config = ConfigDict(extra="ignore")  # format 1 had taggers that failed on real photos

    tag_facts: dict[str, TagFacts]
    novelty: Novelty
    blindness_heads: Affine | None = None
    """From the features to the share of people lost, to whether anything is wrong, and to how much
    easier than usual people are to find. Format 1 has none."""
    recall_heads: Affine | None = None
    """The same, fitted only to pictures of nobody, so that empty ground is claimed fairly."""
    blindness: MlpEnsemble
    recall: RecallModel

    def coverage(self, features: Floats) -> float:
        """Return how familiar a frame is. It reads only the network's own features."""
        return float(self.novelty.familiarity(features[None])[0])

    def estimate(self, features: Floats) -> SceneEstimate:
        coverage = self.coverage(features)
        for_blindness, for_recall = (
            np.hstack([features[SUMMARY], heads(features), coverage])
            if heads
            else features[SUMMARY]
            for heads in (self.blindness_heads, self.recall_heads)
        )
        opinions = self.blindness(for_blindness[None]).ravel()
        interval = float(opinions.min()), float(opinions.max())
        return SceneEstimate(for_recall, float(opinions.mean()), interval, coverage)


def scene_model(detector: PersonDetector) -> SceneModel:
    """Return the scene model that was fitted to a detector's network."""
    return detector.fitted(scene_file, SceneModel)
