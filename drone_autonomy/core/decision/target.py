"""All that the drone holds on one sighting, or on one notice about itself."""

import math
from dataclasses import dataclass, field, replace

from drone_autonomy.core.geo.earth import drifted
from drone_autonomy.core.rules.machine import Asked, Stage
from drone_autonomy.core.types.decisions import Alert, Priority, Verdict
from drone_autonomy.core.types.detections import Posture
from drone_autonomy.core.types.geometry import Box, Place
from drone_autonomy.core.types.observations import Picture, Sighting

MAX_PICTURES = 4
MAX_DRIFT_S = 120.0
"""A drift measured over seconds says little about a longer time than this."""
DRIFT_ERROR = 0.3
"""The share of a distance drifted unseen that is added to the error radius."""


@dataclass(eq=False, slots=True)
class Target:
    """Its times are on the clock that never runs backwards."""

    sighting: int | None = None
    run: int = 0

    # As it was last seen. A sighting's own score fades while it is out of view.
    score: float = 0.0
    best_score: float = 0.0
    uncertainty: float = 0.0
    posture: Posture = Posture.PERSON
    place: Place | None = None
    box: Box | None = None
    seen_s: float = math.inf
    located_s: float = math.inf
    unsent: tuple[Picture, ...] = ()

    # What the rules have made of it.
    stage: Stage = Stage.NEW
    asked: Asked = Asked.NEVER
    asked_s: float = math.inf
    held_s: float = 0.0
    """Its time as the target since the operator last spoke of it."""
    fired: set[str] = field(default_factory=set)

    # What its alert says.
    rule: str = ""
    reason: str = ""
    priority: Priority = Priority.LOW
    provisional: bool = False
    verdict: Verdict | None = None
    released: bool = False
    pictures: tuple[Picture, ...] = ()
    alert: Alert | None = None
    """The last revision that was sent."""

    @classmethod
    def restored(cls, alert: Alert) -> "Target":
        """Take up an alert from before a restart. Nothing is followed until it is seen again."""
        stage = Stage.ASIDE if alert.verdict is Verdict.CONFIRM else Stage.NEW
        return cls(
            sighting=alert.sighting,
            run=alert.run,
            score=alert.score,
            best_score=alert.score,
            uncertainty=alert.uncertainty,
            posture=alert.posture,
            place=alert.place,
            stage=Stage.DROPPED if alert.released or alert.verdict is Verdict.REJECT else stage,
            asked=Asked.OPEN if alert.open else Asked.CLOSED,
            fired={alert.rule},
            rule=alert.rule,
            reason=alert.reason,
            priority=alert.priority,
            provisional=alert.provisional,
            verdict=alert.verdict,
            released=alert.released,
            pictures=alert.pictures,
            alert=alert,
        )

    @property
    def confirmed(self) -> bool:
        return self.verdict is Verdict.CONFIRM

    @property
    def weight(self) -> tuple[int, float]:
        """Orders targets by how much they matter."""
        return self.priority.rank, self.score

    def see(self, sighting: Sighting, clock_s: float) -> None:
        self.score = 0.0 if math.isnan(sighting.score) else sighting.score
        self.best_score = max(self.best_score, self.score)
        self.uncertainty = sighting.uncertainty
        self.posture, self.box, self.seen_s = sighting.posture, sighting.box, clock_s
        if sighting.place:
            self.place, self.located_s = sighting.place, clock_s
        if sighting.picture:
            self.unsent = (*self.unsent[-1:], sighting.picture)

    def on_verdict(self, verdict: Verdict) -> None:
        """Note the operator's answer. A confirmation stands until it is rejected."""
        self.held_s, self.released = 0.0, verdict is Verdict.RELEASE
        if verdict in (Verdict.CONFIRM, Verdict.REJECT):
            self.verdict, self.provisional = verdict, False
        elif verdict is Verdict.MORE_IMAGERY and not self.confirmed:
            self.verdict = verdict

    def ask(self, rule: str, priority: Priority, clock_s: float) -> None:
        """Raise its alert. An alert that is still unanswered never falls in priority."""
        if self.asked is not Asked.OPEN or priority.rank > self.priority.rank:
            self.priority = priority
            self.asked_s = clock_s if priority is Priority.HIGH else self.asked_s
        self.rule, self.asked = rule, Asked.OPEN
        self.renew_picture()

    def renew_picture(self) -> None:
        if self.unsent:
            self.pictures, self.unsent = (*self.pictures[:-1], self.unsent[-1]), ()

    def add_pictures(self) -> None:
        self.pictures, self.unsent = (*self.pictures, *self.unsent)[-MAX_PICTURES:], ()

    def place_at(self, clock_s: float) -> Place | None:
        """Give where the drift has carried it since it last had a position."""
        unseen_s = min(clock_s - self.located_s, MAX_DRIFT_S)
        if self.place is None or unseen_s <= 0:
            return self.place
        drift_m = math.hypot(self.place.drift_east_mps, self.place.drift_north_mps) * unseen_s
        error_m = self.place.error_m + DRIFT_ERROR * drift_m
        return replace(self.place, position=drifted(self.place, unseen_s), error_m=error_m)
