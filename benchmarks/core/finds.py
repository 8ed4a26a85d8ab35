"""Fly random flights through the real tracker, decider, journals and station, and lose nobody.

People and clutter come and go, often in each other's places. The operator answers by the picture,
sometimes late. The decision, perception and the station restart, and the link is cut. Whoever was
plainly in view for a second must end with a sounding, unrejected alert of their own at the station.
"""

import argparse
import math
import random
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from unittest.mock import patch

import numpy as np

from drone_autonomy.core.decision.decider import Decider
from drone_autonomy.core.geo.camera import camera_from_fov
from drone_autonomy.core.geo.rotation import from_compass
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.settings.decision import DecisionSettings
from drone_autonomy.core.tracking.motion import CameraMotion, Motion
from drone_autonomy.core.tracking.sightings import Sightings, sighting_ids
from drone_autonomy.core.types.decisions import Alert, Answer, Input, Priority, Tick, Verdict
from drone_autonomy.core.types.detections import Detection
from drone_autonomy.core.types.frames import Frame, Pose
from drone_autonomy.core.types.geometry import Box, LatLon
from drone_autonomy.core.types.observations import Observation, Picture
from drone_autonomy.core.types.reliability import Level, Reliability
from drone_autonomy.ground.search.finds import FindStatus
from drone_autonomy.ground.search.record import Search
from drone_autonomy.ground.station.answers import KeyPress
from drone_autonomy.ground.station.station import Station
from drone_autonomy.io.journal import Journal
from drone_autonomy.onboard.memory import Memory

