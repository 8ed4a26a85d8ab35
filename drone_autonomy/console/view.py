"""The station as the page draws it. Times become ages, so the browser's clock never matters."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice
from typing import Any
from urllib.parse import urlencode

from drone_autonomy.fleet.drone import Drone
from drone_autonomy.fleet.queue import Entry, over_budget
from drone_autonomy.fleet.records import Reply, Report, Status
from drone_autonomy.fleet.station import Station
from drone_autonomy.values.decisions import Mode, Verdict

Json = dict[str, Any]

ENTRIES_SHOWN = 50
MARKS_SHOWN = 200
LOG_SHOWN = 30
CONDITIONS = ("snow", "rain", "fog", "glare", "low_light")


def view(station: Station) -> Json:
    queue = station.queue()
    deferred = over_budget(queue, station.settings.intervention_budget)
    deferred_ids = {entry.lead.id for entry in deferred}
    return {
        "version": station.version,
        "fault": station.journal.fault,
        "waiting": len(queue),
        "deferred": len(deferred),
        "queue": [
            _entry(station, entry) | {"deferred": entry.lead.id in deferred_ids}
            for entry in queue[:ENTRIES_SHOWN]
        ],
        "drones": [_drone(station, drone) for _, drone in sorted(station.drones.items())],
        "marks": _marks(station),
        "answers": _answers(station),
        "changes": [
            {"age_s": station.now_s - c.given_s, "operator": c.operator, "text": c.text}
            for c in station.changes[-LOG_SHOWN:]
        ],
        "conditions": {name: name in station.conditions for name in CONDITIONS},
    }


def _entry(station: Station, entry: Entry) -> Json:
    alert = entry.lead.alert
    deadlines = [
        station.drones[report.drone].station_time(report.alert.deadline_s)
        for report in entry.unanswered
        if report.alert.deadline_s is not None
    ]
    deadline_s = min(filter(None, deadlines), default=None)
    return {
        "id": min(report.id for report in entry.reports),
        "priority": alert.priority,
        "rule": alert.rule,
        "reason": alert.reason,
        "is_sighting": alert.sighting is not None,
        "score": alert.score,
        "uncertainty": alert.uncertainty,
        "posture": alert.posture,
        "place": alert.place,
        "age_s": station.now_s - min(report.raised_s for report in entry.unanswered),
        "left_s": deadline_s and max(deadline_s - station.now_s, 0),
        "provisional": any(report.alert.provisional for report in entry.unanswered),
        "confirmed": any(_verdict(report) is Verdict.CONFIRM for report in entry.reports),
        "reports": [
            _report(station.drones[report.drone], report)
            | {"unanswered": index < len(entry.unanswered)}
            for index, report in enumerate(entry.reports)
        ],
    }


def _report(drone: Drone, report: Report) -> Json:
    return {
        "id": report.id,
        "drone": drone.name,
        "revision": report.alert.revision,
        "linked": drone.linked,
        "attention": drone.attention(report.alert.id),
        "pictures": [
            urlencode({"report": report.id, "stamp_s": picture.stamp_s})
            for picture in report.alert.pictures
        ],
    }


def _drone(station: Station, drone: Drone) -> Json:
    target = station.target_of(drone)
    return {
        "name": drone.name,
        "linked": drone.linked,
        "silent_s": drone.heard_s and station.now_s - drone.heard_s,
        "state": drone.state,
        "authority": drone.authority,
        "orders": station.orders_for(drone.name),
        "picture": drone.picture_s and urlencode({"drone": drone.name, "at": drone.picture_s}),
        "picture_age_s": drone.picture_s and station.now_s - drone.picture_s,
        "target": target and {target.id: target.alert.revision},
        "releasable": drone.state and drone.state.mode in (Mode.TRACKING, Mode.REACQUIRING),
    }


def _marks(station: Station) -> list[Json]:
    """Mark each person once: those confirmed, those in the queue, then what was rejected."""
    marks: dict[str, list[Json]] = defaultdict(list)
    covered: set[str] = set()

    def mark(reports: Sequence[Report], kind: str) -> None:
        covered.update(report.id for report in reports)
        fixes = (station.drones.get(r.drone, Drone(r.drone)).place_of(r) for r in reports)
        if located := max(filter(None, fixes), key=lambda fix: fix[1], default=None):
            marks[kind].append({"id": reports[0].id, "kind": kind, "place": located[0]})

    answering = station.outbox.verdicts()
    for entry in station.entries():
        verdict = answering.get(entry.lead.id) or _verdict(entry.lead) or Verdict.CONFIRM
        mark(entry.reports, entry.lead.alert.priority if entry.unanswered else verdict)
    for report in reversed(station.reports.values()):
        if report.id not in covered and (given := _verdict(report)):
            mark([report], given)
    kinds = ("confirm", "high", "notice", "low", "reject")
    return list(islice((found for kind in kinds for found in marks[kind]), MARKS_SHOWN))


def _answers(station: Station) -> list[Json]:
    recent = islice(reversed(station.outbox.replies.values()), LOG_SHOWN)
    return [_answer(station, reply) for reply in recent]


def _answer(station: Station, reply: Reply) -> Json:
    age_s = station.now_s - reply.given_s
    drone, report = station.drones.get(reply.drone), station.reports.get(reply.report)
    return {
        "id": reply.id,
        "action": reply.action,
        "drone": reply.drone,
        "verdict": reply.verdict,
        "is_sighting": report is None or report.alert.sighting is not None,
        "operator": reply.operator,
        "note": reply.note,
        "status": reply.status,
        "message": reply.message,
        "linked": drone is not None and drone.linked,
        "age_s": age_s,
        "undo_left_s": station.settings.undo_s - age_s if reply.status is Status.HELD else None,
    }


def _verdict(report: Report) -> Verdict | None:
    return report.settled or report.alert.verdict
