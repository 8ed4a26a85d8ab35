"""The operator's standing orders: each drone's autonomy, the flight switch, and the weather."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from drone_autonomy.core.settings.fleet import FleetSettings
from drone_autonomy.core.types.decisions import Receipt
from drone_autonomy.ground.station.drone import Drone
from drone_autonomy.ground.station.records import Conditions, Disabling, Orders
from drone_autonomy.io.journal import Journal

Log = Callable[..., None]
"""Takes the operator, the line for the log, and the values to journal."""


class StandingOrders:
    """What each drone is told in its heartbeat."""

    def __init__(self, settings: FleetSettings, journal: Journal, log: Log, now_s: float) -> None:
        self._lapse_s = 60 * settings.condition_min
        self._log = log
        since_s = now_s - settings.remember_h * 3600
        self._orders = {o.id: o for o in journal.read(Orders) if o.given_s > since_s}
        last = [Conditions(now_s, ()), *journal.read(Conditions)][-1]
        times_s = last.reported_s or [last.given_s] * len(last.names)
        self.lapses_s = {n: s + self._lapse_s for n, s in zip(last.names, times_s, strict=True)}
        """When each reported condition lapses."""

    def of(self, drone: str) -> Orders:
        return self._orders.get(drone, Orders(drone))

    def give(self, orders: Orders, operator: str) -> None:
        asks = "always ask before tracking" if orders.always_ask else "may track on its own"
        threshold = "its own" if orders.detect_threshold is None else orders.detect_threshold
        self._log(operator, f"{orders.id}: {asks}; detect threshold: {threshold}", orders)
        self._orders[orders.id] = orders

    def report(self, condition: str, operator: str, now_s: float, *, holds: bool) -> None:
        self.lapses_s.pop(condition, None)
        if holds:
            self.lapses_s[condition] = now_s + self._lapse_s
        self._save_conditions(operator, f"{condition} {'holds' if holds else 'is over'}", now_s)

    def expire(self, now_s: float) -> None:
        for condition in [name for name, lapse_s in self.lapses_s.items() if lapse_s <= now_s]:
            del self.lapses_s[condition]
            self._save_conditions("", f"the report of {condition} has lapsed", now_s)

    def _save_conditions(self, operator: str, news: str, now_s: float) -> None:
        reported_s = tuple(lapse_s - self._lapse_s for lapse_s in self.lapses_s.values())
        conditions = Conditions(now_s, tuple(self.lapses_s), reported_s)
        self._log(operator, f"Weather: {news.replace('_', ' ')}", conditions)


class FlightSwitches:
    """Orders to enable or disable flight.

    Enabling is sent once, since a late one could surprise a pilot. Disabling is never lost.
    """

    def __init__(self, settings: FleetSettings, journal: Journal, log: Log) -> None:
        self._resend_s = settings.resend_s
        self._log = log
        self.disabling = {order.id: order for order in journal.read(Disabling) if order.pending}
        self._enabling: dict[str, str] = {}
        self._sent_s: dict[str, float] = {}
        self._replied: set[str] = set()

    def request(self, drone: Drone, operator: str, *, enable: bool) -> Receipt:
        name = drone.name
        if enable and not drone.linked:
            return Receipt(accepted=False, message=f"The link to {name} is lost.")
        order = Disabling(name, operator, pending=not enable)
        self._log(operator, f"{name}: {'enable' if enable else 'disable'} flight", order)
        drone.flight_reply = ""
        for index in (self.disabling, self._enabling, self._sent_s):
            index.pop(name, None)
        if enable:
            self._enabling[name] = operator
        else:
            self.disabling[name] = order
        return Receipt(accepted=True, message="")

    def on_receipt(self, drone: Drone, receipt: Receipt) -> None:
        self._replied.add(drone.name)
        if drone.flight_reply != receipt.message:
            drone.flight_reply = receipt.message
            self._log("", f"{drone.name}: {receipt.message}")

    def due(self, drones: Mapping[str, Drone], now_s: float) -> dict[str, tuple[bool, str]]:
        """Return each switch to send now, and who asked for it."""
        due = {name: (True, operator) for name, operator in self._enabling.items()}
        self._enabling.clear()
        for name, order in list(self.disabling.items()):
            drone, sent_s = drones[name], self._sent_s.get(name)
            if not drone.linked or (sent_s is not None and now_s - sent_s < self._resend_s):
                continue
            let_go = drone.authority is None or drone.authority.manual
            if sent_s is not None and name in self._replied and let_go:
                self._log("", f"{name}: flight is disabled", replace(order, pending=False))
                del self.disabling[name]
            else:
                self._replied.discard(name)
                self._sent_s[name], due[name] = now_s, (False, order.operator)
        return due
