"""Everyone who has been sighted, once each, for the map and the exports."""

from collections.abc import Iterator
from typing import NamedTuple

from drone_autonomy.core.types.decisions import Verdict
from drone_autonomy.core.types.geometry import Place
from drone_autonomy.ground.station.drone import Drone
from drone_autonomy.ground.station.records import Report
from drone_autonomy.ground.station.station import Station


class Person(NamedTuple):
    """A sighting's leading report, its newest place, and what the operator made of it."""

    report: Report
    place: Place
    verdict: Verdict | None


def people(station: Station) -> Iterator[Person]:
    """Yield those in the queue in its order, then those who were answered, the newest first."""
    groups = [list(entry.reports) for entry in station.entries()]
    listed = {report.id for group in groups for report in group}
    # Reports that one key press answered were one entry on the screen.
    presses = {r.report: r.action for r in station.outbox.replies.values() if r.closes}
    answered: dict[str, list[Report]] = {}
    for report in reversed(station.reports.values()):
        if report.id not in listed and report.verdict:
            answered.setdefault(presses.get(report.id, report.id), []).append(report)

    answering = station.outbox.verdicts()
    for group in (*groups, *answered.values()):
        lead = group[0]
        fixes = (station.drones.get(r.drone, Drone(r.drone)).place_of(r) for r in group)
        newest = max(filter(None, fixes), key=lambda fix: fix[1], default=None)
        if newest and lead.alert.sighting is not None:
            yield Person(lead, newest[0], answering.get(lead.id) or lead.verdict)
