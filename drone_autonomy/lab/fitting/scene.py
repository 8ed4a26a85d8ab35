"""Fits the taggers, coverage, the chance of being blind, and expected recall."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression, PoissonRegressor
from sklearn.svm import LinearSVC

from drone_autonomy.core.detection.calibration import Calibration
from drone_autonomy.core.detection.fitted import Affine, MlpEnsemble
from drone_autonomy.core.detection.layout import BLIND_BELOW, TAGS, TERRAINS
from drone_autonomy.core.detection.network_output import NetworkOutput
from drone_autonomy.core.reliability.recall import LADDER, RecallModel, with_size
from drone_autonomy.core.reliability.scene import (
    SceneModel,
    TagFacts,
    scene_features,
    terrain_shares,
)
from drone_autonomy.core.settings.decision import DecisionSettings
from drone_autonomy.core.types.arrays import Floats
from drone_autonomy.lab.fitting.estimators import even_sources, linear, mlp_ensemble, side_by_side
from drone_autonomy.lab.fitting.novelty import fit_frame_novelty
from drone_autonomy.lab.training.trials import (
    CLEAN,
    FALSE,
    SIGHTED_FROM,
    Matches,
    Trial,
    kept_share,
)
from drone_autonomy.sim import weather

FOUND_SCORE = DecisionSettings().alert_threshold
NOTICEABLE = 0.3
"""A condition has its tag from this severity. Below it, it counts neither way."""


def fit_scene(
    method: str,
    calibration: Calibration,
    training: Sequence[Trial[NetworkOutput]],
    held_out: Sequence[Trial[NetworkOutput]],
) -> SceneModel:
    known, unseen = (np.array([t.result.features for t in each]) for each in (training, held_out))
    clean = np.array([trial.condition == CLEAN for trial in held_out])
    features = np.array([scene_features(trial.result) for trial in held_out])
    scores = [calibration.scores(trial.result.candidates) for trial in held_out]
    matches = [t.match(t.result.candidates.boxes, s) for t, s in zip(held_out, scores, strict=True)]

    has_tag = np.array(
        [[weather.TAGS.get(t.condition.kind) == tag for tag in TAGS] for t in held_out]
    )
    noticeable = np.array([trial.condition.severity >= NOTICEABLE for trial in held_out])
    taggers = side_by_side([_tagger(unseen, has, noticeable | ~has) for has in has_tag.T])
    found = np.array([(each.best_score > FOUND_SCORE).sum() for each in matches])
    people = np.array([len(trial.people) for trial in held_out])
    tag_facts = {
        tag: TagFacts(training_share=share, recall=found[has].sum() / max(1, people[has].sum()))
        for tag, share, has in zip(
            TAGS, (taggers(known) > 0).mean(0), has_tag.T & noticeable, strict=True
        )
    }
    terrain = np.mean([terrain_shares(trial.result).mean((0, 1)) for trial in training], 0)
    return SceneModel(
        taggers=taggers,
        tag_facts=tag_facts,
        terrain_training_share=dict(zip(TERRAINS, terrain.tolist(), strict=True)),
        novelty=fit_frame_novelty(method, known, unseen[clean]),
        blindness=_blindness(held_out, features, kept_share(held_out, found.tolist())),
        recall=RecallModel(
            matches=_matches(held_out, features, matches),
            non_matches=_non_matches(held_out, features, scores, matches),
        ),
    )


def _tagger(features: Floats, has_tag: NDArray[np.bool_], counted: NDArray[np.bool_]) -> Affine:
    """Fit an SVM to most frames, and Platt's scaling of its margin to the rest."""
    spare = np.arange(len(features)) % 200 >= 150  # in runs, which keep a scene's frames together
    fit, scale = counted & ~spare, counted & spare
    if not (has_tag[fit].any() and has_tag[scale].any()):
        fit = scale = counted
    margin = linear(LinearSVC(C=0.003, dual=False), features[fit], has_tag[fit], None)
    platt = linear(LogisticRegression(), margin(features[scale])[:, None], has_tag[scale], None)
    return Affine(weights=margin.weights * platt.weights, bias=platt(margin.bias[None]))


def _blindness(
    trials: Sequence[Trial[NetworkOutput]], features: Floats, kept: Floats
) -> MlpEnsemble:
    clean = np.array([trial.condition == CLEAN for trial in trials])
    spoiled = np.array([trial.condition.kind in weather.FITTED for trial in trials])
    blind = spoiled & (kept < BLIND_BELOW)
    counted = clean | blind | (spoiled & (kept >= SIGHTED_FROM))
    scenes = np.array([trial.scene for trial in trials])
    weights = even_sources([trial.source for trial in trials])
    return mlp_ensemble(features[counted], blind[counted], scenes[counted], weights[counted])


def _matches(
    trials: Sequence[Trial[NetworkOutput]], features: Floats, matches: list[Matches]
) -> MlpEnsemble:
    """Regress each person's score on their frame's covariates and its people's mean size."""
    frame = np.repeat(np.arange(len(trials)), [len(trial.people) for trial in trials])
    log_sizes = np.hstack([np.log(trial.people[:, 2:].prod(1)) / 2 for trial in trials])
    sizes = np.exp(np.bincount(frame, log_sizes)[frame] / np.bincount(frame)[frame])
    rows = np.array([with_size(features[at], size) for at, size in zip(frame, sizes, strict=True)])
    reached = np.hstack([each.best_score for each in matches])[:, None] >= LADDER
    scenes = np.array([trial.scene for trial in trials])[frame]
    sources = np.array([trial.source for trial in trials])[frame]
    return mlp_ensemble(rows, reached, scenes, even_sources(sources.tolist()))


def _non_matches(
    trials: Sequence[Trial[NetworkOutput]],
    features: Floats,
    scores: list[Floats],
    matches: list[Matches],
) -> Affine:
    false = [score[each.person == FALSE] for score, each in zip(scores, matches, strict=True)]
    counts = np.array([(each[:, None] >= LADDER).sum(0) for each in false])
    area = np.array([trial.megapixels for trial in trials])
    # The small rate that is added keeps the fit finite at a rung that nothing false reached.
    rates = counts.T / area + 1e-3
    return side_by_side(
        [linear(PoissonRegressor(alpha=0.05), features, rate, area) for rate in rates]
    )
