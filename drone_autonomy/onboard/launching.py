"""What the launch files share. Only they import this, since it needs the `launch` packages."""

import atexit
import shutil
import tempfile
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Any

from launch.actions import DeclareLaunchArgument, Shutdown
from launch_ros.actions import Node

from drone_autonomy.core.settings.loading import load_settings
from drone_autonomy.io.ros.environment import REFUSED
from drone_autonomy.onboard.supervisor import RESTART_PERIOD_S


def common_arguments() -> list[Any]:
    return [
        DeclareLaunchArgument(
            "namespace", default_value="", description="The drone's name, such as drone_1."
        ),
        DeclareLaunchArgument(
            "config",
            default_value="",
            description="A file of settings. Change a single one with section.key:=value.",
        ),
        DeclareLaunchArgument("use_sim_time", default_value="false", description="Follow /clock."),
    ]


def scratch_folder() -> str:
    """Give a folder that is removed when the launch has ended."""
    folder = tempfile.mkdtemp(prefix="drone_autonomy_")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


class Launch:
    """The nodes of one launch. `defaults` are settings that only the command line overrides."""

    def __init__(self, context: Any, defaults: Sequence[str] = ()) -> None:
        self.arguments: dict[str, str] = dict(context.launch_configurations)
        config = self.arguments["config"]
        given = [f"{name}={value}" for name, value in self.arguments.items() if "." in name]
        overrides = [*defaults, *given]
        self.settings = load_settings(
            Path(config) if config else None, overrides, self.arguments["namespace"]
        )
        self._parameters = {
            "use_sim_time": self.arguments["use_sim_time"].lower() in {"true", "1"},
            **({"config": config} if config else {}),
            **({"overrides": overrides} if overrides else {}),
        }

    def node(self, name: str, parameters: dict[str, Any] | None = None, **options: Any) -> Any:
        return Node(
            package="drone_autonomy",
            executable=f"{name}_node",
            namespace=self.arguments["namespace"],
            parameters=[{**self._parameters, **(parameters or {})}],
            output="screen",
            **options,
        )

    def kept_alive(self, name: str, **options: Any) -> Any:
        """Restart the node whenever it dies, but end the launch if it refuses its first start."""
        exits = count()

        def on_exit(event: Any, _context: Any) -> Any:
            refused = next(exits) == 0 and event.returncode == REFUSED
            return Shutdown(reason=f"the {name} node refused to start") if refused else None

        return self.node(
            name, respawn=True, respawn_delay=RESTART_PERIOD_S, on_exit=on_exit, **options
        )
