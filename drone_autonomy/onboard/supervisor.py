"""Starts nodes as processes and keeps them running, where `ros2 launch` is not installed."""

import importlib.util
import logging
import os
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import IO

import yaml

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.settings.loading import flatten
from drone_autonomy.io.messages.topics import check_name
from drone_autonomy.io.ros.environment import (
    FAULT_VARIABLE,
    PROFILE_VARIABLE,
    REFUSED,
    SHARED_MEMORY_PROFILE,
)

RESTART_PERIOD_S = 0.25
STOP_WITHIN_S = 1.5

_log = logging.getLogger(__name__)


def onboard_nodes(settings: Settings) -> list[str]:
    """Name the nodes that fly."""
    return ["perception", "decision", "gateway", *(["mavlink"] if settings.mavlink.url else [])]


def require_ros() -> None:
    if importlib.util.find_spec("drone_autonomy_msgs") is None:
        raise InputError(
            "ROS 2 and drone_autonomy_msgs are needed: source the colcon workspace, "
            "or run `make install`"
        )


class NodeSupervisor:
    """Runs the module `NAME_node` as a process, for each name, while it is open.

    A node that dies is started again. One that refuses its first start is not: `check` and
    `wait` raise InputError for it.
    """

    def __init__(
        self,
        settings: Settings,
        names: Sequence[str] | None = None,
        *,
        namespace: str = "",
        ros_args: Sequence[str] = (),
        environment: Mapping[str, str] | None = None,
        output: IO[bytes] | None = None,
    ) -> None:
        require_ros()
        if namespace := namespace.strip("/"):
            check_name(namespace, "namespace")
        self.settings = settings
        self.processes: dict[str, subprocess.Popen[bytes]] = {}
        """Each node's current process."""
        self._names = onboard_nodes(settings) if names is None else names
        self._ros_args = ["-r", f"__ns:=/{namespace}", *ros_args]
        self._environment = {**os.environ, **(environment or {})}
        if self._environment.get(PROFILE_VARIABLE) == str(SHARED_MEMORY_PROFILE):
            del self._environment[PROFILE_VARIABLE]  # it is the caller's own, for its camera
        self._output = output
        self._refused: set[str] = set()
        self._stopping = threading.Event()
        self._watcher = threading.Thread(target=self._restart_the_dead, daemon=True)

    def __enter__(self) -> "NodeSupervisor":
        # In memory, so that a full or read-only disk does not keep the nodes from starting.
        self._config = os.fdopen(os.memfd_create("settings.yaml"), "w", encoding="utf-8")
        yaml.safe_dump(flatten(self.settings), self._config)
        self._config.flush()
        self._fault = os.fdopen(os.memfd_create("fault"), "r", encoding="utf-8")
        self._environment[FAULT_VARIABLE] = f"/proc/self/fd/{self._fault.fileno()}"
        self._watcher.start()
        try:
            for name in self._names:
                self._start(name)
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def fault(self) -> str:
        """Give the words of the last node that refused to start or crashed, if one has."""
        self._fault.seek(0)
        return self._fault.read()

    def check(self) -> None:
        if self._refused:
            raise InputError(f"the {min(self._refused)} node refused to start")

    def wait(self) -> None:
        """Block until interrupted, or until a node refuses to start."""
        while not self._stopping.wait(RESTART_PERIOD_S):
            self.check()

    def stop(self) -> None:
        self._stopping.set()
        self._watcher.join()
        for process in self.processes.values():
            process.terminate()
        deadline_s = time.monotonic() + STOP_WITHIN_S
        for process in self.processes.values():
            with suppress(subprocess.TimeoutExpired):
                process.wait(max(0, deadline_s - time.monotonic()))
            process.kill()
            process.wait()
        self._config.close()
        self._fault.close()

    def _start(self, name: str) -> None:
        module = (
            f"drone_autonomy.{'reports' if name == 'ground_station' else 'onboard'}.{name}_node"
        )
        config = self._config.fileno()
        arguments = ["--ros-args", "-p", f"config:=/proc/self/fd/{config}", *self._ros_args]
        self.processes[name] = subprocess.Popen(
            [sys.executable, "-m", module, *arguments],
            env=self._environment,
            pass_fds=[config, self._fault.fileno()],
            stdin=subprocess.DEVNULL,
            stdout=self._output,
            stderr=self._output,
        )

    def _restart_the_dead(self) -> None:
        restarted = set()
        while not self._stopping.wait(RESTART_PERIOD_S):
            for name, process in list(self.processes.items()):
                if process.poll() == REFUSED and name not in restarted:
                    self._refused.add(name)
                elif process.returncode is not None:
                    _log.warning("the %s node exited with %d: restarting", name, process.returncode)
                    restarted.add(name)
                    self._start(name)
