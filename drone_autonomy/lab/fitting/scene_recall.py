"""Fits expected recall, with each source of real people weighing as much as any other."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import brentq
from sklearn.linear_model import LogisticRegression, PoissonRegressor

from drone_autonomy.core.detection.fitted import Affine, logit, sigmoid
from drone_autonomy.core.reliability.recall import (
    LADDER,
    RecallModel,
    guessed_size_px,
    low_end_predictors,
    with_size,
)
from drone_autonomy.core.reliability.scene import SceneModel
from drone_autonomy.core.types.arrays import Floats
from drone_autonomy.lab.fitting.estimators import linear, mlp_ensemble, side_by_side
from drone_autonomy.lab.fitting.scene_samples import FOUND_SCORE, Sample, SampleTable
from drone_autonomy.lab.training.trials import RENDERED

PEOPLE_A_PICTURE = 3
"""A crowd is thinned to this many, spread evenly over its scores."""
MOST_OVERCLAIM = 0.02
"""With the scale unknown, no source's mean claim may pass what was found in it by more."""


def person_weights(table: SampleTable) -> Floats:
    """Return the weight of one person in each picture. A crowd counts as half a dozen."""
    weights = np.minimum(table.people, 6) / np.maximum(table.people, 1)
    weights *= np.where(table.harmless, 2, 1)
    for source in np.unique(table.source):
        own = table.source == source
        weights[own] /= max(weights[own] @ table.people[own], 1) * (2 if source == RENDERED else 1)
    return np.asarray(weights)


def fit_recall(table: SampleTable, predictors: Floats) -> RecallModel:
    """Regress each person's score on their frame's predictors and its people's mean size."""
    counts = np.minimum(table.people, PEOPLE_A_PICTURE)
    frame = np.repeat(np.arange(len(counts)), counts)
    rng = np.random.default_rng(0)
    scores = np.hstack(
        [
            np.sort(best)[((np.arange(count) + rng.random()) * len(best) / count).astype(int)]
            for best, count in zip(table.best_scores, counts, strict=True)
            if count
        ]
    )
    weights = (person_weights(table) * table.people)[frame] / counts[frame]
    rows = with_size(predictors[frame], table.size_px[frame])
    false = np.array([(each[:, None] >= LADDER).sum(0) for each in table.false_scores])
    area = np.array([each.megapixels for each in table.samples])
    # The small rate that is added keeps the fit finite at a rung that nothing false reached.
    rates = false.T / area + 1e-3
    return RecallModel(
        matches=mlp_ensemble(rows, scores[:, None] >= LADDER, table.scene[frame], weights),
        non_matches=side_by_side(
            [linear(PoissonRegressor(alpha=0.05), predictors, rate, area) for rate in rates]
        ),
    )


def on_whole_photos(model: SceneModel, photos: Sequence[tuple[Sample, Sample]]) -> RecallModel:
    """Allow for the verifier, which the survey has no time for, and fit the low end."""
    plain, verified = (SampleTable(each) for each in zip(*photos, strict=True))
    weights = np.repeat(person_weights(plain), plain.people)
    before, after = (
        logit(np.average(np.hstack(each.best_scores)[:, None] >= LADDER, 0, weights))
        for each in (plain, verified)
    )
    recall = model.recall.shifted(after - before, np.zeros(len(LADDER)))
    claims = []
    for sample in verified.samples:
        predictors, found = (
            model.estimate(sample.result.features).predictors,
            sample.result.detections,
        )
        size_px = np.array([guessed_size_px(found)])
        claims.append(recall.expected(predictors, size_px, FOUND_SCORE, 1e3)[0])
    return recall.model_copy(update={"low_end": _low_end(verified, np.array(claims))})


def _low_end(table: SampleTable, claims: Floats) -> Affine | None:
    pairs = zip(claims.tolist(), table.samples, strict=True)
    rows = np.array([low_end_predictors(claim, each.result.detections) for claim, each in pairs])
    if table.found.sum() in (0, table.people.sum()):
        return None
    both_ways = np.hstack([table.found, table.people - table.found]) * np.tile(
        person_weights(table), 2
    )
    truth = np.repeat([True, False], len(rows))
    fitted = linear(
        LogisticRegression(), np.vstack([rows, rows]), truth, both_ways / both_ways.mean()
    )

    def overclaim(shift: float) -> float:
        claimed = np.minimum(claims, sigmoid(fitted(rows) + shift))
        sources = (table.source == source for source in np.unique(table.source))
        worst = max(
            claimed[own].mean() - table.found[own].sum() / table.people[own].sum()
            for own in sources
        )
        return float(worst - MOST_OVERCLAIM)

    shift = brentq(overclaim, -20, 0) if overclaim(0) > 0 else 0.0
    return Affine(weights=fitted.weights, bias=fitted.bias + shift)
