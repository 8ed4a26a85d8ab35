"""Three frames at once: one is decoded and one is finished while a third is in the network."""

import math
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from drone_autonomy.core.pipeline import Detected, Perception
from drone_autonomy.onboard.camera import CameraFeed, Capture

FRAME_S = 1.0
"""A frame that takes longer stops the node from feeding its watchdog."""
ENGINE_BUILD_S = 900
"""TensorRT builds an engine for each new size of frame, which must not be taken for a hang."""
DECODING_MARGIN = 1.5
PACED_BY = 4
"""Each stage is expected to be as quick as in the quickest of this many frames."""


class FrameLoop:
    """Keeps one camera's network busy until its feed is closed. Frames finish in order."""

    def __init__(
        self,
        feed: CameraFeed,
        perception: Perception,
        finish: Callable[[Capture, Detected], object],
    ) -> None:
        self.finished = 0
        self.frame_ms = 0.0
        """From the start of the last frame's network to its results."""
        self.due_s = math.inf
        """When the frame in hand should have left the network."""
        self._feed = feed
        self._perception = perception
        self._finish = finish
        self._network_s, self._finishing_s = deque([0.0], PACED_BY), deque([0.0], PACED_BY)

    def run(self) -> None:
        with (
            ThreadPoolExecutor(1, "decode") as decoder,
            ThreadPoolExecutor(1, "finish") as finisher,
        ):
            try:
                self._overlap(decoder, finisher)
            finally:
                self._feed.close()

    def _overlap(self, decoder: ThreadPoolExecutor, finisher: ThreadPoolExecutor) -> None:
        shape = None
        coming = decoder.submit(self._feed.take)
        finishing: Future[None] | None = None
        while capture := coming.result():
            may_build = capture.image.shape != shape and self._perception.provider == "tensorrt"
            shape, started_s = capture.image.shape, time.monotonic()
            self.due_s = started_s + (ENGINE_BUILD_S if may_build else FRAME_S)
            coming = decoder.submit(self._take_in_time)
            detected = self._perception.detect(capture.image)
            self._network_s.append(time.monotonic() - started_s)
            if finishing:
                finishing.result()
            finishing = finisher.submit(self._finish_frame, capture, detected, started_s)
            self.due_s = math.inf

    def _take_in_time(self) -> Capture | None:
        """Choose the next frame at the last moment, so that it is the newest and waits nowhere."""
        period_s = max(min(self._network_s.copy()), min(self._finishing_s.copy()))
        time.sleep(max(period_s - DECODING_MARGIN * self._feed.decoding_s, 0.0))
        return self._feed.take()

    def _finish_frame(self, capture: Capture, detected: Detected, started_s: float) -> None:
        from_s = time.monotonic()
        self._finish(capture, detected)
        self._finishing_s.append(time.monotonic() - from_s)
        self.finished += 1
        self.frame_ms = 1000 * (time.monotonic() - started_s)
