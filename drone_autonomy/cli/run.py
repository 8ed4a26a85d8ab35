"""`drone-autonomy run`."""

from contextlib import suppress
from typing import Annotated

import typer

from drone_autonomy.cli._options import Config, Namespace, Overrides, UseSimTime

FirstImage = Annotated[
    str, typer.Option(help="The camera: a topic, a URL such as rtsp://HOST/PATH, or /dev/video0.")
]
SecondImage = Annotated[str, typer.Option(help="A second camera, such as a thermal one.")]


def command(
    config: Config = None,
    overrides: Overrides = None,
    namespace: Namespace = "",
    image: FirstImage = "image",
    second_image: SecondImage = "",
    use_sim_time: UseSimTime = False,
) -> None:
    """Start the onboard nodes, and restart any that dies, until Ctrl-C."""
    from drone_autonomy.core.settings.loading import load_settings
    from drone_autonomy.onboard.cameras import CameraWiring
    from drone_autonomy.onboard.supervisor import NodeSupervisor, onboard_nodes

    wiring = CameraWiring.of(image, second_image)
    settings = load_settings(config, [*wiring.overrides, *(overrides or ())], namespace)
    ros_args = ["-p", f"use_sim_time:={use_sim_time}"]
    for name, source in wiring.remappings:
        ros_args += ["-r", f"{name}:={source}"]
    nodes = NodeSupervisor(
        settings,
        [*wiring.nodes, *onboard_nodes(settings)],
        namespace=namespace,
        ros_args=ros_args,
        environment=wiring.environment,
    )
    with suppress(KeyboardInterrupt), nodes:
        nodes.wait()
