"""The ground station's topics and services for one drone."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from drone_autonomy_msgs.srv import AnswerAlert, EnableFlight

from drone_autonomy.core.types.decisions import (
    Alert,
    Answer,
    Authority,
    Receipt,
    State,
    Supervision,
)
from drone_autonomy.core.types.frames import Context
from drone_autonomy.ground.station.records import Reply
from drone_autonomy.ground.station.shared import SharedStation
from drone_autonomy.io.messages import topics
from drone_autonomy.io.messages.convert import from_message, to_fields
from drone_autonomy.io.messages.topics import QoS, Topic
from drone_autonomy.io.ros.dialect import RCLPY
from drone_autonomy.io.ros.node import AutonomyNode

HEARTBEAT_S = 0.5
STATE = replace(topics.STATE, qos=topics.NEWEST)
"""A state that was resent or latched is old, and would misread the drone's clock and its link."""
ALERTS = replace(topics.ALERTS, qos=QoS(depth=1000, latched=True))
"""Deep, because DDS acknowledges an alert when it arrives, not when it has been journalled."""


class DroneLink:
    """Passes what a drone says to the station, and sends it orders and answers."""

    def __init__(
        self, node: AutonomyNode, shared: SharedStation, name: str, namespace: str
    ) -> None:
        self._node = node
        self._shared = shared
        self._name = name
        self._namespace = namespace
        self._heard = False
        self._sent: tuple[Supervision, Context] | None = None
        self._sent_s = 0.0
        self._calls: dict[str, Any] = {}
        self._supervision = node.advertise(self._own(topics.SUPERVISION))
        self._context = node.advertise(self._own(topics.CONTEXT))
        self._answers = self._client(AnswerAlert, topics.ANSWER_ALERT)
        self._flight = self._client(EnableFlight, topics.ENABLE_FLIGHT)
        self._listen(STATE, self._on_state)

    def supervise(self, orders: Supervision, context: Context, now_s: float) -> None:
        """Send a change at once, and repeat it as the heartbeat."""
        if (orders, context) != self._sent or now_s - self._sent_s >= HEARTBEAT_S:
            self._sent, self._sent_s = (orders, context), now_s
            self._supervision(orders)
            self._context(context)

    def answer(self, reply: Reply) -> None:
        if earlier := self._calls.get(reply.id):
            self._answers.remove_pending_request(earlier)
        answer = Answer(
            reply.alert, reply.verdict, reply.operator, reply.note, reply.id, reply.priority
        )
        call = self._answers.call_async(AnswerAlert.Request(**to_fields(answer, RCLPY)))
        self._calls[reply.id] = call
        call.add_done_callback(partial(self._on_receipt, reply.id))

    def enable_flight(self, operator: str, *, enable: bool) -> None:
        request = EnableFlight.Request(enable=enable, operator_name=operator)
        self._flight.call_async(request).add_done_callback(self._on_flight_receipt)

    def _on_state(self, state: State) -> None:
        with self._shared.station() as station:
            station.on_state(self._name, state)
        if not self._heard:  # an alert's times mean nothing until the drone's clock is known
            self._heard = True
            self._listen(ALERTS, self._on_alert)
            self._listen(topics.AUTHORITY, self._on_authority)
            self._listen(topics.DOWNLINK, self._on_picture)
            self._listen(topics.LOOKS, partial(self._shared.mapper.on_look, self._name))

    def _on_alert(self, alert: Alert) -> None:
        with self._shared.station() as station:
            station.on_alert(self._name, alert)

    def _on_authority(self, authority: Authority) -> None:
        with self._shared.station() as station:
            station.drone(self._name).authority = authority

    def _on_picture(self, message: Any) -> None:
        with self._shared.station() as station:
            drone = station.drone(self._name)
            drone.picture_jpeg, drone.picture_s = bytes(message.data), station.now_s

    def _on_receipt(self, reply_id: str, call: Any) -> None:
        self._calls.pop(reply_id, None)
        with self._shared.station() as station:
            station.on_receipt(reply_id, from_message(call.result(), Receipt))

    def _on_flight_receipt(self, call: Any) -> None:
        with self._shared.station() as station:
            station.log("", f"{self._name}: {call.result().message}")

    def _listen(self, topic: Topic, callback: Callable[[Any], None]) -> None:
        self._node.subscribe(self._own(topic), callback)

    def _client(self, service: Any, name: str) -> Any:
        client = self._node.create_client(service, f"{self._namespace}/{name}")
        self._node.resources.callback(self._node.destroy_client, client)
        return client

    def _own(self, topic: Topic) -> Topic:
        return replace(topic, name=f"{self._namespace}/{topic.name}")
