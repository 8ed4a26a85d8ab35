"""Candidates to detections: a calibrated score, two kinds of uncertainty, and a box sigma."""

import numpy as np
from pydantic import Field

from drone_autonomy.core.detection.fitted import Affine, Array, Fitted, logit, sigmoid
from drone_autonomy.core.detection.layout import POSTURES
from drone_autonomy.core.detection.network_output import Candidates, NetworkOutput
from drone_autonomy.core.detection.novelty import Novelty
from drone_autonomy.core.types.arrays import Floats
from drone_autonomy.core.types.detections import Detection, Posture
from drone_autonomy.core.types.geometry import Box

BEND_LOG_ODDS = -0.5
"""The calibration may be steeper for strong candidates than for weak ones."""
Z_90 = 1.645
"""This many sigmas each way hold a box's true edge nine times in ten."""


def score_features(found: Candidates) -> Floats:
    """Return a row for each candidate, of what tells a person from a false alarm."""
    odds = logit(found.raw_score)
    return np.column_stack([odds, np.maximum(odds, BEND_LOG_ODDS), np.log(found.support)])


def raw_sigma_px(candidates: Candidates) -> Floats:
    """Return the network's own spread for left, top, width and height."""
    centre, size = candidates.spread_px[:, :2], candidates.spread_px[:, 2:]
    return np.hstack([np.hypot(centre, size / 2), size])


def ashore(output: NetworkOutput) -> Floats:
    """Return each candidate's chance of being on land in a colour picture.

    The network has seen only rendered people there, and draws their boxes too wide.
    """
    found = output.candidates
    afloat = found.postures[:, POSTURES.index(Posture.IN_WATER)]
    return np.asarray((1 - afloat) * (not output.thermal and not found.is_foreign))


def tightened(boxes: Floats, share: Floats, scale: Floats) -> Floats:
    """Scale the width and height of boxes about their centres, each by its share of `scale`."""
    # The slack is in proportion to a body's breadth, so one who lies across the picture has less.
    share = share * np.minimum(boxes[:, 3] / boxes[:, 2], 1)
    size = boxes[:, 2:] * scale ** share[:, None]
    return np.hstack([boxes[:, :2] + (boxes[:, 2:] - size) / 2, size])


class Calibration(Fitted):
    """All that was fitted to a network's candidates."""

    novelty: Novelty | None
    """None for a team's own detector."""
    score: Affine
    sigma_scale: Array
    sure_posture: float
    """From this chance a posture is named. Below it the detection is just a person."""
    box_scale: Array = Field(default_factory=lambda: np.ones(2, np.float32))
    """Real people's width and height, as shares of the network's, where they are `ashore`."""

    def scores(self, found: Candidates) -> Floats:
        """Return each candidate's chance of being a person."""
        return sigmoid(self.score(score_features(found)))

    def boxes(self, output: NetworkOutput) -> Floats:
        return tightened(output.candidates.boxes, ashore(output), self.box_scale)

    def detections(
        self, found: Candidates, boxes: Floats, score: Floats, min_score: float
    ) -> tuple[Detection, ...]:
        """Return the candidates that score at least `min_score`, the strongest first."""
        familiarity: Floats = np.ones(len(score))
        if self.novelty and not found.is_foreign:
            familiarity = self.novelty.familiarity(found.features)
        # Evidence counts only where the training data is dense (Charpentier et al., 2020).
        epistemic = 2 / (2 + (found.dirichlet.sum(1) - 2) * familiarity**2)
        aleatoric = 4 * score * (1 - score)
        sigma = raw_sigma_px(found) * self.sigma_scale
        posture = np.where(found.postures.max(1) >= self.sure_posture, found.postures.argmax(1), -1)
        kept = np.argsort(-score)[: np.count_nonzero(score >= min_score)]
        columns = (boxes, score, epistemic, aleatoric, sigma, posture)
        return tuple(
            Detection(
                Box(*box), chance, lack, noise, tuple(spread), (*POSTURES, Posture.PERSON)[kind]
            )
            for box, chance, lack, noise, spread, kind in zip(
                *(column[kept].tolist() for column in columns), strict=True
            )
        )
