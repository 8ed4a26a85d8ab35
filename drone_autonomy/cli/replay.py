"""`drone-autonomy replay`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from drone_autonomy.cli._options import (
    AreaFile,
    BagCamera,
    Config,
    Fps,
    Overrides,
    Overwrite,
    TerrainFile,
    progress_bar,
)
from drone_autonomy.core.errors import InputError


def command(
    inputs: Annotated[
        list[str],
        typer.Argument(metavar="INPUT...", help="Cards, folders, videos, photos, bags, or a URL."),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The search's folder.")],
    add: Annotated[
        bool, typer.Option("--add", help="Add these sorties to the search in DIR.")
    ] = False,
    area: AreaFile = None,
    terrain: TerrainFile = None,
    takeoff: Annotated[
        str | None,
        typer.Option(
            metavar="LAT,LON", help="The launch point, if the recording does not give it."
        ),
    ] = None,
    fps: Fps = None,
    topic: BagCamera = None,
    remap: Annotated[
        list[str] | None,
        typer.Option(metavar="INPUT=TOPIC", help="A bag's topic for fix, gimbal and so on."),
    ] = None,
    answers: Annotated[
        Path | None, typer.Option(help="The operator's answers, as YAML, JSON or JSON Lines.")
    ] = None,
    config: Config = None,
    overrides: Overrides = None,
    overwrite: Overwrite = False,
) -> None:
    """Search recordings for people, and write the finds, the map and a report. Needs no ROS."""
    from rich.markup import escape

    from drone_autonomy.core.settings.loading import load_settings
    from drone_autonomy.ground.exports.wording import percent
    from drone_autonomy.reports.destination import REPORT
    from drone_autonomy.reports.replay import pass_on_interruption, replay

    if not all("=" in pair for pair in remap or ()):
        raise InputError("--remap takes INPUT=TOPIC, such as fix=/mavros/global_position/global")
    with progress_bar() as bar:
        task = bar.add_task("Reading", total=None)
        summary = replay(
            inputs,
            out,
            load_settings(config, overrides),
            fps=fps,
            topic=topic,
            remap=dict(pair.replace(":=", "=").split("=", 1) for pair in remap or ()),
            answers=answers,
            area=area,
            terrain=terrain,
            takeoff=takeoff,
            add=add,
            overwrite=overwrite,
            announce=lambda name: bar.reset(task, description=escape(name)),
            progress=lambda done, total: bar.update(task, completed=done, total=total),
        )
    for warning in summary["warnings"]:
        typer.echo(f"warning: {warning}", err=True)
    rules = ", ".join(f"{rule} x{count}" for rule, count in summary["rules"].items())
    typer.echo(
        f"Frames: {summary['frames']} ({summary['trusted_frames']} with trusted vision). "
        f"Sightings: {summary['sightings']}. Rules: {rules or 'none fired'}."
    )
    if summary["repeated_files"]:
        typer.echo(f"Already in the search, and counted once: {summary['repeated_files']} files.")
    for segment in summary["segments"]:
        share = percent(segment["searched_m2"] / segment["area_m2"])
        typer.echo(f"{segment['name']}: {share} searched. Gaps: {segment['gaps']}.")
    review = (
        f" Review them: drone-autonomy console {shlex.quote(str(out))}" if summary["finds"] else ""
    )
    typer.echo(f"Finds in search {summary['search']['name']}: {summary['finds']}.{review}")
    typer.echo(f"Report: {out / REPORT}")
    pass_on_interruption(summary)
