"""The demo: a rendered river search under the real nodes, and its report."""

import math
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from drone_autonomy.core.settings import Settings
from drone_autonomy.reports.destination import check_destination
from drone_autonomy.reports.replay import pass_on_interruption, replay
from drone_autonomy.sim.expectations import failures
from drone_autonomy.sim.flight import Flight, Listener, fly
from drone_autonomy.sim.launcher import SimLauncher, launch_nodes
from drone_autonomy.sim.rendered import RenderedWorld
from drone_autonomy.sim.scenario import Scenario, load_scenario
from drone_autonomy.sim.sim_node import simulator

SCENARIO = Path(__file__).with_name("demo.yaml")
DRONE = "drone_1"
FLEET_STRETCHES_M = {"drone_1": (-30, 55), "drone_2": (-100, 55), "drone_3": (190, 75)}
"""With the console, each drone flies its stretch to and fro. Two of them pass one swimmer."""
SLACK_WATER_MPS = 0.05
"""So that nobody has drifted away by the time that a newcomer has found the buttons."""


def fly_demo(settings: Settings, out: Path, listener: Listener, *, overwrite: bool) -> list[str]:
    """Fly with the scripted operator, report to `out`, and return what was not as expected."""
    scenario = load_scenario(SCENARIO)
    with tempfile.TemporaryDirectory(prefix="drone_autonomy_demo_") as folder:
        check_destination(Path(folder), out, overwrite=overwrite)
        with launch_nodes(settings, [DRONE], Path(folder)) as nodes:
            (flight,) = _fly(nodes, {DRONE: scenario}, scenario.duration_s, listener)
        pass_on_interruption(replay(nodes.recording(DRONE), out, overwrite=overwrite))
    return list(failures(scenario, flight.flight_log, settings.geo))


def fly_fleet(settings: Settings, listener: Listener) -> None:
    """Fly three drones for whoever opens the console, until interrupted."""
    river = load_scenario(SCENARIO)
    figures = {
        name: figure.model_copy(update={"drift_mps": SLACK_WATER_MPS})
        for name, figure in river.figures.items()
    }
    river = river.model_copy(update={"figures": figures, "operator": ()})
    scenarios = {
        name: river.model_copy(update={"route_m": ((start, 0), (end, 0))})
        for name, (start, end) in FLEET_STRETCHES_M.items()
    }
    with (
        suppress(KeyboardInterrupt),
        tempfile.TemporaryDirectory(prefix="drone_autonomy_demo_") as folder,
        launch_nodes(settings, list(scenarios), Path(folder), console=True) as nodes,
    ):
        _fly(nodes, scenarios, math.inf, listener)


def _fly(
    nodes: SimLauncher, scenarios: Mapping[str, Scenario], duration_s: float, listener: Listener
) -> list[Flight]:
    with simulator(nodes.domain) as node:
        flights = [
            Flight(node, name, scenario, RenderedWorld(scenario), nodes.settings, listener)
            for name, scenario in scenarios.items()
        ]
        fly(node, flights, duration_s, nodes.check, real_time=math.isinf(duration_s))
    return flights
