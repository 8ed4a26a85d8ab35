"""Makes a trained folder a bundle: fits every part for each precision, and writes the card."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from drone_autonomy.core.detection import bundle
from drone_autonomy.core.detection.bundle import Card, Precision
from drone_autonomy.core.detection.calibration import Calibration
from drone_autonomy.core.errors import InputError
from drone_autonomy.core.reliability.scene import SceneModel
from drone_autonomy.lab.evaluation.precision import Found, ap50_by_source
from drone_autonomy.lab.fitting.calibration import fit_calibration
from drone_autonomy.lab.fitting.credits import CREDITS
from drone_autonomy.lab.fitting.novelty import METHODS
from drone_autonomy.lab.fitting.scene import fit_scene
from drone_autonomy.lab.fitting.survey import CalibrationSet, survey
from drone_autonomy.lab.training.datasets import read_dataset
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
    scenes: int,
    novelty: str,
    credit: Sequence[str],
) -> Card:
    if novelty not in METHODS:
        raise InputError(f"{novelty!r} is no novelty method: choose from {', '.join(METHODS)}")
    if missing := [name for name in TRAINED if not (folder / name).is_file()]:
        raise InputError(f"{folder} has no {missing[0]}: give it the folder that `train` wrote")
    trained_on, held_out = read_dataset(train, "train"), read_dataset(val, "val")
    if both := {each.path.resolve() for each in trained_on} & {e.path.resolve() for e in held_out}:
        raise InputError(f"{min(both)} is in the training set too: --val must be held out")
    surveys = survey(folder, trained_on, held_out, backgrounds, scenes)
    # All is fitted before any is written, so that a failure leaves an old bundle whole.
    fits = {precision: _fit(seen, novelty) for precision, seen in surveys.items()}
    return write_bundle(folder, fits, [*CREDITS, *credit])


def _fit(seen: CalibrationSet, novelty: str) -> Fit:
    calibration = fit_calibration(novelty, seen.training, seen.held_out)
    scene = fit_scene(novelty, calibration, seen.training, seen.held_out)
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
    card = Card(
        name=folder.resolve().name,
        sha256={name: bundle.sha256((folder / name).read_bytes()) for name in [*TRAINED, *texts]},
        credits=list(credit),
        validation_ap50={precision: fit.ap50 for precision, fit in fits.items()},
    )
    (folder / bundle.CARD).write_text(card.model_dump_json(indent=2) + "\n", encoding="utf-8")
    return card
