"""Turns a noisy signal into a steady yes or no: quick to distrust and slow to trust."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Band:
    """Trips beyond `enter` and clears only at `leave`, so noise between them changes nothing.

    Where `leave` is the higher of the two, it is low values that trip.
    """

    enter: float
    leave: float

    def tripped(self, value: float, *, before: bool) -> bool:
        edge = self.leave if before else self.enter
        clear = value >= edge if self.leave > self.enter else value <= edge
        return not clear  # so that NaN trips


class Latch:
    """A band whose verdict must last before it counts.

    The first value decides at once. Time on the other side of the band then adds up, and drains
    at the same rate, so a fault that flickers on for most of the time still trips the latch.
    """

    def __init__(self, band: Band, trip_after_s: float, clear_after_s: float) -> None:
        self._band, self._trip_after_s, self._clear_after_s = band, trip_after_s, clear_after_s
        self._stamp_s: float | None = None
        self._contrary_s = 0.0
        self.tripped = True

    def update(self, stamp_s: float, value: float) -> bool:
        if self._stamp_s is None:
            self._stamp_s, self.tripped = stamp_s, self._band.tripped(value, before=False)
        step_s, self._stamp_s = max(0.0, stamp_s - self._stamp_s), stamp_s
        if self._band.tripped(value, before=self.tripped) == self.tripped:
            self._contrary_s = 0.0 if self.tripped else max(0.0, self._contrary_s - step_s)
            return self.tripped
        dwell_s = self._clear_after_s if self.tripped else self._trip_after_s
        # One good frame after a gap says nothing of the time that went unseen.
        self._contrary_s += min(step_s, dwell_s / 2) if self.tripped else step_s
        if self._contrary_s >= dwell_s - 1e-6:
            self.tripped, self._contrary_s = not self.tripped, 0.0
        return self.tripped
