"""Finds the drones, feeds the station with what they say, and serves the console."""

import os
import time
from typing import Any

from rclpy.node import PublisherEventCallbacks, SubscriptionEventCallbacks

from drone_autonomy.core.types.frames import Context
from drone_autonomy.ground.console.access import TOKEN_VARIABLE, Access
from drone_autonomy.ground.console.server import serving
from drone_autonomy.ground.drone_link import DroneLink
from drone_autonomy.ground.station.shared import SharedStation
from drone_autonomy.io.messages import topics
from drone_autonomy.io.ros.environment import RADIO_PROFILE
from drone_autonomy.io.ros.main import run_node
from drone_autonomy.io.ros.node import AutonomyNode, Health

FIND_PERIOD_S = 0.5
SEND_PERIOD_S = 0.1
CONTEXT_SOURCE = "console"
UNNAMED = "the drone"
"""The name of a drone that has no namespace."""


class GroundStationNode(AutonomyNode):
    """Supervises every namespace that has a `state` topic of this package's type."""

    dds_profile = RADIO_PROFILE

    def __init__(self) -> None:
        super().__init__("ground_station")

    def set_up(self) -> None:
        settings = self.settings.fleet
        access = Access.to(settings.host, os.environ.get(TOKEN_VARIABLE, ""))
        self._shared = SharedStation(self.settings)
        self.resources.callback(self._shared.close)
        link = self.resources.enter_context(serving(self._shared, access, settings.port))
        # Printed, not logged: the log goes out on /rosout, and the link may hold the token.
        print(f"Console: {link}", flush=True)  # noqa: T201
        self._links: dict[str, DroneLink] = {}
        self.every(FIND_PERIOD_S, self._find_drones)
        self.every(SEND_PERIOD_S, self._send)

    def health(self) -> Health:
        with self._shared.station() as station:
            lost = sorted(name for name, drone in station.drones.items() if not drone.linked)
            return Health(
                error=station.journal.fault,
                warning=f"no link to {', '.join(lost)}" if lost else "",
                values={"drones": len(station.drones), "queue": len(station.queue())},
            )

    # rclpy adds two waitables to each topic for its QoS warnings, and walks them all on each spin.
    # With twenty drones that is most of the station's work.

    def create_subscription(self, *args: Any, **options: Any) -> Any:
        quiet = SubscriptionEventCallbacks(use_default_callbacks=False)
        return super().create_subscription(*args, **options, event_callbacks=quiet)

    def create_publisher(self, *args: Any, **options: Any) -> Any:
        quiet = PublisherEventCallbacks(use_default_callbacks=False)
        return super().create_publisher(*args, **options, event_callbacks=quiet)

    def _find_drones(self) -> None:
        for topic, types in self.get_topic_names_and_types():
            namespace, _, leaf = topic.rpartition("/")
            name = namespace.lstrip("/") or UNNAMED
            if leaf == topics.STATE.name and topics.STATE.type in types and name not in self._links:
                self._links[name] = DroneLink(self, self._shared, name, namespace)

    def _send(self) -> None:
        with self._shared.station() as station:
            replies = station.due_replies()
            orders = station.supervision()
            context = Context(CONTEXT_SOURCE, station.conditions)
            flight_requests = station.take_flight_requests()
        # Orders go first, so that a drone hears that it yields before it hears a confirmation.
        for name in orders.keys() & self._links.keys():
            self._links[name].supervise(orders[name], context, time.monotonic())
        for reply in replies:
            self._links[reply.drone].answer(reply)
        for name, (enable, operator) in flight_requests.items():
            self._links[name].enable_flight(operator, enable=enable)


def main() -> None:
    run_node(GroundStationNode)


if __name__ == "__main__":
    main()
