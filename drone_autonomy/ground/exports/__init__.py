"""The search map and its sightings, drawn for a page and exported for other tools."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from drone_autonomy.core.types.decisions import Alert
from drone_autonomy.ground.exports.cursor_on_target import to_data_package
from drone_autonomy.ground.exports.geojson import to_geojson
from drone_autonomy.ground.exports.kml import to_kml
from drone_autonomy.ground.exports.plan import to_plan
from drone_autonomy.ground.search_map.survey import Survey


class Export(NamedTuple):
    """One file. `make` gives None when there is nothing to put in it."""

    title: str
    media_type: str
    make: Callable[[Survey, Sequence[Alert]], bytes | None]


EXPORTS = {
    "search.geojson": Export("GeoJSON, for CalTopo", "application/geo+json", to_geojson),
    "search.kml": Export("KML, for Google Earth", "application/vnd.google-earth.kml+xml", to_kml),
    "sightings.tak.zip": Export(
        "Cursor on Target, for TAK", "application/zip", lambda _, alerts: to_data_package(alerts)
    ),
    "gaps.plan": Export(
        "Gaps, for QGroundControl", "application/json", lambda survey, _: to_plan(survey)
    ),
}


def write_exports(folder: Path, survey: Survey, alerts: Iterable[Alert]) -> list[str]:
    """Write each export that has content, and return their names. Give each alert once."""
    latest, written = list(alerts), []
    for name, export in EXPORTS.items():
        content = export.make(survey, latest)
        if content is None:
            (folder / name).unlink(missing_ok=True)  # an earlier flight's plan must not be flown
        else:
            (folder / name).write_bytes(content)
            written.append(name)
    return written
