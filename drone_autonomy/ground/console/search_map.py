"""The search map on the page, and its exports."""

from dataclasses import replace

from fastapi import APIRouter, HTTPException, Response
from pydantic_core import to_json

from drone_autonomy.core.types.decisions import Alert
from drone_autonomy.ground.exports import EXPORTS
from drone_autonomy.ground.exports.features import BAND_COLOURS, areas
from drone_autonomy.ground.exports.svg import to_svg
from drone_autonomy.ground.search_map.survey import CAVEAT
from drone_autonomy.ground.station.people import people
from drone_autonomy.ground.station.shared import SharedStation


def search_map_routes(shared: SharedStation) -> APIRouter:
    routes = APIRouter(prefix="/api")

    @routes.get("/survey")
    def survey() -> Response:
        survey = shared.mapper.survey
        shown = {
            "origin": survey.origin,
            "areas": list(areas(survey)),
            "scale": BAND_COLOURS,
            "caveat": CAVEAT,
            "exports": {name: export.title for name, export in EXPORTS.items()},
        }
        return Response(to_json(shown), media_type="application/json")

    @routes.get("/survey.svg")
    def sheet() -> Response:
        return Response(
            to_svg(shared.mapper.survey, _sightings(shared)), media_type="image/svg+xml"
        )

    @routes.get("/export/{name}")
    def export(name: str) -> Response:
        content = (
            EXPORTS[name].make(shared.mapper.survey, _sightings(shared))
            if name in EXPORTS
            else None
        )
        if content is None:
            raise HTTPException(404, "There is nothing to put in that file yet.")
        return Response(content, media_type=EXPORTS[name].media_type)

    return routes


def _sightings(shared: SharedStation) -> list[Alert]:
    """Give one alert a person, at their newest place, under a name that the fleet shares."""
    with shared.station() as station:
        return [
            replace(
                person.report.alert, id=person.report.id, place=person.place, verdict=person.verdict
            )
            for person in people(station)
        ]
