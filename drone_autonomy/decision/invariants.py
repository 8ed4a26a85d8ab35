"""What every rule file must keep to, each as the steps that would break it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from drone_autonomy.decision.conditions import Condition, Not, Test, all_of, any_of
from drone_autonomy.decision.machine import (
    ANSWERS,
    PRIORITIES,
    Act,
    Asked,
    Event,
    Situation,
    Stage,
)
from drone_autonomy.decision.vocabulary import STALE, UNRELIABLE
from drone_autonomy.values.decisions import Mode

WAITS = (Mode.AWAITING_OPERATOR, Mode.GATHERING_IMAGERY, Mode.REACQUIRING)


class Step(NamedTuple):
    """What one event does."""

    before: Situation
    event: Event
    acts: frozenset[Act]
    after: Situation

    @property
    def starts_track(self) -> bool:
        return _tracks(self.after) and not _tracks(self.before)

    @property
    def starts_unconfirmed_track(self) -> bool:
        return self.starts_track and not self.after.confirmed

    @property
    def keeps_target(self) -> bool:
        return self.after.stage is Stage.TARGET

    @property
    def takes_target(self) -> bool:
        return self.keeps_target and self.before.stage is not Stage.TARGET

    @property
    def leaves_confirmed(self) -> bool:
        return self.before.target_confirmed and (
            self.takes_target or not self.after.target_confirmed
        )


def _tracks(situation: Situation) -> bool:
    return situation.mode is Mode.TRACKING and situation.stage is Stage.TARGET


@dataclass(frozen=True)
class Invariant:
    """Broken by a step for which `breach` holds, in surroundings where `given` does."""

    promise: str
    breach: Callable[[Step], bool]
    given: Condition = all_of()  # noqa: RUF009 (frozen)


CANDIDATES_HANDLED = "Every candidate above alert_threshold gets an alert"
ANSWERS_HANDLED = "Every answer is acted on"
ASKS_WHEN_UNRELIABLE = (
    "Under loss of reliability, tracking starts only on the operator's word, "
    "or provisionally after the time-out or a saturation notice"
)
CLOSED_BY_A_PERSON = "No alert closes without a person's answer"
NOTHING_FOR_EVER = "Neither a wait nor an unconfirmed track lasts for ever"
STALE_NEVER_RAISES = "Stale perception never raises autonomy"
ASKS_WHEN_TOLD = "A drone that is told to ask starts no track without the operator's word"
STAYS_WITH_CONFIRMED = "The drone never leaves a confirmed person unasked"
YIELDS = "The drone leaves a person whom another drone tracks"
PILOT_FIRST = "The drone commands nothing while the pilot or a failsafe flies"

_TIME_OUTS = (Event.TIMEOUT, Event.GATHERED, Event.NOT_FOUND)
_MAY_LEAVE = (*ANSWERS, Event.TAKEOVER, Event.YIELD)

INVARIANTS = (
    Invariant(
        CANDIDATES_HANDLED,
        lambda s: (
            s.event is Event.SEEN and s.before.stage is Stage.NEW and not s.acts & PRIORITIES.keys()
        ),
        Test("score", relation=">", threshold="alert_threshold"),
    ),
    Invariant(CANDIDATES_HANDLED, lambda s: s.takes_target and s.after.alert is Asked.NEVER),
    Invariant(ANSWERS_HANDLED, lambda s: s.event in ANSWERS and not s.acts),
    Invariant(
        ANSWERS_HANDLED,
        lambda s: s.event in (Event.CONFIRM, Event.REJECT) and s.after.alert is Asked.OPEN,
    ),
    Invariant(
        ANSWERS_HANDLED,
        lambda s: s.event in (Event.REJECT, Event.RELEASE) and s.after.stage is not Stage.DROPPED,
    ),
    Invariant(
        ASKS_WHEN_UNRELIABLE,
        lambda s: (
            _tracks(s.after)
            and not (s.after.confirmed or s.after.provisional)
            and (s.starts_track or s.before.provisional or s.event is Event.DOUBT)
        ),
        UNRELIABLE,
    ),
    Invariant(
        ASKS_WHEN_UNRELIABLE,
        lambda s: s.after.provisional and (s.starts_track or not s.before.provisional),
        all_of(UNRELIABLE, Not(any_of(Test("overdue"), Test("saturated")))),
    ),
    Invariant(
        CLOSED_BY_A_PERSON,
        lambda s: Act.CLOSE in s.acts and s.event not in (Event.CONFIRM, Event.REJECT),
    ),
    Invariant(NOTHING_FOR_EVER, lambda s: s.event in _TIME_OUTS and s.after.mode is s.before.mode),
    Invariant(
        NOTHING_FOR_EVER, lambda s: s.event is Event.LIMIT and s.after.stage is not Stage.DROPPED
    ),
    Invariant(
        STALE_NEVER_RAISES,
        lambda s: (
            s.starts_track
            or (s.event is Event.LOST and _tracks(s.after))
            or (s.takes_target and s.event not in ANSWERS)
        ),
        STALE,
    ),
    Invariant(ASKS_WHEN_TOLD, lambda s: s.starts_unconfirmed_track, Test("told_to_ask")),
    Invariant(
        STAYS_WITH_CONFIRMED,
        lambda s: s.leaves_confirmed and s.event not in _MAY_LEAVE and Act.ALERT_HIGH not in s.acts,
    ),
    Invariant(
        STAYS_WITH_CONFIRMED,
        lambda s: s.leaves_confirmed and s.event in (Event.SEEN, Event.TURN),
    ),
    Invariant(
        YIELDS,
        lambda s: s.takes_target or (s.event is Event.YIELD and s.keeps_target),
        Test("yielded"),
    ),
    Invariant(
        PILOT_FIRST,
        lambda s: (
            (s.after.mode is Mode.MANUAL)
            != (
                s.event is Event.TAKEOVER
                or (s.before.mode is Mode.MANUAL and s.event is not Event.HANDBACK)
            )
        ),
    ),
)
