"""`drone-autonomy console`: the ground station and its page."""

import os
import shlex
import threading
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Annotated

import typer

from drone_autonomy.cli._options import AreaFile, Config, Overrides, TerrainFile
from drone_autonomy.core.errors import InputError


def command(
    folder: Annotated[
        Path | None,
        typer.Argument(
            metavar="[DIR]",
            help="The search to open or begin. Without it, a new one, except after a crash.",
        ),
    ] = None,
    area: AreaFile = None,
    terrain: TerrainFile = None,
    basemap: Annotated[
        Path | None, typer.Option(metavar="FILE", help="An offline map, as GeoTIFF or MBTiles.")
    ] = None,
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
    """Open a search in a browser, to supervise its drones and review its finds. Needs no ROS."""
    from drone_autonomy.core.settings.loading import flatten, load_settings, unflatten
    from drone_autonomy.ground.console.access import TOKEN_VARIABLE, Access
    from drone_autonomy.ground.console.server import serving
    from drone_autonomy.ground.radio import listening
    from drone_autonomy.ground.search.area import read_area
    from drone_autonomy.ground.station.folder import unnamed_searches
    from drone_autonomy.ground.station.shared import SharedStation
    from drone_autonomy.ground.terrain import prepare_terrain
    from drone_autonomy.reports.handover import publish, render_report

    given = {"search": folder, "basemap": basemap, "host": host, "port": port}
    options = {f"fleet.{name}": str(value) for name, value in given.items() if value is not None}
    settings = unflatten(flatten(load_settings(config, overrides)) | options)
    access = Access.to(settings.fleet.host, os.environ.get(TOKEN_VARIABLE, ""))
    segments = read_area(area) if area else None
    ground = prepare_terrain(terrain) if terrain else None
    earlier = [] if settings.fleet.search else unnamed_searches(settings.fleet)[-1:]

    with suppress(KeyboardInterrupt), ExitStack() as stack:
        shared = stack.enter_context(closing(SharedStation(settings, publish)))
        if segments:
            shared.search.set_segments(segments.segments)
        if ground:
            shared.search.set_terrain(ground)
        try:
            stack.enter_context(listening(shared))
        except InputError as error:  # a review needs no radio
            shared.radio_fault = str(error)
            typer.echo(f"warning: no drone can call: {error}", err=True)
        link = stack.enter_context(serving(shared, access, settings.fleet.port, render_report))
        typer.echo(f"Console: {link}")
        typer.echo(f"Search {shared.search.name}: {shared.folder}")
        for other in earlier:
            if other != shared.folder and other.with_suffix(".search") != shared.folder:
                typer.echo(
                    f"To open the one before: drone-autonomy console {shlex.quote(str(other))}"
                )
        for warning in segments.warnings if segments else ():
            typer.echo(f"warning: {warning}", err=True)
        threading.Event().wait()
