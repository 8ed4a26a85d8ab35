from dataclasses import replace

import numpy as np
import pytest

from drone_autonomy.core.detection.detector import PersonDetector
from drone_autonomy.core.detection.track_verifier import TRUSTED_S, TrackVerifier
from drone_autonomy.core.settings.loading import load_settings
from drone_autonomy.core.types.frames import Frame
from test import river


class Video:
    """One crowded picture over and over, in which each detection is its own track."""

    def __init__(self, *overrides):
        settings = load_settings(None, ["detector.threads=1", *overrides])
        detector = PersonDetector(settings.detector)
        self.image = max(map(river.scene, range(8)), key=lambda each: len(each.people)).image
        self.output, found = detector.detect(self.image)
        self.people = dict(enumerate(found))
        self.verifier = TrackVerifier(detector, settings)
        self.looks, verify = [], detector.verify
        detector.verify = lambda output, each: self.looks.append(each) or verify(output, each)

    def frame(self, stamp_s, people=None):
        return self.verifier.review(Frame(stamp_s, self.image), self.output, people or self.people)


def test_the_strongest_go_first_and_the_rest_keep_the_detectors_score():
    video = Video()
    reviewed = video.frame(0)
    assert [key for key in reviewed if reviewed[key] != video.people[key]] == [0, 1]
    assert [len(video.verifier.embedding(key)) for key in range(3)] == [70, 70, 0]


@pytest.mark.parametrize("rate_hz", [5, 30])
def test_the_budget_is_by_the_second_whatever_the_frame_rate(rate_hz):
    video = Video("detector.verify_per_s=2")
    for stamp_s in np.arange(0, 5, 1 / rate_hz):
        video.frame(stamp_s)
    assert 10 <= len(video.looks) <= 2 * (5 + 2)


def test_an_opinion_is_kept_between_looks_but_not_for_ever():
    video = Video("detector.verify_per_s=0.05")
    one = {0: video.people[0]}
    for stamp_s in range(60):
        if (first := video.frame(stamp_s, one)) != one:
            break
    assert video.frame(stamp_s + 1, one) == first != one
    assert video.frame(stamp_s + TRUSTED_S + 1, one) == one


def test_a_weak_flicker_is_not_worth_a_look():
    video = Video()
    for index in range(5):
        video.frame(index / 10, {index: replace(video.people[0], score=0.15)})
    assert not video.looks
