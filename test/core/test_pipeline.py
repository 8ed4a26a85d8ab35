"""The whole core with the shipped model, on a rendered river."""

import re
from dataclasses import replace
from itertools import count

import cv2
import numpy as np
import pytest

from drone_autonomy.core.detection.sessions import CpuSession
from drone_autonomy.core.geo.camera import camera_from_fov
from drone_autonomy.core.geo.rotation import from_compass
from drone_autonomy.core.pipeline import Pipeline
from drone_autonomy.core.settings.loading import load_settings
from drone_autonomy.core.types.decisions import Mode
from drone_autonomy.core.types.frames import Context, Frame, Pose
from drone_autonomy.core.types.reliability import Level
from drone_autonomy.sim.weather import spoil
from test import river

FPS = 5


def pipeline_with(*overrides):
    return Pipeline(
        load_settings(None, ["detector.provider=cpu", "detector.threads=1", *overrides])
    )


class Flight:
    def __init__(self):
        self.pipeline, self._frames, self.rules = pipeline_with(), count(), []

    def fly(self, seconds, change=lambda picture: picture):
        """Give the last frame's reliability."""
        for _ in range(round(seconds * FPS)):
            index = next(self._frames)
            picture = change(river.clip()[index % len(river.clip())])
            observation, outcome = self.pipeline.step(Frame(index / FPS, picture))
            self.rules += [decision.rule for decision in outcome.decisions]
        self.mode = outcome.state.mode
        return observation.reliability


def weather(kind, severity):
    seeds = count()
    return lambda picture: spoil(picture, kind, severity, np.random.default_rng(next(seeds)))


@pytest.fixture(scope="module")
def judge():
    perception = pipeline_with().perception
    return lambda picture, **facts: perception.observe_photo(Frame(0, picture, **facts)).reliability


def test_in_clear_weather_it_tracks_the_swimmer_by_itself():
    flight = Flight()
    reliability = flight.fly(2)
    assert (flight.mode, flight.rules[-1]) == (Mode.TRACKING, "AR1")
    assert (reliability.level, reliability.reasons) == (Level.CONFIDENT, ())
    low, high = reliability.uncertainty_interval
    assert 0 <= low <= reliability.uncertainty <= high <= 1


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda picture: picture // 64, "black"),
        (lambda picture: picture | 252, "saturated"),
        (lambda picture: np.full_like(picture, (200, 0, 0)), "blank"),
        (lambda picture: river.clip()[0], "frozen"),
        (lambda picture: cv2.GaussianBlur(picture, (0, 0), 9), "blur"),
    ],
)
def test_a_camera_fault_loses_reliability_within_a_second_and_then_clears(change, reason):
    flight = Flight()
    assert not flight.fly(0.4).loss_of_reliability
    faulty = flight.fly(1, change)
    assert faulty.loss_of_reliability
    assert reason in " ".join(faulty.reasons)
    assert flight.fly(0.6).loss_of_reliability
    assert not flight.fly(1.4).loss_of_reliability


def test_a_network_that_fails_loses_reliability_at_once_and_recovers(monkeypatch):
    flight = Flight()
    flight.fly(0.4)
    with monkeypatch.context() as fault:
        fault.setattr(CpuSession, "run", lambda *_: 1 / 0)
        assert "the network failed on cpu" in flight.fly(0.2).reasons[0]
    assert not flight.fly(2).loss_of_reliability


@pytest.mark.parametrize("kind", ["snow", "fog", "noise", "frost"])
def test_in_heavy_weather_it_never_tracks_by_itself(kind):
    flight = Flight()
    reliability = flight.fly(1.4, weather(kind, 0.9))
    assert reliability.level is Level.NO_CONFIDENCE
    assert "AR1" not in flight.rules


def test_a_detection_is_no_surer_than_its_frame():
    snowy = weather("snow", 0.7)(river.clip()[0])
    observation = pipeline_with("detector.min_score=0.01").step_photo(Frame(0, snowy))[0]
    least = min(each.epistemic for each in observation.detections)
    assert least > observation.reliability.uncertainty > 0.1


def test_the_reason_is_in_a_searchers_words(judge):
    reason = judge(weather("snow", 0.9)(river.clip()[0])).reasons[0]
    assert re.fullmatch(
        r"snow: the drone would miss (about [6-9] in 10 people|nearly everybody) here", reason
    )


@pytest.mark.parametrize(("colour", "ripple"), [((110, 85, 45), 3), ((60, 125, 85), 7)])
def test_calm_water_and_a_plain_field_are_no_loss_of_reliability(judge, colour, ripple):
    rng = np.random.default_rng(0)
    texture = sum(
        cv2.resize(rng.normal(0, ripple / 2, (480 // step, 640 // step)), (640, 480))
        for step in (1, 3, 12)
    )
    assert not judge((texture[..., None] + colour).astype(np.uint8)).loss_of_reliability


def test_flying_too_high_to_see_a_person_is_a_loss_of_reliability(judge):
    picture = river.clip()[0]
    camera = camera_from_fov(picture.shape[1], picture.shape[0], 50)
    down = Pose(camera_enu=from_compass(0, -np.pi / 2))
    low, high, highest = (
        judge(picture, camera=camera, pose=replace(down, height_agl_m=height_m))
        for height_m in (25, 200, 2000)
    )
    assert not low.loss_of_reliability
    assert high.loss_of_reliability
    assert high.reasons[0].startswith("too high")
    assert low.expected_recall > high.expected_recall == highest.expected_recall == 0
    assert {each.name for each in low.covariates} >= {"height_agl_m", "ground_resolution_m"}


def test_context_lowers_trust_and_never_raises_it(judge):
    clear, snowy = river.clip()[0], weather("snow", 0.9)(river.clip()[0])
    told = judge(clear, context=(Context("operator", ("Low light",)),))
    assert (told.level, told.reasons[-1]) == (Level.UNCERTAIN, "operator reports low light")
    assert told.expected_recall < judge(clear).expected_recall
    assert judge(snowy, context=(Context("operator", ("clear",)),)) == judge(snowy)
    assert judge(snowy, context=(Context("operator", ("rain",)),)).loss_of_reliability


def test_a_flood_of_candidates_is_a_loss_of_reliability():
    pipeline = pipeline_with()
    x, y = map(int, pipeline.step_photo(Frame(0, river.clip()[0]))[0].detections[0].box.centre)
    crowd = np.tile(river.clip()[0][y - 32 : y + 32, x - 32 : x + 32], (15, 20, 1))
    reliability = pipeline.step_photo(Frame(0, crowd))[0].reliability
    assert reliability.loss_of_reliability
    assert "flooded" in reliability.reasons[0]


def test_time_that_jumps_back_begins_a_new_run_with_fresh_filters():
    perception = pipeline_with().perception
    before = perception.observe(Frame(100, np.zeros_like(river.clip()[0])))
    after = perception.observe(Frame(0, river.clip()[0]))
    assert after.run != before.run
    assert not after.reliability.loss_of_reliability
