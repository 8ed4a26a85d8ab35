"""A queue of one between two threads, in which a new item replaces the one that waits."""

import threading
from typing import Generic, TypeVar

Value = TypeVar("Value")


class Newest(Generic[Value]):
    """The taker always gets the latest item, and never the same one twice."""

    def __init__(self) -> None:
        self.replaced = 0
        """How many items were never taken."""
        self._changed = threading.Condition()
        self._waiting: list[Value] = []
        self._closed = False

    def put(self, item: Value) -> None:
        with self._changed:
            self.replaced += len(self._waiting)
            self._waiting = [item]
            self._changed.notify()

    def take(self, timeout_s: float | None = None) -> Value | None:
        """Wait for an item. None means that time is up, or that the queue was closed."""
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._closed, timeout_s)
            return self._waiting.pop() if self._waiting and not self._closed else None

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()
