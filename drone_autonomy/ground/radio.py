"""The ground station's end of the radio link: it takes the drones' calls, and feeds the station."""

import asyncio
import socket
import ssl
import time
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import count

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.types.decisions import Alert, Answer, Authority, State, Supervision
from drone_autonomy.core.types.frames import Context
from drone_autonomy.core.types.looks import Look
from drone_autonomy.ground.station.shared import SharedStation
from drone_autonomy.io.journal import Journal
from drone_autonomy.io.radio.channel import (
    LINK_ERRORS,
    Ack,
    Channel,
    FlightSwitch,
    Hello,
    Result,
    VideoFrame,
    Warnings,
    in_background,
)
from drone_autonomy.io.radio.keys import tls_context

SEND_PERIOD_S = 0.1
HEARTBEAT_S = 0.5
SILENCE_S = 15.0
CONTEXT_SOURCE = "console"
UNNAMED = "the drone"
"""The name of a drone that has no namespace."""
FLIGHT_SWITCH = "flight"


@dataclass(frozen=True)
class CallSign:
    """The name under which the station knows the aircraft whose identity is `id`."""

    id: str
    name: str


@contextmanager
def listening(shared: SharedStation) -> Iterator[None]:
    """Take calls from a thread. Each aircraft's name is kept with the search."""
    radio = shared.settings.radio
    context = tls_context(radio, station=True)
    try:
        family, *_, address = socket.getaddrinfo(radio.station, radio.port)[0]
        listener = socket.create_server(address, family=family)
    except OSError as error:
        raise InputError(
            f"cannot listen for drones on {radio.station}:{radio.port} ({error.strerror}): "
            "radio.station must be this computer's address, and radio.port free"
        ) from error
    with (
        listener,
        closing(Journal(shared.folder / "call_signs.sqlite")) as journal,
        in_background(_RadioServer(shared, journal).run(listener, context)),
    ):
        yield


@dataclass
class _Call:
    channel: Channel
    received: int = 0
    orders: tuple[Supervision, Context] | None = None
    ordered_s: float = 0.0


class _RadioServer:
    """Every drone's connection."""

    def __init__(self, shared: SharedStation, journal: Journal) -> None:
        self._shared, self._journal = shared, journal
        self._names = {sign.id: sign.name for sign in journal.read(CallSign)}
        self._calls: dict[str, _Call] = {}
        self._hello = Hello("station", uuid.uuid4().hex)

    async def run(self, listener: socket.socket, context: ssl.SSLContext) -> None:
        server = await asyncio.start_server(
            self._on_call, sock=listener, ssl=context, ssl_handshake_timeout=SILENCE_S
        )
        with closing(server):
            while True:
                self._send()
                await asyncio.sleep(SEND_PERIOD_S)

    async def _on_call(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        call, name = _Call(Channel(reader, writer, SILENCE_S)), ""
        with suppress(asyncio.CancelledError, *LINK_ERRORS), closing(call.channel):
            call.channel.send(self._hello)
            name = self._name(await call.channel.receive_hello())
            if earlier := self._calls.get(name):
                earlier.channel.close()
            self._calls[name] = call
            while True:
                self._file(name, await call.channel.receive())
                call.received += 1
                call.channel.send(Ack(call.received))
        if self._calls.get(name) is call:
            del self._calls[name]

    def _name(self, hello: Hello) -> str:
        """Give an aircraft the name that it asks for or, if another has that, one of its own."""
        if hello.identity not in self._names:
            asked = hello.name or UNNAMED
            names = (asked if number == 1 else f"{asked} ({number})" for number in count(1))
            sign = CallSign(hello.identity, next(n for n in names if n not in self._names.values()))
            self._journal.write(sign)
            self._names[sign.id] = sign.name
        return self._names[hello.identity]

    def _file(self, name: str, value: object) -> None:
        with self._shared.station() as station:
            match value:
                case State():
                    station.on_state(name, value)
                case Alert():
                    station.on_alert(name, value)
                case Look():
                    self._shared.mapper.on_look(name, value)
                case Result() if value.id == FLIGHT_SWITCH:
                    station.on_flight_receipt(name, value.receipt)
                case Result():
                    station.on_receipt(value.id, value.receipt)
                case Authority():
                    station.drone(name).authority = value
                case Warnings():
                    station.drone(name).warnings = value.texts
                case VideoFrame():
                    drone = station.drone(name)
                    drone.picture_jpeg, drone.picture_s = value.jpeg, station.now_s

    def _send(self) -> None:
        with self._shared.station() as station:
            replies, orders = station.due_replies(), station.supervision()
            context = Context(CONTEXT_SOURCE, station.conditions)
            switches = station.take_flight_requests()
        now_s = time.monotonic()
        for name, call in self._calls.items():
            # Orders go first, so that a drone hears that it yields before it hears a confirmation.
            latest = (orders[name], context) if name in orders else None
            if latest != call.orders or now_s - call.ordered_s >= HEARTBEAT_S:
                call.orders, call.ordered_s = latest, now_s
                call.channel.send(Ack(call.received), *latest or ())
            for r in (reply for reply in replies if reply.drone == name):
                answer = Answer(r.alert, r.verdict, r.operator, r.note, r.id, r.priority)
                call.channel.send(replace(answer, seen_revision=r.revision))
            if name in switches:
                call.channel.send(FlightSwitch(FLIGHT_SWITCH, *switches[name]))