WIDTH, HEIGHT, STEP_S, FLIGHT_S = 240, 144, 0.2, 14
START_S = 1_800_000_000.0
CAMERA = camera_from_fov(WIDTH, HEIGHT, 30)
POSE = Pose(LatLon(47.0, 11.0), 45.0, from_compass(0, -math.pi / 2))
"""A pixel spans 0.1 m."""
GROUND = np.random.default_rng(0).integers(90, 130, (HEIGHT // 4, WIDTH // 4, 3), np.uint8)
GROUND = GROUND.repeat(4, 0).repeat(4, 1)
COLOURS = [(b, g, r) for b in (20, 120, 230) for g in (20, 120, 230) for r in (20, 230)]
TRUSTED = Reliability(0.0, (0.0, 0.0), Level.CONFIDENT, 1.0, 1.0, loss_of_reliability=False)
MISHAPS = ("decision", "perception", "station", "link", "fog", "gps", "lag")


@dataclass(frozen=True)
class Thing:
    """A person or a piece of clutter, while it is in view."""

    is_person: bool
    from_s: float
    until_s: float
    start_px: complex
    velocity_px: complex
    size_px: float
    score: float
    colour: tuple[int, ...]

    def at(self, time_s: float) -> complex:
        return self.start_px + self.velocity_px * (time_s - self.from_s)

    def box(self, time_s: float) -> Box:
        spot, size = self.at(time_s), self.size_px
        return Box(spot.real - size / 2, spot.imag - size / 2, size, size)

    def shows(self, time_s: float) -> bool:
        spot = self.at(time_s)
        inside = 5 < spot.real < WIDTH - 5 and 5 < spot.imag < HEIGHT - 5
        return inside and self.from_s <= time_s < self.until_s


def cast(luck: random.Random) -> list[Thing]:
    """Half appear within 6 m of where another has just been, or still is, or in its very place."""
    things: list[Thing] = []
    for colour in luck.sample(COLOURS, luck.randint(2, 8)):
        is_person, from_s = luck.random() < 0.5, luck.uniform(0, FLIGHT_S - 2)
        spot = complex(luck.uniform(15, WIDTH - 15), luck.uniform(15, HEIGHT - 15))
        if things and luck.random() < 0.5:
            other = luck.choice(things)
            from_s = other.until_s + luck.choice([0, luck.uniform(-2, 1), luck.uniform(1, 8)])
            apart_px = luck.choice([0, luck.uniform(5, 60)])
            spot = other.at(other.until_s) + apart_px * 1j ** luck.uniform(0, 4)
        velocity = luck.choice([0, luck.uniform(0, 15)]) * 1j ** luck.uniform(0, 4)
        score = luck.uniform(0.88, 0.99) if is_person else luck.uniform(0.3, 0.95)
        until_s = from_s + luck.choice([1.2, luck.uniform(1, 4), luck.uniform(4, 10)])
        size_px = luck.uniform(7, 14)
        things.append(Thing(is_person, from_s, until_s, spot, velocity, size_px, score, colour))
    return things


class Flight:
    """One drone and its station, joined as their nodes and the gateway join them."""

    def __init__(self, seed: int, folder: Path) -> None:
        self.luck = luck = random.Random(seed)
        self.things = cast(luck)
        self.settings = Settings(decision=DecisionSettings(alerts_per_minute=luck.choice([2, 60])))
        self.mishaps = {
            name: (start_s, start_s + luck.uniform(0.2, 10 if name == "link" else 4))
            for name in MISHAPS
            if (start_s := luck.uniform(0, 2.5 * FLIGHT_S)) < FLIGHT_S
        }
        self.rejected: set[str] = set()
        """The reports whose finds ended as rejected."""
        self.plain_s: Counter[Thing] = Counter()
        self._streak_s: Counter[Thing] = Counter()
        self._pictured: dict[tuple[float, bytes], Thing] = {}
        self._folder, self._starts, self._time_s = folder, count(), 0.0
        self._owed: dict[str, Alert] = {}
        self._looks: list[tuple[float, Verdict, dict[str, int]]] = []
        self._looked: set[tuple[str, int]] = set()
        self.journal = Journal(folder / "drone")
        self._start_station()
        self._start_perception()
        self._start_decision()

    def fly(self) -> None:
        """Fly, let perception and the operator finish, then wait out the ration of alerts."""
        times_s = [step * STEP_S for step in range(round((FLIGHT_S + 8) / STEP_S))]
        for self._time_s in (*times_s, *range(FLIGHT_S + 40, 500, 30)):
            self._restart()
            seen = None if self._is("perception") else self._perceive()
            if not self._is("decision"):
                self._step(seen or Tick())
                if not (self._is("link") or self._is("station")):
                    self._exchange()
        self.rejected = {
            name
            for name in self.station.reports
            if (find := self.station.finds.find_of(name)) and find.status is FindStatus.REJECTED
        }
        self.journal.close()
        self._stop_station()

    def losses(self) -> Iterator[str]:
        """Say what went wrong for each person who was plainly in view for a second."""
        reports = [each for each in self.station.reports.values() if each.alert.sighting]
        for alert in (each.alert for each in reports if not each.alert.pictures):
            if not self._both_forget(alert.raised_s - START_S):
                yield "no picture"
        for person in self.due:
            own = [each for each in reports if person in self._shown(each.alert)]
            standing = [each for each in own if each.id not in self.rejected]
            if not standing:
                yield "rejected unseen" if own else "no alert"
            elif not any(each.alert.priority is Priority.HIGH or each.verdict for each in standing):
                yield "no alarm"
            elif all(self._is_anothers_only(each.alert, person) for each in standing):
                yield "shared alert"

    @property
    def due(self) -> list[Thing]:
        return [each for each in self.things if each.is_person and self.plain_s[each] >= 0.999]

    def _is(self, mishap: str, before_s: float = 0.0) -> bool:
        start_s, end_s = self.mishaps.get(mishap, (0, 0))
        return start_s <= self._time_s - before_s < end_s

    def _restart(self) -> None:
        ended = {name for name in self.mishaps if self._is(name, STEP_S) and not self._is(name)}
        if "perception" in ended:
            self._start_perception()
        if "decision" in ended:
            self.journal.close()
            self.journal = Journal(self.journal.path)
            self._start_decision()
        if "station" in ended:
            self._stop_station()
            self._start_station()

    def _start_station(self) -> None:
        search, journal = Search(self._folder / "search"), Journal(self._folder / "station")
        self.station = Station(self.settings.fleet, search, journal, START_S + self._time_s)

    def _stop_station(self) -> None:
        self.station.journal.close()
        self.station.search.close()

    def _start_perception(self) -> None:
        self._run = next(self._starts)
        self._sightings = Sightings(self.settings, sighting_ids(self._run))
        self._streak_s.clear()

    def _start_decision(self) -> None:
        self._memory = memory = Memory(self.journal)
        name = f"f{next(self._starts)}"
        self._decider = Decider(self.settings.decision, name, memory.alerts, orders=memory.orders)
        self._owed = {alert.id: alert for alert in self._decider.alerts}

    def _perceive(self) -> Observation | None:
        time_s, luck = self._time_s, self.luck
        if time_s > FLIGHT_S + 4:
            return None
        shown = [each for each in self.things if time_s < FLIGHT_S and each.shows(time_s)]
        image, found = GROUND.copy(), []
        for each in shown:
            left, top, width, height = box = each.box(time_s)
            rows, columns = max(round(top), 0), max(round(left), 0)
            image[rows : round(top + height), columns : round(left + width)] = each.colour
            if each.is_person or luck.random() < 0.9:
                score = min(each.score + luck.uniform(-0.03, 0.03), 1)
                jittered = box._replace(
                    left=left + luck.gauss(0, 0.5), top=top + luck.gauss(0, 0.5)
                )
                found.append(Detection(jittered, score, 0.1, 0.1, (1, 1, 1, 1)))
        self._count_plain(shown)
        stamp_s = START_S + time_s - 60 * ("lag" in self.mishaps and self._run == 0)
        pose = Pose() if self._is("gps") else POSE
        frame = Frame(stamp_s, image, CAMERA, pose)
        detections, sightings = self._sightings.update(frame, found)
        for sighting in sightings:
            if sighting.picture and sighting.picture.stamp_s == stamp_s:
                middle = complex(*sighting.box.centre)
                over = [e for e in shown if abs(e.at(time_s) - middle) < max(e.size_px / 2, 3)]
                self._pictured[_key(sighting.picture)] = over[-1]  # the one that hides the rest
        trust = Reliability(reasons=("fog",)) if self._is("fog") else TRUSTED
        return Observation(
            stamp_s, WIDTH, HEIGHT, detections, sightings, trust, self._run, CAMERA, pose
        )

    def _both_forget(self, time_s: float) -> bool:
        """Say whether the decision missed this time, and perception died before repeating it."""
        down_s, up_s = self.mishaps.get("decision", (0, -math.inf))
        crash_s = self.mishaps.get("perception", (math.inf,))[0]
        return down_s - 0.5 <= time_s < crash_s < up_s + 3

    def _count_plain(self, shown: list[Thing]) -> None:
        """Plainly in view is clear of all else, while perception runs and something can keep it."""
        time_s = self._time_s
        both_forget = self._both_forget(time_s)
        for each in self.things:
            others = (other for other in shown if other is not each)
            is_plain = each in shown and all(
                abs(each.at(time_s) - o.at(time_s)) > 15 for o in others
            )
            self._streak_s[each] = (
                self._streak_s[each] + STEP_S if is_plain and not both_forget else 0
            )
            self.plain_s[each] = max(self.plain_s[each], self._streak_s[each])

    def _step(self, given: Input) -> None:
        self._outcome = self._decider.step(START_S + self._time_s, given)
        self._memory.keep(given, self._outcome)
        self._owed.update((alert.id, alert) for alert in self._outcome.alerts)

    def _exchange(self) -> None:
        station = self.station
        station.advance(START_S + self._time_s)
        station.watched_s = station.now_s
        station.on_state("a", self._outcome.state)
        while self._owed:
            station.on_alert("a", self._owed.pop(next(iter(self._owed))))
        self._operate()
        for reply in station.due_replies():
            self._step(
                Answer(reply.alert, reply.verdict, "", "", reply.id, reply.priority, reply.revision)
            )
            if self._outcome.receipt and self.luck.random() < 0.9:
                station.on_receipt(reply.id, self._outcome.receipt)
        if round(self._time_s / STEP_S) % 5 == 0:
            self._step(station.supervision()["a"])

    def _operate(self) -> None:
        """Look at each revision, and answer what it showed a while later."""
        luck = self.luck
        for report in self.station.reports.values():
            alert = report.alert
            if alert.sighting and report.open and (alert.id, alert.revision) not in self._looked:
                self._looked.add((alert.id, alert.revision))
                truth = Verdict.CONFIRM if self._people_in(alert) else Verdict.REJECT
                verdict = luck.choice([*[truth] * 6, Verdict.MORE_IMAGERY, Verdict.RELEASE])
                due_s = self._time_s + luck.expovariate(luck.choice([3, 0.2]))
                self._looks.append((due_s, verdict, {report.id: alert.revision}))
        for look in [each for each in self._looks if each[0] <= self._time_s]:
            self._looks.remove(look)
            self.station.answer(KeyPress(f"press {next(self._starts)}", *look[1:]))

    def _is_anothers_only(self, alert: Alert, person: Thing) -> bool:
        """Say whether an alert was first somebody else's, who has no other."""
        first = self._people_in(alert)[0]
        showing = (
            each for each in self.station.reports.values() if first in self._shown(each.alert)
        )
        return first is not person and len(list(showing)) == 1

    def _shown(self, alert: Alert) -> list[Thing]:
        return [self._pictured[_key(picture)] for picture in alert.pictures]

    def _people_in(self, alert: Alert) -> list[Thing]:
        return [each for each in self._shown(alert) if each.is_person]


def _key(picture: Picture) -> tuple[float, bytes]:
    return picture.stamp_s, picture.context_jpeg


def flown(seed: int, scratch: Path | None = None) -> Flight:
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        flight = Flight(seed, Path(folder))
        flight.fly()
    return flight


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--flights", type=int, default=10_000)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--scratch", type=Path, default="/dev/shm", help="for the journals")
    parser.add_argument("--quick", action="store_true", help="skip optical flow: half the time")
    given, tally = parser.parse_args(), Counter[str]()
    if given.quick:  # the camera hovers, so this is what the flow would find
        still = Motion(np.eye(3), (0.0, 0.0), 0.1, sure=True)
        patch.object(CameraMotion, "update", lambda *_: still).start()
    for seed in range(given.first, given.first + given.flights):
        flight = flown(seed, given.scratch)
        if losses := list(flight.losses()):
            print(f"seed {seed}: {', '.join(losses)}", flush=True)
        tally.update(losses, people=len(flight.due), alerts=len(flight.station.reports))
    print(f"{given.flights} flights in {time.process_time():.0f} s of CPU: {dict(tally)}")


if __name__ == "__main__":
    main()
