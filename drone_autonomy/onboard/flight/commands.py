"""MAVLink's command protocol: one of each command in flight, sent again until acknowledged."""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from pymavlink.dialects.v20 import common as mavlink

from drone_autonomy.core.settings.mavlink import MavlinkSettings
from drone_autonomy.core.types.geometry import LatLon
from drone_autonomy.onboard.flight.link import COMPONENT_ID, Message

DEGREES_E7 = 1e7
MIN_INTERVAL_S = 0.2
"""Between two commands of one kind, to spare the link."""
WORTH_RETRYING = (mavlink.MAV_RESULT_TEMPORARILY_REJECTED, mavlink.MAV_RESULT_IN_PROGRESS)


@dataclass(frozen=True)
class Command:
    """A MAV_CMD. With a position it goes as COMMAND_INT, where floats would lose a metre."""

    id: int
    params: tuple[float, ...]
    position: tuple[int, int, float] | None = None
    """Latitude and longitude in 1e-7 degrees, and metres above sea level."""

    @staticmethod
    def at(position: LatLon, altitude_m: float) -> tuple[int, int, float]:
        latitude, longitude = (round(degrees * DEGREES_E7) for degrees in position)
        return latitude, longitude, round(altitude_m, 1)


@dataclass
class _Exchange:
    command: Command | None = None
    sent_s: float = -math.inf
    unaccepted: int = 0
    accepted: bool = False
    failure: str = ""


class Commands:
    """The caller offers what it wants on every cycle, so a retry always carries the newest wish."""

    def __init__(self, settings: MavlinkSettings, send: Callable[[Message], None]) -> None:
        self._settings = settings
        self._send = send
        self._exchanges: defaultdict[int, _Exchange] = defaultdict(_Exchange)

    def offer(self, now_s: float, command: Command) -> bool:
        """Send `command` unless it is in force or it is too soon. Return whether it went."""
        exchange = self._exchanges[command.id]
        wait_s = self._settings.ack_timeout_s if exchange.unaccepted else MIN_INTERVAL_S
        in_force = exchange.accepted and exchange.command == command
        if exchange.failure or in_force or now_s - exchange.sent_s < wait_s:
            return False
        if exchange.unaccepted >= self._settings.attempts:
            exchange.failure = f"did not accept {_name('MAV_CMD', command.id)}"
            return False
        self._send(self._encode(command, confirmation=exchange.unaccepted))
        self._exchanges[command.id] = _Exchange(command, now_s, exchange.unaccepted + 1)
        return True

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

    def expire(self, command_id: int) -> None:
        """Note that the last command of this kind is no longer in force."""
        self._exchanges[command_id].accepted = False

    def clear(self) -> None:
        self._exchanges.clear()

    def _encode(self, command: Command, confirmation: int) -> Message:
        target = self._settings.system_id, mavlink.MAV_COMP_ID_AUTOPILOT1
        if command.position:
            return mavlink.MAVLink_command_int_message(
                *target, mavlink.MAV_FRAME_GLOBAL, command.id, 0, 0,
                *command.params, *command.position,
            )  # fmt: skip
        params = command.params + (0.0,) * (7 - len(command.params))
        return mavlink.MAVLink_command_long_message(*target, command.id, confirmation, *params)


def _name(enum: str, value: int) -> str:
    entry = mavlink.enums[enum].get(value)
    return str(entry.name).removeprefix(f"{enum}_") if entry else str(value)
