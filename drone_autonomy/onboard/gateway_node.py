"""The drone's topics to the ground station, and its orders and answers back."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from drone_autonomy_msgs.srv import AnswerAlert, EnableFlight

from drone_autonomy.core.types.decisions import Answer, Receipt, Supervision
from drone_autonomy.core.types.frames import Context
from drone_autonomy.io.messages import topics
from drone_autonomy.io.messages.convert import from_message, to_fields
from drone_autonomy.io.messages.topics import QoS
from drone_autonomy.io.radio.channel import (
    FlightSwitch,
    Hello,
    Result,
    VideoFrame,
    Warnings,
    in_background,
)
from drone_autonomy.io.radio.keys import is_local, tls_context
from drone_autonomy.io.ros.dialect import RCLPY
from drone_autonomy.io.ros.main import run_node
from drone_autonomy.io.ros.node import AutonomyNode, Health
from drone_autonomy.onboard.gateway import Gateway, aircraft_identity

STATE = replace(topics.STATE, qos=topics.NEWEST)
"""A state that was resent or latched is old, and would misdate the drone's alerts."""
ALERTS = replace(topics.ALERTS, qos=QoS(depth=1000, latched=True))
"""Deep, because DDS acknowledges an alert when it arrives, not when it has been read."""
NO_AUTOPILOT = Receipt(accepted=False, message="This drone has no autopilot link running.")


class GatewayNode(AutonomyNode):
    """The only node that speaks to another computer. Only a holder of the team's key can answer."""

    def __init__(self) -> None:
        super().__init__("gateway")

    def set_up(self) -> None:
        radio, name = self.settings.radio, self.get_namespace().strip("/")
        if not is_local(radio):
            tls_context(radio, station=False)  # refuse now, and not once it is in the air
        identity = aircraft_identity(Path(self.settings.recorder.folder).expanduser() / name)
        self._supervision = self.advertise(topics.SUPERVISION)
        self._conditions = self.advertise(topics.CONTEXT)
        self._answers = self._client(AnswerAlert, topics.ANSWER_ALERT)
        self._flight = self._client(EnableFlight, topics.ENABLE_FLIGHT)
        self._warnings: dict[str, str] = {}
        self._gateway = Gateway(radio, Hello(name, identity), self._on_order)
        self._link = self.resources.enter_context(in_background(self._gateway.run()))
        for topic in (STATE, ALERTS, topics.AUTHORITY, topics.LOOKS):
            self.subscribe(topic, self._offer)
        self.subscribe(topics.DOWNLINK, lambda frame: self._offer(VideoFrame(bytes(frame.data))))
        self.subscribe(topics.DIAGNOSTICS, self._on_diagnostics)

    def health(self) -> Health:
        return Health(warning=self._gateway.fault)

    def making_progress(self) -> bool:
        return not (self.configured and self._link.done())

    def _offer(self, value: object) -> None:
        self._link.get_loop().call_soon_threadsafe(self._gateway.offer, value)

    def _on_diagnostics(self, array: Any) -> None:
        before = dict(self._warnings)
        for status in array.status:
            is_ours = status.hardware_id == self.get_namespace()
            if is_ours and status.name != self.get_fully_qualified_name():
                self._warnings[status.name] = "" if status.level == status.OK else status.message
        if self._warnings != before:
            self._offer(Warnings(tuple(filter(None, self._warnings.values()))))

    def _on_order(self, order: object) -> None:
        """Pass on what the station sent. It repeats an answer that no node was there to take."""
        if not self.active:
            return
        if isinstance(order, Supervision):
            self._supervision(order)
        elif isinstance(order, Context):
            self._conditions(order)
        elif isinstance(order, Answer) and self._answers.service_is_ready():
            self._call(self._answers, AnswerAlert.Request(**to_fields(order, RCLPY)), order.id)
        elif isinstance(order, FlightSwitch) and self._flight.service_is_ready():
            request = EnableFlight.Request(enable=order.enable, operator_name=order.operator)
            self._call(self._flight, request, order.id)
        elif isinstance(order, FlightSwitch):
            self._offer(Result(order.id, NO_AUTOPILOT))

    def _call(self, client: Any, request: Any, id_: str) -> None:
        client.call_async(request).add_done_callback(partial(self._on_reply, id_))

    def _on_reply(self, id_: str, call: Any) -> None:
        self._offer(Result(id_, from_message(call.result(), Receipt)))

    def _client(self, service: Any, name: str) -> Any:
        client = self.create_client(service, name)
        self.resources.callback(self.destroy_client, client)
        return client


def main() -> None:
    run_node(GatewayNode)


if __name__ == "__main__":
    main()
