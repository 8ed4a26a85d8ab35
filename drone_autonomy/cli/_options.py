"""What several commands share."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from drone_autonomy.core.errors import InputError

if TYPE_CHECKING:
    from rich.progress import Progress

Config = Annotated[Path | None, typer.Option("--config", help="A YAML file of settings.")]
Overrides = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="SECTION.KEY=VALUE", help="Change one setting. Repeatable."),
]
Source = Annotated[
    Path, typer.Argument(metavar="INPUT", help="A bag, a video, a folder of photos or a photo.")
]
Fps = Annotated[
    float | None, typer.Option(help="Take photos as a sequence at this rate, or retime a video.")
]
BagCamera = Annotated[str | None, typer.Option(help="The camera, if a bag has several.")]
AreaFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="The segments, as GeoJSON, KML or GPX.")
]
TerrainFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="The ground's heights, as a GeoTIFF.")
]
Namespace = Annotated[str, typer.Option(help="The drone's name, such as drone_1.")]
UseSimTime = Annotated[bool, typer.Option("--use-sim-time", help="Follow /clock.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace earlier results in DIR.")]
OverwriteElsewhere = Annotated[
    bool, typer.Option("--overwrite", help="Replace earlier results in another --out folder.")
]
Backgrounds = Annotated[
    Path | None,
    typer.Option(exists=True, file_okay=False, help="Aerial photos of empty ground to render on."),
]
Credits = Annotated[
    list[str] | None, typer.Option(help="A credit for your data, for the card. Repeatable.")
]


def progress_bar() -> "Progress":
    """Give a bar that shows only on a terminal, and leaves no trace."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    return Progress(*columns, console=console, transient=True, disable=not console.is_terminal)


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed import into the command that installs it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f"{error.name} is not installed: in the checkout, run `pip install '.[{extra}]'`, "
            "or put your wheel's file in place of the dot"
        ) from error
    gc.freeze()  # or sweeping what torch imported would delay the exit by a second
