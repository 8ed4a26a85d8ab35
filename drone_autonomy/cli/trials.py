"""`drone-autonomy trials`."""

from contextlib import closing
from typing import Annotated

import typer

from drone_autonomy.cli._options import Config, Overrides

COLOURS = {"pass": "green", "FAIL": "red", "skip": "yellow"}


def command(
    url: Annotated[
        str,
        typer.Argument(help="The simulator: udpin:HOST:PORT, udpout:HOST:PORT or tcp:HOST:PORT."),
    ],
    names: Annotated[
        list[str] | None, typer.Argument(help="The trials to fly. The default is all.")
    ] = None,
    takeovers: Annotated[int, typer.Option(min=1, help="How often the pilot takes over.")] = 200,
    seed: Annotated[int, typer.Option(help="For the takeovers' timing.")] = 0,
    config: Config = None,
    overrides: Overrides = None,
) -> None:
    """Qualify PX4 or ArduPilot firmware in its simulator. Exits with 1 if a trial fails."""
    from drone_autonomy.core.settings.loading import load_settings
    from drone_autonomy.onboard.flight.link import Link
    from drone_autonomy.sim.trials import suite
    from drone_autonomy.sim.trials.rig import TrialRig

    settings = load_settings(config, [*(overrides or ()), f"mavlink.url={url}"])
    trials = suite.select(names or (), takeovers, seed)
    failed = False
    with closing(Link(settings.mavlink)) as link:
        for result in suite.fly(TrialRig(link, settings), trials):
            verdict = typer.style(result.verdict, fg=COLOURS[result.verdict])
            typer.echo(f"{verdict} {result.name:<11}{result.detail}")
            failed |= result.verdict == "FAIL"
    raise typer.Exit(failed)
