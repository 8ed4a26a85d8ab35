"""Starts the onboard nodes for simulated drones, apart from every real one."""

import os
import socket
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.settings.loading import flatten, unflatten
from drone_autonomy.onboard.supervisor import NodeSupervisor

DOMAINS = range(215, 232)
"""ROS domains that Linux allows, but that few people use."""


@dataclass(frozen=True)
class SimLauncher:
    """Running nodes. They record in `folder`, under each drone's name."""

    domain: int
    folder: Path
    settings: Settings
    _nodes: list[NodeSupervisor]

    @property
    def environment(self) -> Mapping[str, str]:
        return {"ROS_DOMAIN_ID": str(self.domain), "ROS_LOG_DIR": str(self.folder / "ros_log")}

    def check(self) -> None:
        """Raise InputError, in the node's own words, if one has refused to start or has crashed."""
        for nodes in self._nodes:
            if fault := nodes.fault():
                raise InputError(fault)
            nodes.check()

    def recording(self, drone: str) -> Path:
        """Return the flight recorder's bag, which is whole once the nodes have stopped."""
        return max((self.folder / drone / "flights").iterdir())


@contextmanager
def launch_nodes(
    settings: Settings, drones: list[str], folder: Path, *, console: bool = False
) -> Iterator[SimLauncher]:
    """Run perception and decision for each drone, on simulated time, and perhaps the console.

    Whatever the settings say, no autopilot is connected, no traffic leaves this computer, and the
    real journals are left alone.
    """
    apart = {
        "ros.discovery": "localhost",
        "ros.hang_timeout_s": 600,  # in lock-step, a slow node is only slow
        "radio.station": "127.0.0.1",
        "radio.port": _spare_port(),
        "radio.key": str(folder / "team.key"),
        "recorder.enabled": True,
        "recorder.folder": str(folder),
        "fleet.search": str(folder / "search"),
        "fleet.journal": str(folder / "ground_station.sqlite"),
    }
    settings = unflatten(flatten(settings) | apart)
    with ExitStack() as stack:
        log: IO[bytes] = stack.enter_context((folder / "nodes.log").open("ab"))
        running: list[NodeSupervisor] = []
        started = SimLauncher(stack.enter_context(_spare_domain()), folder, settings, running)
        for drone in drones:
            nodes = NodeSupervisor(
                settings,
                ["perception", "decision", *(["gateway"] if console else [])],
                namespace=drone,
                ros_args=["-p", "use_sim_time:=true"],
                environment=started.environment,
                output=log,
            )
            running.append(stack.enter_context(nodes))
        if console:
            station = NodeSupervisor(settings, ["ground_station"], environment=started.environment)
            running.append(stack.enter_context(station))
        yield started


def _spare_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def _spare_domain() -> Iterator[int]:
    """Hold a domain that is not the user's own, nor another simulation's."""
    for domain in DOMAINS:
        with socket.socket(socket.AF_UNIX) as claim:
            try:
                claim.bind(f"\0drone_autonomy_domain_{domain}")  # abstract: it dies with us
            except OSError:
                continue
            if str(domain) != os.environ.get("ROS_DOMAIN_ID"):
                yield domain
                return
    raise InputError("too many simulations are running at once")
