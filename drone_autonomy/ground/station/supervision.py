"""How the operator and the people in view are shared out among the drones."""

from collections.abc import Iterable, Sequence
from itertools import takewhile

from drone_autonomy.core.types.decisions import Mode, Verdict
from drone_autonomy.ground.station.lists import Entry
from drone_autonomy.ground.station.records import Report
from drone_autonomy.ground.station.state import StationState

_HAS_IN_VIEW = (Mode.TRACKING, Mode.AWAITING_OPERATOR, Mode.GATHERING_IMAGERY)


def over_budget(queue: Sequence[Entry], budget: int) -> list[Entry]:
    """Return the entries whose drones wait in vain, since the operator cannot get to them yet.

    A match with the description can gain an entry a turn, but never costs another its own.
    """
    waiting = list(takewhile(lambda entry: entry.waiting, queue))
    undescribed = sorted(waiting, key=lambda entry: entry.order._replace(match=0))[:budget]
    return [entry for entry in waiting[budget:] if entry not in undescribed]


class Assignments:
    """The one drone that stays with each person."""

    def __init__(self, state: StationState) -> None:
        self._drones, self._outbox, self._mode = state.drones, state.outbox, state.attention
        self._assigned: set[str] = set()

    def yielded(self, entries: Iterable[Entry]) -> list[Report]:
        """Assign each entry a drone, and return the other drones' reports.

        One that tracks is preferred, then the one that had the job, then the best view. A drone
        that is out of reach, or has lost the person, never keeps another from following.
        """
        before, self._assigned, yielded = self._assigned, set(), []
        for entry in entries:
            if able := list(filter(self._can_stay, entry.reports)):
                chosen = max(
                    able,
                    key=lambda r: (self._mode(r) is Mode.TRACKING, r.id in before, r.alert.score),
                )
                self._assigned.add(chosen.id)
                yielded += [report for report in entry.reports if report.drone != chosen.drone]
        return yielded

    def _can_stay(self, report: Report) -> bool:
        drone, reply = self._drones.get(report.drone), self._outbox.answering(report.id)
        if not (drone and drone.linked and drone.state):
            return False
        confirmed = reply is not None and reply.verdict is Verdict.CONFIRM
        return self._mode(report) in _HAS_IN_VIEW or (
            confirmed and drone.state.mode is Mode.SEARCHING
        )
