"""The targets that perception has in view, and the facts about each."""

from collections.abc import Iterable
from typing import Any

from drone_autonomy.core.decision.input_state import InputState
from drone_autonomy.core.decision.look_alikes import LookAlikes
from drone_autonomy.core.decision.rejected import RejectedPlaces
from drone_autonomy.core.decision.target import Target
from drone_autonomy.core.rules.conditions import Facts
from drone_autonomy.core.rules.machine import Asked, Stage
from drone_autonomy.core.rules.vocabulary import Recency
from drone_autonomy.core.settings.decision import DecisionSettings
from drone_autonomy.core.types.decisions import Priority, Verdict
from drone_autonomy.core.types.observations import Observation


class VisibleTargets:
    """Joins each sighting to its target."""

    def __init__(
        self, settings: DecisionSettings, inputs: InputState, restored: Iterable[Target]
    ) -> None:
        self.seen: dict[Target, None] = {}
        """Those in the newest frame: confirmed people first, then the strongest."""
        self.rejected = RejectedPlaces(settings)
        self.look_alikes = LookAlikes(settings)
        self._settings = settings
        self._inputs = inputs
        self._targets = {(candidate.run, candidate.sighting): candidate for candidate in restored}
        self._remembered: dict[Target, None] = {}
        self._at_rejected_places: set[Target] = set()
        for candidate in self._targets.values():
            if candidate.alert and candidate.verdict:
                self.look_alikes.learn(candidate, candidate.verdict, candidate.alert.updated_s)
            if candidate.alert and candidate.verdict is Verdict.REJECT:
                self.rejected.remember(candidate, candidate.alert.updated_s)
        self._run: int | None = None

    def observe(self, observation: Observation) -> None:
        run, clock_s = observation.run, self._inputs.clock_s
        if run != self._run:
            self._run = run
            self._targets = {
                key: candidate for key, candidate in self._targets.items() if candidate.run == run
            }
        seen: list[Target] = []
        remembered: dict[Target, None] = {}
        for sighting in observation.sightings:
            candidate = self._targets.get((run, sighting.id))
            if sighting.last_seen_s >= observation.stamp_s:
                candidate = self._targets[run, sighting.id] = candidate or Target(sighting.id, run)
                candidate.see(sighting, clock_s)
                seen.append(candidate)
            if candidate:
                remembered[candidate] = None
        self.forget(
            candidate
            for candidate in self._remembered
            if not (candidate in remembered or candidate.alert)
        )
        self._remembered = remembered
        self.seen = dict.fromkeys(
            sorted(seen, key=lambda candidate: (not candidate.confirmed, -candidate.score))
        )
        in_view = [
            candidate for candidate in remembered if self.view(candidate) is not Recency.LOST
        ]
        self._at_rejected_places = self.rejected.account_for(in_view, clock_s)

    def forget(self, targets: Iterable[Target]) -> None:
        for candidate in targets:
            if self._targets.get((candidate.run, candidate.sighting)) is candidate:
                del self._targets[candidate.run, candidate.sighting]

    def pass_over(self, stage: Stage) -> None:
        """Move on from the other candidates in view. The operator has been asked about each."""
        for candidate in self._remembered:
            asked = (
                candidate.alert
                and candidate.asked is Asked.OPEN
                and candidate.priority is Priority.HIGH
            )
            if asked and candidate.stage in (Stage.NEW, Stage.ASIDE) and not candidate.confirmed:
                candidate.stage = stage

    def clear(self) -> None:
        self._targets, self.seen = {}, {}

    def view(self, candidate: Target) -> Recency:
        if self._inputs.fresh is None:
            return Recency.LOST
        if candidate in self.seen:
            return Recency.SEEN
        is_recent = 0 <= self._inputs.clock_s - candidate.seen_s < self._settings.lost_after_s
        return Recency.RECENT if is_recent and candidate.run == self._run else Recency.LOST

    def facts(self, candidate: Target, known: Facts) -> dict[str, Any]:
        yielded, clock_s = self._inputs.supervision.yielded_alerts, self._inputs.clock_s
        is_strong = candidate.score >= known["detect_threshold"]
        return {
            "score": candidate.score,
            "posture": candidate.posture,
            "view": self.view(candidate),
            "located": candidate.place is not None,
            "at_rejected_place": candidate in self._at_rejected_places,
            "like_rejected": is_strong and self.look_alikes.includes(candidate, clock_s),
            "yielded": candidate.alert is not None and candidate.alert.id in yielded,
            "overdue": clock_s - candidate.asked_s >= self._settings.answer_timeout_s,
            "held_too_long": candidate.held_s >= self._settings.max_unconfirmed_s,
        }
