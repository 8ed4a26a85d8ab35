"""What the ground station keeps in its journal. Times are on the station's clock."""

from dataclasses import dataclass
from enum import Enum

from drone_autonomy.core.types.decisions import Alert, Priority, Verdict


def report_id(drone: str, alert: str) -> str:
    """Name an alert across the fleet."""
    return f"{drone}#{alert}"


@dataclass(frozen=True)
class Report:
    """The newest revision of one drone's alert."""

    id: str
    drone: str
    alert: Alert
    raised_s: float
    updated_s: float
    news: int
    """The revision that last made it more urgent. An answer to an earlier one is stale."""
    settled: Verdict | None = None
    """The operator's verdict, from the drone's receipt until its alert shows it."""
    alone: bool = False
    """The operator says that no other drone's sighting is this person."""

    @property
    def open(self) -> bool:
        return self.alert.open and self.settled is None

    @property
    def verdict(self) -> Verdict | None:
        """What the operator last said the sighting is."""
        given = self.settled or self.alert.verdict
        return given if given in (Verdict.CONFIRM, Verdict.REJECT) else None


class ReplyStatus(str, Enum):
    """How far an answer has come."""

    HELD = "held"
    SENDING = "sending"
    ACCEPTED = "accepted"
    REFUSED = "refused"
    UNDONE = "undone"
    DROPPED = "dropped"


@dataclass(frozen=True)
class Reply:
    """An answer on its way to one drone."""

    id: str
    action: str
    """The key press that made it. One press answers every drone that sees the person."""
    drone: str
    alert: str
    revision: int
    """The revision that the operator was looking at."""
    priority: Priority
    verdict: Verdict
    operator: str
    note: str
    given_s: float
    status: ReplyStatus = ReplyStatus.HELD
    message: str = ""

    @property
    def report(self) -> str:
        return report_id(self.drone, self.alert)

    @property
    def closes(self) -> bool:
        return self.verdict in (Verdict.CONFIRM, Verdict.REJECT)


@dataclass(frozen=True)
class Orders:
    """The operator's standing orders for the drone that `id` names."""

    id: str
    given_s: float = 0.0
    always_ask: bool = False
    detect_threshold: float | None = None


@dataclass(frozen=True)
class Conditions:
    """What the operator reports to the whole fleet, such as `snow`."""

    given_s: float
    names: tuple[str, ...]


@dataclass(frozen=True)
class Described:
    """The operator's description of the missing person."""

    given_s: float
    text: str
    setting: str
    """The `fleet.description` that it replaced. A station that starts with another takes that."""


@dataclass(frozen=True)
class Change:
    """One line of the log: who changed what."""

    given_s: float
    operator: str
    text: str
