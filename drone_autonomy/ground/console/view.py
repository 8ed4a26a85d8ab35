"""The station as the page draws it. Times become ages, so the browser's clock never matters."""

from itertools import islice
from typing import Any
from urllib.parse import urlencode

from drone_autonomy.core.types.decisions import Mode, Verdict
from drone_autonomy.ground.station.drone import Drone
from drone_autonomy.ground.station.people import people
from drone_autonomy.ground.station.queue import Entry, foremost, over_budget
from drone_autonomy.ground.station.records import Reply, ReplyStatus, Report
from drone_autonomy.ground.station.station import Station

Json = dict[str, Any]

ENTRIES_SHOWN = 50
MARKS_SHOWN = 200
MARK_ORDER = ("confirm", "high", "notice", "low", "reject")
LOG_SHOWN = 30
CONDITIONS = ("snow", "rain", "fog", "glare", "low_light")


def view(station: Station) -> Json:
    queue = station.queue()
    deferred = over_budget(queue, station.settings.intervention_budget)
    deferred_ids = {entry.lead.id for entry in deferred}
    description = station.matches.description
    return {
        "version": station.version,
        "fault": station.journal.fault,
        "waiting": len(queue),
        "deferred": len(deferred),
        "queue": [
            _entry(station, entry) | {"deferred": entry.lead.id in deferred_ids}
            for entry in foremost(queue, ENTRIES_SHOWN)
        ],
        "drones": [_drone(station, drone) for _, drone in sorted(station.drones.items())],
        "marks": _marks(station),
        "answers": _answers(station),
        "changes": [
            {"age_s": station.now_s - c.given_s, "operator": c.operator, "text": c.text}
            for c in station.changes[-LOG_SHOWN:]
        ],
        "conditions": {name: name in station.conditions for name in CONDITIONS},
        "description": {"text": description.text, "reading": description.reading},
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
        "matches": entry.match.garments,
        "place": alert.place,
        "age_s": station.now_s - min(report.raised_s for report in entry.unanswered),
        "left_s": deadline_s and max(deadline_s - station.now_s, 0),
        "provisional": any(report.alert.provisional for report in entry.unanswered),
        "confirmed": any(report.verdict is Verdict.CONFIRM for report in entry.reports),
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
    marks: list[Json] = [
        {
            "id": person.report.id,
            "kind": person.verdict or person.report.alert.priority,
            "place": person.place,
        }
        for person in people(station)
    ]
    return sorted(marks, key=lambda mark: MARK_ORDER.index(mark["kind"]))[:MARKS_SHOWN]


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
        "undo_left_s": station.settings.undo_s - age_s
        if reply.status is ReplyStatus.HELD
        else None,
    }
