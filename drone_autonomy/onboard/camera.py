"""The camera's messages on their way to the network: only the newest waits."""

import time
from typing import Any, NamedTuple

from drone_autonomy.core.types.frames import Image
from drone_autonomy.io.messages.images import Decoded, ImageDecoder, ImageError, video_codec
from drone_autonomy.io.newest import Newest
from drone_autonomy.io.stamps import TimestampFixer

RAW_PREFERRED_S = 0.5
"""Drivers often publish both forms. Compressed frames count only after this long without raw."""


class Capture(NamedTuple):
    """A decoded frame, with its JPEG file if it came as one."""

    stamp_s: float
    image: Image
    jpeg: bytes | None
    fault: str = ""


class CameraFeed:
    """One thread offers messages and another takes frames. What is overtaken is never decoded."""

    def __init__(self, topic: str) -> None:
        self.received = 0
        self.unreadable = 0
        self.error = ""
        """Why the last message gave no frame."""
        self.decoding_s = 0.0
        """How long the last frame that was taken took to decode."""
        self._decoder = ImageDecoder(topic)
        self._waiting: Newest[tuple[Any, float]] = Newest()
        self._heard_s = time.monotonic()
        self._heard_raw_s = -RAW_PREFERRED_S
        self._stamps = TimestampFixer()
        self._has_stamps = False

    @property
    def skipped(self) -> int:
        return self._waiting.replaced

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
        # A video's decoder needs every message, so those cannot wait to be overtaken.
        for each in self._decode(message) if video_codec(message) else [message]:
            self._waiting.put((each, now_s))

    def take(self) -> Capture | None:
        """Wait for the next usable frame. None means that the feed was closed."""
        while waiting := self._waiting.take():
            (message, arrived_s), started_s = waiting, time.monotonic()
            for decoded in [message] if isinstance(message, Decoded) else self._decode(message):
                self._has_stamps |= decoded.stamp_s != 0
                stamp_s = self._stamps.mend(
                    decoded.stamp_s if self._has_stamps else arrived_s, arrived_s
                )
                self.decoding_s = time.monotonic() - started_s
                return Capture(stamp_s, decoded.image, _jpeg(message), decoded.fault)
        return None

    def close(self) -> None:
        self._waiting.close()

    def _decode(self, message: Any) -> list[Decoded]:
        try:
            decoded = self._decoder.decode(message)
        except ImageError as error:
            self.unreadable += 1
            self.error = str(error)
            return []
        self.error = "the video has had no keyframe" if self._decoder.awaits_keyframe else ""
        return decoded


def _jpeg(message: Any) -> bytes | None:
    is_jpeg = hasattr(message, "format") and bytes(message.data[:2]) == b"\xff\xd8"
    return bytes(message.data) if is_jpeg else None
