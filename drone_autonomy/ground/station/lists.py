"""The operator's lists, each kept in order as single entries change."""

from bisect import bisect_left, insort
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from drone_autonomy.core.types.decisions import Priority
from drone_autonomy.core.types.detections import Posture
from drone_autonomy.ground.clothing import Match
from drone_autonomy.ground.search.finds import LIKELY_SCORE, Find, FindStatus
from drone_autonomy.ground.station.records import Report

POSTURE_URGENCY = {Posture.IN_WATER: 2, Posture.LYING: 1}
_ORDER = attrgetter("order")


class ListName(str, Enum):
    """The queue of all that awaits an answer, and the finds that have each verdict."""

    OPEN = "open"
    FLAGGED = "flagged"
    CONFIRMED = "confirmed"
    REJECTED = "rejected"


class SortKey(NamedTuple):
    """An entry's place in a list. In each field, the more pressing is the lesser."""

    no_drone_waits: bool
    priority: int
    match: int
    score: float
    posture: int
    raised_s: float
    id: str


@dataclass(frozen=True)
class Entry:
    """One find, or one message about a drone."""

    id: str
    """The find's name, or the message's report."""
    find: Find | None
    reports: tuple[Report, ...] = ()
    """The live alerts about it."""
    unanswered: tuple[Report, ...] = ()
    """The most pressing first."""
    waiting: tuple[Report, ...] = ()
    """Those for which a drone is holding."""
    match: Match = Match()

    @property
    def priority(self) -> Priority | None:
        return self.unanswered[0].alert.priority if self.unanswered else None

    @property
    def score(self) -> float:
        return self.find.score if self.find else 0.0

    @property
    def settled(self) -> bool:
        """Whether nothing about it is left to decide. A flag decides nothing."""
        undecided = self.find and (self.find.awaits_review or ListName.FLAGGED in self.lists)
        return not (self.unanswered or undecided)

    @cached_property
    def lists(self) -> tuple[ListName, ...]:
        if self.find is None:
            return (ListName.OPEN,) if self.unanswered else ()
        judged = (ListName(self.find.status.value),) if self.find.review else ()
        flagged = self.find.status is FindStatus.FLAGGED
        asks = self.priority is Priority.HIGH if flagged else self.unanswered
        return (ListName.OPEN, *judged) if asks or self.find.awaits_review else judged

    @cached_property
    def order(self) -> SortKey:
        if self.priority is None:
            # What no drone asks about sorts below the urgent, and by its exact score.
            priority = Priority.NOTICE if self.score >= LIKELY_SCORE else Priority.LOW
            score, raised_s = self.score, 0.0
        else:
            # Scores within one tenth count as equal, or posture and age would never decide.
            priority, score = self.priority, min(int(round(10 * self.score, 6)), 9) / 10
            raised_s = min(report.raised_s for report in self.unanswered)
        urgency = POSTURE_URGENCY.get(self.find.best.posture, 0) if self.find else 0
        figures = -priority.rank, -self.match.strength, -score, -urgency, raised_s
        return SortKey(not self.waiting, *figures, self.id)


class Lists:
    """Every entry, by id and in each list that holds it."""

    def __init__(self) -> None:
        self.entries: dict[str, Entry] = {}
        self._lists: dict[ListName, list[Entry]] = {name: [] for name in ListName}

    def __getitem__(self, name: ListName) -> list[Entry]:
        return self._lists[name]

    def index(self, name: ListName, entry: Entry) -> int:
        """Return where an entry is in a list, or where it would be."""
        return bisect_left(self._lists[name], entry.order, key=_ORDER)

    def put(self, entry: Entry) -> None:
        self.remove(entry.id)
        self.entries[entry.id] = entry
        for name in entry.lists:
            insort(self._lists[name], entry, key=_ORDER)

    def remove(self, id_: str) -> None:
        if entry := self.entries.pop(id_, None):
            for name in entry.lists:
                del self._lists[name][self.index(name, entry)]
