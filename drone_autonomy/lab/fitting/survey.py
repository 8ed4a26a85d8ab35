"""The pictures that a bundle is fitted to, and what each precision of its network makes of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from drone_autonomy.core.detection.bundle import PRECISIONS, YOLO, Precision, network_file
from drone_autonomy.core.detection.input_buffer import InputBuffer, OutputTensors
from drone_autonomy.core.detection.network_output import NetworkOutput
from drone_autonomy.core.detection.search import search
from drone_autonomy.core.detection.sessions import CpuSession
from drone_autonomy.core.detection.yolo import YoloDetector
from drone_autonomy.core.types.frames import Image
from drone_autonomy.lab.training.datasets import LabelledImage
from drone_autonomy.lab.training.tiles import REAL_SHARE, SPOILED_SHARE, grounds_of
from drone_autonomy.lab.training.trials import (
    CLEAN,
    Condition,
    Plan,
    Trial,
    TrialRunner,
    spread_over_sources,
)
from drone_autonomy.sim import weather
from drone_autonomy.sim.scenes import Grounds

LEAST_RAW_SCORE = 0.1
MOST_CANDIDATES = 100
MOST_VAL_IMAGES = 100
"""Of each source."""
LEAST_SCENES = 40


@dataclass(frozen=True)
class CalibrationSet:
    """Pictures like those that the network trained on, and pictures that it has not seen."""

    training: list[Trial[NetworkOutput]]
    held_out: list[Trial[NetworkOutput]]


@dataclass
class Networks:
    """What each precision of a folder's network makes of a picture."""

    folder: Path
    precisions: Sequence[Precision] = PRECISIONS

    @cached_property
    def _sessions(self) -> list[CpuSession]:
        return [CpuSession(self.folder / network_file(each), threads=1) for each in self.precisions]

    @cached_property
    def _yolo(self) -> YoloDetector | None:
        return (
            YoloDetector(self.folder / YOLO, threads=1) if (self.folder / YOLO).exists() else None
        )

    def search(self, image: Image, precision: int = 0) -> NetworkOutput:
        run = partial(_run, self._sessions[precision])
        return search(run, image, LEAST_RAW_SCORE, MOST_CANDIDATES, self._yolo)

    def __call__(self, image: Image) -> list[NetworkOutput]:
        """Return each precision's output without its pictures, since thousands are kept."""
        return [replace(self.search(image, each), views=()) for each in range(len(self.precisions))]

    def examine(
        self, plans: Sequence[Plan], grounds: Grounds, description: str
    ) -> dict[Precision, list[Trial[NetworkOutput]]]:
        trials: list[Trial[Any]] = TrialRunner(self, 0, grounds).run(plans, description)
        return {
            precision: [replace(trial, result=trial.result[index]) for trial in trials]
            for index, precision in enumerate(self.precisions)
        }

    def look_at(
        self, images: Sequence[LabelledImage], description: str
    ) -> dict[Precision, list[Trial[NetworkOutput]]]:
        """Examine images as they are."""
        plans = [Plan(scene, image, [CLEAN]) for scene, image in enumerate(images)]
        return self.examine(plans, Grounds(()), description)


def _run(session: CpuSession, image: Image) -> tuple[InputBuffer, OutputTensors]:
    buffer = InputBuffer(*image.shape[:2])
    return buffer, session.run(buffer, image)


def survey(
    folder: Path,
    train: Sequence[LabelledImage],
    val: Sequence[LabelledImage],
    backgrounds: Path | None,
    scenes: int,
) -> dict[Precision, CalibrationSet]:
    """Look at a share of `scenes` rendered scenes on each side, and at real images."""
    rng, scenes = np.random.default_rng(0), max(scenes // 4, LEAST_SCENES)

    def spoiled() -> Condition:
        return Condition(str(rng.choice(weather.FITTED)), rng.random())

    real = [train[i] for i in rng.integers(len(train), size=round(scenes * REAL_SHARE * 1.5))]
    training = [
        Plan(scene, labelled, [spoiled() if rng.random() < SPOILED_SHARE else CLEAN])
        for scene, labelled in enumerate([*real, *[None] * scenes])
    ]
    chosen = [val[index] for index in sorted(spread_over_sources(val, MOST_VAL_IMAGES))]
    held_out = [
        Plan(len(training) + index, labelled, [CLEAN] if index % 3 else [CLEAN, spoiled()])
        for index, labelled in enumerate([*chosen, *[None] * scenes])
    ]
    grounds = grounds_of(train, backgrounds)
    seen = Networks(folder).examine(training + held_out, grounds, "Surveying")
    return {
        precision: CalibrationSet(trials[: len(training)], trials[len(training) :])
        for precision, trials in seen.items()
    }
