"""From trials to the histograms that the safety case reads."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from drone_autonomy.core.detection.detector import PersonDetector
from drone_autonomy.core.settings import Settings
from drone_autonomy.lab.evaluation.outcomes import Detections, Frames, PictureResult, alert_levels
from drone_autonomy.lab.evaluation.scoreboard import scores_by_trait
from drone_autonomy.lab.safety.counts import (
    COARSE,
    NOTHING,
    Cells,
    Counts,
    Scores,
    SourceCounts,
    bin_of,
    shaping,
)
from drone_autonomy.lab.training.datasets import LabelledImage
from drone_autonomy.lab.training.trials import CLEAN, Trial, grouped
from drone_autonomy.sim import weather

MOST_BATCHES = 10
"""Of each source. Where no flights are named, neighbours in the file are taken to share one."""


def count(
    labels: str,
    images: Sequence[LabelledImage],
    frames: Frames,
    model: PersonDetector,
    settings: Settings,
) -> Counts:
    of_scene = grouped(frames.trials, lambda trial: trial.scene)
    return Counts(
        bundle=model.bundle.digest,
        precision=model.runtime.precision,
        settings=dict(shaping(settings)),
        labels=labels,
        spoiled=len({trial.scene for trial in frames.trials if trial.condition != CLEAN}),
        alert_threshold=settings.decision.alert_threshold,
        alert_levels=alert_levels(settings),
        batches=[
            _batch([trial for scene in scenes for trial in of_scene[scene]], settings)
            for scenes in batches(images)
        ],
        rendered={trait: _histogram(scores) for trait, scores in scores_by_trait(frames).items()},
    )


def batches(images: Sequence[LabelledImage]) -> list[list[int]]:
    """Split the images' indexes so that no batch has two sources, and no flight two batches."""
    found = []
    for source in grouped(range(len(images)), lambda index: images[index].source).values():
        flights = [*grouped(source, lambda index: images[index].group or index).values()]
        parts = np.array_split(range(len(flights)), min(len(flights), MOST_BATCHES))
        found += [[index for flight in part for index in flights[flight]] for part in parts]
    return found


def _batch(trials: Sequence[Trial[PictureResult]], settings: Settings) -> SourceCounts:
    frames = Frames(trials, settings.decision.alert_threshold)
    clean: list[int] = np.flatnonzero(frames.clean).tolist()
    found = Detections([trials[at] for at in clean], least=0)

    def cells(rows: Iterable[bool]) -> Cells:
        chosen = (trial for trial, wanted in zip(trials, rows, strict=True) if wanted)
        return sorted(Counter(_cell(trial.result) for trial in chosen).items())

    return SourceCounts(
        source=trials[0].source,
        people=_histogram(score for at in clean for score in frames.best_scores[at]),
        false=_histogram(found.score[~found.right]),
        expected_found=round(float(frames.expected_recall[clean] @ frames.people[clean]), 1),
        clean=cells(frames.clean),
        sighted=cells(frames.sighted),
        blind=cells(frames.blind & np.isin(frames.kind, weather.FITTED)),
        blind_unseen={
            kind: cells(frames.blind & (frames.kind == kind)) for kind in weather.HELD_OUT
        },
    )


def _histogram(scores: Iterable[float]) -> Scores:
    return dict(sorted(Counter(bin_of(score) if score else NOTHING for score in scores).items()))


def _cell(judged: PictureResult) -> tuple[int, ...]:
    never_flooded = judged.ungated[-1]
    recalls = (
        NOTHING if each.loss_of_reliability else bin_of(each.expected_recall, COARSE)
        for each in judged.ungated
    )
    return bin_of(never_flooded.uncertainty), bin_of(never_flooded.coverage, COARSE), *recalls
