"""Expected recall: TPR(fpr | X), from the scores' distributions given the covariates X.

After Abraham et al., 2021. Each distribution is regressed at a ladder of scores, so that it can
take any shape: a person's score is mostly near 0 or near 1, and seldom between.
"""

from collections.abc import Sequence

import numpy as np

from drone_autonomy.core.detection.fitted import Affine, Fitted, MlpEnsemble, logit, sigmoid
from drone_autonomy.core.detection.layout import PERSON_SIZES_PX
from drone_autonomy.core.types.arrays import Floats
from drone_autonomy.core.types.detections import Detection

LADDER = (0.1, 0.2, 0.35, 0.5, 0.7, 0.85, 0.95)
PERSON_SIZE_M = 0.9
"""The root of the area of a box round a person, averaged over postures and views."""
SMALL_SIZE_PX = 14.0
"""What a person is taken to measure when nothing gives the scale."""
SIZES_PX = np.geomspace(4.0, 128.0, 11)
"""The sizes that recall is fitted on, and read at."""
UNRESOLVED_PX = (4.0, 6.0)
"""A person is never found at the first size, and as the fit says from the second."""
MOST_ABOVE_FRAME = 1.1
"""No region is given more than this times the recall of the frame as a whole."""


def resolved(size_px: Floats) -> Floats:
    """Return 0 where a person would be too small to find, or there is no ground, and else 1."""
    return np.asarray(np.interp(np.nan_to_num(size_px), UNRESOLVED_PX, (0, 1)))


def guessed_size_px(detections: Sequence[Detection]) -> float:
    """Return how large a person may be when there is no telemetry: small, but for those found."""
    sure = [each.box.width * each.box.height for each in detections if each.score > 0.5]
    return float(np.exp(np.log([SMALL_SIZE_PX**2, *sure]).mean() / 2))


def with_size(predictors: Floats, size_px: Floats) -> Floats:
    """Return a row for each size, from one row of predictors or from one for each."""
    rows = np.broadcast_to(predictors, (len(size_px), predictors.shape[-1]))
    return np.column_stack([rows, np.log(size_px.clip(SIZES_PX[0], SIZES_PX[-1]))])


def low_end_predictors(recall: float, detections: Sequence[Detection]) -> Floats:
    """Faint candidates beside the clear ones tell of people at the edge of what can be found."""
    scores = np.array([each.score for each in detections if each.score >= LADDER[0]])
    clear_share = (0.5 + (scores**2).sum()) / (1 + scores.sum())
    return np.append(logit(np.array([recall, clear_share])), np.log1p(len(scores)))


class RecallModel(Fitted):
    """How matches and non-matches score."""

    matches: MlpEnsemble
    """The chance that a person scores at least each rung of `LADDER`."""
    non_matches: Affine
    """The log of the false detections in a megapixel that score at least each rung."""
    low_end: Affine | None = None
    """The log odds that no source of real pictures fell short of, with the scale unknown."""

    def expected(
        self, predictors: Floats, size_px: Floats, least_score: float, false_per_mpx: float
    ) -> Floats:
        """Return recall by size, at the score that keeps to `false_per_mpx` or `least_score`."""
        log_rates = np.minimum.accumulate(self.non_matches(predictors))
        score = max(least_score, np.interp(-np.log(false_per_mpx), -log_rates, LADDER))
        reached = np.minimum.accumulate(self.matches(with_size(predictors, SIZES_PX)).mean(0), 1)
        by_size = np.maximum.accumulate([np.interp(score, LADDER, rungs) for rungs in reached])
        return resolved(size_px) * np.interp(np.nan_to_num(size_px), SIZES_PX, by_size)

    def shifted(self, log_odds: Floats, log_rates: Floats) -> "RecallModel":
        """Move each rung: the odds that a person reaches it, and the rate of what is false."""
        output, false = self.matches.output, self.non_matches
        output = Affine(weights=output.weights, bias=output.bias + log_odds)
        return RecallModel(
            matches=MlpEnsemble(hidden=self.matches.hidden, output=output),
            non_matches=Affine(weights=false.weights, bias=false.bias + log_rates),
            low_end=self.low_end,
        )

    def unscaled(self, recall: float, detections: Sequence[Detection]) -> float:
        """Return what may be claimed of a recall that rests on a guessed size."""
        if self.low_end is None:
            return recall
        return min(recall, float(sigmoid(self.low_end(low_end_predictors(recall, detections)))))


def local_share(visibility: Floats, size_px: float, shown: Floats) -> Floats:
    """Return each region's recall as a share of the frame's, by the network's own visibility."""
    octaves = np.log2(PERSON_SIZES_PX)
    blend = (1 - abs(np.clip(np.log2(size_px), *octaves[[0, -1]]) - octaves)).clip(0)
    own = visibility @ blend
    return np.asarray(np.minimum(own / np.average(own, weights=shown + 1e-6), MOST_ABOVE_FRAME))
