"""`drone-autonomy train`."""

from pathlib import Path
from typing import Annotated

import typer

from drone_autonomy.cli._options import Backgrounds, needs_extra


def command(
    data: Annotated[Path, typer.Argument(help="COCO .json, or a YOLO .yaml or folder.")],
    out: Annotated[Path, typer.Option(help="The folder to write. A run cut short resumes here.")],
    init: Annotated[
        Path | None, typer.Option(help="Weights to start from, if not the shipped ones.")
    ] = None,
    backgrounds: Backgrounds = None,
    steps: Annotated[int, typer.Option(min=1)] = 1000,
    batch: Annotated[int, typer.Option(min=2, help="Crops in each step.")] = 16,
    learning_rate: Annotated[float, typer.Option(min=0, max=1)] = 2e-4,
    frozen: Annotated[
        int, typer.Option(min=0, max=4, help="Stages of the backbone to leave as they are.")
    ] = 0,
    quieten: Annotated[
        str, typer.Option(help="Only unlearn false alarms on this rendered backdrop, such as sea.")
    ] = "",
    empty_ground: Annotated[
        list[Path] | None,
        typer.Option(
            help="Only unlearn false alarms on this folder of photos of nobody. Repeatable."
        ),
    ] = None,
    encoder: Annotated[
        Path | None, typer.Option(help="DINOv2-small's model.safetensors, to export it afresh.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Fine-tune the detector on labelled images and rendered scenes, and export it to ONNX."""
    from drone_autonomy.core.detection.bundle import DEFAULT_BUNDLE, WEIGHTS

    with needs_extra("train"):
        from drone_autonomy.lab.training.loop import Recipe
        from drone_autonomy.lab.training.train import train

    recipe = Recipe(steps, batch, learning_rate, seed, frozen)
    start = init or DEFAULT_BUNDLE / WEIGHTS
    train(
        data,
        out,
        recipe,
        init=start,
        backgrounds=backgrounds,
        quieten=quieten,
        empty_ground=empty_ground or (),
        encoder=encoder,
    )
    typer.echo(f"Trained. Make it a bundle with: drone-autonomy calibrate {out} --train {data} ...")
