"""Flight recordings of scripted sightings, decided by the real rules.

`python test/reports/flown.py DIR` writes `short_search` with today's format, for `data/`.
"""

import json
import sys
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from drone_autonomy.core.decision.decider import Decider
from drone_autonomy.core.geo.camera import camera_from_fov
from drone_autonomy.core.geo.earth import moved
from drone_autonomy.core.geo.rotation import from_compass
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.types.decisions import Answer, Verdict
from drone_autonomy.core.types.frames import Pose
from drone_autonomy.core.types.geometry import Box, LatLon, Place
from drone_autonomy.core.types.observations import Observation, Picture, Sighting
from drone_autonomy.core.types.reliability import Level, Reliability
from drone_autonomy.io.bags.writer import BagWriter
from drone_autonomy.io.messages import topics
from drone_autonomy.io.messages.records import DecisionInput, DecisionStart

START_S = 1_700_000_000.0
HOME = LatLon(41.67, -86.25)
CLEAR = Reliability(0.1, (0.0, 0.2), Level.CONFIDENT, 0.9, 0.85, False)
SNOW = Reliability(0.9, (0.8, 1.0), Level.NO_CONFIDENCE, 0.05, 0.1, True, ("heavy snow",))
JPEG = cv2.imencode(".jpg", np.full((8, 8, 3), 128, np.uint8))[1].tobytes()


def seen(at_s, scores=None, reliability=CLEAR, jpeg=JPEG):
    """A frame from 40 m up on a flight north at 5 m/s. `scores` maps sightings to their scores."""
    stamp_s, position = START_S + at_s, moved(HOME, 0, 5 * at_s)
    sightings = tuple(
        replace(
            Sighting(key, Box(40.0 * key % 1200, 90, 20, 30), score, 0.1, START_S, stamp_s),
            place=Place(moved(position, key % 20 - 10, 0), 2.5),
            picture=Picture(stamp_s, jpeg, jpeg),
        )
        for key, score in (scores or {}).items()
    )
    pose = Pose(position, 40.0, from_compass(0, -np.pi / 2))
    camera = camera_from_fov(1280, 720, 70)
    return at_s, Observation(stamp_s, 1280, 720, (), sightings, reliability, 1, camera, pose)


def short_search(note=""):
    """A doubtful object in clear air; then snow, a person in it, and the operator confirms."""
    yield from (seen(step / 2, {1: 0.5} if step == 2 else None) for step in range(6))
    yield from (seen(step / 2, {2: 0.9} if step > 7 else None, SNOW) for step in range(6, 12))
    yield 5.7, Answer("f-3", Verdict.CONFIRM, "operator", note)
    yield seen(6, {2: 0.9}, SNOW)


def record(folder, inputs, settings=None, rules=None, **start):
    settings = settings or Settings()
    decider = Decider(settings.decision, "f", (), rules)
    with BagWriter(folder) as bag:
        opening = DecisionStart(
            START_S, "f", settings.model_dump_json(), decider.rules.text, **start
        )
        bag.write(topics.DECISION_START, START_S - 1, opening)
        for at_s, given in inputs:
            now_s = START_S + at_s
            bag.write(topics.DECISION_INPUTS, now_s, DecisionInput.of(now_s, given))
            for decision in decider.step(now_s, given).decisions:
                bag.write(topics.DECISIONS, now_s + 1e-4, decision)
    return folder


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


if __name__ == "__main__":
    record(Path(sys.argv[1]), short_search())
