"""Sightings as Cursor on Target. A file holds one event, so they go in a TAK data package."""

import io
import uuid
from collections.abc import Sequence
from datetime import datetime, timedelta, timezone
from xml.etree.ElementTree import Element, tostring
from zipfile import ZIP_DEFLATED, ZipFile

from drone_autonomy.core.types.decisions import Alert
from drone_autonomy.ground.exports.features import Marker, child, markers
from drone_autonomy.ground.search_map.survey import CAVEAT

UNKNOWN_M = "9999999.0"
SHOWN_FOR = timedelta(days=1)
TIME = "%Y-%m-%dT%H:%M:%SZ"


def to_data_package(alerts: Sequence[Alert]) -> bytes | None:
    """Leave out rejected sightings: a ground team would walk to them."""
    now = datetime.now(timezone.utc)
    # Replays number their alerts from 1, so the stamp keeps two flights' sightings apart.
    raised_s = {alert.id: alert.raised_s for alert in alerts}
    events = {
        str(uuid.uuid5(uuid.NAMESPACE_OID, ascii((marker.id, raised_s[marker.id])))): marker
        for marker in markers(alerts)
        if marker.status != "rejected"
    }
    if not events:
        return None
    manifest = Element("MissionPackageManifest", version="2")
    configuration, contents = child(manifest, "Configuration"), child(manifest, "Contents")
    child(configuration, "Parameter", name="uid", value=uuid.uuid4())
    child(configuration, "Parameter", name="name", value=f"Drone sightings {now:{TIME}}")
    package = io.BytesIO()
    with ZipFile(package, "w", ZIP_DEFLATED) as archive:
        for uid, marker in events.items():
            entry = f"{uid}/{uid}.cot"
            content = child(contents, "Content", ignore="false", zipEntry=entry)
            child(content, "Parameter", name="uid", value=uid)
            archive.writestr(entry, tostring(_event(uid, marker, now)))
        archive.writestr("MANIFEST/manifest.xml", tostring(manifest))
    return package.getvalue()


def _event(uid: str, marker: Marker, now: datetime) -> Element:
    event = Element(
        "event",
        version="2.0",
        uid=uid,
        type="a-n-G" if marker.status == "confirmed" else "a-u-G",  # neutral or unknown, on ground
        how="m-f",  # by a machine, from several sensors
        time=now.strftime(TIME),
        start=now.strftime(TIME),
        stale=(now + SHOWN_FOR).strftime(TIME),
    )
    latitude, longitude = (f"{degrees:.7f}" for degrees in marker.place.position)
    error_m = f"{marker.place.error_m:.1f}"
    child(event, "point", lat=latitude, lon=longitude, hae=UNKNOWN_M, ce=error_m, le=UNKNOWN_M)
    detail = child(event, "detail")
    child(detail, "contact", callsign=marker.title)
    child(detail, "remarks", f"{marker.description} {CAVEAT}")
    return event
