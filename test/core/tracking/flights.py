"""Made-up flights with known truth: a window that moves over a scene, and scripted detections."""

import cv2
import numpy as np

from drone_autonomy.core.settings import Settings
from drone_autonomy.core.tracking.sightings import Sightings
from drone_autonomy.core.types.detections import Detection
from drone_autonomy.core.types.frames import Frame
from drone_autonomy.core.types.geometry import Box

WIDTH, HEIGHT = 1280, 720
SETTINGS = Settings()
ALERT, DETECT = SETTINGS.decision.alert_threshold, SETTINGS.decision.detect_threshold
CALM = np.full((HEIGHT, WIDTH, 3), 90, np.uint8)


def texture(rng, width, height, grain_px):
    coarse = rng.integers(40, 200, (height // grain_px, width // grain_px), np.uint8)
    return cv2.resize(cv2.cvtColor(coarse, cv2.COLOR_GRAY2BGR), (width, height))


_LAND = texture(np.random.default_rng(0), 4000, 1600, 20)
_RIPPLES = [texture(np.random.default_rng(seed), WIDTH, HEIGHT, 10) for seed in range(3)]


def backdrop(kind, index, left=0.0, top=0.0):
    """Land moves with the window. Ripples are new in each frame, and calm water shows nothing."""
    if kind == "land":
        left, top = round(left) + 400, round(top) + 400
        return _LAND[top : top + HEIGHT, left : left + WIDTH]
    return _RIPPLES[index % 3] if kind == "ripples" else CALM


def person(x, y, score=0.9, size=16.0, **more):
    return Detection(Box(x - size / 2, y - size / 2, size, size), score, 0.1, 0.2, (1,) * 4, **more)


class Flight:
    def __init__(self, fps=10, settings=SETTINGS):
        self.fps, self.index, self.follower = fps, 0, Sightings(settings)
        self.detections = self.sightings = ()

    @property
    def stamp_s(self):
        return self.index / self.fps

    def step(self, *detections, image=CALM, **frame):
        self.detections, self.sightings = self.follower.update(
            Frame(self.stamp_s, image, **frame), detections
        )
        self.index += 1
        return [each.track for each in self.detections]

    def best(self):
        return max((each.score for each in self.sightings), default=0.0)
