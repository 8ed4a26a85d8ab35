"""What perception might say, for tests that need exact sightings in the real decision node."""

import time

from drone_autonomy.core.types.geometry import Box
from drone_autonomy.core.types.observations import Observation, Picture, Sighting
from drone_autonomy.core.types.reliability import Level, Reliability
from drone_autonomy.io.messages import topics
from test.nodes import repeating

CLEAR = Reliability(0.05, (0.0, 0.1), Level.CONFIDENT, 0.95, 0.9, False)
SNOW = Reliability(0.9, (0.8, 1.0), Level.NO_CONFIDENCE, 0.05, 0.1, True, ("heavy snow",))


def observation(stamp_s, scores, reliability):
    """One sighting for each entry of `scores`, which maps ids to scores."""
    picture = Picture(stamp_s, b"crop", b"context")
    sightings = tuple(
        Sighting(key, Box(5.0 * key, 90, 20, 30), score, 0.1, 0.0, stamp_s, picture=picture)
        for key, score in scores.items()
    )
    return Observation(stamp_s, 1280, 720, (), sightings, reliability)


def seeing(drone, scores, reliability=CLEAR, clock=time.time):
    """Stand in for perception until the block ends. `scores` may be changed meanwhile."""
    send = drone.advertise(topics.DETECTIONS)
    return repeating(lambda: send(observation(clock(), dict(scores), reliability)), 0.1)
