"""Flies one scenario in Gazebo under the real nodes."""

import tempfile
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.settings import Settings
from drone_autonomy.reports.destination import check_destination
from drone_autonomy.reports.replay import pass_on_interruption, replay
from drone_autonomy.sim.flight import Flight, Listener, fly
from drone_autonomy.sim.flight_log import FlightLog
from drone_autonomy.sim.gazebo.world import GazeboWorld, Installation
from drone_autonomy.sim.launcher import launch_nodes
from drone_autonomy.sim.scenario import Scenario
from drone_autonomy.sim.sim_node import simulator

SHIPPED = {path.stem: path for path in sorted(Path(__file__).with_name("scenarios").glob("*.yaml"))}
DRONE = "sim"
WORLD, REPORT = "world", "report"


def find_scenario(name: str) -> Path:
    """Take a shipped scenario's name, or the path of a file."""
    if name not in SHIPPED and not Path(name).is_file():
        raise InputError(f"'{name}' is neither a file nor one of {', '.join(SHIPPED)}")
    return SHIPPED.get(name, Path(name))


def check_folders(folders: Sequence[Path], *, overwrite: bool) -> None:
    """Refuse, before the first flight, whatever would cost a flight its report."""
    for folder in folders:
        if folders.count(folder) > 1:
            raise InputError(f"two scenarios are named {folder.name}, and would share {folder}")
        check_destination(folder / WORLD, folder / REPORT, overwrite=overwrite)


class ScenarioRun:
    """It leaves the world, the logs and the flight's report in `out`."""

    def __init__(
        self, scenario: Scenario, installation: Installation, out: Path, listener: Listener
    ) -> None:
        self._scenario, self._installation = scenario, installation
        self._out, self._listener = out, listener

    def fly(self, settings: Settings) -> FlightLog:
        """Start nodes for the flight, apart from all others."""
        with tempfile.TemporaryDirectory(prefix="drone_autonomy_sim_") as folder:
            with launch_nodes(settings, [DRONE], Path(folder)) as nodes:
                flight_log = self._fly(nodes.settings, DRONE, nodes.domain, nodes.check)
            pass_on_interruption(replay(nodes.recording(DRONE), self._out / REPORT, overwrite=True))
        return flight_log

    def fly_attached(self, settings: Settings, namespace: str) -> FlightLog:
        """Fly under nodes that are already running on simulated time."""
        return self._fly(settings, namespace, None, lambda: None)

    def _fly(
        self, settings: Settings, drone: str, domain: int | None, check_nodes: Callable[[], None]
    ) -> FlightLog:
        folder = self._out / WORLD
        folder.mkdir(parents=True, exist_ok=True)
        with (
            closing(GazeboWorld(self._scenario, self._installation, folder)) as world,
            simulator(domain) as node,
        ):
            flight = Flight(node, drone, self._scenario, world, settings, self._listener)
            fly(node, [flight], self._scenario.duration_s, check_nodes)
        return flight.flight_log
