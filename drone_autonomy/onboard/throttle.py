"""Thins a stream of frames to a set rate."""

import math


class Throttle:
    """Due once in each period of the stream's own clock, which may jump. A rate of 0 is never."""

    def __init__(self, rate_hz: float) -> None:
        self._rate_hz = rate_hz
        self._period: int | None = None

    def is_due(self, stamp_s: float) -> bool:
        before, self._period = self._period, math.floor(stamp_s * self._rate_hz)
        return self._rate_hz > 0 and self._period != before
