"""The settings as a node's ROS parameters."""

from pathlib import Path
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node

from drone_autonomy.core.settings import Settings
from drone_autonomy.core.settings.loading import flatten, load_settings, unflatten


def declare_settings(node: Node) -> None:
    """Declare each setting that was not given, so that `ros2 param` shows them all."""
    values = flatten(read_settings(node))
    any_type = ParameterDescriptor(dynamic_typing=True)
    for name, value in {"config": "", **values}.items():
        if not node.has_parameter(name) and _fits_a_parameter(value):
            node.declare_parameter(name, value, any_type)


def read_settings(node: Node) -> Settings:
    """Take the file `config`, then the list `overrides` as `--set` would, then the parameters."""
    given = {
        name: parameter.value
        for name, parameter in node.get_parameters_by_prefix("").items()
        if parameter.value is not None
    }
    config = given.get("config")
    values = flatten(
        load_settings(
            Path(config) if config else None, given.get("overrides"), node.get_namespace()
        )
    )
    values.update((name, _plain(value)) for name, value in given.items() if is_setting(name))
    return unflatten(values)


def is_setting(name: str) -> bool:
    """Tell a setting, which has a section, from ROS's parameters and a node's own."""
    return "." in name and not name.startswith("qos_overrides.")


def _fits_a_parameter(value: Any) -> bool:
    items = value if isinstance(value, list) else [value]
    kinds = set(map(type, items))
    return len(kinds) == 1 and kinds <= {bool, int, float, str}


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else value
