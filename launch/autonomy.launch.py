"""The onboard nodes, with the camera node where a camera is a stream."""

from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch_ros.actions import Node

from drone_autonomy.onboard.cameras import CameraWiring
from drone_autonomy.onboard.launching import Launch, common_arguments
from drone_autonomy.onboard.supervisor import onboard_nodes
from launch import LaunchContext, LaunchDescription


def nodes(context: LaunchContext) -> list[Node]:
    given = context.launch_configurations
    wiring = CameraWiring.of(given["image"], given["second_image"])
    launch = Launch(context, wiring.overrides)
    return [
        *(launch.kept_alive(name, additional_env=wiring.environment) for name in wiring.nodes),
        *(
            launch.kept_alive(name, remappings=wiring.remappings)
            for name in onboard_nodes(launch.settings)
        ),
    ]


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            *common_arguments(),
            DeclareLaunchArgument(
                "image",
                default_value="image",
                description="The camera: a topic, a stream's URL or a V4L2 device.",
            ),
            DeclareLaunchArgument(
                "second_image", default_value="", description="A second camera, given likewise."
            ),
            OpaqueFunction(function=nodes),
        ]
    )
