"""`drone-autonomy adapt`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from drone_autonomy.cli._options import (
    Backgrounds,
    BagCamera,
    Config,
    Credits,
    Overrides,
    needs_extra,
)
from drone_autonomy.core.errors import InputError

if TYPE_CHECKING:
    from drone_autonomy.lab.adapting.checks import Comparison


def command(
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder for the bundle.")],
    labels: Annotated[
        list[Path] | None,
        typer.Option(help="Labelled images of the site, as COCO or YOLO. Repeatable."),
    ] = None,
    empty: Annotated[
        list[Path] | None,
        typer.Option(help="A bag, video or photos of the site with nobody in view. Repeatable."),
    ] = None,
    search: Annotated[
        list[Path] | None,
        typer.Option(help="A replayed search whose finds were reviewed. Repeatable."),
    ] = None,
    topic: BagCamera = None,
    old: Annotated[
        Path | None, typer.Option(help="Labelled images of other places, which must not suffer.")
    ] = None,
    backgrounds: Backgrounds = None,
    steps: Annotated[int, typer.Option(min=1)] = 400,
    scenes: Annotated[
        int, typer.Option(min=10, help="How many of each kind of old scene to render and check.")
    ] = 80,
    seed: Annotated[int, typer.Option(min=0, max=2**31)] = 0,
    credit: Credits = None,
    config: Config = None,
    overrides: Overrides = None,
) -> None:
    """Fine-tune a bundle to your site. It is written only if old scenes did not suffer."""
    from drone_autonomy.core.settings.loading import load_settings
    from drone_autonomy.io.opening import ReadOptions

    if not (labels or empty or search):
        raise InputError("give --labels, a reviewed --search, or footage of nobody as --empty")
    settings = load_settings(config, overrides)
    with needs_extra("train,evaluate"):
        from drone_autonomy.lab.adapting.adapt import IGNORED, Effort, HarmError, adapt
        from drone_autonomy.lab.adapting.footage import Footage
        from drone_autonomy.lab.adapting.material import Material

    footage = [Footage(source, settings, ReadOptions(topic=topic)) for source in empty or ()]
    material = Material(labels or (), footage, old, backgrounds, search or ())
    try:
        comparison, share = adapt(
            material, out, settings, Effort(steps, scenes, seed), credit or ()
        )
    except HarmError as error:
        _print(error.comparison)
        typer.echo(f"No bundle was written, since old scenes suffered. {error}", err=True)
        raise typer.Exit(1) from None
    finally:
        for warning in sorted(warning for each in footage for warning in each.warnings):
            typer.echo(f"warning: {warning}", err=True)
    _print(comparison)
    typer.echo(f"Kept {share:.0%} of the change. Make sure that nobody is in {out / IGNORED}")
    typer.echo(f"Fly it with --set detector.bundle={out}")


def _print(comparison: "Comparison") -> None:
    from rich.console import Console
    from rich.table import Table

    table = Table("Before, after", "AP50", "People found", "False alarms", box=None)
    for source, before in comparison.before.items():
        after = comparison.after[source]
        table.add_row(
            source,
            f"{before.ap50:.3f}, {after.ap50:.3f}" if before.people else "",
            f"{before.found}, {after.found} of {before.people}" if before.people else "",
            f"{before.false_alarms}, {after.false_alarms}",
        )
    Console(markup=False).print(table)
