"""`drone-autonomy replay`."""

from pathlib import Path
from typing import Annotated

import typer

from drone_autonomy.cli._options import (
    BagCamera,
    Config,
    Fps,
    Overrides,
    Overwrite,
    Source,
    progress_bar,
)
from drone_autonomy.core.errors import InputError


def command(
    source: Source,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the results.")],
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
    """Run a recording through perception and the rules, and write a report. Needs no ROS."""
    from drone_autonomy.core.settings.loading import load_settings
    from drone_autonomy.reports.destination import REPORT
    from drone_autonomy.reports.replay import pass_on_interruption, replay

    if not all("=" in pair for pair in remap or ()):
        raise InputError("--remap takes INPUT=TOPIC, such as fix=/mavros/global_position/global")
    with progress_bar() as bar:
        task = bar.add_task("Replaying", total=None)
        summary = replay(
            source,
            out,
            load_settings(config, overrides),
            fps=fps,
            topic=topic,
            remap=dict(pair.replace(":=", "=").split("=", 1) for pair in remap or ()),
            answers=answers,
            overwrite=overwrite,
            progress=lambda done, total: bar.update(task, completed=done, total=total),
        )
    for warning in summary["warnings"]:
        typer.echo(f"warning: {warning}", err=True)
    rules = ", ".join(f"{rule} x{count}" for rule, count in summary["rules"].items())
    typer.echo(
        f"Frames: {summary['frames']} ({summary['trusted_frames']} with trusted vision). "
        f"Sightings: {summary['sightings']}. Rules: {rules or 'none fired'}."
    )
    typer.echo(f"Report: {out / REPORT}")
    pass_on_interruption(summary)
