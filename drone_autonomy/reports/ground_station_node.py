"""The ground station as a ROS node, for `ros2 launch`. `drone-autonomy console` needs no ROS."""

import os

from drone_autonomy.ground.console.access import TOKEN_VARIABLE, Access
from drone_autonomy.ground.console.server import serving
from drone_autonomy.ground.radio import listening
from drone_autonomy.ground.station.shared import SharedStation
from drone_autonomy.io.ros.main import run_node
from drone_autonomy.io.ros.node import AutonomyNode, Health
from drone_autonomy.reports.handover import publish, render_report


class GroundStationNode(AutonomyNode):
    """Serves the console, and supervises every drone that calls with the team's key."""

    def __init__(self) -> None:
        super().__init__("ground_station")

    def set_up(self) -> None:
        settings = self.settings.fleet
        access = Access.to(settings.host, os.environ.get(TOKEN_VARIABLE, ""))
        self._shared = SharedStation(self.settings, publish)
        self.resources.callback(self._shared.close)
        self.resources.enter_context(listening(self._shared))
        link = self.resources.enter_context(
            serving(self._shared, access, settings.port, render_report)
        )
        # Printed, not logged: the log goes out on /rosout, and the link may hold the token.
        print(f"Console: {link}", flush=True)  # noqa: T201

    def health(self) -> Health:
        with self._shared.station() as station:
            lost = sorted(name for name, drone in station.drones.items() if not drone.linked)
            return Health(
                error=station.fault or self._shared.mapper.fault,
                warning=f"no link to {', '.join(lost)}" if lost else "",
                values={"drones": len(station.drones), "queue": len(station.queue())},
            )


def main() -> None:
    run_node(GroundStationNode)


if __name__ == "__main__":
    main()
