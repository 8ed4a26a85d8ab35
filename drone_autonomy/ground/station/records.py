"""What the ground station keeps in its journal. Times are on the station's clock."""

from dataclasses import dataclass, replace
from enum import Enum

from drone_autonomy.core.types.decisions import Alert, Priority, Verdict
from drone_autonomy.core.types.observations import Picture


def report_id(drone: str, alert: str) -> str:
    """Name an alert across the fleet. Its view in the search record has the same id."""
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
    """In 0.2.0's journals: the operator said that no other drone's sighting is this person."""
    pictured_s: tuple[float, ...] = ()
    """When each of the alert's pictures was taken, kept so that no revision moves it."""

    def station_time(self, stamp_s: float) -> float:
        """Move one of this revision's times from the drone's clock to the station's."""
        return self.updated_s + stamp_s - self.alert.updated_s

    @property
    def pictures(self) -> tuple[Picture, ...]:
        """The alert's pictures, stamped on the station's clock."""
        pictures = self.alert.pictures
        times_s = self.pictured_s or [self.station_time(each.stamp_s) for each in pictures]
        return tuple(replace(p, stamp_s=s) for p, s in zip(pictures, times_s, strict=True))

    def revised(self, alert: Alert, updated_s: float, *, refused: bool) -> "Report":
        """Take a later revision. `refused` says that the drone refused the last verdict."""
        reopened = alert.open and not self.alert.open
        escalated = alert.priority.rank > self.alert.priority.rank
        news = alert.revision if reopened or escalated else self.news
        # On a slow link, revisions from before the answer can arrive after its receipt.
        predates_answer = alert.open and news == self.news and alert.verdict is not self.settled
        settled = self.settled if predates_answer and not refused else None
        alert = replace(alert, pictures=alert.pictures or self.alert.pictures)
        report = replace(self, alert=alert, updated_s=updated_s, news=news, settled=settled)
        pairs = zip(self.alert.pictures, self.pictures, strict=True)
        known_s = {aloft.stamp_s: here.stamp_s for aloft, here in pairs}
        stamps_s = (picture.stamp_s for picture in alert.pictures)
        times_s = tuple(known_s.get(s, report.station_time(s)) for s in stamps_s)
        return replace(report, pictured_s=times_s)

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
    reported_s: tuple[float, ...] = ()
    """When each was reported. 0.2.0's journals have only `given_s`."""


@dataclass(frozen=True)
class Disabling:
    """An order to disable flight, for the drone that `id` names."""

    id: str
    operator: str
    pending: bool = True


@dataclass(frozen=True)
class Described:
    """The operator's description of the missing person."""

    given_s: float
    text: str
    setting: str
    """The `fleet.description` that it replaced. A station that starts with another takes that."""


@dataclass(frozen=True)
class Change:
    """One line of the log, as 0.2.0 kept it."""

    given_s: float
    operator: str
    text: str
