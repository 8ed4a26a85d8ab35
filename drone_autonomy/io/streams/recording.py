"""A live stream as a recording that never ends."""

import time
from collections.abc import Generator
from contextlib import ExitStack, closing

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.types.decisions import Tick
from drone_autonomy.core.types.frames import Frame
from drone_autonomy.io.messages.records import DecisionInput
from drone_autonomy.io.recording import Item, Recording, Shot
from drone_autonomy.io.streams.address import Stream
from drone_autonomy.io.streams.reader import StreamReader

FIRST_CONNECTION_S = 15.0
"""A stream that has not opened by then is taken to be mistyped."""
TICK_S = 0.2


def read_stream(stream: Stream, files: ExitStack) -> Recording:
    """Give the newest frame each time, or the reason that there is none. `files` ends it."""
    reader = files.enter_context(closing(StreamReader(stream)))
    warnings: list[str] = []

    def items() -> Generator[Item, None, None]:
        given_up_s, now_s = time.monotonic() + FIRST_CONNECTION_S, 0.0
        while True:
            picture = reader.take(TICK_S)
            warnings[:] = _losses(reader)
            if picture:
                # A frame that was held up may be older than the last tick.
                now_s = max(picture.stamp_s, now_s + 1e-3)
                yield Shot(Frame(now_s, picture.image, fault=picture.fault))
            elif now_s:
                now_s = time.time()
                yield DecisionInput.of(now_s, Tick(camera_fault=reader.silence))
            elif not reader.connected and time.monotonic() > given_up_s:
                raise InputError(reader.silence)

    return Recording("stream", items(), None, warnings)


def _losses(reader: StreamReader) -> list[str]:
    counts = {
        "times that the stream was lost and found again": reader.connections - 1,
        "damaged frames": reader.damaged,
        "frames passed over to keep up with the stream": reader.frames.replaced,
    }
    return [f"{what}: {count}" for what, count in counts.items() if count > 0]
