"""The station as the radio's thread and the console's threads share it."""

import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress

from drone_autonomy.core.geo.terrain import terrain_of
from drone_autonomy.core.settings import Settings
from drone_autonomy.ground.exports import write_exports
from drone_autonomy.ground.station.folder import JOURNAL, RUNNING, open_search
from drone_autonomy.ground.station.mapper import Mapper, Publish
from drone_autonomy.ground.station.station import Station
from drone_autonomy.io.journal import Journal


class SharedStation:
    """Opens the search, and lends its station to one thread at a time with the clock up to date."""

    def __init__(self, settings: Settings, publish: Publish = write_exports) -> None:
        self.settings = settings
        self.radio_fault = ""
        """Why no drone can call, or nothing."""
        self._epoch_s = -float("inf")
        self._turn = threading.Condition()
        with ExitStack() as stack:
            self.search = stack.enter_context(open_search(settings))
            self.folder = self.search.folder
            if not self.search.terrain_path and (terrain := terrain_of(settings.geo)):
                self.search.set_terrain(terrain)
            journal = stack.enter_context(closing(Journal(self.folder / JOURNAL)))
            self._station = Station(settings.fleet, self.search, journal, self._now_s())
            stack.callback(self._station.finds.flush)
            self.mapper = Mapper(self.search, self._station.is_own_look, publish)
            self._resources = stack.pop_all()
        self._after_crash = (self.folder / RUNNING).exists()
        with suppress(OSError):  # the journal tells of a full disk
            (self.folder / RUNNING).touch()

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
            self._resources.close()
        # A restart that fails before anyone has seen the page must leave the search to the next.
        if self._station.watched_s is not None or not self._after_crash:
            (self.folder / RUNNING).unlink(missing_ok=True)

    def _now_s(self) -> float:
        """Give Unix time that follows a laptop's sleep, but never runs back under a timer."""
        self._epoch_s = max(self._epoch_s, time.time() - time.monotonic())
        return self._epoch_s + time.monotonic()
