"""A flight by hand: sightings and answers go into the real decider, one frame at a time."""

import re

import cv2
import numpy as np

from drone_autonomy.core.decision.decider import Decider
from drone_autonomy.core.geo.earth import moved
from drone_autonomy.core.rules.loading import SHIPPED_RULES, check_rules
from drone_autonomy.core.settings.decision import DecisionSettings
from drone_autonomy.core.types.decisions import Answer, Tick, Verdict
from drone_autonomy.core.types.frames import Pose
from drone_autonomy.core.types.geometry import Box, LatLon, Place
from drone_autonomy.core.types.observations import Observation, Picture, Sighting
from drone_autonomy.core.types.reliability import Level, Reliability

RULES = SHIPPED_RULES.read_text(encoding="utf-8")
RIVER = LatLon(41.67, -86.25)
FRAME_S = 0.25
CLEAR = Reliability(0.1, (0.05, 0.15), Level.CONFIDENT, 0.9, 0.8, loss_of_reliability=False)
SNOW = Reliability(0.8, (0.7, 0.9), coverage=0.05, expected_recall=0.2, reasons=("snow",))
settings = DecisionSettings


def jpeg(bgr):
    return cv2.imencode(".jpg", np.full((16, 16, 3), bgr, np.uint8))[1].tobytes()


BROWN, RED = jpeg((30, 60, 90)), jpeg((30, 30, 220))


def sentence(name):
    return re.search(rf"(?ms)^{name}:.*?\.$", RULES).group()


def without(name):
    return RULES.replace(sentence(name), "")


def edited(name, old, new):
    assert old in sentence(name)
    return RULES.replace(sentence(name), sentence(name).replace(old, new))


def place(east_m=0.0, drift_mps=0.0):
    return Place(moved(RIVER, east_m, 0.0), 1.0, drift_east_mps=drift_mps)


class Flight:
    def __init__(self, rules=None, restored=(), name="", orders=None, cameras=(), **changes):
        own = settings(**changes)
        self.decider = Decider(own, name, restored, rules, orders=orders, cameras=cameras)
        assert not check_rules(self.decider.rules, own).findings
        self.pose = Pose(RIVER)
        self.now_s = 100.0
        self.run = 1
        self.places = {}
        self.pictures = {}
        self.decisions = []
        self.revisions = []
        self.alerts = {}
        self._remembered = {}

    def step(self, given, after_s=0.0):
        self.now_s += after_s
        self.outcome = self.decider.step(self.now_s, given)
        self.state, self.command = self.outcome.state, self.outcome.command
        self.decisions += self.outcome.decisions
        self.revisions += self.outcome.alerts
        self.alerts.update((alert.id, alert) for alert in self.outcome.alerts)
        return [decision.rule for decision in self.outcome.decisions]

    def see(self, scores=None, reliability=CLEAR, for_s=FRAME_S, age_s=0.0, **fields):
        """Show the sightings in `scores`, by id, and give the rules that fired."""
        fired = []
        for _ in range(round(for_s / FRAME_S)):
            stamp_s = self.now_s + FRAME_S - age_s
            picture = Picture(stamp_s, BROWN, b"context")
            for number, score in (scores or {}).items():
                self._remembered[number] = Sighting(
                    *(number, Box(10.0 * number, 10, 8, 16), score, 0.1, 0.0, stamp_s),
                    place=self.places.get(number),
                    picture=self.pictures.get(number, picture),
                    **fields,
                )
            sightings = tuple(
                sighting
                for sighting in self._remembered.values()
                if 0 <= stamp_s - sighting.last_seen_s < 10
            )
            self._remembered = {sighting.id: sighting for sighting in sightings}
            observation = Observation(
                stamp_s, 640, 480, (), sightings, reliability, self.run, pose=self.pose
            )
            fired += self.step(observation, FRAME_S)
        return fired

    def tick(self, after_s):
        return self.step(Tick(), after_s)

    def alert(self, sighting):
        (alert,) = (alert for alert in self.alerts.values() if alert.sighting == sighting)
        return alert

    def answer(self, sighting, verdict, **fields):
        return self.step(Answer(self.alert(sighting).id, Verdict(verdict), **fields))

    @property
    def doing(self):
        return self.state.mode.value, self.state.target
