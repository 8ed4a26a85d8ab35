"""A clock from stamps that may be zero, repeated or out of order."""

from drone_autonomy.core.types.clock import jumped_back

DATE_S = 1e6
"""A clock past this tells the date, so a zero is a stamp left out. A simulator's starts at zero."""


class TimestampFixer:
    """Keeps each stamp that moves on, and times the other frames by their arrival.

    It may be given a stamp and its arrival from further on, to tell the time before the first.
    """

    def __init__(self, stamp_s: float = 0.0, arrived_s: float = 0.0) -> None:
        self.mended = 0
        self.arrived_s = arrived_s
        self._now_s = stamp_s
        self._last_stamp_s: float | None = None

    def mend(self, stamp_s: float, arrived_s: float) -> float:
        now_s = stamp_s
        is_late = stamp_s <= self._now_s and not jumped_back(stamp_s, self._now_s)
        if stamp_s == self._last_stamp_s or (not stamp_s and self._now_s > DATE_S):
            now_s = self.clock_at(arrived_s)
        elif self._last_stamp_s is not None and is_late:
            # Half a step, so that the next stamp can be kept.
            now_s = (self._now_s + self.clock_at(arrived_s)) / 2
        self.mended += now_s != stamp_s
        self._last_stamp_s, self.arrived_s, self._now_s = stamp_s, arrived_s, now_s
        return now_s

    def clock_at(self, arrived_s: float) -> float:
        """Give the camera's time at which a message arrived."""
        return self._now_s + (arrived_s - self.arrived_s)
