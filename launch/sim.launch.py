"""Flies one Gazebo scenario under the perception and decision nodes, and ends with it."""

import sys

from launch.actions import DeclareLaunchArgument, ExecuteProcess, OpaqueFunction, Shutdown

from drone_autonomy.onboard.launching import Launch, common_arguments, scratch_folder
from drone_autonomy.sim.gazebo.trial import DRONE, find_scenario
from drone_autonomy.sim.scenario import load_scenario
from launch import Action, LaunchContext, LaunchDescription


def actions(context: LaunchContext) -> list[Action]:
    given = context.launch_configurations
    # A name of its own keeps the simulated drone's commands from a real autopilot.
    given.update(use_sim_time="true", namespace=given["namespace"] or DRONE)
    folder = scratch_folder()
    scenario = load_scenario(find_scenario(given["scenario"]))
    launch = Launch(context, [f"recorder.folder={folder}", *scenario.overrides])
    options = {
        "attach": given["namespace"],
        "out": folder,
        "config": given["config"],
        "gazebo": given["gazebo"],
        "gazebo-python": given["gazebo_python"],
    }
    command = [sys.executable, "-m", "drone_autonomy", "sim", given["scenario"]]
    command += [f"--{name}={value}" for name, value in options.items() if value]
    command += [f"--set={name}={value}" for name, value in given.items() if "." in name]
    return [
        launch.kept_alive("perception"),
        launch.kept_alive("decision"),
        launch.kept_alive("gateway"),
        ExecuteProcess(cmd=command, output="screen", on_exit=Shutdown(reason="the flight is over")),
    ]


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            *common_arguments(),
            DeclareLaunchArgument(
                "scenario", default_value="clear", description="A scenario's name or YAML file."
            ),
            DeclareLaunchArgument(
                "gazebo",
                default_value="",
                description="A conda environment with Gazebo, if gz is not on the PATH.",
            ),
            DeclareLaunchArgument(
                "gazebo_python",
                default_value="",
                description="A Python with gz.transport, if not the one beside gz.",
            ),
            OpaqueFunction(function=actions),
        ]
    )
