"""A station with a hand-turned clock, and things for drones to say to it."""

import resource
from contextlib import contextmanager
from dataclasses import replace

from drone_autonomy.core.geo.earth import moved
from drone_autonomy.core.settings.fleet import FleetSettings
from drone_autonomy.core.types.decisions import Alert, Mode, Priority, State
from drone_autonomy.core.types.geometry import LatLon, Place
from drone_autonomy.ground.search.record import Search as SearchRecord
from drone_autonomy.ground.station.answers import KeyPress
from drone_autonomy.ground.station.station import Station
from drone_autonomy.io.journal import Journal

RIVER = LatLon(41.67, -86.25)
START_S = 1_800_000_000.0
DRONE_CLOCK_S = 100.0
"""What the drones' clocks read at the start: nothing like the station's."""


def place(east_m=0.0, north_m=0.0, error_m=3.0, **drift):
    return Place(moved(RIVER, east_m, north_m), error_m, **drift)


def alert(id_="1", **fields):
    plain = Alert(
        id_, 1, DRONE_CLOCK_S, DRONE_CLOCK_S, "AR2", Priority.HIGH, "snow", sighting=1, score=0.8
    )
    return replace(plain, **fields)


class Search:
    """Keeps each drone's state coming while time passes, unless its link is cut."""

    def __init__(self, path, **settings):
        self.settings = FleetSettings(**settings)
        self._open(path, START_S)
        self.states = {}
        self.cut = set()
        self._presses = 0

    def restart(self, after_s=0.0):
        self.close()
        self._open(self.station.journal.path, self.station.now_s + after_s)

    def close(self):
        self.station.journal.close()
        self.record.close()

    def _open(self, path, now_s):
        self.record = SearchRecord(path.with_suffix(".search"))
        self.station = Station(self.settings, self.record, Journal(path), now_s)

    def wait(self, seconds=0.0):
        self.station.advance(self.station.now_s + seconds)
        stamp_s = DRONE_CLOCK_S + self.station.now_s - START_S
        for name in self.states.keys() - self.cut:
            self.station.on_state(name, replace(self.states[name], stamp_s=stamp_s))

    def state(self, drone, mode=Mode.SEARCHING, target=None, **fields):
        self.states[drone] = State(0.0, mode, target_alert=target, **fields)
        self.wait()

    def raises(self, drone, id_="1", mode=None, **fields):
        if mode:
            self.state(drone, mode, id_)
        elif drone not in self.states:
            self.state(drone)
        self.station.on_alert(drone, alert(id_, **fields))

    def answer(self, verdict, seen=None, operator="Ada", **fields):
        """Answer the first in the queue, as press 1, 2 and so on."""
        seen = seen or {r.id: r.alert.revision for r in self.station.queue()[0].unanswered}
        self._presses += 1
        press = KeyPress(str(self._presses), verdict, seen, operator, **fields)
        return self.station.answer(press)

    def find(self, report="a#1"):
        self.station.lists()
        return self.record.finds.of_view(report)

    def queue(self):
        return [sorted(report.id for report in entry.reports) for entry in self.station.queue()]

    def told(self, order):
        """Give the drones whose heartbeat carries this order."""
        return {name for name, beat in self.station.supervision().items() if getattr(beat, order)}


@contextmanager
def full_disk():
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
