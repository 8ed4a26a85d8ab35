"""Messages and qualities of service as rclpy spells them."""

import importlib
from array import array
from functools import cache, partial
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from drone_autonomy.io.messages.convert import Dialect
from drone_autonomy.io.messages.topics import QoS


@cache
def message_class(type_name: str) -> Any:
    """Import a class by a name such as `sensor_msgs/msg/Image`."""
    package, kind, name = type_name.split("/")
    return getattr(importlib.import_module(f"{package}.{kind}"), name)


def qos_profile(qos: QoS) -> QoSProfile:
    return QoSProfile(
        depth=qos.depth,
        reliability=(ReliabilityPolicy.RELIABLE if qos.reliable else ReliabilityPolicy.BEST_EFFORT),
        durability=(DurabilityPolicy.TRANSIENT_LOCAL if qos.latched else DurabilityPolicy.VOLATILE),
    )


RCLPY = Dialect(
    message_class=message_class,
    field_names=lambda name: message_class(name).get_fields_and_field_types(),
    floats=list,
    octets=partial(array, "B"),
)
