"""Adapt to the first half of the water test images, and score on the second and on the others.

Usage: python -m benchmarks.lab.adapt DATA OUT [empty] [labels] [pick]. DATA has people/test.json.
The bundles in OUT have seen test images, so they are never to be shipped.
"""

import json
import resource
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from drone_autonomy.core.detection.bundle import DEFAULT_BUNDLE, WEIGHTS, Bundle, detection_file
from drone_autonomy.core.detection.calibration import Calibration
from drone_autonomy.core.settings import Settings
from drone_autonomy.lab.adapting.adapt import REHEARSED, Effort, fine_tuned
from drone_autonomy.lab.adapting.checks import DetectionScores, figures_by_source
from drone_autonomy.lab.adapting.footage import Footage
from drone_autonomy.lab.adapting.picking import choose, estimate
from drone_autonomy.lab.fitting.survey import Networks
from drone_autonomy.lab.training.datasets import LabelledImage, read_dataset
from drone_autonomy.lab.training.site import SiteTiles, mined
from drone_autonomy.lab.training.tiles import Tiles
from drone_autonomy.lab.training.train import export, quantiser_images
from drone_autonomy.lab.training.trials import grouped

THRESHOLD = Settings().decision.alert_threshold
RECALLS = (0.4, 0.5, 0.6, 0.7)
PICK_STEPS, RANDOM_PICKS = 80, 3


def score(name: str, network: Path, fitted: Path, images: list[LabelledImage]) -> None:
    calibration = Bundle.open(fitted).read(detection_file("int8"), Calibration)
    trials = Networks(network, ["int8"]).look_at(images, name)["int8"]
    for source, figures in figures_by_source(trials, calibration, THRESHOLD).items():
        print(f"{name}, {source}: {figures}")
    people, false = DetectionScores.of(
        [trial for trial in trials if trial.source == "water"], calibration
    )
    for recall in RECALLS:
        least = np.sort(people)[-round(recall * len(people))]
        alarms = (false >= least).sum() if least else "out of reach"
        print(f"{name}, water: false alarms at a recall of {recall}: {alarms}", flush=True)


def adapted(out: Path, option: str, given: Path) -> Path:
    began_s, cpu_s = time.monotonic(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = [sys.executable, "-m", "drone_autonomy", "adapt", option, given, "--out", out]
    subprocess.run(command, check=True)
    cpu_s = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu_s
    print(f"adapt {option}: {time.monotonic() - began_s:.0f} s, {cpu_s:.0f} CPU seconds")
    return out


def as_photos(images: list[LabelledImage], folder: Path) -> Path:
    folder.mkdir(parents=True)
    for image in images:
        shutil.copyfile(image.path, folder / image.path.name)
    return folder


def as_coco(images: list[LabelledImage], path: Path) -> Path:
    coco = {
        "categories": [{"id": 1, "name": "person"}],
        "images": [{"id": n, "file_name": str(e.path.resolve())} for n, e in enumerate(images)],
        "annotations": [
            {"image_id": n, "category_id": 1, "bbox": box}
            for n, image in enumerate(images)
            for box in image.people
        ],
    }
    path.write_text(json.dumps(coco))
    return path


def compare_mistakes(source: str, images: list[LabelledImage], out: Path) -> list[int]:
    """Count what a labeller would correct in the picked fifth, and return the picks."""
    prospects = estimate(Footage(as_photos(images, out / source), Settings()))
    picks = choose(prospects, round(len(images) / 5))
    calibration = Bundle.open().read(detection_file("int8"), Calibration)
    trials = Networks(DEFAULT_BUNDLE, ["int8"]).look_at(images, source)["int8"]
    tallies = [DetectionScores.of([trial], calibration) for trial in trials]
    wrong = np.array([sum(t.people <= THRESHOLD) + sum(t.false > THRESHOLD) for t in tallies])
    chance = wrong.mean() * len(picks)
    print(f"{source}: {wrong[picks].sum()} mistakes in {len(picks)} picks, {chance:.0f} at random")
    return picks


def compare_picks(
    picks: list[int], pool: list[LabelledImage], later: list[LabelledImage], out: Path
) -> None:
    """Fine-tune on each choice alike, with nothing held out and no retreat."""
    start, effort = Bundle.open(), Effort(PICK_STEPS, scenes=0)
    site, choices = mined(start.folder, pool), {"picked": picks}
    for seed in range(RANDOM_PICKS):
        rng = np.random.default_rng(seed)
        choices[f"random {seed}"] = list(rng.choice(len(pool), len(picks), replace=False))
    ranges = quantiser_images(Tiles([], None, 0))
    for name, chosen in choices.items():
        tiles = SiteTiles([site[index] for index in chosen], Tiles([], None, 0, REHEARSED))
        (out / name).mkdir()
        export(fine_tuned(start.path(WEIGHTS), tiles, effort), out / name, ranges)
        score(name, out / name, DEFAULT_BUNDLE, later)


def main(data: Path, out: Path, parts: list[str]) -> None:
    sources = grouped(read_dataset(data / "people/test.json", "test"), lambda image: image.source)
    water = sources.pop("water")
    earlier, later = water[: len(water) // 2], water[len(water) // 2 :]
    scored = [*later, *(image for images in sources.values() for image in images)]
    out.mkdir(parents=True, exist_ok=True)
    score("start", DEFAULT_BUNDLE, DEFAULT_BUNDLE, later if parts == ["pick"] else scored)
    if "empty" in parts:
        footage = as_photos([image for image in earlier if not image.people], out / "footage")
        bundle = adapted(out / "empty", "--empty", footage)
        score("empty", bundle, bundle, scored)
    if "labels" in parts:
        bundle = adapted(out / "labels", "--labels", as_coco(earlier, out / "labels.json"))
        score("labels", bundle, bundle, scored)
    if "pick" in parts:
        for source, images in sources.items():
            compare_mistakes(source, images, out)
        compare_picks(compare_mistakes("water", earlier, out), earlier, later, out)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:] or ["empty", "labels", "pick"])
