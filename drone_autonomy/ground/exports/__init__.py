"""A search's finds, map and gaps, exported for other tools."""

from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

from drone_autonomy.ground.exports.cursor_on_target import for_ground_teams, to_data_package
from drone_autonomy.ground.exports.geojson import to_geojson
from drone_autonomy.ground.exports.kml import to_kml
from drone_autonomy.ground.exports.plan import to_plan
from drone_autonomy.ground.exports.routes import routes_over
from drone_autonomy.ground.exports.spreadsheet import to_csv
from drone_autonomy.ground.exports.wpml import to_kmz
from drone_autonomy.ground.search.record import Search


class Export(NamedTuple):
    """One file that can be made."""

    title: str
    media_type: str
    make: Callable[[], bytes]
    note: str = ""
    """What a pilot must know before flying it."""


def exports_of(search: Search) -> dict[str, Export]:
    """Give the files that have something to hold, by name. Each flight has plans of its own."""
    finds, survey = search.finds.ranked(), search.survey()
    exports = {"finds.csv": Export("Finds, for a spreadsheet", "text/csv", partial(to_csv, finds))}
    if survey.origin or any(find.place for find in finds):
        exports["search.geojson"] = Export(
            "GeoJSON, for CalTopo", "application/geo+json", partial(to_geojson, survey, finds)
        )
        exports["search.kml"] = Export(
            "KML, for Google Earth",
            "application/vnd.google-earth.kml+xml",
            partial(to_kml, search.name, survey, finds),
        )
    if wanted := for_ground_teams(finds):
        package = partial(to_data_package, search.id, search.name, wanted)
        exports["sightings.tak.zip"] = Export("Finds, for TAK", "application/zip", package)
    for number, route in enumerate(routes_over(survey, search.launch_points, search.terrain), 1):
        stem, title = (
            (f"gaps-{number}", f"Gaps, flight {number}") if number > 1 else ("gaps", "Gaps")
        )
        exports[f"{stem}.plan"] = Export(
            f"{title}, for QGroundControl", "application/json", partial(to_plan, route), route.note
        )
        exports[f"{stem}.kmz"] = Export(
            f"{title}, for DJI Pilot 2",
            "application/vnd.google-earth.kmz",
            partial(to_kmz, route),
            route.note,
        )
    return {name: each._replace(make=cache(each.make)) for name, each in exports.items()}


def write_exports(search: Search) -> dict[str, Export]:
    """Bring the search's folder up to date, and give the exports by the names that they got."""
    written = {
        search.files.write(name, export.make()): export
        for name, export in exports_of(search).items()
    }
    search.files.remove(search.files.guarded() - written.keys())  # an old plan must not be flown
    return written
