"""What is kept of one recording's replay, for the summary and the report's diagnostics."""

from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import NamedTuple

from drone_autonomy.core.reliability.reasons import UNCALIBRATED
from drone_autonomy.core.types.decisions import Alert, Priority, State, Verdict
from drone_autonomy.core.types.detections import Posture
from drone_autonomy.core.types.geometry import LatLon
from drone_autonomy.ground.search.finds import FindView
from drone_autonomy.io.recording import Dropped
from drone_autonomy.reports.following import epoch_of
from drone_autonomy.reports.step import Step, printable
from drone_autonomy.reports.timeline import Slice, Timeline

LONGEST_STEP_S = 60.0
"""A longer step between two inputs is a clock that was set, and takes no time."""
KEPT_DROP_REASONS = 50
KEPT_BLIND_STRETCHES = 20


@dataclass
class Totals:
    """Counts and durations."""

    start_stamp: float | None = None
    started: datetime | None = None
    duration_s: float = 0.0
    frames: int = 0
    trusted_frames: int = 0
    detections: int = 0
    last_sighting: int = 0
    loss_of_reliability_s: float = 0.0
    mode_s: dict[str, float] = field(default_factory=dict)
    rules: Counter[str] = field(default_factory=Counter)
    dropped: Counter[str] = field(default_factory=Counter)
    unplaced: Counter[str] = field(default_factory=Counter)
    """Frames that could not be laid on the ground, by reason."""
    off_terrain: int = 0


@dataclass(frozen=True)
class AlertSummary:
    """An alert as it stood last. The fields are the keys of `summary.json`'s alerts."""

    id: str
    stamp: float
    file: str | None
    rule: str
    priority: Priority
    reason: str
    sighting: int | None
    score: float
    best_score: float
    posture: Posture
    matches: tuple[str, ...]
    position: LatLon | None
    error_m: float | None
    open: bool
    answer: Verdict | None
    view: str | None
    """Its id in the search record."""


class Moment(NamedTuple):
    """A time from the start of the recording, and the photo if there is one."""

    elapsed_s: float
    file: str | None


@dataclass
class BlindStretch:
    """A time without reliability. The ground under it was not searched."""

    first: Moment
    last: Moment
    position: LatLon | None
    reasons: tuple[str, ...]


@dataclass(frozen=True)
class Diagnostics:
    """What the report draws of one recording."""

    slices: list[Slice]
    slice_s: float
    blind: list[BlindStretch]
    """The longest."""
    blind_count: int
    alerts_at_s: list[float]
    """When each alert about a person was raised."""


class Digest:
    """Totals, alerts and signals. It grows with the alerts, and not with the frames."""

    def __init__(self, totals: Totals) -> None:
        self.totals = totals
        self._alerts: dict[str, tuple[Alert, Moment]] = {}
        self._blind: list[BlindStretch] = []
        self._timeline = Timeline()
        self._now_s = 0.0
        self._state: State | None = None

    def drop(self, dropped: Dropped) -> None:
        reason = printable(f"{dropped.file}: {dropped.reason}" if dropped.file else dropped.reason)
        counts = self.totals.dropped
        known = reason in counts or len(counts) < KEPT_DROP_REASONS
        counts[reason if known else "other causes"] += 1

    def add(self, step: Step) -> None:
        totals = self.totals
        self._pass_time(step.now_s)
        moment = Moment(totals.duration_s, step.file)
        if totals.started is None and (epoch := epoch_of(step)):
            totals.started = epoch + timedelta(seconds=step.now_s)
        if seen := step.observation:
            totals.frames += 1
            totals.trusted_frames += not (
                seen.reliability.loss_of_reliability
                or UNCALIBRATED in seen.reliability.causes
                or step.outcome.distrusted_by
            )
            totals.detections += len(seen.detections)
            ids = [each.id for each in seen.sightings] + [d.track or 0 for d in seen.detections]
            totals.last_sighting = max([totals.last_sighting, *ids])
        for alert in step.outcome.alerts:
            _, raised = self._alerts.get(alert.id, (alert, moment))
            self._alerts[alert.id] = replace(alert, pictures=()), raised
        totals.rules.update(decision.rule for decision in step.outcome.decisions)
        self._follow_reliability(step.outcome.state, moment)
        self._timeline.add(totals.duration_s, step)
        self._state = step.outcome.state

    def summary_of(self, alert_id: str, view: FindView | None) -> AlertSummary:
        """Give an alert, with the best score and the newest place of its sighting."""
        alert, raised = self._alerts[alert_id]
        place = view.place if view else alert.place
        return AlertSummary(
            id=alert.id,
            stamp=alert.raised_s,
            file=raised.file,
            rule=alert.rule,
            priority=alert.priority,
            reason=alert.reason,
            sighting=alert.sighting,
            score=round(float(alert.score), 3),
            best_score=round(float(view.score if view else alert.score), 3),
            posture=alert.posture,
            matches=view.matches if view else (),
            position=place.position if place else None,
            error_m=round(float(place.error_m), 1) if place else None,
            open=alert.open,
            answer=alert.verdict,
            view=view.id if view else None,
        )

    def diagnostics(self) -> Diagnostics:
        longest = sorted(self._blind, key=lambda each: each.first.elapsed_s - each.last.elapsed_s)
        return Diagnostics(
            self._timeline.slices,
            self._timeline.width_s,
            sorted(longest[:KEPT_BLIND_STRETCHES], key=lambda each: each.first.elapsed_s),
            len(longest),
            [at.elapsed_s for alert, at in self._alerts.values() if alert.sighting is not None],
        )

    def _pass_time(self, now_s: float) -> None:
        passed_s, self._now_s, totals = now_s - self._now_s, now_s, self.totals
        if self._state is None:
            totals.start_stamp = now_s
        elif 0 < passed_s <= LONGEST_STEP_S:
            mode = self._state.mode.value
            totals.duration_s += passed_s
            totals.loss_of_reliability_s += passed_s * self._state.loss_of_reliability
            totals.mode_s[mode] = totals.mode_s.get(mode, 0) + passed_s

    def _follow_reliability(self, state: State, moment: Moment) -> None:
        was_lost = self._state is not None and self._state.loss_of_reliability
        if state.loss_of_reliability and not was_lost:
            self._blind.append(BlindStretch(moment, moment, state.position, state.reasons))
        elif was_lost and (state.loss_of_reliability or moment.file is None):
            stretch = self._blind[-1]
            stretch.last = moment
            stretch.position = stretch.position or state.position
            stretch.reasons = tuple(dict.fromkeys(stretch.reasons + state.reasons[:1]))[:4]
