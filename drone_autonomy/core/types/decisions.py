"""What goes into the decision besides observations, and what comes out."""

from dataclasses import dataclass
from enum import Enum
from functools import cached_property

from drone_autonomy.core.types.detections import Posture
from drone_autonomy.core.types.geometry import Box, LatLon, Place
from drone_autonomy.core.types.observations import Observation, Picture
from drone_autonomy.core.types.reliability import Level


class Mode(str, Enum):
    """What the drone is doing."""

    SEARCHING = "searching"
    AWAITING_OPERATOR = "awaiting_operator"
    GATHERING_IMAGERY = "gathering_imagery"
    TRACKING = "tracking"
    REACQUIRING = "reacquiring"
    MANUAL = "manual"


class Priority(str, Enum):
    """How much an alert matters, the least first. A notice tells, and asks nothing."""

    LOW = "low"
    NOTICE = "notice"
    HIGH = "high"

    @cached_property
    def rank(self) -> int:
        return list(Priority).index(self)


class Verdict(str, Enum):
    """What the operator can say to an alert."""

    CONFIRM = "confirm"
    REJECT = "reject"
    MORE_IMAGERY = "more_imagery"
    RELEASE = "release"

    @classmethod
    def _missing_(cls, value: object) -> "Verdict | None":
        """Take a verdict as people type it, such as "More imagery"."""
        spelt = "_".join(str(value).lower().replace("-", " ").split())
        return next((verdict for verdict in cls if verdict.value == spelt), None)


class Action(str, Enum):
    """What the aircraft is told to do."""

    SEARCH = "search"
    HOLD = "hold"
    TRACK = "track"
    REPOSITION = "reposition"


@dataclass(frozen=True)
class Tick:
    """Time passes. Ticks let time-outs run while nothing else arrives."""

    camera_fault: str = ""
    """Why perception, though alive, has no frame to work on."""
    warnings: tuple[str, ...] = ()
    """What is wrong with the drone and does not stop it, such as a full disk."""


@dataclass(frozen=True)
class Answer:
    """The operator's answer to an alert."""

    alert: str
    verdict: Verdict
    operator: str = ""
    note: str = ""
    id: str = ""
    """Makes a resent answer harmless. An answer without one is always taken as new."""
    seen_priority: Priority | None = None
    """The priority on the operator's screen. If it has risen since, a rejection is stale."""
    seen_revision: int | None = None
    """The revision on the operator's screen. A rejection covers only what that one showed."""


@dataclass(frozen=True)
class Supervision:
    """The ground station's heartbeat, with the operator's standing orders for this drone."""

    saturated: bool = False
    """The operator cannot attend to this drone now, so it should use its best judgement."""
    always_ask: bool = False
    detect_threshold: float | None = None
    """Replaces `decision.detect_threshold` where it is given."""
    yielded_alerts: tuple[str, ...] = ()
    """This drone's alerts about people whom another drone tracks."""
    attended: bool = True
    """Somebody has the console open."""
    search: str = ""
    """The id of the search that the station has open."""


@dataclass(frozen=True)
class Authority:
    """Who flies the aircraft."""

    manual: bool
    """The pilot or an autopilot failsafe has taken over."""
    reason: str = ""


Input = Observation | Tick | Answer | Supervision | Authority


@dataclass(frozen=True)
class Alert:
    """One message to the operator, updated in place: the highest `revision` is the current one."""

    id: str
    revision: int
    raised_s: float
    updated_s: float
    rule: str
    priority: Priority
    reason: str
    open: bool = True
    sighting: int | None = None
    score: float = 0.0
    uncertainty: float = 0.0
    posture: Posture = Posture.PERSON
    place: Place | None = None
    deadline_s: float | None = None
    """When the drone stops waiting and uses its best judgement."""
    provisional: bool = False
    verdict: Verdict | None = None
    pictures: tuple[Picture, ...] = ()
    """The oldest first. More imagery adds to them."""
    run: int = 0
    """The run of perception that `sighting` belongs to."""
    released: bool = False
    """The operator ended its track. That is no verdict on the sighting."""
    search: str = ""
    """The search that it belongs to. Empty until a station has been heard since it was raised."""
    camera_name: str = ""
    best_score: float = 0.0
    """The highest score that its sighting has had."""
    seen_s: float | None = None
    """When the person was last seen. `place` has a time of its own."""
    seen_from: LatLon | None = None
    """Where the drone was then."""
    bearing_deg: float | None = None
    """From there to the person, clockwise from north."""


@dataclass(frozen=True)
class Reading:
    """A value that a rule saw, as text."""

    name: str
    value: str


@dataclass(frozen=True)
class Decision:
    """One rule that fired, and the mode that it left the drone in."""

    stamp_s: float
    rule: str
    mode: Mode
    reason: str
    priority: Priority | None = None
    sighting: int | None = None
    alert: str | None = None
    readings: tuple[Reading, ...] = ()


@dataclass(frozen=True)
class State:
    """The drone at a glance."""

    stamp_s: float
    mode: Mode
    rule: str = ""
    """The rule that set the mode."""
    target: int | None = None
    """The sighting that the drone tracks or asks about."""
    target_alert: str | None = None
    provisional: bool = False
    level: Level = Level.NO_CONFIDENCE
    loss_of_reliability: bool = True
    reasons: tuple[str, ...] = ()
    operator_connected: bool = False
    detect_threshold: float = 1.0
    always_ask: bool = False
    position: LatLon | None = None
    target_place: Place | None = None
    """Where the target should be now, going by its drift."""
    search: str = ""
    alert_threshold: float = 0.0
    """The operator's `detect_threshold` must be above this."""
    warnings: tuple[str, ...] = ()
    """What is wrong with the drone and does not stop it."""


@dataclass(frozen=True)
class FlightCommand:
    """What the aircraft should do now. It is repeated, so its absence means a fault."""

    stamp_s: float
    action: Action
    frame_stamp_s: float | None = None
    """The stamp of the newest frame that this rests on."""
    sighting: int | None = None
    place: Place | None = None
    box: Box | None = None
    viewpoint: int = 0
    """Counts the requests for more imagery, so that each gets a new view."""
    camera_name: str = ""
    """The camera whose picture `box` and `frame_stamp_s` are of."""


@dataclass(frozen=True)
class Receipt:
    """What became of an answer."""

    accepted: bool
    message: str


@dataclass(frozen=True)
class Outcome:
    """All that one input caused."""

    state: State
    command: FlightCommand | None
    """None while the pilot or a failsafe flies."""
    decisions: tuple[Decision, ...] = ()
    alerts: tuple[Alert, ...] = ()
    """The alerts that were raised or changed."""
    receipt: Receipt | None = None
    held: tuple[Alert, ...] = ()
    """New alerts that must wait for their turn, as revision 0: to be kept, and not yet sent."""
    distrusted_by: str = ""
    """The rule, if any, that distrusts the camera whose observation this answers."""
