"""MAVLink 2 over UDP, TCP or a serial port. A port that fails is opened again."""

import math
import socket
import time
from contextlib import suppress
from typing import Any, Protocol

from pymavlink import mavutil
from pymavlink.dialects.v20 import common as mavlink

from drone_autonomy.core.settings.mavlink import MavlinkSettings

COMPONENT_ID = mavlink.MAV_COMP_ID_ONBOARD_COMPUTER
READ_BYTES = 4096
MAX_READS = 1000
"""Bounds one call of `receive`, whatever floods the port."""
CONNECT_TIMEOUT_S = 0.5

Message = Any
"""One of pymavlink's generated message classes."""


class Send(Protocol):
    """Sends a message unless its deadline has passed, and says whether it went."""

    def __call__(self, message: Message, deadline_s: float = math.inf) -> bool: ...


class Link:
    """Speaks as the onboard computer of the aircraft. Deadlines are on the monotonic clock."""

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
                self._port = self._open()
            for _ in range(MAX_READS):
                if not (data := self._port.recv(READ_BYTES)):
                    break
                messages += self._codec.parse_buffer(data) or ()
            self.fault = ""
        except OSError as error:
            self.fault = f"cannot use {self._settings.url}: {error}"
            self.close()
        return messages

    def send(self, message: Message, deadline_s: float = math.inf) -> bool:
        """Read the clock last of all, since the process may have stalled after it decided."""
        if time.monotonic() > deadline_s:
            return False
        self._codec.send(message)
        return True

    def write(self, packet: bytes) -> None:
        """Take a packet from the codec. One that is lost here is retried like any other."""
        if self._port is not None:
            self._port.write(packet)

    def close(self) -> None:
        if self._port is not None:
            self._port.close()
            self._port = None

    def _open(self) -> Any:
        scheme, _, address = self._settings.url.partition(":")
        if scheme == "tcp":
            return _TcpPort(address)
        return mavutil.mavlink_connection(self._settings.url, self._settings.baud)


class _TcpPort:
    """A TCP client. pymavlink's own sleeps between attempts, and prints when the far end closes."""

    def __init__(self, address: str) -> None:
        host, _, port = address.rpartition(":")
        self._socket = socket.create_connection((host, int(port)), CONNECT_TIMEOUT_S)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._socket.settimeout(0)

    def recv(self, size: int) -> bytes:
        try:
            if data := self._socket.recv(size):
                return data
        except BlockingIOError:
            return b""
        raise ConnectionResetError("the far end closed the connection")

    def write(self, packet: bytes) -> None:
        with suppress(OSError):
            self._socket.send(packet)

    def close(self) -> None:
        self._socket.close()
