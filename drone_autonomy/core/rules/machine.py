"""The finite part of the drone's state, and what each act does to it.

The decider and the checker both move by `advance`. Which acts follow which event is for the rule
file alone to say.
"""

from collections.abc import Collection
from enum import Enum
from typing import NamedTuple

from drone_autonomy.core.types.decisions import Mode, Priority


class Event(str, Enum):
    """What can trigger a rule. Rules on different events never compete: events come in turn."""

    TAKEOVER = "the pilot takes over"
    HANDBACK = "the pilot hands back"
    ALWAYS = "time passes"
    LIMIT = "max_unconfirmed_s passes"
    UNLINKED = "max_unlinked_s passes"
    YIELD = "another drone takes the target"
    DOUBT = "reliability is lost during a track"
    LOST = "the target is lost"
    TIMEOUT = "answer_timeout_s passes"
    SATURATED = "the operator cannot attend"
    GATHERED = "imagery_s passes"
    NOT_FOUND = "reacquire_s passes"
    CONFIRM = "the operator confirms"
    REJECT = "the operator rejects"
    MORE_IMAGERY = "the operator asks for more imagery"
    RELEASE = "the operator releases"
    TURN = "a confirmed candidate waits its turn"
    JUDGED = "a candidate is judged"
    """Comes before a candidate's other events, so that a rule can ask before tracking it."""
    SEEN = "a candidate is seen"


PILOT_EVENTS = (Event.TAKEOVER, Event.HANDBACK)
DRONE_EVENTS = (*PILOT_EVENTS, Event.ALWAYS)
TARGET_EVENTS = (
    *(Event.LIMIT, Event.UNLINKED, Event.YIELD, Event.DOUBT, Event.LOST),
    *(Event.TIMEOUT, Event.SATURATED, Event.GATHERED, Event.NOT_FOUND),
)
ANSWERS = (Event.CONFIRM, Event.REJECT, Event.MORE_IMAGERY, Event.RELEASE)


class Act(str, Enum):
    """What a rule can make the drone do."""

    TRACK = "track it"
    TRACK_PROVISIONALLY = "track it provisionally"
    KEEP_IN_VIEW = "keep it in view"
    GATHER = "gather imagery"
    LOOK = "look for it"
    DROP = "drop it"
    RESUME = "resume the search"
    STOP = "stop commanding"
    CARRY_ON = "carry on"
    ALERT_LOW = "raise a low-priority alert"
    NOTIFY = "notify the operator"
    ALERT_HIGH = "raise a high-priority alert"
    CLOSE = "close the alert"
    SEND_PICTURES = "send new pictures"
    REMEMBER = "remember the place"
    SET_ASIDE_OTHERS = "set aside the others"
    DROP_OTHERS = "drop the others"
    DISTRUST = "distrust its vision"
    ASK_FIRST = "ask before tracking"


APPROACHES = {
    Act.TRACK: Mode.TRACKING,
    Act.TRACK_PROVISIONALLY: Mode.TRACKING,
    Act.KEEP_IN_VIEW: Mode.AWAITING_OPERATOR,
    Act.GATHER: Mode.GATHERING_IMAGERY,
    Act.LOOK: Mode.REACQUIRING,
}
"""The acts that make a candidate the target."""
DEPARTURES = {Act.RESUME: Mode.SEARCHING, Act.STOP: Mode.MANUAL}
MOVES = (*APPROACHES, *DEPARTURES, Act.DROP, Act.CARRY_ON)
"""The drone can make one of these at a time."""
PRIORITIES = {
    Act.ALERT_LOW: Priority.LOW,
    Act.NOTIFY: Priority.NOTICE,
    Act.ALERT_HIGH: Priority.HIGH,
}
CAUTIONS = {Act.DISTRUST: "loss_of_reliability", Act.ASK_FIRST: "told_to_ask"}
"""Each makes a fact true for as long as its rule holds."""
TRACKS = (Act.TRACK, Act.TRACK_PROVISIONALLY)
RESTRAINTS = (*CAUTIONS, Act.KEEP_IN_VIEW)
"""A rule with one of these acts takes what is unknown to be so. One that tracks needs to know."""


class Stage(str, Enum):
    """How far the drone has got with a candidate."""

    NEW = "new"
    QUEUED = "queued"
    """Confirmed while the drone could not go to it."""
    TARGET = "the target"
    ASIDE = "set aside"
    DROPPED = "dropped"
    """Seeing it is no longer an event. Only the operator can bring it back."""


STAGE_OF_OTHERS = {Act.SET_ASIDE_OTHERS: Stage.ASIDE, Act.DROP_OTHERS: Stage.DROPPED}
"""What becomes of the other candidates in view that have an unanswered high-priority alert."""


class Asked(str, Enum):
    """Whether a candidate has an alert."""

    NEVER = "none"
    OPEN = "open"
    CLOSED = "closed"


_ALERTS = {Act.CLOSE: Asked.CLOSED, **dict.fromkeys(PRIORITIES, Asked.OPEN)}


class Situation(NamedTuple):
    """The drone and one candidate. Each field is a fact that rules can read."""

    mode: Mode = Mode.SEARCHING
    provisional: bool = False
    target_confirmed: bool = False
    stage: Stage = Stage.NEW
    confirmed: bool = False
    alert: Asked = Asked.NEVER


def advance(before: Situation, event: Event, acts: Collection[Act]) -> Situation:
    """Apply the acts of every rule that fired on one event."""
    mode, provisional, target_confirmed, stage, confirmed, alert = before
    was_target = stage is Stage.TARGET
    if event in (Event.CONFIRM, Event.REJECT):
        confirmed = event is Event.CONFIRM
        if not was_target:
            stage = Stage.QUEUED if confirmed else Stage.ASIDE
    for act in acts:
        if act in APPROACHES:
            mode, stage = APPROACHES[act], Stage.TARGET
            provisional = act is Act.TRACK_PROVISIONALLY
        elif act in DEPARTURES:
            mode, stage = DEPARTURES[act], Stage.ASIDE if was_target else stage
        elif act is Act.DROP:
            mode, stage = Mode.SEARCHING if was_target else mode, Stage.DROPPED
        elif act in _ALERTS and event not in DRONE_EVENTS:
            alert = _ALERTS[act]
    if mode in DEPARTURES.values():
        provisional = target_confirmed = False
    elif stage is Stage.TARGET:
        provisional, target_confirmed = provisional and not confirmed, confirmed
    return Situation(mode, provisional, target_confirmed, stage, confirmed, alert)


def moves(before: Situation, acts: Collection[Act]) -> bool:
    """Say whether some acts change more than an alert, which a drone's own event leaves alone."""
    return advance(before, Event.ALWAYS, acts) != before


def clash(acts: Collection[Act]) -> tuple[Act, Act] | None:
    """Find two acts that cannot both be done."""
    rivals = [act for act in MOVES if act in acts]
    if len(rivals) > 1:
        return rivals[0], rivals[1]
    if Act.CLOSE in acts:
        return next(((Act.CLOSE, act) for act in PRIORITIES if act in acts), None)
    return None
