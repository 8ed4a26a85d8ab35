"""Fits scores, box sigmas and the posture threshold to held-out candidates."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from drone_autonomy.core.detection.calibration import (
    Z_90,
    Calibration,
    ashore,
    raw_sigma_px,
    score_features,
    tightened,
)
from drone_autonomy.core.detection.layout import POSTURES
from drone_autonomy.core.detection.network_output import NetworkOutput
from drone_autonomy.core.types.arrays import Floats
from drone_autonomy.lab.fitting.estimators import linear
from drone_autonomy.lab.fitting.novelty import fit_candidate_novelty
from drone_autonomy.lab.training.trials import CLEAN, LEFT_OUT, RENDERED, Trial

SURE_RAW_SCORE = 0.3
"""Novelty, sigmas and postures are fitted to the people who are found at least this well."""
RENDERED_WEIGHT = 0.02
"""Renders have fewer look-alikes and truer boxes than photos, so they only steady the fit."""
POSTURE_PRECISION = 0.95
LEAST_BOXES = 30


def fit_calibration(
    method: str, training: Sequence[Trial[NetworkOutput]], held_out: Sequence[Trial[NetworkOutput]]
) -> Calibration:
    known, unseen = _Table(training), _Table(held_out)
    foreign = held_out[0].result.candidates.is_foreign
    novelty = None if foreign else fit_candidate_novelty(method, known.people(), unseen.people())
    features = np.vstack([score_features(trial.result.candidates) for trial in held_out])
    # A flight is mostly clear weather, so the few clean pictures weigh as much as all the rest.
    weights = np.where(unseen.clean, 1 / unseen.clean.mean(), 1)
    weights[unseen.rendered] *= RENDERED_WEIGHT
    counted = unseen.person != LEFT_OUT
    score = linear(
        LogisticRegression(), features[counted], unseen.person[counted] >= 0, weights[counted]
    )
    real = unseen.sure & unseen.clean & ~unseen.rendered
    scale = box_scale(unseen.boxes[real], unseen.true_boxes[real], unseen.ashore[real])
    error_px = np.abs(tightened(unseen.boxes, unseen.ashore, scale) - unseen.true_boxes)
    errors = error_px[unseen.sure] / unseen.sigma_px[unseen.sure]
    ninetieth = np.quantile(errors, 0.9, 0, method="inverted_cdf", weights=weights[unseen.sure])
    return Calibration(
        novelty=novelty,
        score=score,
        sigma_scale=ninetieth / Z_90,
        sure_posture=_sure_posture(unseen),
        box_scale=scale,
    )


def box_scale(boxes: Floats, true_boxes: Floats, share: Floats) -> Floats:
    """Return the median ratio of true to found width and height, among people on land."""
    on_land = share > 0.9
    if on_land.sum() < LEAST_BOXES:
        return np.ones(2)
    return np.asarray(np.median(true_boxes[on_land, 2:] / boxes[on_land, 2:], axis=0))


class _Table:
    """Every candidate of some trials, a row each, beside its truth."""

    def __init__(self, trials: Sequence[Trial[NetworkOutput]]) -> None:
        found = [trial.result.candidates for trial in trials]
        people = [
            trial.match(each.boxes, each.raw_score).person
            for trial, each in zip(trials, found, strict=True)
        ]
        rows = [(trial, who) for trial, each in zip(trials, people, strict=True) for who in each]
        self.person = np.hstack(people)
        self.rendered = np.array([trial.source == RENDERED for trial, _ in rows])
        self.clean = np.array([trial.condition == CLEAN for trial, _ in rows])
        raw_score = np.hstack([each.raw_score for each in found])
        self.sure = (self.person >= 0) & (raw_score > SURE_RAW_SCORE)
        self.features = np.vstack([each.features for each in found])
        self.postures = np.vstack([each.postures for each in found])
        self.sigma_px = np.vstack([raw_sigma_px(each) for each in found])
        truth = [trial.people[who] if who >= 0 else np.zeros(4) for trial, who in rows]
        self.boxes, self.true_boxes = np.vstack([each.boxes for each in found]), np.array(truth)
        self.ashore = np.hstack([ashore(trial.result) for trial in trials])
        self.true_posture = np.array(
            [
                trial.rendered_people[who].posture if who >= 0 and trial.rendered_people else ""
                for trial, who in rows
            ]
        )

    def people(self) -> tuple[Floats, Floats]:
        return self.features[self.sure], self.postures[self.sure]


def _sure_posture(table: _Table) -> float:
    """Return the lowest chance from which each posture, when named, is nearly always right."""
    labelled = table.sure & (table.true_posture != "")
    chances, truth = table.postures[labelled], table.true_posture[labelled]
    for least in np.arange(0.5, 1, 0.02):
        named = [truth[chances[:, i] >= least] == kind.value for i, kind in enumerate(POSTURES)]
        if all(right.sum() >= POSTURE_PRECISION * len(right) for right in named):
            return float(least)
    return 1.0
