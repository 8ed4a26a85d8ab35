"""The cases that perception has in view, and the facts about each."""

from collections.abc import Iterable
from typing import Any

from drone_autonomy.core.decision.input_state import Surroundings
from drone_autonomy.core.decision.look_alikes import LookAlikes
from drone_autonomy.core.decision.rejected import RejectedPlaces
from drone_autonomy.core.decision.target import Case
from drone_autonomy.core.rules.conditions import Facts
from drone_autonomy.core.rules.machine import Asked, Stage
from drone_autonomy.core.rules.vocabulary import View
from drone_autonomy.core.settings.decision import DecisionSettings
from drone_autonomy.core.types.decisions import Priority, Verdict
from drone_autonomy.core.types.observations import Observation


class Candidates:
    """Joins each sighting to its case."""

    def __init__(
        self, settings: DecisionSettings, surroundings: Surroundings, restored: Iterable[Case]
    ) -> None:
        self.seen: dict[Case, None] = {}
        """Those in the newest frame: confirmed people first, then the strongest."""
        self.rejected = RejectedPlaces(settings)
        self.look_alikes = LookAlikes(settings)
        self._settings = settings
        self._surroundings = surroundings
        self._cases = {(case.run, case.sighting): case for case in restored}
        self._remembered: dict[Case, None] = {}
        self._at_rejected_places: set[Case] = set()
        for case in self._cases.values():
            if case.alert and case.verdict:
                self.look_alikes.learn(case, case.verdict, case.alert.updated_s)
            if case.alert and case.verdict is Verdict.REJECT:
                self.rejected.remember(case, case.alert.updated_s)
        self._run: int | None = None

    def observe(self, observation: Observation) -> None:
        run, clock_s = observation.run, self._surroundings.clock_s
        if run != self._run:
            self._run = run
            self._cases = {key: case for key, case in self._cases.items() if case.run == run}
        seen: list[Case] = []
        remembered: dict[Case, None] = {}
        for sighting in observation.sightings:
            case = self._cases.get((run, sighting.id))
            if sighting.last_seen_s >= observation.stamp_s:
                case = self._cases[run, sighting.id] = case or Case(sighting.id, run)
                case.see(sighting, clock_s)
                seen.append(case)
            if case:
                remembered[case] = None
        self.forget(case for case in self._remembered if not (case in remembered or case.alert))
        self._remembered = remembered
        self.seen = dict.fromkeys(sorted(seen, key=lambda case: (not case.confirmed, -case.score)))
        in_view = [case for case in remembered if self.view(case) is not View.LOST]
        self._at_rejected_places = self.rejected.account_for(in_view, clock_s)

    def forget(self, cases: Iterable[Case]) -> None:
        for case in cases:
            if self._cases.get((case.run, case.sighting)) is case:
                del self._cases[case.run, case.sighting]

    def pass_over(self, stage: Stage) -> None:
        """Move on from the other candidates in view. The operator has been asked about each."""
        for case in self._remembered:
            asked = case.alert and case.asked is Asked.OPEN and case.priority is Priority.HIGH
            if asked and case.stage in (Stage.NEW, Stage.ASIDE) and not case.confirmed:
                case.stage = stage

    def clear(self) -> None:
        self._cases, self.seen = {}, {}

    def view(self, case: Case) -> View:
        if self._surroundings.fresh is None:
            return View.LOST
        if case in self.seen:
            return View.SEEN
        is_recent = 0 <= self._surroundings.clock_s - case.seen_s < self._settings.lost_after_s
        return View.RECENT if is_recent and case.run == self._run else View.LOST

    def facts(self, case: Case, known: Facts) -> dict[str, Any]:
        yielded, clock_s = self._surroundings.supervision.yielded_alerts, self._surroundings.clock_s
        is_strong = case.score >= known["detect_threshold"]
        return {
            "score": case.score,
            "posture": case.posture,
            "view": self.view(case),
            "located": case.place is not None,
            "at_rejected_place": case in self._at_rejected_places,
            "like_rejected": is_strong and self.look_alikes.includes(case, clock_s),
            "yielded": case.alert is not None and case.alert.id in yielded,
            "overdue": clock_s - case.asked_s >= self._settings.answer_timeout_s,
            "held_too_long": case.held_s >= self._settings.max_unconfirmed_s,
        }
