"""The onboard nodes: perception, decision and, where `mavlink.url` is set, the autopilot link."""

from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch_ros.actions import Node

from drone_autonomy.io.messages.topics import camera_remappings
from drone_autonomy.onboard.launching import Launch, common_arguments
from drone_autonomy.onboard.supervisor import onboard_nodes
from launch import LaunchContext, LaunchDescription


def nodes(context: LaunchContext) -> list[Node]:
    launch = Launch(context)
    camera = camera_remappings(launch.arguments["image"])
    return [launch.kept_alive(name, remappings=camera) for name in onboard_nodes(launch.settings)]


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            *common_arguments(),
            DeclareLaunchArgument(
                "image",
                default_value="image",
                description="The camera's topic. Its /compressed and camera_info follow.",
            ),
            OpaqueFunction(function=nodes),
        ]
    )
