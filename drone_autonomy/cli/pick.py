"""`drone-autonomy pick`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from drone_autonomy.cli._options import BagCamera, Config, Fps, Overrides, Source


def command(
    source: Source,
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder for the COCO dataset.")],
    count: Annotated[int, typer.Option(min=1, help="How many frames to pick.")] = 30,
    fps: Fps = None,
    topic: BagCamera = None,
    answers: Annotated[
        Path | None, typer.Option(help="The operator's answers, as `replay` takes them.")
    ] = None,
    config: Config = None,
    overrides: Overrides = None,
) -> None:
    """Pick the frames of a flight most worth labelling, as COCO for CVAT or Label Studio."""
    from drone_autonomy.core.settings.loading import load_settings
    from drone_autonomy.io.opening import ReadOptions
    from drone_autonomy.lab.adapting.footage import Footage
    from drone_autonomy.lab.adapting.picking import CATEGORIES, LABELS, pick

    footage = Footage(source, load_settings(config, overrides), ReadOptions(fps, topic))
    picked = pick(footage, out, count, answers)
    for warning in sorted(footage.warnings):
        typer.echo(f"warning: {warning}", err=True)
    boxes = Counter(category for frame in picked for _, category in frame.boxes)
    tally = ", ".join(f"{boxes[category]} {category}" for category in CATEGORIES.values())
    typer.echo(f"Frames: {len(picked)}. Boxes: {tally}.")
    typer.echo(f"Box everybody in them, then: drone-autonomy adapt --labels {out / LABELS} ...")
