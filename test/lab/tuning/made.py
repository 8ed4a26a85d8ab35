"""Tapes of made-up detections, through the real tracker."""

from dataclasses import replace
from pathlib import Path

from drone_autonomy.core.types.observations import Observation
from drone_autonomy.core.types.reliability import Covariate, Reliability
from drone_autonomy.lab.tuning.perception_log import PerceptionLog
from test.core.tracking.flights import HEIGHT, WIDTH, Flight, person

TUNED_FORMAT_1 = Path(__file__).with_name("data") / "tune-1.json"
FPS = 5
CLEAR = Reliability(0.01, coverage=0.9, expected_recall=0.9, covariates=(Covariate("fog", 0),))


def log(name="made", people=(), things=(), uncertainty=0.01, seconds=4, **facts):
    """Each person and thing is a score. They hover, apart, for the first half of the flight."""
    flight, observations, labels = Flight(FPS), {}, {}
    for number in range(1, seconds * FPS + 2):
        scores = (*people, *things) if number <= seconds * FPS / 2 else ()
        found = [person(100 + 150 * index, 300, score) for index, score in enumerate(scores)]
        stamp_s = flight.stamp_s
        flight.step(*(each for each in found if each.score))
        labels[number] = {index: each.box for index, each in enumerate(found[: len(people)])}
        reliability = replace(CLEAR, uncertainty=uncertainty)
        observations[number] = Observation(
            stamp_s, WIDTH, HEIGHT, flight.detections, flight.sightings, reliability
        )
    return PerceptionLog(name, observations, labels, **facts)
