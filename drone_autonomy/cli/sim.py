"""`drone-autonomy sim`."""

from pathlib import Path
from typing import Annotated

import typer

from drone_autonomy.cli._options import Config, Overrides, OverwriteElsewhere
from drone_autonomy.cli.demo import narrate

DEFAULT_OUT = Path("out/sim")


def command(
    scenarios: Annotated[
        list[str] | None, typer.Argument(help="Names or YAML files. The default is all that ship.")
    ] = None,
    out: Annotated[Path, typer.Option(help="Gets a folder for each scenario.")] = DEFAULT_OUT,
    overwrite: OverwriteElsewhere = False,
    gazebo: Annotated[
        Path | None, typer.Option(help="A conda environment with Gazebo, if gz is not on the PATH.")
    ] = None,
    gazebo_python: Annotated[
        Path | None, typer.Option(help="A Python with gz.transport, if not the one beside gz.")
    ] = None,
    attach: Annotated[
        str | None, typer.Option(metavar="NAMESPACE", help="Use nodes that are already running.")
    ] = None,
    config: Config = None,
    overrides: Overrides = None,
) -> None:
    """Fly scenarios in Gazebo under the real nodes. Exits with 1 if one is not as expected."""
    from drone_autonomy.core.settings.loading import load_settings
    from drone_autonomy.onboard.supervisor import require_ros

    require_ros()
    from drone_autonomy.sim.expectations import failures, longest_track
    from drone_autonomy.sim.gazebo.trial import SHIPPED, ScenarioRun, check_folders, find_scenario
    from drone_autonomy.sim.gazebo.world import Installation
    from drone_autonomy.sim.scenario import load_scenario

    paths = [find_scenario(name) for name in scenarios or SHIPPED]
    loaded = [load_scenario(path) for path in paths]
    check_folders([out / path.stem for path in paths], overwrite=overwrite or out == DEFAULT_OUT)
    installation = Installation.find(gazebo, gazebo_python)
    failed = []
    for path, scenario in zip(paths, loaded, strict=True):
        settings = load_settings(config, [*scenario.overrides, *(overrides or ())])
        typer.secho(f"{path.stem}: {scenario.about}", bold=True)
        trial = ScenarioRun(scenario, installation, out / path.stem, narrate)
        flight_log = trial.fly(settings) if attach is None else trial.fly_attached(settings, attach)
        if follows := scenario.expect.follows:
            held_s, error_m = longest_track(scenario, follows, flight_log)
            typer.echo(f"Followed {follows.figure} for {held_s:.1f} s, within {error_m:.2f} m.")
        for failure in failures(scenario, flight_log, settings.geo):
            typer.secho(f"FAILED: {failure}", fg="red")
            failed.append(path.stem)
    if failed:
        typer.secho(f"Failed: {', '.join(dict.fromkeys(failed))}", fg="red", bold=True)
        raise typer.Exit(1)
    typer.secho(f"{len(paths)} of {len(paths)} as expected. See {out}", fg="green", bold=True)
