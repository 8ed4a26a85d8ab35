"""The link to the autopilot: telemetry out, flight commands in."""

import time
from dataclasses import replace
from typing import Any

from drone_autonomy_msgs.srv import EnableFlight

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.types.decisions import Authority, FlightCommand
from drone_autonomy.io.messages import topics
from drone_autonomy.io.ros.main import run_node
from drone_autonomy.io.ros.node import AutonomyNode, Health
from drone_autonomy.onboard.flight.authority import AuthorityManager
from drone_autonomy.onboard.flight.link import Link
from drone_autonomy.onboard.flight.vehicle_state import Fix
from drone_autonomy.onboard.mavlink_telemetry import TelemetryPublishers

POLL_PERIOD_S = 0.02


class MavlinkNode(AutonomyNode):
    """Time-outs run on the monotonic clock, since an onboard computer's date can jump in flight."""

    def __init__(self) -> None:
        super().__init__("mavlink")

    def set_up(self) -> None:
        if not self.settings.mavlink.url:
            raise InputError("mavlink.url is empty: set it to the autopilot's port")
        self._link = Link(self.settings.mavlink)
        self.resources.callback(self._link.close)
        self._authority_manager = AuthorityManager(self.settings, self._link.send)
        self._telemetry = TelemetryPublishers(self)
        self._heights = self.advertise(topics.HEIGHTS)
        self._authority = self.advertise(topics.AUTHORITY)
        self._announced: Authority | None = None
        self.subscribe(topics.FLIGHT_COMMAND, self._hear)
        self.serve(EnableFlight, topics.ENABLE_FLIGHT, self._enable)
        self.every(POLL_PERIOD_S, self._poll)

    def on_deactivate(self, state: Any) -> Any:
        self._authority_manager.disable()
        self._announce()
        return super().on_deactivate(state)

    def health(self) -> Health:
        manager, now_s = self._authority_manager, time.monotonic()
        return Health(
            error=self._link.fault or manager.link_fault(now_s),
            warning=manager.warning(now_s),
            values={
                "mode": manager.mode,
                "height_above": manager.vehicle.ground_source,
                "if_node_dies": "returns" if manager.returns_if_node_dies else "hovers",
            },
        )

    def _hear(self, command: FlightCommand) -> None:
        self._authority_manager.on_command(time.monotonic(), command)

    def _enable(self, request: Any, response: Any) -> Any:
        authority_manager = self._authority_manager
        receipt = (
            authority_manager.enable(time.monotonic())
            if request.enable
            else authority_manager.disable()
        )
        self.get_logger().info(f"{request.operator_name or 'operator'}: {receipt.message}")
        response.accepted, response.message = receipt.accepted, receipt.message
        return response

    def _poll(self) -> None:
        messages = self._link.receive()
        now_s = time.monotonic()
        clock_offset_s = self.now_s() - now_s
        for sample in self._authority_manager.step(now_s, messages):
            self._telemetry.publish(sample, clock_offset_s)
            if isinstance(sample, Fix) and (report := sample.heights):
                self._heights(replace(report, stamp_s=max(report.stamp_s + clock_offset_s, 0.0)))
        self._announce()

    def _announce(self) -> None:
        if self._authority_manager.authority != self._announced:
            self._announced = self._authority_manager.authority
            self._authority(self._announced)


def main() -> None:
    run_node(MavlinkNode)


if __name__ == "__main__":
    main()
