"""The station as the node's thread and the console's threads share it."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from drone_autonomy.core.settings import Settings
from drone_autonomy.ground.station.mapper import Mapper
from drone_autonomy.ground.station.station import Station
from drone_autonomy.io.journal import Journal


class SharedStation:
    """Lends the station to one thread at a time, with its clock brought up to date."""

    def __init__(self, settings: Settings) -> None:
        # Wall time means something after a restart, but it must not step while timers run.
        self._epoch_s = time.time() - time.monotonic()
        self._turn = threading.Condition()
        journal = Journal(Path(settings.fleet.journal).expanduser())
        self._station = Station(settings.fleet, journal, self._now_s())
        self.mapper = Mapper(settings)

    @contextmanager
    def station(self) -> Iterator[Station]:
        with self._turn:
            version = self._station.version
            self._station.advance(self._now_s())
            yield self._station
            if self._station.version != version:
                self._turn.notify_all()

    def wait_for_change(self, version: int, timeout_s: float) -> None:
        with self._turn:
            self._turn.wait_for(lambda: self._station.version != version, timeout_s)

    def close(self) -> None:
        self.mapper.close()
        with self._turn:
            self._station.journal.close()

    def _now_s(self) -> float:
        return self._epoch_s + time.monotonic()
