"""The words of the rule language, each defined by the facts that it reads."""

import math
from enum import Enum
from typing import NamedTuple

from drone_autonomy.core.rules.conditions import Condition, Not, Test, all_of, any_of, unknown
from drone_autonomy.core.rules.machine import Asked, Event, Stage
from drone_autonomy.core.types.decisions import Mode
from drone_autonomy.core.types.detections import Posture
from drone_autonomy.core.types.reliability import Level


class Recency(str, Enum):
    """How recently a candidate was seen."""

    SEEN = "seen"
    """In the newest frame, which is not stale."""
    RECENT = "seen a moment ago"
    LOST = "lost"


class Quantity(NamedTuple):
    """A number that rules can compare."""

    fact: str
    most: float = 1.0
    may_be_unknown: bool = False


WEATHER = ("fog", "rain", "snow", "glare", "low_light")
UNMEASURED = ("rain", "snow", "glare")
"""These tags do not work on real pictures. Only the rules in an old recording may name them."""
QUANTITIES = {
    "the score": Quantity("score"),
    "uncertainty": Quantity("uncertainty"),
    "coverage": Quantity("coverage"),
    "expected recall": Quantity("expected_recall"),
    "the number of candidates": Quantity("candidates", math.inf),
    "the height": Quantity("height_agl_m", math.inf, may_be_unknown=True),
    **{tag.replace("_", " "): Quantity(tag, may_be_unknown=True) for tag in WEATHER},
}
THRESHOLDS = {
    "alert_threshold": "score",
    "detect_threshold": "score",
    "provisional_threshold": "score",
    "uncertainty_threshold": "uncertainty",
    "covariate_coverage": "coverage",
    "min_expected_recall": "expected_recall",
}
"""The settings that rules can name, and the fact that each one bounds."""
RELATIONS = {"at least": ">=", "at most": "<=", "above": ">", "below": "<"}

CHOICES: dict[str, tuple[Enum, ...]] = {
    "view": tuple(Recency),
    "posture": (Posture.IN_WATER, Posture.LYING, Posture.UPRIGHT),
    "level": tuple(Level),
}
"""The facts of the surroundings that are neither numbers nor yes-or-no."""
UNKNOWABLE = {
    **{each.fact: name for name, each in QUANTITIES.items() if each.may_be_unknown},
    "posture": "the posture",
    "over_water": "the terrain",
    "at_night": "the time of day",
}
"""The facts that can be unknown, each with the name by which a rule says so."""
CANDIDATE_FACTS = frozenset(
    {"stage", "confirmed", "alert", "score", "view", "posture"}
    | {"near", "late", "at_rejected_place", "like_rejected", "yielded", "overdue"}
)

SEARCHING = Test("mode", Mode.SEARCHING)
AWAITING = Test("mode", Mode.AWAITING_OPERATOR)
GATHERING = Test("mode", Mode.GATHERING_IMAGERY)
TRACKING = Test("mode", Mode.TRACKING)
REACQUIRING = Test("mode", Mode.REACQUIRING)
MANUAL = Test("mode", Mode.MANUAL)
TARGET = Test("stage", Stage.TARGET)
CONFIRMED = Test("confirmed")
UNRELIABLE = Test("loss_of_reliability")
STALE = Test("stale")
LOST = Test("view", Recency.LOST)
YIELDED = Test("yielded")
LATE = Test("late")

_FREE = all_of(
    any_of(
        SEARCHING,
        all_of(TARGET, any_of(AWAITING, REACQUIRING)),
        all_of(REACQUIRING, Not(Test("target_confirmed"))),
    ),
    Not(YIELDED),
    Not(LATE),
)
_COMMITTED = any_of(MANUAL, all_of(Test("target_confirmed"), Not(TARGET), Not(REACQUIRING)))

