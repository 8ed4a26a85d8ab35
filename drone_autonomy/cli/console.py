"""`drone-autonomy console`: the ground station and its page."""

import os
from contextlib import suppress
from typing import Annotated

import typer

from drone_autonomy.cli._options import Config, Overrides


def command(
    host: Annotated[
        str | None,
        typer.Option(
            help="The address to listen on: 127.0.0.1 unless set. Any but loopback needs a token, "
            "taken from DRONE_AUTONOMY_TOKEN or else made up and printed."
        ),
    ] = None,
    port: Annotated[int | None, typer.Option(help="The port: 8080 unless set.")] = None,
    config: Config = None,
    overrides: Overrides = None,
) -> None:
    """Supervise the drones from a browser."""
    from drone_autonomy.core.settings.loading import load_settings
    from drone_autonomy.ground.console.access import TOKEN_VARIABLE, Access
    from drone_autonomy.onboard.supervisor import NodeSupervisor

    given = {"fleet.host": host, "fleet.port": port}
    options = [f"{name}={value}" for name, value in given.items() if value is not None]
    settings = load_settings(config, [*(overrides or []), *options])
    # Settled here, so that open pages keep working if the node has to be restarted.
    token = Access.to(settings.fleet.host, os.environ.get(TOKEN_VARIABLE, "")).token
    nodes = NodeSupervisor(settings, ["ground_station"], environment={TOKEN_VARIABLE: token})
    with suppress(KeyboardInterrupt), nodes:
        nodes.wait()
