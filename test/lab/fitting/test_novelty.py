import numpy as np
import pytest
from scipy.stats import spearmanr
from sklearn.ensemble import IsolationForest
from sklearn.neighbors import LocalOutlierFactor
from sklearn.svm import OneClassSVM

from drone_autonomy.core.detection.novelty import Novelty
from drone_autonomy.lab.fitting.novelty import (
    METHODS,
    fit_candidate_novelty,
    fit_frame_novelty,
)


def normal(seed, rows, columns):
    return np.random.default_rng(seed).normal(size=(rows, columns))


@pytest.mark.parametrize(
    ("method", "reference"),
    [
        ("svm", OneClassSVM(nu=0.1, gamma=0.5 / 6)),
        ("forest", IsolationForest(n_estimators=40, random_state=0)),
        ("lof", LocalOutlierFactor(20, novelty=True)),
    ],
)
def test_the_onboard_classifier_ranks_as_scikit_learn_does(method, reference):
    known, asked = normal(0, 300, 6), 1.5 * normal(1, 100, 6)
    ours = METHODS[method](known).anomaly_score(asked)
    assert spearmanr(ours, -reference.fit(known).score_samples(asked)).statistic > 0.9999


@pytest.mark.parametrize("method", METHODS)
def test_a_stored_ensemble_knows_frames_from_elsewhere(method):
    frames = np.vstack([normal(0, 400, 320), 4 * normal(1, 50, 320)])
    clean = np.arange(450) < 400
    fitted, left_out = fit_frame_novelty([method], frames, clean, np.arange(450) % 2)
    assert np.median(left_out[clean]) > 0.9 > 0.3 > np.median(left_out[~clean])
    novelty = Novelty.model_validate_json(fitted.model_dump_json())
    assert np.median(novelty.familiarity(normal(2, 50, 320))) > 0.9
    assert np.median(novelty.familiarity(4 * normal(3, 50, 320))) < 0.3


def test_a_candidate_need_be_like_only_one_class():
    def people(seed):
        postures = np.eye(3)[np.arange(400) % 2]
        return normal(seed, 400, 8) + 20 * postures[:, :1], postures

    novelty = fit_candidate_novelty("mahalanobis", people(0), people(1))
    one, between, other = novelty.familiarity(np.full((3, 8), [[0], [10], [20]]))
    assert min(one, other) == 1
    assert between < 0.05
