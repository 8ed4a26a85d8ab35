"""MAVLink's command protocol: one of each command in flight, sent again until acknowledged."""

import math
from collections import defaultdict
from dataclasses import dataclass

from pymavlink.dialects.v20 import common as mavlink

from drone_autonomy.core.settings.mavlink import MavlinkSettings
from drone_autonomy.core.types.geometry import LatLon
from drone_autonomy.onboard.flight.link import COMPONENT_ID, Message, Send

DEGREES_E7 = 1e7
MIN_INTERVAL_S = 0.2
"""Between two commands of one kind, to spare the link."""
WORTH_RETRYING = (mavlink.MAV_RESULT_TEMPORARILY_REJECTED, mavlink.MAV_RESULT_IN_PROGRESS)


def to_e7(position: LatLon) -> tuple[int, int]:
    latitude, longitude = (round(degrees * DEGREES_E7) for degrees in position)
    return latitude, longitude


def from_e7(latitude: int, longitude: int) -> LatLon:
    return LatLon(latitude / DEGREES_E7, longitude / DEGREES_E7)


@dataclass(frozen=True)
class Command:
    """A MAV_CMD. With a position it goes as COMMAND_INT, where floats would lose a metre."""

    id: int
    params: tuple[float, ...] = ()
    position: LatLon | None = None
    altitude_m: float = 0.0
    frame: int = mavlink.MAV_FRAME_GLOBAL

    def encode(self, system_id: int, confirmation: int = 0) -> Message:
        target = system_id, mavlink.MAV_COMP_ID_AUTOPILOT1
        params = self.params + (0.0,) * (7 - len(self.params))
        if self.position:
            return mavlink.MAVLink_command_int_message(
                *target, self.frame, self.id, 0, 0,
                *params[:4], *to_e7(self.position), self.altitude_m,
            )  # fmt: skip
        return mavlink.MAVLink_command_long_message(*target, self.id, confirmation, *params)


def request_message(message_id: int) -> Command:
    return Command(mavlink.MAV_CMD_REQUEST_MESSAGE, (message_id,))


@dataclass
class _CommandExchange:
    command: Command | None = None
    sent_s: float = -math.inf
    unaccepted: int = 0
    accepted: bool = False
    failure: str = ""


class Commands:
    """The caller offers what it wants on every cycle, so a retry always carries the newest wish."""

    def __init__(self, settings: MavlinkSettings, send: Send) -> None:
        self._settings = settings
        self._send = send
        self._exchanges: defaultdict[int, _CommandExchange] = defaultdict(_CommandExchange)

    def is_due(self, now_s: float, command: Command) -> bool:
        """Say whether `offer` would send: `command` is not in force, given up or sent just now."""
        exchange = self._exchanges[command.id]
        wait_s = self._settings.ack_timeout_s if exchange.unaccepted else MIN_INTERVAL_S
        in_force = exchange.accepted and exchange.command == command
        if exchange.failure or in_force or now_s - exchange.sent_s < wait_s:
            return False
        if exchange.unaccepted >= self._settings.attempts:
            exchange.failure = f"did not accept {_name('MAV_CMD', command.id)}"
        return not exchange.failure

    def offer(self, now_s: float, command: Command, deadline_s: float = math.inf) -> bool:
        """Send `command` if it is due, and return whether it went."""
        unaccepted = self._exchanges[command.id].unaccepted
        message = command.encode(self._settings.system_id, confirmation=unaccepted)
        if not (self.is_due(now_s, command) and self._send(message, deadline_s)):
            return False
        self._exchanges[command.id] = _CommandExchange(command, now_s, unaccepted + 1)
        return True

    def send_once(self, command: Command, deadline_s: float = math.inf) -> None:
        """Send a command whose acknowledgement does not matter."""
        self._send(command.encode(self._settings.system_id), deadline_s)

    def acknowledge(self, ack: Message) -> None:
        ours = ack.target_system in (0, self._settings.system_id)
        exchange = self._exchanges[ack.command]
        if not (ours and ack.target_component in (0, COMPONENT_ID) and exchange.unaccepted):
            return
        if ack.result == mavlink.MAV_RESULT_ACCEPTED:
            exchange.accepted, exchange.unaccepted = True, 0
        elif ack.result not in WORTH_RETRYING:
            result = _name("MAV_RESULT", ack.result)
            exchange.failure = f"answered {result} to {_name('MAV_CMD', ack.command)}"

    def accepted(self, command_id: int) -> bool:
        """Say whether the last command of this kind was accepted."""
        return self._exchanges[command_id].accepted

    def failure(self, command_id: int) -> str:
        """Say what the autopilot did with a kind of command that has been given up."""
        return self._exchanges[command_id].failure

    def clear(self) -> None:
        self._exchanges.clear()


def _name(enum: str, value: int) -> str:
    entry = mavlink.enums[enum].get(value)
    return str(entry.name).removeprefix(f"{enum}_") if entry else str(value)
