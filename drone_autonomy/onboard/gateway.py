"""The aircraft's one door to the radio. It calls the ground station, and listens on no port."""

import asyncio
import hashlib
import secrets
import ssl
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.settings.radio import RadioSettings
from drone_autonomy.core.types.decisions import Authority, Receipt
from drone_autonomy.io.radio.channel import (
    LINK_ERRORS,
    Ack,
    Channel,
    FlightSwitch,
    Hello,
    Result,
    Warnings,
)
from drone_autonomy.io.radio.keys import tls_context
from drone_autonomy.onboard.downlink import Downlink

SILENCE_S = 5.0
"""After this long without the station's heartbeat, a new connection is quicker than waiting."""
CONNECT_S, REDIAL_S = 4.0, 0.3
"""Calls are short and frequent, so the link is back within two seconds of the radio."""
FRESH_S = 3.0
"""Flight is enabled only by a station that had heard the drone within this long. TLS cannot tell
that a message was held up, and a late switch would surprise the pilot."""
LATE = Receipt(accepted=False, message="The request to enable flight came too late. Ask again.")


class Gateway:
    """Sends what it is offered, and gives `on_order` each order and answer from the station.

    All its methods run on one event loop.
    """

    def __init__(
        self, settings: RadioSettings, hello: Hello, on_order: Callable[[object], None]
    ) -> None:
        self.fault = "calling the ground station"
        """Why there is no link, or nothing."""
        self.downlink = Downlink()
        self._settings, self._hello, self._on_order = settings, hello, on_order
        self._channel: Channel | None = None
        self._lasting: dict[type, object] = {}
        self._sent_s: deque[tuple[int, float]] = deque()
        self._heard_as_of_s = 0.0

    def offer(self, value: object) -> None:
        if isinstance(value, Authority | Warnings):
            self._lasting[type(value)] = value
        self.downlink.offer(value)
        self._flush()

    async def run(self) -> None:
        """Keep the link up for ever."""
        address = f"{self._settings.station}:{self._settings.port}"
        while True:
            try:
                await self._converse(await self._call())
            except InputError as error:
                self.fault = str(error)
            except ssl.SSLCertVerificationError:
                self.fault = f"the ground station at {address} has another key"
            except LINK_ERRORS:
                self.fault = f"no link to the ground station at {address}"
            await asyncio.sleep(REDIAL_S)

    async def _call(self) -> Channel:
        context = tls_context(self._settings, station=False)
        call = asyncio.open_connection(self._settings.station, self._settings.port, ssl=context)
        return Channel(*await asyncio.wait_for(call, CONNECT_S), SILENCE_S)

    async def _converse(self, channel: Channel) -> None:
        try:
            channel.send(self._hello)
            self.downlink.connected((await channel.receive_hello()).identity)
            self._channel, self.fault = channel, ""
            self._sent_s.clear()
            for value in list(self._lasting.values()):
                self.offer(value)
            while True:
                self._on_message(await channel.receive())
        finally:
            self._channel = None
            channel.close()

    def _on_message(self, value: object) -> None:
        if isinstance(value, Ack):
            self.downlink.acknowledged(value.count)
            while self._sent_s and self._sent_s[0][0] <= value.count:
                self._heard_as_of_s = self._sent_s.popleft()[1]
            self._flush()
        elif isinstance(value, FlightSwitch) and value.enable and self._is_late():
            self.offer(Result(value.id, LATE))
        elif value is not None:
            self._on_order(value)

    def _is_late(self) -> bool:
        return time.monotonic() - self._heard_as_of_s > FRESH_S

    def _flush(self) -> None:
        if self._channel and (due := self.downlink.due()):
            self._sent_s.append((self.downlink.sent, time.monotonic()))
            self._channel.send(*due)


def aircraft_identity(folder: Path) -> str:
    """Name this aircraft for life: by a stored token and, as disks get cloned, by its hardware."""
    token = folder / "aircraft_id"
    marks = [str(folder)]
    with suppress(OSError):
        marks += sorted(card.with_name("address").read_text() for card in _network_cards())[:1]
        if not token.exists():
            folder.mkdir(parents=True, exist_ok=True)
            token.write_text(secrets.token_hex(8))
        marks.append(token.read_text())
    return hashlib.sha256(" ".join(marks).encode()).hexdigest()[:16]


def _network_cards() -> list[Path]:
    """Give the cards whose address is burnt in, and that cannot be unplugged."""
    kinds = Path("/sys/class/net").glob("*/addr_assign_type")
    built_in = [kind for kind in kinds if kind.with_name("device").exists()]
    return [k for k in built_in if k.read_text() == "0\n" and "usb" not in str(k.resolve())]
