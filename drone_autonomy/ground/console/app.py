"""The console's HTTP interface."""

from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, FastAPI, HTTPException, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from pydantic_core import to_json
from xstatic.pkg import leaflet

from drone_autonomy.core.errors import InputError
from drone_autonomy.ground.console.access import Access
from drone_autonomy.ground.console.cards import moment
from drone_autonomy.ground.console.controls import answer_routes, known_drone, order_routes
from drone_autonomy.ground.console.originals import has_original, original_jpeg
from drone_autonomy.ground.console.search_map import RenderReport, file_routes, map_routes
from drone_autonomy.ground.console.view import view
from drone_autonomy.ground.station.lists import ListName
from drone_autonomy.ground.station.shared import SharedStation

STATIC = Path(__file__).with_name("static")
REDRAW_S = 0.4
"""A page that is up to date waits this long at most, so that its clocks and pictures move."""
LOG_SHOWN = 200
KEEP = {"Cache-Control": "private, max-age=3600"}


def create_app(
    shared: SharedStation, access: Access, report: RenderReport | None = None
) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.middleware("http")(access.guard)
    app.exception_handler(RequestValidationError)(_refuse_malformed)
    app.exception_handler(InputError)(_refuse)
    for routes in (_view_routes, _picture_routes, answer_routes, order_routes, map_routes):
        app.include_router(routes(shared))
    app.include_router(file_routes(shared.search, report))
    app.mount("/leaflet", StaticFiles(directory=leaflet.BASE_DIR))
    app.mount("/", StaticFiles(directory=STATIC, html=True))
    return app


def _refuse_malformed(_: Request, error: RequestValidationError) -> Response:
    """Name each fault, but not its value: JSON cannot hold a NaN."""
    faults = (f"{fault['loc'][-1]}: {fault['msg']}" for fault in error.errors())
    return JSONResponse({"detail": f"Not changed. {'; '.join(faults)}."}, 422)


def _refuse(_: Request, error: InputError) -> Response:
    return JSONResponse({"detail": str(error)}, 409)


def _view_routes(shared: SharedStation) -> APIRouter:
    routes = APIRouter(prefix="/api")

    @routes.get("/view")
    def watch(
        after: int = -1,
        listed: Annotated[ListName, Query(alias="list")] = ListName.OPEN,
        card: str = "",
        page: Annotated[int | None, Query(ge=0)] = None,
    ) -> Response:
        """Answer as soon as there is news. Only a page that keeps asking counts as an operator."""
        shared.wait_for_change(after, REDRAW_S)
        with shared.station() as station:
            station.watched_s = station.now_s
            shown = view(station, listed, card, page)
        shown["fault"] = shown["fault"] or shared.mapper.fault
        shown |= {"survey": shared.mapper.version, "radio_fault": shared.radio_fault}
        return Response(to_json(shown, inf_nan_mode="null"), media_type="application/json")

    @routes.get("/log")
    def log() -> list[dict[str, object]]:
        lines = shared.search.log.newest(LOG_SHOWN)
        with shared.station() as station:
            return [line._asdict() | moment(station, line.given_s) for line in lines]

    return routes


def _picture_routes(shared: SharedStation) -> APIRouter:
    routes = APIRouter(prefix="/api")

    @routes.get("/picture/{part}")
    def picture(part: Literal["crop", "context"], view: str, stamp_s: float) -> Response:
        with shared.station() as station:
            report = station.reports.get(view)
        live = (each for each in (report.pictures if report else ()) if each.stamp_s == stamp_s)
        taken = next(live, None) or shared.search.finds.picture(view, stamp_s)
        if taken is None:
            raise HTTPException(404, "There is no such picture.")
        jpeg = taken.crop_jpeg if part == "crop" else taken.context_jpeg
        return Response(jpeg, media_type="image/jpeg", headers=KEEP)

    @routes.get("/original")
    def original(
        view: str, stamp_s: float, offset_s: Annotated[float, Query(gt=-1e6, lt=1e6)] = 0.0
    ) -> Response:
        find = shared.search.finds.of_view(view)
        for seen in find.views if find else ():
            for shown in seen.pictures:
                if (seen.id, shown.stamp_s) == (view, stamp_s) and has_original(seen, shown):
                    jpeg = original_jpeg(seen, shown, offset_s)
                    return Response(jpeg, media_type="image/jpeg", headers=KEEP)
        raise HTTPException(404, "That picture has no original.")

    @routes.get("/video")
    def video(drone: str) -> Response:
        with shared.station() as station:
            return Response(known_drone(station, drone).picture_jpeg, media_type="image/jpeg")

    return routes