STATES: dict[str, Condition] = {
    "the drone is searching": SEARCHING,
    "the drone is awaiting the operator": AWAITING,
    "the drone is gathering imagery": GATHERING,
    "the drone is tracking": TRACKING,
    "the drone is reacquiring": REACQUIRING,
    "the drone is flown by the pilot": MANUAL,
    "the drone is free": _FREE,
    "the drone is committed": _COMMITTED,
    "the drone is starting": Test("starting"),
    "the drone is told to ask": Test("told_to_ask"),
    "the drone is over water": Test("over_water"),
    "the drone is flying at night": Test("at_night"),
    "the track is provisional": Test("provisional"),
    "there is a loss of reliability": UNRELIABLE,
    "reliability is lost": UNRELIABLE,
    "perception is stale": STALE,
    **{f"the level is {level.value}": Test("level", level) for level in Level},
    "the operator is connected": Test("operator_connected"),
    "the operator is saturated": Test("saturated"),
    **{
        f"the candidate is {stage.value}": Test("stage", stage)
        for stage in (Stage.NEW, Stage.TARGET, Stage.ASIDE)
    },
    "the candidate is confirmed": CONFIRMED,
    "the candidate is lost": LOST,
    "the candidate is within reach": any_of(TARGET, Not(LOST), Test("near")),
    "the candidate is reported late": LATE,
    "the candidate is at a rejected place": Test("at_rejected_place"),
    "the candidate is like what was rejected": Test("like_rejected"),
    "the candidate is with another drone": YIELDED,
    "the candidate is in water": Test("posture", Posture.IN_WATER),
    "the candidate is lying": Test("posture", Posture.LYING),
    "the candidate is upright": Test("posture", Posture.UPRIGHT),
    "the alert is overdue": Test("overdue"),
    **{f"{name} is unknown": unknown(fact) for fact, name in UNKNOWABLE.items()},
}
"""Each also has a negative, with `is not` or `is no`."""
SYNONYMS = {
    "over water": "the drone is over water",
    "at night": "the drone is flying at night",
    "it is night": "the drone is flying at night",
    "the drone is at night": "the drone is flying at night",
}

_SEEN = Test("event", Event.SEEN)
TRIGGERS: dict[str, Condition] = {
    **{event.value: Test("event", event) for event in Event if event is not Event.JUDGED},
    "a new candidate is seen": all_of(_SEEN, Test("stage", Stage.NEW)),
    "a confirmed candidate is seen": all_of(_SEEN, CONFIRMED),
    "an unconfirmed candidate is seen": all_of(_SEEN, Not(CONFIRMED)),
}

_ALERTED = Not(Test("alert", Asked.NEVER))
OCCURS: dict[Event, Condition] = {
    Event.TAKEOVER: all_of(Test("pilot_flies"), Not(MANUAL)),
    Event.HANDBACK: all_of(Not(Test("pilot_flies")), MANUAL),
    Event.ALWAYS: all_of(),
    Event.LIMIT: all_of(TARGET, Not(CONFIRMED), Test("held_too_long")),
    Event.UNLINKED: all_of(TARGET, CONFIRMED, Test("unlinked_too_long")),
    Event.YIELD: all_of(TARGET, YIELDED),
    Event.DOUBT: all_of(TARGET, TRACKING, UNRELIABLE),
    Event.LOST: all_of(TARGET, LOST),
    Event.TIMEOUT: all_of(TARGET, AWAITING, Test("overdue")),
    Event.SATURATED: all_of(TARGET, AWAITING, Test("saturated")),
    Event.GATHERED: all_of(TARGET, GATHERING, Test("time_is_up")),
    Event.NOT_FOUND: all_of(TARGET, REACQUIRING, Test("time_is_up")),
    Event.CONFIRM: _ALERTED,
    Event.REJECT: _ALERTED,
    Event.MORE_IMAGERY: Test("alert", Asked.OPEN),
    Event.RELEASE: _ALERTED,
    Event.TURN: all_of(Test("stage", Stage.QUEUED), Not(Test("view", Recency.SEEN))),
    Event.JUDGED: all_of(),
    Event.SEEN: all_of(any_of(Test("view", Recency.SEEN), LATE), Not(Test("stage", Stage.DROPPED))),
}
"""When each event can occur. One that is no answer occurs again for as long as this holds."""
