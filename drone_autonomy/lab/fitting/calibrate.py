"""Makes a trained folder a bundle: fits every part for each precision, and writes the card."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from drone_autonomy.core.detection import bundle
from drone_autonomy.core.detection.bundle import Bundle, Card, Precision
from drone_autonomy.core.detection.calibration import Calibration
from drone_autonomy.core.detection.verifier import Verifier
from drone_autonomy.core.detection.yolo import YoloDetector
from drone_autonomy.core.errors import InputError
from drone_autonomy.core.reliability.scene import SceneModel
from drone_autonomy.lab.evaluation.precision import Found, ap50_by_source
from drone_autonomy.lab.fitting.calibration import fit_calibration
from drone_autonomy.lab.fitting.credits import CREDITS
from drone_autonomy.lab.fitting.novelty import METHODS
from drone_autonomy.lab.fitting.scene import fit_scene
from drone_autonomy.lab.fitting.survey import CalibrationSet, survey
from drone_autonomy.lab.fitting.verifier import measure, mine, taught, weighed
from drone_autonomy.lab.training.datasets import read_dataset, read_empty_ground
from drone_autonomy.lab.training.tiles import grounds_of
from drone_autonomy.lab.training.trials import CLEAN

TRAINED = (bundle.WEIGHTS, bundle.TRAINING, *map(bundle.network_file, bundle.PRECISIONS))


class Fit(NamedTuple):
    """What is fitted to one precision of a network, and its scores on held-out images."""

    calibration: Calibration
    scene: SceneModel
    ap50: dict[str, float]


def calibrate(
    folder: Path,
    train: Path,
    val: Path,
    *,
    backgrounds: Path | None,
    empty_ground: Sequence[Path] = (),
    val_empty_ground: Sequence[Path] = (),
    yolo: Path | None = None,
    scenes: int,
    novelty: str,
    credit: Sequence[str],
) -> Card:
    if novelty not in METHODS:
        raise InputError(f"{novelty!r} is no novelty method: choose from {', '.join(METHODS)}")
    trained_on, held_out = read_dataset(train, "train"), read_dataset(val, "val")
    empty, held_out_empty = read_empty_ground(empty_ground), read_empty_ground(val_empty_ground)
    taught_paths = {each.path.resolve() for each in [*trained_on, *empty]}
    if both := taught_paths & {each.path.resolve() for each in [*held_out, *held_out_empty]}:
        raise InputError(f"{min(both)} is in the training set too: --val must be held out")
    if yolo:
        _begin_with(yolo, folder)
    if missing := [name for name in TRAINED if not (folder / name).is_file()]:
        raise InputError(f"{folder} has no {missing[0]}: give it the folder that `train` wrote")
    surveys = survey(folder, trained_on, held_out, backgrounds, scenes)
    # All is fitted before any is written, so that a failure leaves an old bundle whole.
    fits = {precision: _fit(seen, novelty) for precision, seen in surveys.items()}
    shipped = Bundle.open()
    if empty:
        grounds = grounds_of(trained_on, backgrounds)
        verifier = taught(*mine(folder, [*trained_on, *empty], grounds, scenes))
    else:
        verifier = shipped.read(bundle.VERIFIER, Verifier)
    measured = measure(folder, fits["int8"].calibration, [*held_out, *held_out_empty])
    verifier = weighed(verifier, measured)
    (folder / bundle.VERIFIER).write_text(verifier.model_dump_json() + "\n")
    carry_over(shipped, folder)
    # The scene is fitted through the whole bundle. Until then the shipped scene model stands in.
    write_bundle(folder, fits, [*CREDITS, *credit])
    scene = fit_scene(folder, held_out, backgrounds, scenes, novelty)
    fits = {precision: fit._replace(scene=scene) for precision, fit in fits.items()}
    return write_bundle(folder, fits, [*CREDITS, *credit])


def _begin_with(yolo: Path, folder: Path) -> None:
    """Put a team's detector beside the shipped network, which still judges the scene."""
    YoloDetector(yolo, threads=1)  # refuses a wrong file before anything is written
    if any(folder.glob("*")):
        raise InputError(f"{folder} is not empty: choose another folder")
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(yolo, folder / bundle.YOLO)
    for name in TRAINED:
        shutil.copyfile(bundle.DEFAULT_BUNDLE / name, folder / name)


def carry_over(start: Bundle, folder: Path) -> None:
    """Copy the encoder and the verifier, where the folder has none of its own."""
    for name in (bundle.ENCODER, bundle.VERIFIER):
        if start.has(name) and not (folder / name).exists():
            shutil.copyfile(start.path(name), folder / name)


def _fit(seen: CalibrationSet, novelty: str) -> Fit:
    calibration = fit_calibration(novelty, seen.training, seen.held_out)
    scene = Bundle.open().read(bundle.scene_file("int8"), SceneModel)
    scores = ap50_by_source(
        Found.calibrated(trial, calibration) for trial in seen.held_out if trial.condition == CLEAN
    )
    return Fit(calibration, scene, scores)


def write_bundle(folder: Path, fits: dict[Precision, Fit], credit: Sequence[str]) -> Card:
    """Add the fitted parts and the card to a trained folder."""
    texts = {}
    for precision, fit in fits.items():
        texts[bundle.detection_file(precision)] = fit.calibration.model_dump_json()
        texts[bundle.scene_file(precision)] = fit.scene.model_dump_json()
    for name, text in texts.items():
        (folder / name).write_text(text + "\n")
    optional = (bundle.ENCODER, bundle.VERIFIER, bundle.YOLO)
    names = [*TRAINED, *texts, *(name for name in optional if (folder / name).exists())]
    card = Card(
        name=folder.resolve().name,
        sha256={name: bundle.sha256((folder / name).read_bytes()) for name in names},
        credits=list(credit),
        validation_ap50={precision: fit.ap50 for precision, fit in fits.items()},
    )
    (folder / bundle.CARD).write_text(card.model_dump_json(indent=2) + "\n", encoding="utf-8")
    return card
