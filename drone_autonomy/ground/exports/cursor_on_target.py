"""Finds as Cursor on Target. A file holds one event, so they go in a TAK data package."""

import uuid
from collections.abc import Sequence
from datetime import datetime, timedelta, timezone
from xml.etree.ElementTree import Element

from drone_autonomy.ground.exports.markup import child, zip_file
from drone_autonomy.ground.exports.wording import describe, placed_at
from drone_autonomy.ground.search.finds import Find, FindStatus
from drone_autonomy.ground.search_map.survey import CAVEAT

SIGMAS_FOR_95_PERCENT = 2.45
"""Of a circular normal distribution. The schema defines `ce` as one sigma."""
UNKNOWN_M = "9999999.0"
SHOWN_FOR = timedelta(days=1)
TIME = "%Y-%m-%dT%H:%M:%SZ"


def for_ground_teams(finds: Sequence[Find]) -> list[Find]:
    """Leave out rejected finds: a team would walk to them."""
    return [find for find in finds if find.place and find.status is not FindStatus.REJECTED]


def to_data_package(search_id: str, search_name: str, finds: Sequence[Find]) -> bytes:
    """Give each find a uid for life, so that a later package moves its marker and adds none."""
    now = datetime.now(timezone.utc)
    manifest = Element("MissionPackageManifest", version="2")
    configuration, contents = child(manifest, "Configuration"), child(manifest, "Contents")
    child(configuration, "Parameter", name="uid", value=uuid.uuid4())
    child(configuration, "Parameter", name="name", value=f"Search {search_name} {now:{TIME}}")
    documents = {"MANIFEST/manifest.xml": manifest}
    for find in finds:
        uid = str(uuid.uuid5(uuid.UUID(search_id), str(find.number)))
        entry = f"{uid}/{uid}.cot"
        content = child(contents, "Content", ignore="false", zipEntry=entry)
        child(content, "Parameter", name="uid", value=uid)
        documents[entry] = _event(uid, find, now)
    return zip_file(documents)


def _event(uid: str, find: Find, now: datetime) -> Element:
    assert find.place
    known = placed_at(find)
    seen = known.astimezone(timezone.utc) if known else now
    confirmed = find.status is FindStatus.CONFIRMED
    event = Element(
        "event",
        version="2.0",
        uid=uid,
        type="a-n-G" if confirmed else "a-u-G",  # neutral or unknown, on the ground
        how="m-f",  # by a machine, from several sensors
        time=seen.strftime(TIME),
        start=seen.strftime(TIME),
        stale=(max(now, seen) + SHOWN_FOR).strftime(TIME),
    )
    latitude, longitude = (f"{degrees:.7f}" for degrees in find.place.position)
    sigma_m = f"{find.place.error_m / SIGMAS_FOR_95_PERCENT:.2f}"
    child(event, "point", lat=latitude, lon=longitude, hae=UNKNOWN_M, ce=sigma_m, le=UNKNOWN_M)
    detail = child(event, "detail")
    child(detail, "contact", callsign=find.name)
    undated = "" if known else " The recording has no date, so this event has that of its export."
    child(detail, "remarks", f"{describe(find)}{undated} {CAVEAT}")
    return event
