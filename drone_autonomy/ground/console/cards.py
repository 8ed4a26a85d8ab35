"""A find or a message as the page draws it. Times become ages, so its clock never matters."""

from dataclasses import replace
from datetime import datetime, timezone
from typing import Any
from urllib.parse import urlencode

from drone_autonomy.core.geo.drift import aged
from drone_autonomy.core.geo.earth import distance_m
from drone_autonomy.core.types.decisions import Mode, Verdict
from drone_autonomy.ground.console.originals import has_original
from drone_autonomy.ground.exports.coordinates import degrees_text, mgrs_text, time_text, utm_text
from drone_autonomy.ground.exports.wording import clock, source_name
from drone_autonomy.ground.search.finds import Find, FindView, PictureRef
from drone_autonomy.ground.station.drone import Drone
from drone_autonomy.ground.station.lists import Entry
from drone_autonomy.ground.station.records import ReplyStatus, Report
from drone_autonomy.ground.station.station import Station

Json = dict[str, Any]

PICTURES_SHOWN = 40
"""Beyond these, a view shows only its best. A verdict covers every view, so none is left out."""
AGEING_S = 3600.0
"""After this, the circle in which a person could be is too wide to be of use."""
IMAGERY_GRACE_S = 2.0


def row(station: Station, entry: Entry) -> Json:
    """Give what a list shows."""
    find, lead = entry.find, next(iter(entry.unanswered or entry.reports), None)
    pictures = _pictures(find) if find else []
    deadlines = [
        station.drone(report.drone).station_time(report.alert.deadline_s)
        for report in entry.waiting
        if report.alert.deadline_s is not None
    ]
    deadline_s = min(filter(None, deadlines), default=None)
    return {
        "id": entry.id,
        "name": find and find.name,
        "is_sighting": find is not None,
        "status": find and find.status,
        "priority": entry.priority,
        "reason": lead.alert.reason if lead and (entry.unanswered or not find) else "",
        "score": entry.score,
        "posture": find and find.best.posture,
        "matches": entry.match.garments,
        "crop": f"api/picture/crop?{_key(*pictures[0])}" if pictures else None,
        "seen": lead and moment(station, lead.raised_s),
        "left_s": deadline_s and max(deadline_s - station.now_s, 0),
        "provisional": any(report.alert.provisional for report in entry.unanswered),
        "reports": [_report(station, report, entry) for report in entry.reports],
    }


def card(station: Station, entry: Entry) -> Json:
    """Give all that the operator needs to answer."""
    find, lead = entry.find, next(iter(entry.unanswered or entry.reports), None)
    shown = row(station, entry) | {
        "settled": entry.settled,
        "rule": lead and lead.alert.rule,
        "uncertainty": lead and lead.alert.uncertainty,
        "not_seen_again": any(_not_seen_again(station, report) for report in entry.unanswered),
    }
    if find is None:
        return shown | {"views": [], "pictures": [], "sources": [], "position": None}
    review, newest = find.review, find.newest
    return shown | {
        "views": [view.id for view in find.views],
        "pictures": [
            _picture(station, view, each)
            for index, (view, each) in enumerate(_pictures(find))
            if index < PICTURES_SHOWN or each is view.pictures[0]
        ],
        "sources": list(dict.fromkeys(map(source_name, find.views))),
        "review": review
        and {"operator": review.operator, "note": review.note, **moment(station, review.given_s)},
        "has_new_view": review is not None and find.awaits_review,
        "position": _position(station, find),
        "unplaced": {
            "reason": newest.no_place_reason,
            "seen_from": newest.seen_from and degrees_text(newest.seen_from),
            "bearing_deg": newest.bearing_deg,
        },
    }


def moment(station: Station, unix_s: float) -> Json:
    time = datetime.fromtimestamp(unix_s, timezone.utc).astimezone()
    return {"age_s": station.now_s - unix_s, "time": time_text(time)}


def _moment_in(station: Station, view: FindView, stamp_s: float) -> Json:
    time = view.time_of(stamp_s)
    if time is not None and time.tzinfo:
        return moment(station, time.timestamp())
    return {"age_s": None, "time": time_text(time) if time else ""}


def _pictures(find: Find) -> list[tuple[FindView, PictureRef]]:
    """Put first what nobody has judged, then what speaks for the find, the best first."""
    standing = {view.id for view in find.standing}
    views = sorted(find.views, key=lambda v: (v.review is not None, v.id not in standing, -v.score))
    return [(view, shown) for view in views for shown in view.pictures]


def _key(view: FindView, shown: PictureRef) -> str:
    return urlencode({"view": view.id, "stamp_s": shown.stamp_s})


def _picture(station: Station, view: FindView, shown: PictureRef) -> Json:
    source, into_s = source_name(replace(view, pictures=(shown,))), shown.moment_s
    original = {
        "size": view.size,
        "box": shown.box,
        "moment_s": into_s,
        "video": into_s is not None,
    }
    return {
        "key": _key(view, shown),
        "source": source if into_s is None else f"{source} {clock(into_s)}",
        "original": original if has_original(view, shown) else None,
        **_moment_in(station, view, shown.stamp_s),
    }


def _position(station: Station, find: Find) -> Json | None:
    """Give the place as it was seen, and how far from there the person can be by now."""
    view, place = find.placed, find.place
    if view is None or place is None:
        return None
    seen, reach_m = _moment_in(station, view, view.placed_s), None
    if seen["age_s"] is not None and seen["age_s"] < AGEING_S:
        now = aged(replace(place, seen_s=0.0, aged_s=None), seen["age_s"])
        reach_m = now.error_m + distance_m(place.position, now.position)
    return {
        "point": place.position,
        "degrees": degrees_text(place.position),
        "mgrs": mgrs_text(place.position),
        "utm": utm_text(place.position),
        "error_m": place.error_m,
        "reach_m": reach_m,
        "drift_mps": (place.drift_east_mps, place.drift_north_mps),
        "caveat": place.caveat,
        "seen": seen,
    }


def _report(station: Station, report: Report, entry: Entry) -> Json:
    drone = station.drones.get(report.drone, Drone(report.drone))
    return {
        "id": report.id,
        "drone": drone.name,
        "revision": report.alert.revision,
        "linked": drone.linked,
        "attention": drone.attention(report.alert.id),
        "unanswered": report in entry.unanswered,
    }


def _not_seen_again(station: Station, report: Report) -> bool:
    """Tell whether another look was asked for, is over, and brought no new picture."""
    asked_s = [
        reply.given_s
        for reply in station.outbox.to(report.id)
        if reply.verdict is Verdict.MORE_IMAGERY and reply.status is ReplyStatus.ACCEPTED
    ]
    if not asked_s or station.now_s - asked_s[-1] < IMAGERY_GRACE_S:
        return False
    looking = station.drone(report.drone).attention(report.alert.id) is Mode.GATHERING_IMAGERY
    return not looking and all(picture.stamp_s < asked_s[-1] for picture in report.pictures)
