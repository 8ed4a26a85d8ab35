"""When each frame of a live stream would have arrived, had nothing held it up."""

import math

DRIFT = 0.002
"""The most by which a camera's clock is taken to run slow."""
BACKLOG_S = 1.0
"""The longest that a server is given, on connecting, to send the old frames that it keeps."""
MAX_LAG_S = 1.0
MAX_LAG_FOR_S = 2.0


class StreamClock:
    """Maps one connection's own times to this computer's, by the frame that came fastest.

    A frame that a radio link or a busy computer held up thus keeps its true time.
    """

    def __init__(self) -> None:
        self.is_behind = False
        """Frames have long been late. Their age is in doubt, and only a new connection mends it."""
        self._offset_s = math.inf
        self._own_s = self._arrived_s = -math.inf
        self._backlog_ends_s = self._late_since_s = math.inf

    def sent_s(self, own_s: float | None, arrived_s: float) -> float | None:
        """Give a frame's time, or None for one of a connection's backlog, whose age is unknown.

        Frames with no times of their own cannot show that the backlog is over, so it is waited out.
        """
        is_timed = own_s is not None
        own_s = arrived_s if own_s is None else own_s
        step_s, waited_s = own_s - self._own_s, arrived_s - self._arrived_s
        self._own_s, self._arrived_s = own_s, arrived_s
        if step_s <= 0:  # the camera's clock began again, or stands still
            self._offset_s = math.inf
        self._offset_s = min(self._offset_s + DRIFT * waited_s, arrived_s - own_s)
        sent_s = own_s + self._offset_s
        is_late = arrived_s - sent_s > MAX_LAG_S
        self._late_since_s = min(self._late_since_s, arrived_s) if is_late else math.inf
        self.is_behind = arrived_s - self._late_since_s > MAX_LAG_FOR_S

        keeps_pace = is_timed and step_s / 2 <= waited_s < math.inf
        self._backlog_ends_s = min(self._backlog_ends_s, arrived_s + BACKLOG_S * (not keeps_pace))
        return sent_s if arrived_s >= self._backlog_ends_s else None
