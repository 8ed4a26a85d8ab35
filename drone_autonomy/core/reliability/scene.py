"""What one frame says about the detector: its covariates, coverage and chance of being blind."""

from dataclasses import dataclass

import numpy as np

from drone_autonomy.core.detection.bundle import scene_file
from drone_autonomy.core.detection.detector import PersonDetector
from drone_autonomy.core.detection.fitted import Affine, Fitted, MlpEnsemble, logit, sigmoid
from drone_autonomy.core.detection.layout import TAGS, TERRAINS
from drone_autonomy.core.detection.network_output import NetworkOutput
from drone_autonomy.core.detection.novelty import Novelty
from drone_autonomy.core.reliability.recall import RecallModel
from drone_autonomy.core.types.arrays import Floats


def terrain_shares(output: NetworkOutput) -> Floats:
    """Return each region's share of each of `TERRAINS`."""
    odds = np.exp(output.terrain)
    return np.asarray(odds / (odds @ np.ones(len(TERRAINS), np.float32))[..., None])


def scene_features(output: NetworkOutput) -> Floats:
    """Return what the models of uncertainty and recall read.

    No candidate is among the features: one must not vouch for its own frame, and three large people
    on the bank do not show that a swimmer would be seen.
    """
    visible = sigmoid(output.visibility.reshape(-1, output.visibility.shape[2]).T.copy())
    faults = output.faults.reshape(-1, output.faults.shape[2]).T.copy()
    return np.hstack([logit(visible.mean(1)), visible[1].std(), sigmoid(faults.mean(1))])


@dataclass(frozen=True)
class SceneEstimate:
    """One frame's figures, before any hysteresis."""

    features: Floats
    uncertainty: float
    interval: tuple[float, float]
    coverage: float
    tags: dict[str, float]
    """The chance of each of `TAGS`."""
    terrain: dict[str, float]
    """The share of the picture that each of `TERRAINS` takes."""


class TagFacts(Fitted):
    """What is known of one condition."""

    training_share: float
    recall: float
    """The mean recall on held-out frames that have it."""


class SceneModel(Fitted):
    """All that was fitted to a network's view of whole frames."""

    taggers: Affine
    """A linear SVM for each of `TAGS`, with Platt's scaling folded in."""
    tag_facts: dict[str, TagFacts]
    terrain_training_share: dict[str, float]
    novelty: Novelty
    blindness: MlpEnsemble
    recall: RecallModel

    def estimate(self, output: NetworkOutput) -> SceneEstimate:
        features = scene_features(output)
        opinions = self.blindness(features[None]).ravel()
        terrain = terrain_shares(output).reshape(-1, len(TERRAINS)).T.copy().mean(1)
        return SceneEstimate(
            features=features,
            uncertainty=float(opinions.mean()),
            interval=(float(opinions.min()), float(opinions.max())),
            coverage=float(self.novelty.familiarity(output.features[None])[0]),
            tags=dict(zip(TAGS, sigmoid(self.taggers(output.features)).tolist(), strict=True)),
            terrain=dict(zip(TERRAINS, terrain.tolist(), strict=True)),
        )


def scene_model(detector: PersonDetector) -> SceneModel:
    """Return the scene model that was fitted to a detector's network."""
    return detector.fitted(scene_file, SceneModel)
