"""Values over one TLS connection. Each is its length, then its class name and its JSON, deflated.

Fields and classes that an end does not know are passed over, so neighbouring releases can talk.
"""

import asyncio
import logging
import socket
import struct
import threading
import zlib
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from drone_autonomy.core.types.decisions import (
    Alert,
    Answer,
    Authority,
    Receipt,
    State,
    Supervision,
)
from drone_autonomy.core.types.frames import Context
from drone_autonomy.core.types.looks import Look
from drone_autonomy.io.json_values import from_json, to_json

LINK_ERRORS = (OSError, EOFError, asyncio.TimeoutError)
LARGEST_BYTES = 16 << 20
_LENGTH = struct.Struct("!I")
_TCP_THIN_LINEAR_TIMEOUTS = 16

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Hello:
    """Each end's first message."""

    name: str
    identity: str
    """Tells apart two aircraft of one name, or two runs of the station."""


@dataclass(frozen=True)
class Ack:
    """The station has dealt with so many messages of this connection. It is its heartbeat too."""

    count: int


@dataclass(frozen=True)
class FlightSwitch:
    """The operator lets a drone command its autopilot, or stops it."""

    id: str
    enable: bool
    operator: str


@dataclass(frozen=True)
class Result:
    """What became of the answer or the flight switch that `id` names."""

    id: str
    receipt: Receipt


@dataclass(frozen=True)
class VideoFrame:
    """A small picture of what the drone sees."""

    jpeg: bytes


@dataclass(frozen=True)
class Warnings:
    """What the aircraft's nodes say is wrong."""

    texts: tuple[str, ...]


_DOWN = (State, Alert, Authority, Look, Result, VideoFrame, Warnings)
_UP = (Ack, Supervision, Context, Answer, FlightSwitch)
_KINDS = {kind.__name__.encode(): kind for kind in (Hello, *_DOWN, *_UP)}


class Channel:
    """One end of a connection. It raises one of `LINK_ERRORS` after `silence_s` with no byte."""

    def __init__(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, silence_s: float
    ) -> None:
        self._reader, self._writer, self._silence_s = reader, writer, silence_s
        # A radio loses packets without being congested, so a resend should not wait ever longer.
        with suppress(OSError):
            writer.get_extra_info("socket").setsockopt(
                socket.IPPROTO_TCP, _TCP_THIN_LINEAR_TIMEOUTS, 1
            )

    def send(self, *values: object) -> None:
        bodies = [zlib.compress(f"{type(v).__name__} {to_json(v)}".encode(), 1) for v in values]
        if not self._writer.is_closing():
            self._writer.write(b"".join(_LENGTH.pack(len(body)) + body for body in bodies))

    async def receive(self) -> Any:
        """Return the next value, or None for one that this release cannot read."""
        (length,) = _LENGTH.unpack(await self._read(_LENGTH.size))
        if length > LARGEST_BYTES:
            raise ConnectionError(f"a message of {length} bytes is over the limit")
        body = await self._read(length)
        try:
            name, _, text = zlib.decompressobj().decompress(body, LARGEST_BYTES).partition(b" ")
            return from_json(text, _KINDS[name])
        except (zlib.error, KeyError, ValueError) as error:
            _log.warning("a message from the other end cannot be read: %.200r", error)
            return None

    async def receive_hello(self) -> Hello:
        hello = await self.receive()
        if not isinstance(hello, Hello):
            raise ConnectionError("the other end did not say who it is")
        return hello

    def close(self) -> None:
        """Drop the connection with all that is unsent, so that nothing old arrives later."""
        with suppress(OSError, AttributeError):  # it may have no socket left
            self._writer.get_extra_info("socket").setsockopt(
                socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0)
            )
        self._writer.transport.abort()

    async def _read(self, count: int) -> bytes:
        data = bytearray()
        while len(data) < count:
            more = await asyncio.wait_for(self._reader.read(count - len(data)), self._silence_s)
            if not more:
                raise EOFError("the other end hung up")
            data += more
        return bytes(data)


@contextmanager
def in_background(work: Coroutine[Any, Any, None]) -> Iterator["asyncio.Task[None]"]:
    """Run a coroutine on a thread of its own. Leaving cancels it, or raises what ended it."""
    loop = asyncio.new_event_loop()
    task = loop.create_task(work)
    thread = threading.Thread(target=loop.run_forever, name="radio", daemon=True)
    thread.start()

    async def cancel() -> None:
        while tasks := asyncio.all_tasks() - {asyncio.current_task()}:
            for each in tasks:
                each.cancel()
            await asyncio.wait(tasks, timeout=0.1)  # `wait_for` can swallow a cancellation

    try:
        yield task
    finally:
        asyncio.run_coroutine_threadsafe(cancel(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
    if not task.cancelled():
        task.result()
