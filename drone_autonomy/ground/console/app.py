"""The console's HTTP interface."""

from pathlib import Path
from typing import Annotated, Literal

from fastapi import FastAPI, HTTPException, Response
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, ConfigDict, Field
from pydantic_core import to_json

from drone_autonomy.core.types.decisions import Receipt, Verdict
from drone_autonomy.core.types.description import LONGEST_TEXT
from drone_autonomy.ground.console.access import Access
from drone_autonomy.ground.console.search_map import search_map_routes
from drone_autonomy.ground.console.view import CONDITIONS, view
from drone_autonomy.ground.station.drone import Drone
from drone_autonomy.ground.station.records import Orders
from drone_autonomy.ground.station.shared import SharedStation
from drone_autonomy.ground.station.station import DONE, Station

STATIC = Path(__file__).with_name("static")
REDRAW_S = 0.4
"""A page that is up to date waits this long at most, so that its clocks and pictures move."""


class Signed(BaseModel):
    """A request in an operator's name."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    operator: Annotated[str, Field(max_length=100)] = ""


class Press(Signed):
    """A key press, named by the page so that sending it twice does no harm."""

    action: Annotated[str, Field(min_length=1, max_length=64)]


class AnswerRequest(Press):
    """An answer to the reports that were on the screen, with the revision of each."""

    verdict: Verdict
    seen: dict[str, int]
    note: Annotated[str, Field(max_length=1000)] = ""


class SeparateRequest(Signed):
    """Merged reports that are different people."""

    reports: list[str]


class OrdersRequest(Signed):
    """A drone's standing orders."""

    drone: str
    always_ask: bool
    detect_threshold: Annotated[float, Field(gt=0, le=1)] | None


class FlightRequest(Signed):
    """Whether a drone may command its autopilot."""

    drone: str
    enable: bool


class ConditionsRequest(Signed):
    """The conditions that hold now."""

    conditions: list[Literal[CONDITIONS]]  # type: ignore[valid-type]


class DescriptionRequest(Signed):
    """What the missing person wears. No text ends the description."""

    text: Annotated[str, Field(max_length=LONGEST_TEXT)]


def create_app(shared: SharedStation, access: Access) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.middleware("http")(access.guard)
    _add_views(app, shared)
    _add_controls(app, shared)
    app.include_router(search_map_routes(shared))
    app.mount("/", StaticFiles(directory=STATIC, html=True))
    return app


def _add_views(app: FastAPI, shared: SharedStation) -> None:
    @app.get("/api/view")
    def watch(after: int = -1) -> Response:
        """Answer as soon as there is news. Only a page that keeps asking counts as an operator."""
        shared.wait_for_change(after, REDRAW_S)
        with shared.station() as station:
            station.watched_s = station.now_s
            shown = view(station) | {"survey": shared.mapper.version}
        return Response(to_json(shown, inf_nan_mode="null"), media_type="application/json")

    @app.get("/api/picture/{part}")
    def picture(part: Literal["crop", "context"], report: str, stamp_s: float) -> Response:
        with shared.station() as station:
            found = station.reports.get(report)
        for taken in found.alert.pictures if found else ():
            if taken.stamp_s == stamp_s:
                jpeg = taken.crop_jpeg if part == "crop" else taken.context_jpeg
                keep = {"Cache-Control": "private, max-age=3600"}
                return Response(jpeg, media_type="image/jpeg", headers=keep)
        raise HTTPException(404, "There is no such picture.")

    @app.get("/api/video")
    def video(drone: str) -> Response:
        with shared.station() as station:
            return Response(_known(station, drone).picture_jpeg, media_type="image/jpeg")


def _add_controls(app: FastAPI, shared: SharedStation) -> None:
    @app.post("/api/answer")
    def answer(asked: AnswerRequest) -> Receipt:
        with shared.station() as station:
            return station.answer(
                asked.action, asked.verdict, asked.seen, asked.operator, asked.note
            )

    @app.post("/api/undo")
    def undo(asked: Press) -> Receipt:
        with shared.station() as station:
            return station.outbox.undo(asked.action)

    @app.post("/api/separate")
    def separate(asked: SeparateRequest) -> Receipt:
        with shared.station() as station:
            station.separate(asked.reports, asked.operator)
        return DONE

    @app.post("/api/orders")
    def order(asked: OrdersRequest) -> Receipt:
        with shared.station() as station:
            name = _known(station, asked.drone).name
            orders = Orders(name, station.now_s, asked.always_ask, asked.detect_threshold)
            station.order(orders, asked.operator)
        return DONE

    @app.post("/api/flight")
    def enable_flight(asked: FlightRequest) -> Receipt:
        with shared.station() as station:
            name = _known(station, asked.drone).name
            return station.enable_flight(name, asked.operator, enable=asked.enable)

    @app.post("/api/conditions")
    def report_conditions(asked: ConditionsRequest) -> Receipt:
        with shared.station() as station:
            station.report_conditions(asked.conditions, asked.operator)
        return DONE

    @app.post("/api/description")
    def describe(asked: DescriptionRequest) -> Receipt:
        with shared.station() as station:
            return station.describe(asked.text, asked.operator)


def _known(station: Station, name: str) -> Drone:
    if name not in station.drones:
        raise HTTPException(404, "There is no such drone.")
    return station.drones[name]
