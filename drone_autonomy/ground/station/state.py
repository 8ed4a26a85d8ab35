"""What the station's parts share."""

from collections.abc import Mapping
from typing import NamedTuple

from drone_autonomy.core.types.decisions import Mode
from drone_autonomy.ground.station.drone import Drone
from drone_autonomy.ground.station.live_finds import LiveFinds
from drone_autonomy.ground.station.outbox import Outbox
from drone_autonomy.ground.station.records import Report


class StationState(NamedTuple):
    """The station's own collections, not copies."""

    reports: Mapping[str, Report]
    drones: Mapping[str, Drone]
    outbox: Outbox
    finds: LiveFinds

    def attention(self, report: Report) -> Mode | None:
        """Return the mode of a report's drone, if it is known to be busy with that report."""
        drone = self.drones.get(report.drone)
        return drone.attention(report.alert.id) if drone else None
