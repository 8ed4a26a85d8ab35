"""From labelled images to a folder that `calibrate` makes a bundle."""

import json
from collections import Counter
from dataclasses import asdict
from pathlib import Path

from rich.progress import MofNCompleteColumn, Progress

from drone_autonomy.errors import InputError
from drone_autonomy.perception.bundle import TRAINING, WEIGHTS, network_file, sha256
from drone_autonomy.training.datasets import read_dataset
from drone_autonomy.training.export import export_float, export_int8
from drone_autonomy.training.loop import Recipe, Trainer
from drone_autonomy.training.tiles import Tiles
from drone_autonomy.training.weights import load_network, save_network

PROGRESS = "progress.pt"
REPORT_EVERY_STEPS = 100
QUANTISER_TILES = 64


def train(data: Path, out: Path, recipe: Recipe, *, init: Path, backgrounds: Path | None) -> None:
    """Fine-tune the weights in `init`, or take up the unfinished run in `out`."""
    if (out / WEIGHTS).exists() and not (out / PROGRESS).exists():
        raise InputError(f"{out} already holds a trained network: choose another folder")
    images = read_dataset(data, "train")
    tiles = Tiles(images, backgrounds, recipe.seed)
    trainer = Trainer(load_network(init), tiles, recipe, out / PROGRESS)
    out.mkdir(parents=True, exist_ok=True)
    _run(trainer)
    record = {
        "started_from": {"file": init.name, "sha256": sha256(init.read_bytes())},
        "images": Counter(image.source for image in images),
        **asdict(recipe),
    }
    (out / TRAINING).write_text(json.dumps(record, indent=2) + "\n")
    save_network(trainer.network.cpu(), out / WEIGHTS)
    export(out, tiles)
    (out / PROGRESS).unlink()


def export(folder: Path, tiles: Tiles) -> None:
    """Write the folder's weights as ONNX, in each precision."""
    network = load_network(folder / WEIGHTS)
    export_float(network, folder / network_file("float16"))
    images = (tiles[index].image for index in range(QUANTISER_TILES))
    export_int8(network, folder / network_file("int8"), images)


def _run(trainer: Trainer) -> None:
    with Progress(*Progress.get_default_columns(), MofNCompleteColumn()) as progress:
        bar = progress.add_task("Training", total=trainer.recipe.steps, completed=trainer.step)
        try:
            for terms in trainer.run():
                progress.advance(bar)
                if trainer.step % REPORT_EVERY_STEPS == 0:
                    figures = (f"{name} {term:.3f}" for name, term in terms.items())
                    progress.console.print(f"step {trainer.step}:", *figures, soft_wrap=True)
        finally:
            trainer.save()
