"""Carries a bundle's reliability over to its adapted network.

A fit from nothing would need the real images that the bundle was calibrated on, which a team does
not have. So the old fit stands in for them, and is moved by what the same pictures show before
and after.
"""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from drone_autonomy.core.detection.calibration import Calibration, score_features
from drone_autonomy.core.detection.fitted import Affine, logit
from drone_autonomy.core.detection.layout import MATCH_IOU
from drone_autonomy.core.detection.network_output import Candidates, NetworkOutput, overlaps
from drone_autonomy.core.detection.novelty import Member, Novelty
from drone_autonomy.core.reliability.recall import LADDER, RecallModel
from drone_autonomy.core.types.arrays import Floats
from drone_autonomy.lab.adapting.checks import DetectionScores
from drone_autonomy.lab.fitting.estimators import linear
from drone_autonomy.lab.training.trials import LEFT_OUT, Trial

SITE_SHARE = 0.1
"""How much of the training data the site counts as, when novelty is judged."""


def rescored(
    calibration: Calibration,
    before: Sequence[Trial[NetworkOutput]],
    after: Sequence[Trial[NetworkOutput]],
    labelled: Sequence[Trial[NetworkOutput]],
) -> Calibration:
    """Fit scores to what the old bundle said of old scenes, and to the truth of the site."""
    features = [score_features(trial.result.candidates) for trial in after]
    chances = [
        _old_scores(calibration, was.result.candidates, now.result.candidates)
        for was, now in zip(before, after, strict=True)
    ]
    for trial in labelled:
        found = trial.result.candidates
        person = trial.match(found.boxes, found.raw_score).person
        features.append(score_features(found)[person != LEFT_OUT])
        chances.append(1.0 * (person[person != LEFT_OUT] >= 0))
    rows, chance = np.vstack(features), np.hstack(chances)
    # Each row counts as a person by its chance, and as nobody by the rest.
    both_ways = np.repeat([True, False], len(rows))
    weights = np.hstack([chance, 1 - chance])
    score = linear(LogisticRegression(C=100), np.vstack([rows, rows]), both_ways, weights)
    return calibration.model_copy(update={"score": score})


def _old_scores(calibration: Calibration, before: Candidates, after: Candidates) -> Floats:
    """Return the old score of the box that each new one overlaps most."""
    iou = np.pad(overlaps(after.boxes, before.boxes), ((0, 0), (0, 1)), constant_values=MATCH_IOU)
    return np.asarray(np.append(calibration.scores(before), 0)[iou.argmax(1)])


def shifted(recall: RecallModel, before: DetectionScores, after: DetectionScores) -> RecallModel:
    """Move each rung by as much as the people and the false alarms that reach it have moved."""
    odds, rates = [], []
    for tally in (before, after):
        odds.append(logit(((tally.people[:, None] >= LADDER).sum(0) + 1) / (len(tally.people) + 2)))
        rates.append(np.log((tally.false[:, None] >= LADDER).sum(0) + 10))
    return recall.shifted(odds[1] - odds[0], rates[1] - rates[0])


def widened(novelty: Novelty, site: Floats) -> Novelty:
    """Make the site's features familiar, by shrinking only the directions in which they lie."""
    return novelty.model_copy(
        update={"members": tuple(_widened(member, site) for member in novelty.members)}
    )


def _widened(member: Member, site: Floats) -> Member:
    whitening = member.whitening
    rows = whitening(site[:, slice(*member.columns)]).astype(float)
    spread, axes = np.linalg.eigh(rows.T @ rows / max(1, len(rows)))
    variance = np.maximum(1, 1 + SITE_SHARE * (spread - 1))
    shrink = axes / np.sqrt(variance) @ axes.T
    whitening = Affine(weights=whitening.weights @ shrink, bias=whitening.bias @ shrink)
    return member.model_copy(update={"whitening": whitening})
