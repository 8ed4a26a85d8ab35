"""The one queue: an entry a person, the most pressing first, and who attends to each."""

from bisect import bisect
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from heapq import nsmallest

from drone_autonomy.core.types.decisions import Mode, Priority, Verdict
from drone_autonomy.core.types.detections import Posture
from drone_autonomy.ground.clothing import Match
from drone_autonomy.ground.station.drone import Drone
from drone_autonomy.ground.station.merging import TimedPlace, same_people
from drone_autonomy.ground.station.records import Report

SCORE_BANDS = [tenths / 10 for tenths in range(1, 10)]
"""Scores within one tenth count as equal, or urgency and age would never decide."""
POSTURE_URGENCY = {Posture.IN_WATER: 2, Posture.LYING: 1}
_HAS_IN_VIEW = (Mode.TRACKING, Mode.AWAITING_OPERATOR, Mode.GATHERING_IMAGERY)


@dataclass(frozen=True)
class Entry:
    """One person, or one message with no person in it."""

    reports: tuple[Report, ...]
    """At most one from each drone: the unanswered first, then by priority, then the assigned."""
    unanswered: tuple[Report, ...]
    assigned_drone: Report | None
    """The report of the one drone that stays with the person."""
    match: Match
    """The best among its reports with the description of the missing person."""

    @property
    def lead(self) -> Report:
        return self.reports[0]


def build_queue(
    reports: Iterable[Report],
    answering: Mapping[str, Verdict],
    drones: Mapping[str, Drone],
    matches: Mapping[str, Match],
    before: Sequence[Entry],
    merge_within_m: float,
) -> list[Entry]:
    """Make the entries of all that is open or being followed, in the operator's order.

    `answering` holds, by report, the verdicts that are on their way to the drones.
    """
    former = {report.id: index for index, entry in enumerate(before) for report in entry.reports}
    assigned_drones = {entry.assigned_drone.id for entry in before if entry.assigned_drone}
    groups: list[list[Report]] = []
    located, fixes = [], []
    for report in reports:
        drone = drones.get(report.drone)
        if drone is None or not (report.open or drone.attention(report.alert.id)):
            continue
        if (
            (seen := drone.place_of(report))
            and report.alert.sighting is not None
            and not report.alone
        ):
            located.append(report)
            fixes.append(TimedPlace(drone.name, *seen, former.get(report.id)))
        else:
            groups.append([report])
    groups += ([located[index] for index in group] for group in same_people(fixes, merge_within_m))

    entries = []
    for group in groups:
        assigned_drone = _assigned_drone(group, answering, drones, assigned_drones)
        group.sort(key=lambda r: (-r.alert.priority.rank, r is not assigned_drone, -r.alert.score))
        unanswered = [report for report in group if report.open and report.id not in answering]
        answered = [report for report in group if not report.open or report.id in answering]
        match = max(matches.get(report.id, Match()) for report in group)
        entries.append(Entry((*unanswered, *answered), tuple(unanswered), assigned_drone, match))
    return sorted(entries, key=lambda entry: _pressure(entry, entry.match.strength))


def foremost(entries: Sequence[Entry], count: int) -> list[Entry]:
    """Return the first entries, and any that a description has pushed out from among them."""
    if len(entries) <= count or not any(entry.match.strength for entry in entries):
        return list(entries[:count])
    undescribed = {entry.lead.id for entry in nsmallest(count, entries, key=_pressure)}
    return [*entries[:count], *(entry for entry in entries[count:] if entry.lead.id in undescribed)]


def over_budget(entries: Sequence[Entry], budget: int) -> list[Entry]:
    """Return the high-priority entries that the operator cannot get to yet."""
    urgent = [e for e in entries if e.unanswered and e.lead.alert.priority is Priority.HIGH]
    within = {entry.lead.id for entry in foremost(urgent, budget)}
    return [entry for entry in urgent if entry.lead.id not in within]


def _pressure(entry: Entry, match_strength: int = 0) -> tuple[int, int, int, int, float]:
    reports = entry.unanswered or entry.reports
    return (
        -max(report.alert.priority.rank for report in reports),
        -match_strength,
        -max(bisect(SCORE_BANDS, report.alert.score) for report in reports),
        -max(POSTURE_URGENCY.get(report.alert.posture, 0) for report in reports),
        min(report.raised_s for report in reports),
    )


def _assigned_drone(
    group: Sequence[Report],
    answering: Mapping[str, Verdict],
    drones: Mapping[str, Drone],
    assigned_drones: set[str],
) -> Report | None:
    """Prefer a drone that tracks, then the one that had the job, then the best view.

    A drone that is out of reach, or has lost the person, never keeps another from following.
    """

    def mode(report: Report) -> Mode | None:
        return drones[report.drone].attention(report.alert.id)

    def about_to_track(report: Report) -> bool:
        drone = drones[report.drone]
        free = drone.linked and drone.state is not None and drone.state.mode is Mode.SEARCHING
        return free and answering.get(report.id) is Verdict.CONFIRM

    return max(
        (report for report in group if mode(report) in _HAS_IN_VIEW or about_to_track(report)),
        key=lambda report: (
            mode(report) is Mode.TRACKING,
            report.id in assigned_drones,
            report.alert.score,
        ),
        default=None,
    )
