"""From labelled images to a folder that `calibrate` makes a bundle."""

import json
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from pathlib import Path

from rich.progress import MofNCompleteColumn, Progress

from drone_autonomy.core.detection.bundle import ENCODER, TRAINING, WEIGHTS, network_file, sha256
from drone_autonomy.core.errors import InputError
from drone_autonomy.core.types.frames import Image
from drone_autonomy.lab.training.datasets import LabelledImage, read_dataset, read_empty_ground
from drone_autonomy.lab.training.encoder import export_encoder
from drone_autonomy.lab.training.export import export_float, export_int8
from drone_autonomy.lab.training.loop import Recipe, Trainer
from drone_autonomy.lab.training.network import Network
from drone_autonomy.lab.training.quietening import QuieteningTiles
from drone_autonomy.lab.training.site import REHEARSED, SiteImage, SiteTiles, mined
from drone_autonomy.lab.training.tiles import Tiles, TileSource
from drone_autonomy.lab.training.weights import load_network, save_network

PROGRESS = "progress.pt"
REPORT_EVERY_STEPS = 100
QUANTISER_TILES = 64
CLUTTER_SHARE = 0.7


def train(
    data: Path,
    out: Path,
    recipe: Recipe,
    *,
    init: Path,
    backgrounds: Path | None,
    quieten: str,
    empty_ground: Sequence[Path] = (),
    encoder: Path | None = None,
) -> None:
    """Fine-tune the weights in `init`, or take up the unfinished run in `out`."""
    if (out / WEIGHTS).exists() and not (out / PROGRESS).exists():
        raise InputError(f"{out} already holds a trained network: choose another folder")
    if quieten and empty_ground:
        raise InputError("give --quieten or --empty-ground, one run after the other")
    images, empty = read_dataset(data, "train"), read_empty_ground(empty_ground)
    tiles = Tiles(images, backgrounds, recipe.seed)
    lessons: TileSource = tiles
    if quieten:
        lessons = QuieteningTiles(images, backgrounds, recipe.seed, quieten)
        recipe = replace(recipe, crops_a_tile=6, teacher=True)
    if empty:
        site = _mined_by(init, empty, tiles)
        lessons = SiteTiles(site, Tiles(images, backgrounds, recipe.seed, REHEARSED))
        recipe = replace(recipe, crops_a_tile=6, teacher=True, clutter_share=CLUTTER_SHARE)
    trainer = Trainer(load_network(init), lessons, recipe, out / PROGRESS)
    labels = repr([(image.path.name, image.people, image.ignored) for image in images])
    origin = {
        "started_from": {"file": init.name, "sha256": sha256(init.read_bytes())},
        "images": Counter(image.source for image in [*images, *empty]),
        "labels_sha256": sha256(labels.encode()),
        "quietened": quieten,
    }
    if trainer.step and (out / TRAINING).exists():
        begun = json.loads((out / TRAINING).read_text())
        if any(begun.get(key, value) != value for key, value in origin.items()):
            raise InputError(f"{out} holds a run that was begun on other labels or weights")
    out.mkdir(parents=True, exist_ok=True)
    (out / TRAINING).write_text(json.dumps(origin | asdict(recipe), indent=2) + "\n")
    if encoder:
        export_encoder(encoder, out / ENCODER)
    try:
        run_to_the_end(trainer)
    finally:
        trainer.save()
    export(trainer.network, out, quantiser_images(tiles))
    (out / PROGRESS).unlink()


def _mined_by(weights: Path, empty: Sequence[LabelledImage], tiles: Tiles) -> list[SiteImage]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if (network := weights.with_name(network_file("int8"))).exists():
            shutil.copy(network, folder)
        else:
            export(load_network(weights), folder, quantiser_images(tiles))
        return mined(folder, empty)


def quantiser_images(tiles: TileSource) -> list[Image]:
    """Return the pictures that the ranges of the 8-bit layers are measured on."""
    return [tiles[index].image for index in range(QUANTISER_TILES)]


def export(trained: Network, folder: Path, images: Iterable[Image]) -> None:
    """Write the weights, and then what was written as ONNX, in each precision."""
    save_network(trained.cpu(), folder / WEIGHTS)
    network = load_network(folder / WEIGHTS)
    export_float(network, folder / network_file("float16"))
    export_int8(network, folder / network_file("int8"), images)


def run_to_the_end(trainer: Trainer) -> None:
    with Progress(*Progress.get_default_columns(), MofNCompleteColumn()) as progress:
        bar = progress.add_task("Training", total=trainer.recipe.steps, completed=trainer.step)
        for terms in trainer.run():
            progress.advance(bar)
            if trainer.step % REPORT_EVERY_STEPS == 0:
                figures = (f"{name} {term:.3f}" for name, term in terms.items())
                progress.console.print(f"step {trainer.step}:", *figures, soft_wrap=True)
