"""Flies a log under the real rules, with a simulated operator, and counts what happens.

A recording cannot turn back. So when the drone stops for a candidate, the log runs on while that
brings the candidate nearer the middle of the picture, and then waits until the search resumes.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from drone_autonomy.core.decision.decider import Decider
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.types.decisions import Mode, Outcome, Priority, Supervision, Verdict
from drone_autonomy.core.types.looks import Look
from drone_autonomy.core.types.observations import Observation
from drone_autonomy.ground.search_map.grid import SearchMap
from drone_autonomy.lab.tuning.operator import simulated_answers
from drone_autonomy.lab.tuning.perception_log import PerceptionLog
from drone_autonomy.lab.tuning.rejudging import rejudged
from drone_autonomy.reports.players import Player
from drone_autonomy.reports.step import Step

WAIT_S = 1.0
"""The time between repeats of a frame while the log waits."""


@dataclass
class FlightCounts:
    """What came of one flight. Alerts are given by their ids."""

    log: PerceptionLog
    found: set[int] = field(default_factory=set)
    """The people whom the operator confirmed."""
    tracked_after_s: dict[int, float] = field(default_factory=dict)
    wrong_tracks: set[str] = field(default_factory=set)
    interruptions: list[str] = field(default_factory=list)
    """An alert is here once for each time that it set off the console's alarm."""
    false_alerts: set[str] = field(default_factory=set)

    @property
    def false_interruptions(self) -> list[str]:
        return [each for each in self.interruptions if each in self.false_alerts]


def fly(log: PerceptionLog, settings: Settings, *, always_ask: bool = False) -> FlightCounts:
    frames = list(rejudged(log.observations.values(), settings))
    return _LogPlayer(log, settings, Supervision(always_ask=always_ask)).run(frames)


def searched_share(log: PerceptionLog, settings: Settings) -> float:
    """Return the share of its ground that the map calls searched or, with none, of its frames."""
    looks = [Look.of(seen) for seen in rejudged(log.observations.values(), settings)]
    if not log.ground:
        return sum(look.expected_recall > 0 for look in looks) / len(looks)
    search_map = SearchMap(settings.geo)
    for look in looks:
        search_map.add(look)
    least = settings.geo.searched_probability
    return sum(search_map.probability_at(spot) >= least for spot in log.ground) / len(log.ground)


class _LogPlayer(Player):
    def __init__(self, log: PerceptionLog, settings: Settings, orders: Supervision) -> None:
        # The log waits while the clock runs on, so its stamps say nothing of a frame's age.
        ageless = settings.decision.model_copy(update={"max_frame_age_s": math.inf})
        super().__init__(settings, Decider(ageless), ())
        self._log, self._orders = log, orders
        self._heartbeat_s = settings.decision.operator_timeout_s / 2
        self._tally = FlightCounts(log)
        self._now_s = self._log_s = self._ordered_s = 0.0
        self._target: int | None = None
        self._appeared_s: dict[int, float] = {}
        self._urgent: set[str] = set()

    def run(self, frames: Sequence[Observation]) -> FlightCounts:
        self._decider.step(self._now_s, self._orders)
        coming = sorted(self._log.in_view_s.items(), key=lambda entry: -entry[1][0])
        for index, (seen, log_s) in enumerate(zip(frames, self._log.times_s, strict=True)):
            self._now_s += log_s - self._log_s
            self._log_s = log_s
            while coming and coming[-1][1][0] <= log_s:
                self._appeared_s[coming.pop()[0]] = self._now_s
            self._show(seen)
            while self._stays(seen, frames[min(index + 1, len(frames) - 1)]):
                self._now_s += WAIT_S
                self._show(seen)
        empty = replace(frames[-1], sightings=())
        while self._answers_to_come():
            self._now_s += WAIT_S
            self._log_s += WAIT_S
            self._show(empty)
        return self._tally

    def _answers_to_come(self) -> bool:
        return any((each.stamp or 0) > self._now_s for each in self._operator.waiting)

    def _stays(self, seen: Observation, following: Observation) -> bool:
        if self._target is None or not self._answers_to_come():
            return False
        return _off_centre_px(following, self._target) >= _off_centre_px(seen, self._target)

    def play(self, item: Observation) -> Iterator[Step]:
        yield from self._give(self._now_s, item)  # first, or the wait would make perception stale
        if self._now_s - self._ordered_s >= self._heartbeat_s:
            self._ordered_s = self._now_s
            yield from self._give(self._now_s, self._orders)

    def _show(self, seen: Observation) -> None:
        for step in self.play(seen):
            self._count(step.outcome, seen.run)

    def _count(self, outcome: Outcome, run: int) -> None:
        self._target = outcome.state.target
        self._count_alerts(outcome)
        state = outcome.state
        if state.mode is Mode.TRACKING and state.target is not None:
            person = self._log.people.get((run, state.target))
            if person is not None:
                self._reach(person)
            elif not any(alert.verdict is Verdict.CONFIRM for alert in outcome.alerts):
                self._tally.wrong_tracks.add(state.target_alert or "")

    def _count_alerts(self, outcome: Outcome) -> None:
        for alert in outcome.alerts:
            if not alert.open or alert.priority is not Priority.HIGH:
                self._urgent.discard(alert.id)
            elif alert.id not in self._urgent:
                self._urgent.add(alert.id)
                self._tally.interruptions.append(alert.id)
            if alert.sighting is None:
                continue
            if alert.open and all(each.alert != alert.id for each in self._operator.waiting):
                self._operator.waiting += simulated_answers(self._log, alert, self._now_s)
            person = self._log.people[alert.run, alert.sighting]
            if person is None:
                self._tally.false_alerts.add(alert.id)
            elif alert.verdict is Verdict.CONFIRM and person in self._log.sought:
                self._tally.found.add(person)
                self._reach(person)

    def _reach(self, person: int) -> None:
        """Note when the drone is with a person, after flying back if it has passed them."""
        back_s = max(self._log_s - self._log.in_view_s[person][1], 0.0)
        taken_s = self._now_s + back_s - self._appeared_s.get(person, self._now_s)
        self._tally.tracked_after_s.setdefault(person, taken_s)


def _off_centre_px(seen: Observation, target: int) -> float:
    boxes = (s.box for s in seen.sightings if s.id == target and s.last_seen_s >= seen.stamp_s)
    middle = seen.width / 2, seen.height / 2
    return min((math.dist(box.centre, middle) for box in boxes), default=math.inf)
