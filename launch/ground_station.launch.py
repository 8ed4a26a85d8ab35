"""The ground station and its console. Set `radio.station` to take calls over a radio."""

from launch.actions import OpaqueFunction
from launch_ros.actions import Node

from drone_autonomy.onboard.launching import Launch, common_arguments
from launch import LaunchContext, LaunchDescription


def nodes(context: LaunchContext) -> list[Node]:
    return [Launch(context).kept_alive("ground_station")]


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription([*common_arguments(), OpaqueFunction(function=nodes)])
