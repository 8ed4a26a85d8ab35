"""What is kept of a replay for its summary and its report."""

from collections import Counter, deque
from dataclasses import dataclass, field
from typing import NamedTuple

from drone_autonomy.core.settings.geo import GeoSettings
from drone_autonomy.core.types.decisions import Alert, Decision, Mode, State
from drone_autonomy.core.types.description import read_description
from drone_autonomy.core.types.geometry import LatLon
from drone_autonomy.core.types.looks import Look
from drone_autonomy.ground.clothing import Match, match
from drone_autonomy.ground.search_map.grid import SearchMap
from drone_autonomy.io.recording import Dropped
from drone_autonomy.reports.step import Step
from drone_autonomy.reports.timeline import Timeline

LONGEST_STEP_S = 60.0
"""A longer step between two inputs is a clock that was set, and takes no time."""
KEPT_DECISIONS = 500
KEPT_A_CASE = 6
KEPT_DROP_REASONS = 50


class Moment(NamedTuple):
    """A time from the start of the recording, and the photo if there is one."""

    elapsed_s: float
    file: str | None


@dataclass
class AlertHistory:
    """An alert as it stood last, and the latest decisions about it."""

    alert: Alert
    raised: Moment
    best_score: float = 0.0
    """A score fades as a person leaves the view, which makes them no less likely."""
    match: Match = field(default_factory=Match)
    """The best that its pictures have made with the description of the missing person."""
    no_place_reason: str = ""
    history: deque[tuple[Moment, Decision]] = field(
        default_factory=lambda: deque(maxlen=KEPT_A_CASE)
    )


@dataclass
class BlindStretch:
    """A time without reliability. The ground under it was not searched."""

    first: Moment
    last: Moment
    position: LatLon | None
    reasons: tuple[str, ...]


class Digest:
    """Totals, alerts and signals. It grows with the alerts, and not with the frames."""

    def __init__(self, geo: GeoSettings, description: str = "") -> None:
        self.description = read_description(description)
        self.start_s: float | None = None
        self.elapsed_s = 0.0
        self.frames = 0
        self.trusted_frames = 0
        self.detections = 0
        self.dropped: Counter[str] = Counter()
        self.mode_s: dict[Mode, float] = {}
        self.lost_s = 0.0
        self.rules: Counter[str] = Counter()
        self.decisions: list[tuple[Moment, Decision]] = []
        self.cases: dict[str, AlertHistory] = {}
        self.blind: list[BlindStretch] = []
        self.timeline = Timeline()
        self.search_map = SearchMap(geo)
        self._now_s = 0.0
        self._state: State | None = None

    @property
    def alerts(self) -> list[Alert]:
        return [case.alert for case in self.cases.values()]

    def drop(self, dropped: Dropped) -> None:
        reason = f"{dropped.file}: {dropped.reason}" if dropped.file else dropped.reason
        known = reason in self.dropped or len(self.dropped) < KEPT_DROP_REASONS
        self.dropped[reason if known else "other causes"] += 1

    def add(self, step: Step) -> None:
        self._pass_time(step.now_s)
        moment = Moment(self.elapsed_s, step.file)
        if seen := step.observation:
            self.frames += 1
            self.trusted_frames += not seen.reliability.loss_of_reliability
            self.detections += len(seen.detections)
            self.search_map.add(Look.of(seen))
        self._follow_alerts(step, moment)
        self._follow_reliability(step.outcome.state, moment)
        self.timeline.add(self.elapsed_s, step)
        self._state = step.outcome.state

    def _pass_time(self, now_s: float) -> None:
        passed_s, self._now_s = now_s - self._now_s, now_s
        if self._state is None:
            self.start_s = now_s
        elif 0 < passed_s <= LONGEST_STEP_S:
            self.elapsed_s += passed_s
            self.lost_s += passed_s * self._state.loss_of_reliability
            self.mode_s[self._state.mode] = self.mode_s.get(self._state.mode, 0) + passed_s

    def _follow_alerts(self, step: Step, moment: Moment) -> None:
        sightings = step.observation.sightings if step.observation else ()
        for alert in step.outcome.alerts:
            case = self.cases.setdefault(alert.id, AlertHistory(alert, moment))
            case.alert, case.best_score = alert, max(case.best_score, alert.score)
            case.match = max(case.match, match(alert, self.description))
            reasons = (each.no_place_reason for each in sightings if each.id == alert.sighting)
            case.no_place_reason = next(reasons, case.no_place_reason)
        for decision in step.outcome.decisions:
            self.rules[decision.rule] += 1
            if len(self.decisions) < KEPT_DECISIONS:
                self.decisions.append((moment, decision))
            if decision.alert in self.cases:
                self.cases[decision.alert].history.append((moment, decision))

    def _follow_reliability(self, state: State, moment: Moment) -> None:
        was_lost = self._state is not None and self._state.loss_of_reliability
        if state.loss_of_reliability and not was_lost:
            self.blind.append(BlindStretch(moment, moment, state.position, state.reasons))
        elif was_lost and (state.loss_of_reliability or moment.file is None):
            stretch = self.blind[-1]
            stretch.last = moment
            stretch.position = stretch.position or state.position
            stretch.reasons = tuple(dict.fromkeys(stretch.reasons + state.reasons[:1]))[:4]
