"""The camera's messages on their way to the network: only the newest waits."""

import threading
import time
from typing import Any, NamedTuple

from drone_autonomy.core.types.frames import Image
from drone_autonomy.io.messages.images import Decoded, ImageDecoder, ImageError, video_codec
from drone_autonomy.io.stamps import TimestampFixer

RAW_PREFERRED_S = 0.5
"""Drivers often publish both forms. Compressed frames count only after this long without raw."""


class Capture(NamedTuple):
    """A decoded frame, with its JPEG file if it came as one."""

    stamp_s: float
    image: Image
    jpeg: bytes | None


class CameraFeed:
    """One thread offers messages and another takes frames. What is overtaken is never decoded."""

    def __init__(self, topic: str) -> None:
        self.received = 0
        self.skipped = 0
        self.unreadable = 0
        self.error = ""
        """Why the last message gave no frame."""
        self._decoder = ImageDecoder(topic)
        self._changed = threading.Condition()
        self._waiting: tuple[Any, float] | None = None
        self._closed = False
        self._heard_s = time.monotonic()
        self._heard_raw_s = -RAW_PREFERRED_S
        self._stamps = TimestampFixer()
        self._has_stamps = False

    @property
    def silent_s(self) -> float:
        return time.monotonic() - self._heard_s

    def offer(self, message: Any, now_s: float) -> None:
        if hasattr(message, "step"):
            self._heard_raw_s = time.monotonic()
        elif time.monotonic() - self._heard_raw_s < RAW_PREFERRED_S:
            return
        self._heard_s = time.monotonic()
        self.received += 1
        if video_codec(message) and (message := self._decode(message)) is None:
            return
        with self._changed:
            self.skipped += self._waiting is not None
            self._waiting = message, now_s
            self._changed.notify()

    def take(self) -> Capture | None:
        """Wait for the next usable frame. None means that the feed was closed."""
        while waiting := self._next():
            message, arrived_s = waiting
            decoded = message if isinstance(message, Decoded) else self._decode(message)
            if decoded:
                self._has_stamps |= decoded.stamp_s != 0
                stamp_s = decoded.stamp_s if self._has_stamps else arrived_s
                return Capture(self._stamps.mend(stamp_s, arrived_s), decoded.image, _jpeg(message))
        return None

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()

    def _next(self) -> tuple[Any, float] | None:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._closed)
            waiting, self._waiting = self._waiting, None
            return None if self._closed else waiting

    def _decode(self, message: Any) -> Decoded | None:
        try:
            decoded = self._decoder.decode(message)
        except ImageError as error:
            self.unreadable += 1
            self.error = str(error)
            return None
        self.error = "the video has had no keyframe" if self._decoder.awaits_keyframe else ""
        return decoded


def _jpeg(message: Any) -> bytes | None:
    is_jpeg = hasattr(message, "format") and bytes(message.data[:2]) == b"\xff\xd8"
    return bytes(message.data) if is_jpeg else None
