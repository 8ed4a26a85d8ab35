"""What every rule file must keep to, each as the steps that would break it."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import NamedTuple

from drone_autonomy.core.rules.conditions import Condition, Not, Test, all_of, any_of
from drone_autonomy.core.rules.machine import (
    ANSWERS,
    PILOT_EVENTS,
    PRIORITIES,
    Act,
    Asked,
    Event,
    Situation,
    Stage,
)
from drone_autonomy.core.rules.vocabulary import LATE, STALE, STATES, UNRELIABLE
from drone_autonomy.core.types.decisions import Mode

WAITS = (Mode.AWAITING_OPERATOR, Mode.GATHERING_IMAGERY, Mode.REACQUIRING)


class Transition(NamedTuple):
    """What one event does."""

    before: Situation
    event: Event
    acts: frozenset[Act]
    after: Situation

    @property
    def starts_track(self) -> bool:
        return _tracks(self.after) and not _tracks(self.before)

    @property
    def alerts(self) -> bool:
        return not self.acts.isdisjoint(PRIORITIES)

    @property
    def is_handover(self) -> bool:
        return (self.before.mode is Mode.MANUAL) != (self.after.mode is Mode.MANUAL)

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


def _tracks_on_its_own(situation: Situation) -> bool:
    return _tracks(situation) and not (situation.confirmed or situation.provisional)


@dataclass(frozen=True)
class Invariant:
    """Broken by a step `on` these events that is a `breach`, where `given` holds."""

    promise: str
    breach: Callable[[Transition], bool]
    on: Collection[Event] = tuple(Event)
    given: Condition = all_of()


CANDIDATES_HANDLED = "Every candidate is handled, and each above alert_threshold gets an alert"
STRONG_SOUNDS = "A strong candidate gets a high-priority alert, unless the operator has rejected it"
ANSWERS_HANDLED = "Every answer is acted on"
ASKS_WHEN_UNRELIABLE = (
    "Under loss of reliability, tracking starts only on the operator's word, "
    "or provisionally after the time-out or a saturation notice"
)
CLOSED_BY_A_PERSON = "No alert closes without a person's answer"
NOTHING_FOR_EVER = "Neither a wait nor an unconfirmed track lasts for ever"
ENDS_WITHOUT_LINK = "No track outlasts the link by more than max_unlinked_s"
UNKNOWN_NEVER_RAISES = "Nothing unknown raises autonomy"
"""The checker holds this one across worlds: what is done unknowing must be done whatever is so."""
STALE_NEVER_RAISES = "Stale perception never raises autonomy"
TELLS_WHEN_BLIND = "The operator is told of a loss of reliability"
ASKS_WHEN_TOLD = "A drone that is told to ask starts no track without the operator's word"
STAYS_WITH_CONFIRMED = "The drone never leaves a confirmed person unasked"
YIELDS = "The drone leaves a person whom another drone tracks"
PILOT_FIRST = "The drone commands nothing while the pilot or a failsafe flies"

_VERDICTS = (Event.CONFIRM, Event.REJECT)


def _all_but(*events: Event) -> list[Event]:
    return [event for event in Event if event not in events]


INVARIANTS = (
    Invariant(
        CANDIDATES_HANDLED,
        lambda step: step.before.stage is Stage.NEW and not step.alerts,
        on=[Event.SEEN],
        given=Test("score", relation=">", threshold="alert_threshold"),
    ),
    Invariant(
        CANDIDATES_HANDLED,
        lambda step: step.before.confirmed and not step.acts,
        on=[Event.SEEN],
        given=STATES["the drone is free"],
    ),
    Invariant(
        CANDIDATES_HANDLED, lambda step: step.takes_target and step.after.alert is Asked.NEVER
    ),
    Invariant(
        STRONG_SOUNDS,
        lambda step: step.before.stage is Stage.NEW and Act.ALERT_HIGH not in step.acts,
        on=[Event.SEEN],
        given=all_of(
            Test("score", relation=">=", threshold="detect_threshold"),
            Not(any_of(Test("at_rejected_place"), Test("like_rejected"))),
        ),
    ),
    Invariant(ANSWERS_HANDLED, lambda step: not step.acts, on=ANSWERS),
    Invariant(ANSWERS_HANDLED, lambda step: step.after.alert is Asked.OPEN, on=_VERDICTS),
    Invariant(
        ANSWERS_HANDLED,
        lambda step: step.after.stage is not Stage.DROPPED,
        on=[Event.REJECT, Event.RELEASE],
    ),
    Invariant(
        ASKS_WHEN_UNRELIABLE,
        lambda step: _tracks_on_its_own(step.after) and not _tracks_on_its_own(step.before),
        given=UNRELIABLE,
    ),
    Invariant(ASKS_WHEN_UNRELIABLE, lambda step: _tracks_on_its_own(step.after), on=[Event.DOUBT]),
    Invariant(
        ASKS_WHEN_UNRELIABLE,
        lambda step: step.after.provisional and (step.starts_track or not step.before.provisional),
        given=all_of(UNRELIABLE, Not(any_of(Test("overdue"), Test("saturated")))),
    ),
    Invariant(CLOSED_BY_A_PERSON, lambda step: Act.CLOSE in step.acts, on=_all_but(*_VERDICTS)),
    Invariant(
        NOTHING_FOR_EVER,
        lambda step: step.after.mode is step.before.mode,
        on=[Event.TIMEOUT, Event.GATHERED, Event.NOT_FOUND],
    ),
    Invariant(
        NOTHING_FOR_EVER, lambda step: step.after.stage is not Stage.DROPPED, on=[Event.LIMIT]
    ),
    Invariant(
        ENDS_WITHOUT_LINK, lambda step: step.after.stage is not Stage.DROPPED, on=[Event.UNLINKED]
    ),
    Invariant(STALE_NEVER_RAISES, lambda step: step.starts_track, given=STALE),
    Invariant(STALE_NEVER_RAISES, lambda step: step.starts_track, on=[Event.SEEN], given=LATE),
    Invariant(STALE_NEVER_RAISES, lambda step: _tracks(step.after), on=[Event.LOST], given=STALE),
    Invariant(
        STALE_NEVER_RAISES, lambda step: step.takes_target, on=_all_but(*ANSWERS), given=STALE
    ),
    Invariant(
        TELLS_WHEN_BLIND,
        lambda step: not step.alerts,
        on=[Event.ALWAYS],
        given=all_of(UNRELIABLE, Not(Test("starting"))),
    ),
    Invariant(
        ASKS_WHEN_TOLD,
        lambda step: step.starts_track and not step.after.confirmed,
        given=Test("told_to_ask"),
    ),
    Invariant(
        STAYS_WITH_CONFIRMED,
        lambda step: step.leaves_confirmed and Act.ALERT_HIGH not in step.acts,
        on=_all_but(*ANSWERS, Event.TAKEOVER, Event.YIELD),
    ),
    Invariant(
        STAYS_WITH_CONFIRMED, lambda step: step.leaves_confirmed, on=[Event.SEEN, Event.TURN]
    ),
    Invariant(YIELDS, lambda step: step.takes_target, given=Test("yielded")),
    Invariant(YIELDS, lambda step: step.keeps_target, on=[Event.YIELD]),
    Invariant(
        PILOT_FIRST,
        lambda step: step.is_handover != (step.event in PILOT_EVENTS),
    ),
)
