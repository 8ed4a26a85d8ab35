"""Reliability with the shipped model, on a rendered river."""

import math
import time
from pathlib import Path

import cv2
import numpy as np
import pytest

from drone_autonomy.core.detection.encoder import Encoder
from drone_autonomy.core.geo.camera import camera_from_fov
from drone_autonomy.core.geo.rotation import from_compass
from drone_autonomy.core.pipeline import Perception
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.settings.loading import load_settings
from drone_autonomy.core.types.frames import Context, Frame, Pose
from drone_autonomy.core.types.reliability import REGION_GRID, Level
from drone_autonomy.sim import weather
from test import river

FORMAT_1 = Path(__file__).parents[1] / "detection" / "data" / "bundle-format-1"


def perception_with(*overrides):
    return Perception(load_settings(None, ["detector.threads=1", *overrides]))


@pytest.fixture(scope="module")
def observe():
    perception = perception_with()
    return lambda picture, **facts: perception.observe_photo(Frame(0, picture, **facts))


@pytest.fixture
def judge(observe):
    return lambda picture, **facts: observe(picture, **facts).reliability


def regions(reliability):
    return np.frombuffer(reliability.recall_by_region, np.uint8).reshape(REGION_GRID) / 255


def aimed(pitch_deg, height_m=25):
    rows, columns = river.clip()[0].shape[:2]
    pose = Pose(height_agl_m=height_m, camera_enu=from_compass(0, math.radians(pitch_deg)))
    return {"camera": camera_from_fov(columns, rows, 60), "pose": pose}


def spoiled(kind, severity=0.9):
    return weather.spoil(river.clip()[0], kind, severity, np.random.default_rng(0))


# Ringing triples this swimmer, and hides nobody.
@pytest.mark.parametrize("kind", [kind for kind in weather.HELD_OUT if kind != "ringing"])
def test_an_unseen_kind_of_fault_that_hides_the_swimmer_loses_trust_and_recall(observe, kind):
    spoilt, clear = (observe(each, **aimed(-90)) for each in (spoiled(kind), river.clip()[0]))
    assert not clear.reliability.loss_of_reliability
    swimmer = max(clear.detections, key=lambda each: each.score).box
    is_found = any(
        each.score >= Settings().decision.detect_threshold
        and math.dist(each.box.centre, swimmer.centre) < max(swimmer.width, swimmer.height) / 2
        for each in spoilt.detections
    )
    lost_recall = clear.reliability.expected_recall - spoilt.reliability.expected_recall
    assert is_found or (spoilt.reliability.loss_of_reliability and lost_recall > 0.1)


def test_a_black_bar_earns_nothing_and_the_rest_is_still_trusted(judge):
    picture = river.clip()[0].copy()
    picture[:, : picture.shape[1] // 4] = 0
    reliability = judge(picture, **aimed(-90))
    assert not reliability.loss_of_reliability
    assert regions(reliability)[:, :4].max() == 0
    assert regions(reliability)[:, 5:].mean() > 0.5


def test_the_sky_and_the_distance_earn_nothing_and_the_near_ground_does(judge):
    by_row = regions(judge(river.clip()[0], **aimed(-10, height_m=15))).mean(1)
    assert by_row[:3].max() == 0
    assert by_row[5] < by_row[8] > 0.4


def test_an_unknown_scale_claims_less_than_a_good_one(judge):
    picture = river.clip()[0]
    assert judge(picture).expected_recall < judge(picture, **aimed(-90, 15)).expected_recall


def test_a_report_alone_is_a_caution_and_never_a_loss_of_reliability():
    perception = perception_with("decision.min_expected_recall=0.6")
    frame = Frame(0, river.clip()[0], context=(Context("operator", ("snow",)),), **aimed(-90, 15))
    told = perception.observe_photo(frame).reliability
    assert (told.level, told.reasons) == (Level.UNCERTAIN, ("operator reports snow",))
    assert not told.loss_of_reliability
    assert told.expected_recall == 0.6


def test_a_fault_that_the_source_knows_of_earns_nothing(judge):
    damaged = judge(river.clip()[0], fault="video packets were lost")
    assert damaged.loss_of_reliability
    assert (damaged.causes, damaged.recall_by_region) == (("video packets were lost",), b"")


def test_a_frozen_picture_under_a_live_clock_is_frozen():
    perception = perception_with()
    for index in range(5):
        picture = cv2.putText(river.clip()[0].copy(), f"10:22:0{index}", (20, 40), 0, 1, (255,) * 3)
        reliability = perception.observe(Frame(index / 5, picture)).reliability
    assert reliability.causes == ("the picture is frozen",)


def test_the_encoders_pace_changes_no_result(monkeypatch):
    def run():
        perception = perception_with()
        pictures = enumerate(river.clip()[:5])
        return [perception.observe(Frame(at / 4, each)).reliability for at, each in pictures]

    prompt, tokens = run(), Encoder.tokens
    monkeypatch.setattr(Encoder, "tokens", lambda *given: time.sleep(0.1) or tokens(*given))
    assert run() == prompt


def test_a_bundle_of_format_1_still_tells_clear_from_blind():
    perception = perception_with(f"detector.bundle={FORMAT_1}", "detector.provider=cpu")
    clear, foggy = (
        perception.observe_photo(Frame(0, picture)).reliability
        for picture in (river.clip()[0], spoiled("fog"))
    )
    assert (clear.loss_of_reliability, foggy.loss_of_reliability) == (False, True)
    assert regions(clear).mean() > regions(foggy).mean() + 0.2


def test_fast_video_loses_trust_within_a_third_of_a_second():
    perception, foggy = perception_with(), spoiled("fog")
    pictures = [*river.clip()[:2], *(foggy + np.uint8(at % 2) for at in range(10))]
    judged = [perception.observe(Frame(at / 30, p)).reliability for at, p in enumerate(pictures)]
    assert (judged[1].loss_of_reliability, judged[-1].loss_of_reliability) == (False, True)
