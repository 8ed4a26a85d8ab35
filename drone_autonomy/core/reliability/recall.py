"""Expected recall: TPR(fpr | X), from the scores' distributions given the covariates X.

After Abraham et al., 2021. Each distribution is regressed at a ladder of scores, so that it can
take any shape: a person's score is mostly near 0 or near 1, and seldom between.
"""

from collections.abc import Sequence

import numpy as np

from drone_autonomy.core.detection.fitted import Affine, Fitted, MlpEnsemble
from drone_autonomy.core.types.arrays import Floats
from drone_autonomy.core.types.detections import Detection

LADDER = (0.1, 0.2, 0.35, 0.5, 0.7, 0.85, 0.95)
PERSON_SIZE_M = 0.9
"""The root of the area of a box round a person, averaged over postures and views."""
USUAL_SIZE_PX = 24.0
SIZE_RANGE_PX = (4.0, 128.0)
"""The sizes that recall is fitted on."""
UNRESOLVED_PX = (4.0, 6.0)
"""A person is never found at the first size, and as the fit says from the second."""


def person_size_px(ground_resolution_m: float | None, detections: Sequence[Detection]) -> float:
    """Return how large a person would look: from telemetry, or else from those who were found."""
    if ground_resolution_m:
        return PERSON_SIZE_M / ground_resolution_m
    sure = [each.box.width * each.box.height for each in detections if each.score > 0.5]
    return float(np.exp(np.log([USUAL_SIZE_PX**2, *sure]).mean() / 2))


def resolved(size_px: Floats) -> Floats:
    """Return 0 where a person would be too small to find, or there is no ground, and else 1."""
    return np.asarray(np.interp(np.nan_to_num(size_px), UNRESOLVED_PX, (0, 1)))


def with_size(features: Floats, size_px: float) -> Floats:
    return np.append(features, np.log(np.clip(size_px, *SIZE_RANGE_PX)))


class RecallModel(Fitted):
    """How matches and non-matches score."""

    matches: MlpEnsemble
    """The chance that a person scores at least each rung of `LADDER`."""
    non_matches: Affine
    """The log of the false detections in a megapixel that score at least each rung."""

    def expected(
        self, features: Floats, size_px: float, least_score: float, false_per_mpx: float
    ) -> float:
        """Return the recall at the score that keeps to `false_per_mpx`, or at `least_score`."""
        log_rates = np.minimum.accumulate(self.non_matches(features))
        score = max(least_score, np.interp(-np.log(false_per_mpx), -log_rates, LADDER))
        reached = np.minimum.accumulate(self.matches(with_size(features, size_px)[None]).mean(0)[0])
        return float(resolved(np.array(size_px)) * np.interp(score, LADDER, reached))
