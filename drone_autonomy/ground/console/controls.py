"""What the operator can send. Each request is safe to repeat."""

from dataclasses import replace
from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel, ConfigDict, Field

from drone_autonomy.core.settings.decision import threshold_fault
from drone_autonomy.core.types.decisions import Receipt, Verdict
from drone_autonomy.core.types.description import LONGEST_TEXT
from drone_autonomy.ground.console.view import CONDITIONS
from drone_autonomy.ground.search.finds import FindVerdict
from drone_autonomy.ground.station.answers import DONE, KeyPress
from drone_autonomy.ground.station.drone import Drone
from drone_autonomy.ground.station.shared import SharedStation
from drone_autonomy.ground.station.station import Station


class Signed(BaseModel):
    """A request in an operator's name."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    operator: Annotated[str, Field(max_length=100)] = ""


class PressRequest(Signed):
    """A key press, named by the page so that sending it twice does no harm."""

    action: Annotated[str, Field(min_length=1, max_length=64)]


class AnswerRequest(PressRequest):
    """The fields of a `KeyPress`."""

    verdict: Verdict | FindVerdict
    seen: dict[str, int] = {}
    views: list[str] = []
    note: Annotated[str, Field(max_length=1000)] = ""
    changes_verdict: bool = False


class FindsRequest(Signed):
    """Finds, by name."""

    names: Annotated[list[str], Field(min_length=1)]


class OrdersRequest(Signed):
    """Changes to a drone's standing orders. One that is left out stays as it is."""

    drone: str
    always_ask: bool = False
    detect_threshold: float | None = None


class FlightRequest(Signed):
    """Whether a drone may command its autopilot."""

    drone: str
    enable: bool


class ConditionRequest(Signed):
    """Whether one kind of weather holds now."""

    condition: Literal[CONDITIONS]  # type: ignore[valid-type]
    holds: bool


class DescriptionRequest(Signed):
    """What the missing person wears. No text ends the description."""

    text: Annotated[str, Field(max_length=LONGEST_TEXT)]


def answer_routes(shared: SharedStation) -> APIRouter:
    routes, finds = APIRouter(prefix="/api"), shared.search.finds

    @routes.post("/answer")
    def answer(asked: AnswerRequest) -> Receipt:
        with shared.station() as station:
            return station.answer(KeyPress(**dict(asked)))

    @routes.post("/undo")
    def undo(asked: PressRequest) -> Receipt:
        with shared.station() as station:
            return station.undo(asked.action)

    @routes.post("/separate")
    def separate(asked: FindsRequest) -> Receipt:
        with shared.station() as station:
            for name in asked.names:
                station.separate(finds.named(name), asked.operator)
        return Receipt(accepted=True, message="Each view is now a find of its own.")

    @routes.post("/merge")
    def merge(asked: FindsRequest) -> Receipt:
        name = finds.merge(asked.names, asked.operator).name
        return Receipt(accepted=True, message=f"They are now one find, {name}.")

    @routes.post("/description")
    def describe(asked: DescriptionRequest) -> Receipt:
        with shared.station() as station:
            return station.describe(asked.text, asked.operator)

    return routes


def order_routes(shared: SharedStation) -> APIRouter:
    routes = APIRouter(prefix="/api")

    @routes.post("/orders")
    def order(asked: OrdersRequest) -> Receipt:
        with shared.station() as station:
            drone = known_drone(station, asked.drone)
            own = drone.state.alert_threshold if drone.state else 0
            floor = own or shared.settings.decision.alert_threshold
            threshold = asked.detect_threshold
            if threshold is not None and (fault := threshold_fault(threshold, floor)):
                raise HTTPException(422, f"Give a score above {floor:g}, up to 1: {fault}.")
            changes = asked.model_dump(exclude_unset=True, exclude={"drone", "operator"})
            orders = replace(station.orders.of(drone.name), given_s=station.now_s, **changes)
            station.orders.give(orders, asked.operator)
        return DONE

    @routes.post("/flight")
    def switch_flight(asked: FlightRequest) -> Receipt:
        with shared.station() as station:
            drone = known_drone(station, asked.drone)
            if asked.enable and drone.authority is None:
                raise HTTPException(409, f"{drone.name} has no link to an autopilot.")
            return station.enable_flight(drone.name, asked.operator, enable=asked.enable)

    @routes.post("/conditions")
    def report_condition(asked: ConditionRequest) -> Receipt:
        with shared.station() as station:
            station.orders.report(asked.condition, asked.operator, station.now_s, holds=asked.holds)
        return DONE

    return routes


def known_drone(station: Station, name: str) -> Drone:
    if name not in station.drones:
        raise HTTPException(404, "There is no such drone.")
    return station.drones[name]
