"""The targets that perception has in view, and the facts about each."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from drone_autonomy.core.decision.input_state import InputState
from drone_autonomy.core.decision.look_alikes import LookAlikes
from drone_autonomy.core.decision.rejected import RejectedPlaces
from drone_autonomy.core.decision.target import Target
from drone_autonomy.core.geo.earth import distance_m
from drone_autonomy.core.rules.machine import Asked, Stage
from drone_autonomy.core.rules.vocabulary import Recency
from drone_autonomy.core.settings.decision import DecisionSettings
from drone_autonomy.core.tracking.score_filter import MATURE
from drone_autonomy.core.types.decisions import Priority, Verdict
from drone_autonomy.core.types.observations import Observation, Sighting


@dataclass
class _CameraTargets:
    """The targets of one camera's current run."""

    run: int | None = None
    by_sighting: dict[tuple[int, int | None], Target] = field(default_factory=dict)
    """By run and id, since restored alerts may be of a run that goes on."""
    seen: set[Target] = field(default_factory=set)
    remembered: dict[Target, None] = field(default_factory=dict)
    at_rejected_places: set[Target] = field(default_factory=set)


class VisibleTargets:
    """Joins each sighting to its target."""

    def __init__(
        self, settings: DecisionSettings, inputs: InputState, restored: Iterable[Target]
    ) -> None:
        self._settings = settings
        self._inputs = inputs
        self._cameras: dict[str, _CameraTargets] = {}
        restored = list(restored)
        for each in sorted(restored, key=lambda each: each.verdict is not Verdict.REJECT):
            self._of(each).by_sighting[each.run, each.sighting] = each
        self.recall(restored)

    def recall(self, targets: Iterable[Target]) -> None:
        """Remember the verdicts on these targets, and no others."""
        self.rejected = RejectedPlaces(self._settings)
        self.look_alikes = LookAlikes(self._settings)
        for each in targets:
            if each.alert and each.verdict:
                self.look_alikes.learn(each, each.verdict, each.alert.updated_s)
            if each.alert and each.verdict is Verdict.REJECT:
                self.rejected.remember(each, each.alert.updated_s)

    def observe(self, observation: Observation) -> list[Target]:
        """Give those that this frame tells of: confirmed people first, then the strongest."""
        own = self._cameras.setdefault(observation.camera_name, _CameraTargets())
        if observation.run != own.run:
            own.run = observation.run
            own.by_sighting = {
                key: each for key, each in own.by_sighting.items() if key[0] == own.run
            }
        told, before = [], own.remembered
        own.seen, own.remembered = set(), {}
        for sighting in observation.sightings:
            candidate = own.by_sighting.get((observation.run, sighting.id))
            in_frame = sighting.last_seen_s >= observation.stamp_s
            if in_frame or _was_missed(sighting, candidate):
                candidate = self._see(candidate, sighting, observation)
                own.by_sighting[observation.run, sighting.id] = candidate
                told.append(candidate)
                if in_frame:
                    own.seen.add(candidate)
            elif (
                candidate
                and _lacks_picture(candidate, sighting)
                and candidate.take_picture(sighting)
            ):
                candidate = self.unless_outgrown(candidate)
                told.append(candidate)
            if candidate:
                own.remembered[candidate] = None
        self.forget(each for each in before if not (each in own.remembered or each.alert))
        in_view = [each for each in own.remembered if self.view(each) is not Recency.LOST]
        own.at_rejected_places = self.rejected.account_for(
            in_view, self._inputs.clock_s, self._inputs.detect_threshold
        )
        return sorted(told, key=lambda each: (not each.confirmed, -each.score))

    def unless_outgrown(self, candidate: Target) -> Target:
        """Give the candidate, or a new one if it is no longer what the operator rejected."""
        is_new = candidate.has_outgrown_rejection(self._inputs.detect_threshold)
        return self.supersede(candidate) if is_new else candidate

    def supersede(self, old: Target) -> Target:
        """Make a new candidate of a sighting that an alert no longer stands for."""
        new, own = old.successor(), self._of(old)
        if own.by_sighting.get((old.run, old.sighting)) is old:
            own.by_sighting[old.run, old.sighting] = new
        if old in own.seen:
            own.seen ^= {old, new}
        self.rejected.forget(old)
        return new

    def forget(self, targets: Iterable[Target]) -> None:
        for each in targets:
            by_sighting = self._of(each).by_sighting
            if by_sighting.get((each.run, each.sighting)) is each:
                del by_sighting[each.run, each.sighting]

    def pass_over(self, stage: Stage) -> None:
        """Move on from the other candidates in view. The operator has been asked about each."""
        for each in self.remembered:
            asked = each.alert and each.asked is Asked.OPEN and each.priority is Priority.HIGH
            if asked and each.stage in (Stage.NEW, Stage.ASIDE) and not each.confirmed:
                each.stage = stage

    def clear(self) -> None:
        self._cameras = {}

    @property
    def remembered(self) -> dict[Target, None]:
        return {each: None for own in self._cameras.values() for each in own.remembered}

    def count(self, camera_name: str) -> int:
        """Count those in a camera's newest frame that could alert."""
        own = self._cameras.get(camera_name)
        seen = own.seen if own and self._inputs.fresh(camera_name) else ()
        return sum(each.score > self._settings.alert_threshold for each in seen)

    def view(self, candidate: Target) -> Recency:
        own = self._of(candidate)
        if self._inputs.fresh(candidate.camera_name) is None:
            return Recency.LOST
        if candidate in own.seen:
            return Recency.SEEN
        is_recent = 0 <= self._inputs.clock_s - candidate.seen_s < self._settings.lost_after_s
        return Recency.RECENT if is_recent and candidate.run == own.run else Recency.LOST

    def facts(self, candidate: Target) -> dict[str, Any]:
        inputs, view = self._inputs, self.view(candidate)
        yielded, clock_s = inputs.supervision.yielded_alerts, inputs.clock_s
        is_strong = candidate.score >= inputs.detect_threshold
        return {
            "score": candidate.score,
            "posture": candidate.known_posture or math.nan,
            "view": view,
            "near": view is not Recency.LOST or self._is_near(candidate),
            "at_rejected_place": candidate in self._of(candidate).at_rejected_places,
            "like_rejected": is_strong and self.look_alikes.includes(candidate, clock_s),
            "yielded": candidate.alert is not None and candidate.alert.id in yielded,
            "overdue": clock_s - candidate.asked_s >= self._settings.answer_timeout_s,
            "held_too_long": candidate.held_s >= self._settings.max_unconfirmed_s,
        }

    def _of(self, candidate: Target) -> _CameraTargets:
        name = candidate.camera_name
        return self._cameras.get(name) or self._cameras.setdefault(name, _CameraTargets())

    def _see(self, known: Target | None, sighting: Sighting, observation: Observation) -> Target:
        candidate = known or Target(sighting.id, observation.run, observation.camera_name)
        unseen_s = max(observation.stamp_s - sighting.last_seen_s, 0.0)
        detect = self._inputs.detect_threshold
        score = sighting.best_score if unseen_s else sighting.score
        if sighting.maturity < MATURE and not unseen_s:
            score = min(score, (self._settings.alert_threshold + detect) / 2)
        seen_from = None if unseen_s else observation.pose.position
        score = 0.0 if math.isnan(score) else score
        candidate.see(sighting, score, self._inputs.clock_s - unseen_s, seen_from)
        # Whatever was done about a weak candidate, its alert must sound once it is strong.
        is_quiet = candidate.asked is Asked.OPEN and candidate.priority is Priority.LOW
        if score >= detect and is_quiet and not candidate.confirmed:
            if candidate.stage is Stage.TARGET:
                candidate.priority = Priority.HIGH
            else:
                candidate.stage = Stage.NEW
        return self.unless_outgrown(candidate)

    def _is_near(self, candidate: Target) -> bool:
        inputs = self._inputs
        here, there = inputs.position, candidate.place_at(inputs.now_s, inputs.clock_s)
        return bool(here and there and distance_m(here, there.position) <= self._settings.reach_m)


def _was_missed(sighting: Sighting, known: Target | None) -> bool:
    """Tell one that came and went in frames that never reached the decision, as in a restart."""
    is_news = sighting.best_score > (known.reported_best if known else 0.0)
    return is_news and sighting.picture is not None


def _lacks_picture(candidate: Target, sighting: Sighting) -> bool:
    return not candidate.pictures or candidate.changes != sighting.changes
