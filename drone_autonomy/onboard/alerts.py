"""Gets every alert to every subscriber, however late it joins and however many are open."""

from collections import deque
from collections.abc import Iterable
from dataclasses import replace
from heapq import nlargest

from rclpy.duration import Duration

from drone_autonomy.core.types.decisions import Alert, Priority
from drone_autonomy.io.ros.node import Publisher
from drone_autonomy.onboard.memory import CLOSED_KEPT, worth_keeping


class AlertSender:
    """A latched topic holds only its last messages, so this owes a subscriber the rest.

    News goes out at once. What is owed follows in batches, each after the last was acknowledged.
    """

    def __init__(self, publish: Publisher, restored: Iterable[Alert], max_alerts: int) -> None:
        self._publish = publish
        self._most = max_alerts + CLOSED_KEPT
        self._depth = publish.topic.qos.depth
        self._latest = {alert.id: alert for alert in restored}
        self._owed = dict(self._latest)
        self._latched: deque[Alert] = deque()
        self._unacknowledged = 0
        self._subscribers = 0
        self._send_owed(self._depth)

    @property
    def open_count(self) -> int:
        return sum(alert.open for alert in self._latest.values())

    @property
    def all_delivered(self) -> bool:
        return not self._unacknowledged

    def send(self, alert: Alert) -> None:
        self._latest.pop(alert.id, None)
        self._latest[alert.id] = alert
        self._owed.pop(alert.id, None)
        if len(self._latest) > self._most:
            self._forget_one()
        self._publish(alert if alert.open else replace(alert, pictures=()))  # to spare the radio
        self._latched.append(alert)
        self._unacknowledged += 1
        if len(self._latched) > self._depth:
            dropped = self._latched.popleft()
            if self._unacknowledged > self._depth and self._is_latest(dropped):
                self._owed[dropped.id] = dropped

    def owe_everything(self) -> None:
        """Assume that a subscriber has heard nothing."""
        latched = {alert.id for alert in self._latched}
        self._owed.update((key, alert) for key, alert in self._latest.items() if key not in latched)
        self._unacknowledged = len(self._latched)

    def catch_up(self) -> None:
        """Call this several times a second."""
        before, self._subscribers = self._subscribers, self._publish.subscribers
        if self._subscribers > before:
            self.owe_everything()
        if self._unacknowledged and self._publish.publisher.wait_for_all_acked(Duration()):
            self._unacknowledged = 0
            self._latest = {alert.id: alert for alert in worth_keeping(self._latest.values())}
        if self._subscribers and not self._unacknowledged:
            self._send_owed(self._depth // 2)

    def _forget_one(self) -> None:
        """Leave the least needed to the journal, so that an endless flood cannot fill memory."""
        least = min(self._latest.values(), key=_need)
        del self._latest[least.id]
        self._owed.pop(least.id, None)

    def _is_latest(self, alert: Alert) -> bool:
        return self._latest.get(alert.id) is alert

    def _send_owed(self, most: int) -> None:
        for alert in nlargest(most, self._owed.values(), key=_need):
            self.send(alert)


def _need(alert: Alert) -> tuple[bool, bool, float]:
    """Rank by urgency, then by age: what a subscriber has missed is most likely the newest."""
    return alert.open, alert.priority is Priority.HIGH, alert.updated_s
