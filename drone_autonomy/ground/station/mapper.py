"""The fleet's search map. It has a thread and a journal of its own, so no alert waits for it."""

import threading
import time
from collections import defaultdict, deque
from dataclasses import dataclass, replace
from pathlib import Path

from drone_autonomy.core.settings import Settings
from drone_autonomy.core.types.looks import Look
from drone_autonomy.ground.search_map.grid import SearchMap
from drone_autonomy.ground.search_map.survey import Survey
from drone_autonomy.io.journal import Journal
from drone_autonomy.io.messages import topics

PERIOD_S = 2.0
REMEMBERED_LOOKS = 2 * topics.LOOKS.qos.depth
"""Of each drone: more than it can repeat."""


@dataclass(frozen=True)
class HeardLook:
    """A look, and when the station heard it: the one clock that all drones' looks share."""

    drone: str
    heard_s: float
    look: Look


class Mapper:
    """Lays every drone's looks on one map. `survey` is the newest tracing of it."""

    def __init__(self, settings: Settings) -> None:
        self.survey = Survey()
        self.version = 0.0
        """When the survey was last traced."""
        self._map = SearchMap(settings.geo)
        self._laid_s = defaultdict[str, deque[float]](lambda: deque(maxlen=REMEMBERED_LOOKS))
        self._inbox: deque[HeardLook] = deque()
        path = Path(settings.fleet.journal).expanduser()
        self._journal = Journal(path.with_name(f"{path.stem}_map{path.suffix}"))
        since_s = time.time() - settings.fleet.remember_h * 3600
        earlier = self._journal.read(HeardLook, written_since_s=since_s)
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._work, args=(earlier,), daemon=True)
        self._thread.start()

    def on_look(self, drone: str, look: Look) -> None:
        self._inbox.append(HeardLook(drone, time.time(), look))

    def close(self) -> None:
        self._closing.set()
        self._thread.join()
        self._journal.write(*self._take_news())
        self._journal.close()

    def _work(self, earlier: list[HeardLook]) -> None:
        for heard in earlier:
            self._laid_s[heard.drone].append(heard.look.stamp_s)
        self._lay(earlier)
        earlier.clear()
        while not self._closing.wait(PERIOD_S):
            news = self._take_news()
            self._journal.write(*news)
            self._lay(news)

    def _take_news(self) -> list[HeardLook]:
        """Empty the inbox. A drone repeats its last looks to a station that has been away."""
        news = []
        while self._inbox:
            heard = self._inbox.popleft()
            if heard.look.stamp_s not in self._laid_s[heard.drone]:
                self._laid_s[heard.drone].append(heard.look.stamp_s)
                news.append(heard)
        return news

    def _lay(self, looks: list[HeardLook]) -> None:
        for heard in looks:
            if self._closing.is_set():
                return
            self._map.add(replace(heard.look, stamp_s=heard.heard_s), heard.drone)
        if looks:
            self.survey, self.version = self._map.survey(), time.time()
