import math

import numpy as np
import pytest

from drone_autonomy.lab.evaluation import metrics
from drone_autonomy.lab.evaluation.precision import Found, ap50_by_source
from drone_autonomy.lab.training.trials import CLEAN, FALSE, LEFT_OUT, Trial


def boxes(*lefts):
    return np.array([(left, 0, 10, 10) for left in lefts], float).reshape(-1, 4)


def trial(people, ignored=(), source="a"):
    return Trial(0, source, CLEAN, 1.0, boxes(*people), boxes(*ignored), (), None)


def test_a_person_is_found_once_and_duplicates_and_ignored_regions_count_neither_way():
    matches = trial([0, 100], [200]).match(boxes(2, 0, 50, 201), np.array([0.5, 0.9, 0.8, 0.7]))
    assert matches.person.tolist() == [LEFT_OUT, 0, FALSE, LEFT_OUT]
    assert matches.best_score.tolist() == [0.9, 0]


def test_average_precision_is_by_source():
    scores = np.array([0.9, 0.8])
    pictures = [
        Found(trial([0, 50], source="right"), boxes(0, 50), scores),
        Found(trial([0], source="false first"), boxes(50, 0), scores),
        Found(trial([0], source="silent"), boxes(), scores[:0]),
        Found(trial([], source="empty"), boxes(0, 50), scores),
    ]
    assert ap50_by_source(pictures) == {"right": 1, "false first": 0.5, "silent": 0}


def test_the_summary_of_a_worked_example():
    chance, truth = np.array([0.995, 0.995, 0.65, 0.25]), np.array([True, False, True, False])
    summary = metrics.summary(chance, truth)
    assert summary["AUROC"] == 0.625
    assert summary["FPR95"] == 0.5
    assert summary["ECE"] == pytest.approx((2 * 0.495 + 0.35 + 0.25) / 4)
    assert summary["Brier"] == pytest.approx((0.005**2 + 0.995**2 + 0.35**2 + 0.25**2) / 4)
    assert summary["wrong at 99%"] == 0.5


def test_nothing_to_score_gives_no_figure():
    assert all(map(math.isnan, metrics.summary(np.empty(0), np.empty(0, bool)).values()))
