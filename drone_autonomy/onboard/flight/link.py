"""MAVLink 2 over UDP or a serial port. A port that fails is opened again."""

from typing import Any

from pymavlink import mavutil
from pymavlink.dialects.v20 import common as mavlink

from drone_autonomy.core.settings.mavlink import MavlinkSettings

COMPONENT_ID = mavlink.MAV_COMP_ID_ONBOARD_COMPUTER
READ_BYTES = 4096
MAX_READS = 1000
"""Bounds one call of `receive`, whatever floods the port."""

Message = Any
"""One of pymavlink's generated message classes."""


class Link:
    """Speaks as the onboard computer of the aircraft."""

    def __init__(self, settings: MavlinkSettings) -> None:
        self._settings = settings
        self._codec = mavlink.MAVLink(self, settings.system_id, COMPONENT_ID)
        self._codec.robust_parsing = True
        self._port: Any = None
        self.fault = ""
        """Why the port cannot be used, or empty."""

    def receive(self) -> list[Message]:
        """Return what has arrived, without waiting."""
        messages: list[Message] = []
        try:
            if self._port is None:
                self._port = mavutil.mavlink_connection(self._settings.url, self._settings.baud)
            for _ in range(MAX_READS):
                if not (data := self._port.recv(READ_BYTES)):
                    break
                messages += self._codec.parse_buffer(data) or ()
            self.fault = ""
        except OSError as error:
            self.fault = f"cannot use {self._settings.url}: {error}"
            self.close()
        return messages

    def send(self, message: Message) -> None:
        self._codec.send(message)

    def write(self, packet: bytes) -> None:
        """Take a packet from the codec. One that is lost here is retried like any other."""
        if self._port is not None:
            self._port.write(packet)

    def close(self) -> None:
        if self._port is not None:
            self._port.close()
            self._port = None
