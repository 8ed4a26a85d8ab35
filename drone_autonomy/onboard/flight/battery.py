"""Whether the battery can afford a detour, and the flight home after it."""

from collections import deque

HISTORY_S = 60.0
ASSUMED_DRAIN_PER_S = 100 / 1200
"""In percent: empty in twenty minutes. It stands until the drain has been measured."""
MAX_DRAIN_PER_S = 100 / 360
"""A reading that falls faster is the voltage sagging under load."""
STALE_S = 10.0


class Battery:
    """The charge that is left, and how fast it has been going."""

    def __init__(self) -> None:
        self._readings: deque[tuple[float, int]] = deque()

    def add(self, now_s: float, percent: int) -> None:
        """Take SYS_STATUS's `battery_remaining`, where -1 is unknown."""
        if percent >= 0:
            self._readings.append((now_s, percent))
        while self._readings and now_s - self._readings[0][0] > HISTORY_S:
            self._readings.popleft()

    def percent_after(self, now_s: float, flight_s: float) -> float | None:
        """Return the charge that would be left after so much more flight, if it is known."""
        if not self._readings or now_s - self._readings[-1][0] > STALE_S:
            return None
        (first_s, first), (last_s, last) = self._readings[0], self._readings[-1]
        drain = ASSUMED_DRAIN_PER_S
        if last_s - first_s > HISTORY_S / 2 and first > last:
            drain = min((first - last) / (last_s - first_s), MAX_DRAIN_PER_S)
        return last - drain * flight_s
