"""`drone-autonomy run`."""

from contextlib import suppress

from drone_autonomy.cli._options import CameraTopic, Config, Namespace, Overrides, UseSimTime


def command(
    config: Config = None,
    overrides: Overrides = None,
    namespace: Namespace = "",
    image: CameraTopic = "image",
    use_sim_time: UseSimTime = False,
) -> None:
    """Start the onboard nodes, and restart any that dies, until Ctrl-C."""
    from drone_autonomy.core.settings.loading import load_settings
    from drone_autonomy.io.messages.topics import camera_remappings
    from drone_autonomy.onboard.supervisor import NodeSupervisor

    ros_args = ["-p", f"use_sim_time:={use_sim_time}"]
    for name, source in camera_remappings(image):
        ros_args += ["-r", f"{name}:={source}"]
    nodes = NodeSupervisor(load_settings(config, overrides), namespace=namespace, ros_args=ros_args)
    with suppress(KeyboardInterrupt), nodes:
        nodes.wait()
