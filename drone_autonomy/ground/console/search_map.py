"""The search map on the page, its tiles, and the files to download."""

from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path
from typing import Annotated, Literal

import fastapi
from fastapi import APIRouter, HTTPException, Response
from pydantic_core import to_json

from drone_autonomy.ground.console.tiles import Basemap, MapTile, hill_shading
from drone_autonomy.ground.exports import Export, exports_of
from drone_autonomy.ground.exports.areas import BAND_COLOURS
from drone_autonomy.ground.exports.geojson import map_geojson
from drone_autonomy.ground.search.record import Search
from drone_autonomy.ground.search_map.survey import CAVEAT
from drone_autonomy.ground.station.shared import SharedStation

RenderReport = Callable[[Search], bytes]
Zoom = Annotated[int, fastapi.Path(ge=0, le=24)]
Index = Annotated[int, fastapi.Path(ge=0, lt=2**24)]


def map_routes(shared: SharedStation) -> APIRouter:
    routes, search = APIRouter(prefix="/api"), shared.search
    named = shared.settings.fleet.basemap
    basemap = Basemap(Path(named).expanduser()) if named else None

    @lru_cache(maxsize=1)
    def survey_json(_version: str) -> bytes:
        layers = {"basemap": basemap, "hills": search.terrain}
        shown = {
            "features": map_geojson(shared.mapper.survey)["features"],
            "layers": [name for name, source in layers.items() if source],
            "scale": BAND_COLOURS,
            "caveat": CAVEAT,
        }
        return to_json(shown)

    @routes.get("/survey")
    def survey() -> Response:
        return Response(survey_json(shared.mapper.version), media_type="application/json")

    @routes.get("/tiles/{layer}/{zoom}/{column}/{row}")
    def tile(layer: Literal["basemap", "hills"], zoom: Zoom, column: Index, row: Index) -> Response:
        if layer == "basemap" and basemap:
            return Response(basemap.png(MapTile(zoom, column, row)), media_type="image/png")
        if layer == "hills" and (terrain := search.terrain):
            return Response(
                hill_shading(terrain, MapTile(zoom, column, row)), media_type="image/png"
            )
        raise HTTPException(404, "This search has no such layer.")

    return routes


def file_routes(search: Search, render_report: RenderReport | None) -> APIRouter:
    routes = APIRouter(prefix="/api")

    def files() -> dict[str, Export]:
        if render_report is None:
            return exports_of(search)
        make = partial(render_report, search)
        report = Export("Report, for the hand-over", "application/octet-stream", make)
        return {"report.html": report, **exports_of(search)}

    @routes.get("/exports")
    def exports() -> list[dict[str, str]]:
        return [{"name": name, "title": e.title, "note": e.note} for name, e in files().items()]

    @routes.get("/export/{name}")
    def export(name: str) -> Response:
        if found := files().get(name):
            return Response(found.make(), media_type=found.media_type)
        raise HTTPException(404, "There is nothing to put in that file yet.")

    return routes
