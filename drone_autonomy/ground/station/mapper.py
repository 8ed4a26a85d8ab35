"""Keeps the search map and the exported files up to date, in a thread so that no alert waits."""

import logging
import math
import threading
import time
from collections import deque
from collections.abc import Callable

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.types.looks import Look
from drone_autonomy.ground.search.record import Search
from drone_autonomy.ground.search_map.survey import Survey

PERIOD_S = 2.0
REST_FACTOR = 4
"""After slow work the thread rests this many times as long, which leaves the station the rest."""
LOOKS_A_WRITE = 200
PUBLISH_AFTER_S, PUBLISH_WITHIN_S = 10.0, 120.0
"""The folder's files are written again after so long a lull, or at the latest so long."""

Publish = Callable[[Search], object]


class Mapper:
    """Writes the drones' looks into the record. `survey` is the newest tracing of its map."""

    def __init__(
        self, search: Search, is_own: Callable[[str, Look], bool], publish: Publish
    ) -> None:
        self.survey = Survey()
        self.version = ""
        """Changes with `survey`."""
        self.fault = ""
        self._search, self._is_own, self._publish = search, is_own, publish
        self._inbox: deque[tuple[str, Look]] = deque()
        self._cursor, self._map_version = search.finds.changes().cursor, search.map_version
        self._lull_s = self._latest_s = math.inf
        self._publishing_s = 0.0
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def on_look(self, drone: str, look: Look) -> None:
        if self._is_own(drone, look):
            self._inbox.append((drone, look))

    def close(self) -> None:
        self._closing.set()
        self._thread.join()
        self._attempt(self._store_looks)
        self._attempt(lambda: self._publish(self._search))

    def _work(self) -> None:
        rest_s = 0.0
        while not self._closing.wait(rest_s):
            started_s = time.thread_time()
            self._attempt(self._catch_up)
            rest_s = max(PERIOD_S, REST_FACTOR * (time.thread_time() - started_s))

    def _catch_up(self) -> None:
        self._store_looks()
        before = self._cursor, self._map_version
        self._cursor = self._search.finds.changes(self._cursor).cursor
        self._map_version, now_s = self._search.map_version, time.monotonic()
        if self.version != str(self._map_version):
            self.survey, self.version = self._search.survey(), str(self._map_version)
        if before != (self._cursor, self._map_version):
            self._lull_s = now_s + max(PUBLISH_AFTER_S, self._publishing_s * 10)
            self._latest_s = min(self._latest_s, now_s + PUBLISH_WITHIN_S)
        if now_s >= min(self._lull_s, self._latest_s):
            self._publish(self._search)
            self._publishing_s = time.monotonic() - now_s
            self._lull_s = self._latest_s = math.inf

    def _store_looks(self) -> None:
        while self._inbox:
            batch = [self._inbox[index] for index in range(min(len(self._inbox), LOOKS_A_WRITE))]
            with self._search.database.transaction():
                for drone, look in batch:
                    self._search.add_looks(drone, [look])
            for _ in batch:
                self._inbox.popleft()

    def _attempt(self, work: Callable[[], object]) -> None:
        try:
            work()
        except Exception as error:  # the map must not stop unnoticed, whatever the cause
            if self.fault != str(error):
                logging.getLogger(__name__).warning(
                    "%s", error, exc_info=not isinstance(error, InputError | OSError)
                )
            self.fault = str(error)
        else:
            self.fault = ""
