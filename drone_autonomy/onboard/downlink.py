"""What a drone owes the ground station, and the order in which a slow radio should carry it."""

from collections import deque
from dataclasses import replace

from drone_autonomy.core.types.decisions import Alert, Priority, State
from drone_autonomy.core.types.looks import Look
from drone_autonomy.io.radio.channel import Result, VideoFrame

ALERTS_IN_FLIGHT = 3
"""More would only queue in the network, where a more urgent alert cannot overtake them."""
LOOKS_IN_FLIGHT = 10
STATUS_IN_FLIGHT = 4
MOST_LOOKS = 7200
"""An hour of two cameras."""
MOST_ALERTS = 5000
"""Beyond this, those that were delivered are left to the journal."""


class Downlink:
    """Holds each alert and look until the station acknowledges it. It does no I/O.

    Alerts go first, the most urgent ahead. Looks, and then video, use the time that is left.
    """

    def __init__(self) -> None:
        self.sent = 0
        """The messages of this connection."""
        self._in_flight: deque[object] = deque()
        self._alerts: dict[str, Alert] = {}
        self._delivered: dict[str, Alert] = {}
        self._owed: dict[str, None] = {}
        self._looks: deque[Look] = deque(maxlen=MOST_LOOKS)
        self._results: list[Result] = []
        self._status: dict[type, object] = {}
        self._video: VideoFrame | None = None
        self._station = ""
        self._dated = False

    @property
    def alerts_owed(self) -> int:
        return len(self._owed) + self._flying(Alert)

    def offer(self, value: object) -> None:
        """Take something to send. Of a status, such as the state, only the newest is kept."""
        if isinstance(value, Alert):
            self._offer_alert(value)
        elif isinstance(value, Look):
            self._looks.append(value)
        elif isinstance(value, Result):
            self._results.append(value)
        elif isinstance(value, VideoFrame):
            self._video = value
        else:
            self._status[type(value)] = value

    def connected(self, station: str) -> None:
        """Owe again what the last connection lost and, to another station, every alert."""
        for value in reversed(self._in_flight):
            if isinstance(value, Alert):
                self._owed[value.id] = None
            elif isinstance(value, Look):
                self._looks.appendleft(value)
        if station != self._station:
            self._delivered, self._owed = {}, dict.fromkeys(self._alerts)
        self.sent, self._in_flight, self._station = 0, deque(), station
        self._status, self._video, self._dated = {}, None, False

    def acknowledged(self, count: int) -> None:
        while self._in_flight and self.sent - len(self._in_flight) < count:
            if isinstance(value := self._in_flight.popleft(), Alert):
                self._delivered[value.id] = value
        if len(self._alerts) > MOST_ALERTS and not self.alerts_owed:
            for alert in sorted(self._alerts.values(), key=_urgency)[: MOST_ALERTS // 10]:
                del self._alerts[alert.id], self._delivered[alert.id]

    def due(self) -> list[object]:
        """Return what should be sent now."""
        due = self._take(*self._results)
        self._results = []
        for kind in [kind for kind in self._status if self._flying(kind) < STATUS_IN_FLIGHT]:
            due += self._take(self._status.pop(kind))
            self._dated |= kind is State
        if not self._dated:  # the station reads the drone's clock from a fresh state
            return due
        while self._owed and self._flying(Alert) < ALERTS_IN_FLIGHT:
            alert = max((self._alerts[id_] for id_ in self._owed), key=_urgency)
            del self._owed[alert.id]
            self._take(alert)
            known = self._delivered.get(alert.id)
            due.append(
                replace(alert, pictures=()) if known and known.pictures == alert.pictures else alert
            )
        if not self.alerts_owed:
            room = LOOKS_IN_FLIGHT - self._flying(Look)
            due += self._take(*(self._looks.popleft() for _ in range(min(room, len(self._looks)))))
            if self._video and not self._looks and not self._flying(VideoFrame):
                due, self._video = due + self._take(self._video), None
        return due

    def _offer_alert(self, alert: Alert) -> None:
        known = self._alerts.get(alert.id)
        if known and alert.revision <= known.revision:
            return
        # A closed alert comes with no pictures, and the station may not have had them yet.
        pictures = alert.pictures or (known.pictures if known else ())
        self._alerts[alert.id] = replace(alert, pictures=pictures)
        self._owed[alert.id] = None

    def _take(self, *values: object) -> list[object]:
        self._in_flight.extend(values)
        self.sent += len(values)
        return list(values)

    def _flying(self, kind: type) -> int:
        return sum(isinstance(value, kind) for value in self._in_flight)


def _urgency(alert: Alert) -> tuple[bool, bool, float]:
    return alert.open, alert.priority is Priority.HIGH, alert.score
