"""All that the drone holds on one sighting, or on one notice about itself."""

import math
from dataclasses import dataclass, field, replace

from drone_autonomy.core.geo.drift import aged
from drone_autonomy.core.rules.machine import Asked, Stage
from drone_autonomy.core.tracking.changes import FADED
from drone_autonomy.core.tracking.pictures import show_same_colour
from drone_autonomy.core.types.decisions import Alert, Answer, Priority, Verdict
from drone_autonomy.core.types.detections import Posture
from drone_autonomy.core.types.geometry import Box, LatLon, Place
from drone_autonomy.core.types.observations import Picture, Sighting

MAX_PICTURES = 4
SURER_ODDS = 2.5
"""A score with this many times the odds of a rejected one is of something else."""


@dataclass(eq=False, slots=True)
class Target:
    """One candidate or notice. Times are on the clock for timers, but for those named `stamp`."""

    sighting: int | None = None
    run: int = 0
    camera_name: str = ""

    # As it was last seen. A sighting's own score fades while it is out of view.
    score: float = 0.0
    best_score: float = 0.0
    reported_best: float = 0.0
    """The sighting's own `best_score`. If that rises out of view, frames were missed."""
    uncertainty: float = 0.0
    posture: Posture = Posture.PERSON
    postures: frozenset[Posture] = frozenset()
    """Every one that it has shown."""
    place: Place | None = None
    box: Box | None = None
    size_m: float | None = None
    changes: int = 0
    """As of its newest picture, so that no change is taken as shown before its picture is."""
    seen_s: float = math.inf
    located_s: float = math.inf
    seen_stamp_s: float | None = None
    seen_from: LatLon | None = None
    bearing_deg: float | None = None
    unsent: tuple[Picture, ...] = ()
    picture_stamp_s: float = -math.inf

    # What the rules have made of it.
    stage: Stage = Stage.NEW
    asked: Asked = Asked.NEVER
    asked_s: float = math.inf
    imagery_stamp_s: float = -math.inf
    """When the drone last set out for more imagery of it."""
    held_s: float = 0.0
    """Its time as the target since the operator last spoke of it."""
    fired: set[str] = field(default_factory=set)
    rejected_changes: int = 0
    """`changes` as they were in the picture that the operator rejected."""
    rejected_score: float = 0.0

    # What its alert says.
    rule: str = ""
    reason: str = ""
    priority: Priority = Priority.LOW
    provisional: bool = False
    verdict: Verdict | None = None
    released: bool = False
    pictures: tuple[Picture, ...] = ()
    shown_changes: int = -1
    """`changes` as they are in the newest of `pictures`, if there is one."""
    shown_from: int = 0
    """The first revision with such a picture."""
    search: str = ""
    alert: Alert | None = None
    """The last revision. It is numbered 0 while it waits to be sent for the first time."""

    @classmethod
    def restored(cls, alert: Alert) -> "Target":
        """Take up an alert from before a restart. Nothing is followed until it is seen again."""
        stage = Stage.ASIDE if alert.verdict is Verdict.CONFIRM else Stage.NEW
        best_score = max(alert.score, alert.best_score)
        alert = replace(alert, best_score=best_score)  # release 0.2 kept none
        return cls(
            **{name: getattr(alert, name) for name in _IN_ALERT},
            reported_best=best_score,
            rejected_score=best_score,
            picture_stamp_s=alert.pictures[-1].stamp_s if alert.pictures else -math.inf,
            shown_changes=0 if alert.pictures else -1,
            postures=frozenset([alert.posture]),
            place=_timed(alert.place, alert.updated_s),
            seen_stamp_s=alert.seen_s,
            stage=Stage.DROPPED if alert.released or alert.verdict is Verdict.REJECT else stage,
            asked=Asked.OPEN if alert.open else Asked.CLOSED,
            fired={alert.rule},
            alert=alert,
        )

    def revised(self, name: str, revision: int, now_s: float, deadline_s: float | None) -> Alert:
        """Give its alert as it now stands."""
        return Alert(
            **{name: getattr(self, name) for name in _IN_ALERT},
            id=name,
            revision=revision,
            raised_s=self.alert.raised_s if self.alert else now_s,
            updated_s=now_s,
            open=self.asked is Asked.OPEN,
            place=self.place,
            seen_s=self.seen_stamp_s,
            deadline_s=deadline_s,
        )

    def successor(self) -> "Target":
        """Give a new candidate for the same sighting, of which the operator has said nothing."""
        return Target(
            **{name: getattr(self, name) for name in _AS_LAST_SEEN},
            best_score=self.score,
            unsent=(self.unsent or self.pictures)[-1:],
        )

    @property
    def confirmed(self) -> bool:
        return self.verdict is Verdict.CONFIRM

    @property
    def weight(self) -> tuple[int, float]:
        """Orders targets by how much they matter."""
        return self.priority.rank, self.best_score

    @property
    def known_posture(self) -> Posture | None:
        """A posture that flickers is unknown, but no doubt outweighs being seen in water."""
        agreed = self.postures - {Posture.PERSON} == {self.posture}
        return self.posture if agreed or self.posture is Posture.IN_WATER else None

    def see(
        self, sighting: Sighting, score: float, clock_s: float, seen_from: LatLon | None
    ) -> None:
        self.score, self.best_score = score, max(self.best_score, score)
        self.reported_best, self.uncertainty = sighting.best_score, sighting.uncertainty
        self.posture, self.postures = sighting.posture, self.postures | {sighting.posture}
        self.box, self.size_m = sighting.box, sighting.size_m
        self.seen_s, self.seen_stamp_s = clock_s, sighting.last_seen_s
        self.seen_from, self.bearing_deg = seen_from, sighting.bearing_deg
        if sighting.place:
            self.place, self.located_s = _timed(sighting.place, sighting.last_seen_s), clock_s
        self.take_picture(sighting)

    def take_picture(self, sighting: Sighting) -> bool:
        """Keep its picture for the alert, and say whether that is new."""
        picture = sighting.picture
        if picture is None or picture.stamp_s == self.picture_stamp_s:
            return False
        self.unsent, self.picture_stamp_s = (*self.unsent[-1:], picture), picture.stamp_s
        self.changes = sighting.changes
        if self.asked is Asked.OPEN and self.pictures and self.changes != self.shown_changes:
            self.renew_picture()  # it may be the only one of somebody else
        return True

    def on_answer(self, answer: Answer) -> None:
        """Note the operator's answer. A confirmation stands until it is rejected."""
        verdict = answer.verdict
        self.held_s, self.released = 0.0, verdict is Verdict.RELEASE
        if verdict in (Verdict.CONFIRM, Verdict.REJECT):
            self.verdict, self.provisional = verdict, False
        elif verdict is Verdict.MORE_IMAGERY and not self.confirmed:
            self.verdict = verdict
        if verdict is Verdict.REJECT:
            newest = self.alert.revision if self.alert else 0
            saw_it = (answer.seen_revision or newest) >= self.shown_from
            self.rejected_changes = self.shown_changes if saw_it else -1
            self.rejected_score = self.best_score

    def rejection_covers(self, score: float, detect_threshold: float) -> bool:
        """Say whether something with this score is no surer than what was rejected."""
        became_strong = self.rejected_score < detect_threshold <= score
        return not became_strong and _odds(score) < SURER_ODDS * _odds(self.rejected_score)

    def has_outgrown_rejection(self, detect_threshold: float) -> bool:
        if self.verdict is not Verdict.REJECT:
            return False
        looks_new = bool(self.unsent or self.pictures) and self.changes != self.rejected_changes
        return looks_new or not self.rejection_covers(self.score, detect_threshold)

    def ask(self, rule: str, priority: Priority, clock_s: float) -> None:
        """Raise its alert. An alert that is still unanswered never falls in priority."""
        if self.asked is not Asked.OPEN or priority.rank > self.priority.rank:
            self.priority, self.released = priority, False
            self.asked_s = clock_s if priority is Priority.HIGH else self.asked_s
        self.rule, self.asked = rule, Asked.OPEN
        self.renew_picture()

    def renew_picture(self) -> None:
        """Replace the last picture, unless it may be of something else than the new one."""
        if self.unsent:
            is_same = (
                self.changes == self.shown_changes
                and self.score > self.best_score - FADED  # what has faded counts no changes
                and show_same_colour(self.pictures[-1], self.unsent[-1])
            )
            self._show((*(self.pictures[:-1] if is_same else self.pictures), self.unsent[-1]))

    def add_pictures(self) -> None:
        if self.unsent:
            self._show((*self.pictures, *self.unsent))

    def place_at(self, now_s: float, clock_s: float) -> Place | None:
        """Give where it should be by now, with the radius that its age calls for."""
        if self.place is None:
            return None
        by_timer_s = (self.place.seen_s or 0.0) + clock_s - self.located_s
        return aged(self.place, max(now_s, by_timer_s))

    def _show(self, pictures: tuple[Picture, ...]) -> None:
        if self.changes != self.shown_changes:
            self.shown_from = self.alert.revision + 1 if self.alert else 1
        self.pictures = pictures[:1] + pictures[1:][1 - MAX_PICTURES :]
        self.unsent, self.shown_changes = (), self.changes


_IDENTITY = ("sighting", "run", "camera_name")
_LOOK = ("score", "uncertainty", "posture", "seen_from", "bearing_deg")
_IN_ALERT = (
    *(*_IDENTITY, *_LOOK, "best_score", "rule", "reason", "priority"),
    *("provisional", "verdict", "released", "pictures", "search"),
)
"""The fields that an alert carries under the same name."""
_AS_LAST_SEEN = (
    *(*_IDENTITY, *_LOOK, "reported_best", "postures", "place", "box", "size_m", "changes"),
    *("seen_s", "located_s", "seen_stamp_s", "picture_stamp_s"),
)


def _timed(place: Place | None, seen_s: float) -> Place | None:
    """Give a time to a place that release 0.2 recorded without one."""
    return replace(place, seen_s=seen_s) if place and place.seen_s is None else place


def _odds(score: float) -> float:
    return (score + 0.02) / (1.02 - score)  # near 0 and 1, differences are noise
