"""Plays a bag through the live perception and decision nodes, and ends with it."""

from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import Node

from drone_autonomy.onboard.launching import Launch, common_arguments, scratch_folder
from launch import LaunchContext, LaunchDescription


def nodes(context: LaunchContext) -> list[Node]:
    # A rehearsal's alerts must stay out of the aircraft's journal.
    launch = Launch(context, [f"recorder.folder={scratch_folder()}"])
    source = {name: launch.arguments[name] for name in ("bag", "topic")}
    return [
        launch.kept_alive("perception"),
        launch.kept_alive("decision"),
        launch.kept_alive("gateway"),
        launch.node("player", source, on_exit=Shutdown(reason="the bag has ended")),
    ]


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            *common_arguments(),
            DeclareLaunchArgument("bag", description="The bag's folder or file."),
            DeclareLaunchArgument(
                "topic", default_value="", description="The camera, if the bag has several."
            ),
            OpaqueFunction(function=nodes),
        ]
    )
