"""`drone-autonomy evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from drone_autonomy.cli._options import Config, Overrides, needs_extra
from drone_autonomy.core.errors import InputError


def command(
    labels: Annotated[Path, typer.Argument(help="COCO .json, or a YOLO .yaml or folder.")],
    split: Annotated[str, typer.Option(help="Which entry of a YOLO .yaml to read.")] = "val",
    spoil: Annotated[
        int, typer.Option(min=0, help="Also spoil this many images of each source, in 54 ways.")
    ] = 0,
    renders: Annotated[
        int, typer.Option(min=0, help="Also render this many scenes, for recall by appearance.")
    ] = 0,
    empty_ground: Annotated[
        list[Path] | None,
        typer.Option(
            help="Also count false alerts on this folder of photos of nobody. Repeatable."
        ),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(file_okay=False, help="A new folder for the scores, curves and evidence."),
    ] = None,
    config: Config = None,
    overrides: Overrides = None,
) -> None:
    """Measure a bundle's accuracy, calibration and sense of its own blindness."""
    from pydantic_core import to_json

    from drone_autonomy.core.detection.detector import PersonDetector
    from drone_autonomy.core.reliability.scene import scene_model
    from drone_autonomy.core.settings.loading import load_settings
    from drone_autonomy.lab.safety import counts
    from drone_autonomy.lab.training.datasets import read_dataset, read_empty_ground

    with needs_extra("evaluate"):
        from drone_autonomy.lab.evaluation import counting, evaluate, plots, printing
        from drone_autonomy.lab.evaluation import empty_ground as false_alerts

    if out and any(out.glob("*")):
        raise InputError(f"{out} is not empty: choose another folder")
    settings = load_settings(config, overrides)
    model = PersonDetector(settings.detector)
    typer.echo(f"Bundle {model.bundle.name}, {model.runtime.precision} on {model.runtime.provider}")
    images, empty = read_dataset(labels, split), read_empty_ground(empty_ground or ())
    if out:
        out.mkdir(parents=True, exist_ok=True)  # a bad path must not cost the whole run
    frames = evaluate.judge(evaluate.plans(images, spoil, renders), settings)
    tables = evaluate.tables(frames, len(images), settings, scene_model(model))
    if empty:
        searched = false_alerts.search_empty(empty, settings)
        tables |= false_alerts.false_alert_tables(searched, frames, settings)
        if out:
            false_alerts.plot_false_alerts(searched, frames, settings, out / "false-alerts.png")
    for title, table in tables.items():
        printing.print_table(title, table)
    typer.echo(f"mean AP50 {tables['Clean images']['overall']['AP50']:.3f}")
    if out:
        (out / "scores.json").write_bytes(to_json(tables, indent=2, inf_nan_mode="null"))
        counted = counting.count(labels.resolve().name, images, frames, model, settings)
        (out / counts.FILE).write_bytes(to_json(counted))
        plots.plot(frames, settings.detector.min_score, out / "curves.png")
