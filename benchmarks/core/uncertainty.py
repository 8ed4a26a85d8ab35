"""The scoreboard of "is it blind?", on real pictures under faults that nothing was fitted to.

Usage: python -m benchmarks.core.uncertainty DATA PART... The parts are `video`, on flights/, and
`families`, which refits on people/val.json with whole kinds of fault and whole sites left out, and
compares the one-class classifiers. `evaluate --spoil` does the same for photos.
"""

import json
import sys
from collections.abc import Iterator
from itertools import islice, product
from pathlib import Path

import av
import numpy as np

from benchmarks.figures.store import store
from drone_autonomy.core.detection.bundle import DEFAULT_BUNDLE
from drone_autonomy.core.detection.layout import BLIND_BELOW, MATCH_IOU
from drone_autonomy.core.detection.network_output import overlaps
from drone_autonomy.core.pipeline import Perception
from drone_autonomy.core.settings.loading import load_settings
from drone_autonomy.core.types.frames import Frame, Image
from drone_autonomy.lab.evaluation.metrics import auroc, mean
from drone_autonomy.lab.evaluation.scoreboard import Table
from drone_autonomy.lab.fitting import scene
from drone_autonomy.lab.fitting.novelty import METHODS, fit_frame_novelty
from drone_autonomy.lab.fitting.scene_samples import FOLDS
from drone_autonomy.lab.training.datasets import read_dataset
from drone_autonomy.lab.training.trials import CLEAN, SIGHTED_FROM
from drone_autonomy.sim import weather

SETTINGS = load_settings(None, ["detector.threads=1"])
CLIPS, FRAMES, FPS = ("lawn", "shore", "swimmer", "wake"), 24, 10
FAULT_FROM, VIDEO_SEVERITY = 4, 0.8
ON_THE_LENS = ("frost", "grass", "facets")
"""These keep still from frame to frame. The others are drawn afresh."""


def video(data: Path) -> Table:
    """Count the frames that find the person when clean and lose them when spoiled."""
    perception, flags = Perception(SETTINGS), {kind: list[bool]() for kind in weather.HELD_OUT}
    clean_flags: list[bool] = []
    for name in CLIPS:
        boxes = json.loads((data / "flights" / f"{name}.boxes.json").read_text())
        with av.open(data / "flights" / f"{name}.mp4") as clip:
            frames = islice(clip.decode(video=0), FRAMES)
            pictures = [np.asarray(each.to_ndarray(format="bgr24"), np.uint8) for each in frames]
        found, flagged = np.array(list(_watch(perception, pictures, boxes))).T
        clean_flags += flagged.tolist()
        for kind, own in flags.items():
            spoiled = [_spoiled(picture, kind, index) for index, picture in enumerate(pictures)]
            still_found, flagged = np.array(list(_watch(perception, spoiled, boxes))).T
            own.extend(flagged[found & ~still_found].tolist())
    rows = flags | {"all": [each for own in flags.values() for each in own], "clean": clean_flags}
    return {
        kind: {"frames": len(own), "flagged": mean(np.array(own))} for kind, own in rows.items()
    }


def _spoiled(picture: Image, kind: str, index: int) -> Image:
    rng = np.random.default_rng(0 if kind in ON_THE_LENS else index)
    return picture if index < FAULT_FROM else weather.spoil(picture, kind, VIDEO_SEVERITY, rng)


def _watch(
    perception: Perception, pictures: list[Image], boxes: list[list[float] | None]
) -> Iterator[tuple[bool, bool]]:
    perception.restart()
    for index, (picture, box) in enumerate(zip(pictures, boxes, strict=False)):
        seen = perception.observe(Frame(index / FPS, picture))
        least = SETTINGS.decision.alert_threshold
        strong = np.array([each.box for each in seen.detections if each.score > least])
        iou = overlaps(strong.reshape(-1, 4), np.array([box or [-9, -9, 1, 1]]))
        yield bool((iou >= MATCH_IOU).any()), seen.reliability.loss_of_reliability


def families(data: Path) -> Table:
    val = read_dataset(data / "people" / "val.json", "val")
    _, table = scene.survey_scenes(DEFAULT_BUNDLE, val, data / "backgrounds", 600)
    coverage = {
        "+".join(methods): fit_frame_novelty(
            methods, table.features, table.harmless, table.site_fold
        )[1]
        for methods in (*product(METHODS), list(METHODS))
    }
    _, predictors = scene.fit_heads(table, table.as_flown, coverage["mahalanobis"])
    family = scene.family_fold(table)
    fold, uncertainty = np.where(family < 0, table.site_fold, family), np.zeros(len(family))
    for held in range(FOLDS):
        blindness = scene.fit_blindness(table, predictors, fold != held)
        uncertainty[fold == held] = blindness(predictors[fold == held]).mean(0).ravel()
    unseen = np.isin(table.kind, weather.UNTRAINED) & (family >= 0)
    blind, sighted = unseen & (table.kept < BLIND_BELOW), unseen & (table.kept >= SIGHTED_FROM)
    limits = SETTINGS.decision
    signals = {
        f"coverage, {name}": (-each, -limits.covariate_coverage) for name, each in coverage.items()
    }
    signals["uncertainty"] = uncertainty, limits.uncertainty_threshold
    return {
        name: {
            "AUROC": auroc(signal[blind | sighted], blind[blind | sighted]),
            "blind flagged": mean(signal[blind] > limit),
            "sighted flagged": mean(signal[sighted] > limit),
            "clean flagged": mean(signal[table.kind == CLEAN.kind] > limit),
        }
        for name, (signal, limit) in signals.items()
    }


if __name__ == "__main__":
    parts = {part.__name__: part for part in (video, families)}
    for chosen in sys.argv[2:]:
        store(chosen, {chosen: parts[chosen](Path(sys.argv[1]))})
