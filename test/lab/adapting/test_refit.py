from dataclasses import replace

import numpy as np
import pytest

from drone_autonomy.core.detection.bundle import DEFAULT_BUNDLE, Bundle, detection_file, scene_file
from drone_autonomy.core.detection.calibration import Calibration
from drone_autonomy.core.reliability.scene import SceneModel
from drone_autonomy.lab.adapting.checks import (
    DRAWN,
    LABELLED,
    Comparison,
    DetectionScores,
    SourceFigures,
)
from drone_autonomy.lab.adapting.refit import rescored, shifted, widened
from drone_autonomy.lab.fitting.survey import Networks
from drone_autonomy.lab.training.trials import CLEAN, Plan, TrialRunner
from drone_autonomy.sim.weather import spoil
from test import river

BUNDLE = Bundle.open()
CALIBRATION = BUNDLE.read(detection_file("int8"), Calibration)
SCENE = BUNDLE.read(scene_file("int8"), SceneModel)
NETWORK = Networks(DEFAULT_BUNDLE, ["int8"])


@pytest.fixture(scope="module")
def trials():
    examiner = TrialRunner(lambda image: NETWORK(image)[0], seed=0)
    return [examiner(Plan(scene, None, [CLEAN]))[0] for scene in range(8)]


def scores(calibration, trials):
    return np.hstack([calibration.scores(trial.result.candidates) for trial in trials])


@pytest.mark.parametrize("doubt", [1, 3])
def test_scores_mean_what_they_did_when_the_whole_network_has_grown_shy(trials, doubt):
    def shy(trial):
        found = trial.result.candidates
        found = replace(found, dirichlet=found.dirichlet * (1, doubt))
        return replace(trial, result=replace(trial.result, candidates=found))

    after = [shy(trial) for trial in trials]
    refitted = rescored(CALIBRATION, trials, after, labelled=[])
    assert np.abs(scores(refitted, after) - scores(CALIBRATION, trials)).mean() < 0.015


def test_a_site_of_false_alarms_lowers_the_scores(trials):
    nobody = [replace(trial, people=np.empty((0, 4))) for trial in trials]
    refitted = rescored(CALIBRATION, trials, trials, nobody)
    assert scores(refitted, trials).sum() < 0.6 * scores(CALIBRATION, trials).sum()


def test_expected_recall_falls_with_the_recall_that_was_measured():
    before = DetectionScores(np.linspace(0, 1, 200), np.empty(0))
    after = before._replace(people=before.people / 2)
    features = np.zeros(len(SCENE.recall.non_matches.weights))
    same, lower = (shifted(SCENE.recall, before, tally) for tally in (before, after))
    old, new, worse = (
        r.expected(features, np.array([24]), 0.35, 1e3) for r in (SCENE.recall, same, lower)
    )
    assert new == pytest.approx(old, abs=1e-6)
    assert worse < old - 0.05


def test_the_site_becomes_covered_and_other_strange_scenes_do_not():
    rng = np.random.default_rng(0)
    static = [rng.integers(256, size=(320, 320, 3), dtype=np.uint8) for _ in range(9)]
    fog = spoil(river.scene(1).image, "fog", 1.0, rng)
    features = np.array([NETWORK(image)[0].features for image in (*static, fog)])
    before = SCENE.novelty.familiarity(features[-2:])
    after = widened(SCENE.novelty, features[:-2]).familiarity(features[-2:])
    assert 1 - after[0] <= (1 - before[0]) / 3
    assert after[1] == pytest.approx(before[1], abs=0.1)


@pytest.mark.parametrize(
    ("source", "after", "harm"),
    [
        ("rendered water", SourceFigures(0.79, 100, 76, 9), None),
        ("rendered water", SourceFigures(0.789, 100, 80, 0), "AP50 fell"),
        ("old, thermal", SourceFigures(0.9, 100, 74, 0), "found 74"),
        (DRAWN, SourceFigures(0.9, 100, 74, 0), "found 74"),
        (LABELLED, SourceFigures(0.1, 100, 10, 0), None),
    ],
)
def test_what_counts_as_harm(source, after, harm):
    harms = Comparison({source: SourceFigures(0.8, 100, 80, 5)}, {source: after}).harms
    assert [harm in each for each in harms] == [True] if harm else not harms
