"""`drone-autonomy demo`: a rendered river search through the real nodes and model."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from drone_autonomy.cli._options import Config, Overrides, OverwriteElsewhere

if TYPE_CHECKING:
    from drone_autonomy.core.types.decisions import Answer, Decision

DEFAULT_OUT = Path("out/demo")


def command(
    out: Annotated[Path, typer.Option(help="The folder for the report.")] = DEFAULT_OUT,
    overwrite: OverwriteElsewhere = False,
    console: Annotated[
        bool, typer.Option("--console", help="Be the operator of three drones, in a browser.")
    ] = False,
    config: Config = None,
    overrides: Overrides = None,
) -> None:
    """Fly a short rendered river search, and print each decision."""
    from drone_autonomy.core.settings.loading import load_settings
    from drone_autonomy.onboard.supervisor import require_ros

    require_ros()
    from drone_autonomy.sim import demo

    # The frames are small, and the nodes share the cores with the renderer and each other.
    settings = load_settings(
        config, ["detector.threads=1", "geo.max_slope_deg=0", *(overrides or ())]
    )
    if console:
        typer.echo("Three drones search a river. Open the link below; Ctrl-C ends the flight.")
        demo.fly_fleet(settings, narrate)
        return
    typer.echo("Only the pixels, the route and the operator's answers are scripted.")
    for surprise in demo.fly_demo(
        settings, out, narrate, overwrite=overwrite or out == DEFAULT_OUT
    ):
        typer.secho(f"Unlike the usual demo: {surprise}", fg="yellow")
    typer.echo(f"Report: {out.resolve() / 'report.html'}")


def narrate(drone: str, event: "Decision | Answer") -> None:
    from drone_autonomy.core.types.decisions import Answer

    if isinstance(event, Answer):
        typer.secho(f"{'':8}  operator: {event.verdict.value.replace('_', ' ')}", fg="cyan")
        return
    rule = typer.style(f"{event.rule:<8}", bold=True)
    typer.echo(f"{event.stamp_s:6.1f} s  {drone}  {rule} {event.mode.value:<17}  {event.reason}")
