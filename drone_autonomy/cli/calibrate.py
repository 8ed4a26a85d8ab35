"""`drone-autonomy calibrate`."""

from pathlib import Path
from typing import Annotated

import typer

from drone_autonomy.cli._options import Backgrounds, Credits, needs_extra


def command(
    folder: Annotated[Path, typer.Argument(help="The folder that `train` wrote.")],
    train: Annotated[Path, typer.Option(help="The labelled images that it trained on.")],
    val: Annotated[Path, typer.Option(help="Labelled images that it did not train on.")],
    backgrounds: Backgrounds = None,
    empty_ground: Annotated[
        list[Path] | None,
        typer.Option(
            help="Teach the verifier afresh, with this folder of photos of nobody. Repeatable."
        ),
    ] = None,
    val_empty_ground: Annotated[
        list[Path] | None,
        typer.Option(help="A folder of photos of nobody that nothing learnt from. Repeatable."),
    ] = None,
    yolo: Annotated[
        Path | None, typer.Option(help="Your own detector, in ONNX. FOLDER is then a new one.")
    ] = None,
    scenes: Annotated[int, typer.Option(min=40, help="How many scenes to render.")] = 600,
    novelty: Annotated[str, typer.Option(help="mahalanobis, svm, forest or lof.")] = "mahalanobis",
    credit: Credits = None,
) -> None:
    """Fit scores, uncertainty, coverage and expected recall to a network, making it a bundle."""
    with needs_extra("evaluate"):
        from drone_autonomy.lab.fitting.calibrate import calibrate

    card = calibrate(
        folder,
        train,
        val,
        backgrounds=backgrounds,
        empty_ground=empty_ground or (),
        val_empty_ground=val_empty_ground or (),
        yolo=yolo,
        scenes=scenes,
        novelty=novelty,
        credit=credit or (),
    )
    for precision, scores in card.validation_ap50.items():
        figures = ", ".join(f"{source} {score:.3f}" for source, score in scores.items())
        typer.echo(f"Validation AP50 in {precision}: {figures}")
    typer.echo(f"Fly it with --set detector.bundle={folder}")
