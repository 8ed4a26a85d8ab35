"""What searchers feel: the false alerts on real empty ground, at each recall of real people."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from drone_autonomy.core.errors import InputError
from drone_autonomy.core.geo.view import View, view_of
from drone_autonomy.core.pipeline import Perception
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.types.arrays import Floats
from drone_autonomy.io.photos import read_photos
from drone_autonomy.io.recording import Shot
from drone_autonomy.lab.evaluation.outcomes import Frames
from drone_autonomy.lab.evaluation.scoreboard import Table
from drone_autonomy.lab.training.datasets import LabelledImage
from drone_autonomy.lab.training.parallel import in_parallel
from drone_autonomy.lab.training.trials import CLEAN, FALSE, Trial, grouped

RECALL = 0.8
USUAL_MEGAPIXELS = 12


class EmptyPhoto(NamedTuple):
    """One photo's false alerts."""

    site: str
    scores: Floats
    megapixels: float
    hectares: float
    """NaN if the photo's tags do not give it."""


@dataclass
class _PhotoSearcher:
    """Searches a photo as `replay` does, with its own height and lens."""

    settings: Settings

    @cached_property
    def _perception(self) -> Perception:
        detector = self.settings.detector.model_copy(update={"threads": 1})
        return Perception(self.settings.model_copy(update={"detector": detector}))

    def __call__(self, photo: LabelledImage) -> EmptyPhoto:
        (shot,) = read_photos([photo.path], None, [], self.settings.geo, self.settings.camera).items
        if not isinstance(shot, Shot):
            raise InputError(f"{photo.path} cannot be read as a photo")
        frame = shot.frame
        seen = self._perception.observe_photo(frame)
        boxes = np.array([each.box for each in seen.sightings]).reshape(-1, 4)
        scores = np.array([each.score for each in seen.sightings])
        ignored = np.reshape(photo.ignored, (-1, 4))
        trial = Trial(0, photo.source, CLEAN, 0, np.empty((0, 4)), ignored, (), None)
        false = scores[trial.match(boxes, scores).person == FALSE]
        view = view_of(frame.camera, frame.pose, seen.width, seen.height, self.settings.geo)
        hectares = _hectares(view) if isinstance(view, View) else math.nan
        return EmptyPhoto(photo.source, false, seen.width * seen.height / 1e6, hectares)


def _hectares(view: View) -> float:
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * (view.camera.width, view.camera.height)
    east, north = view.to_ground(corners.astype(float)).T
    return float(abs(east @ np.roll(north, 1) - north @ np.roll(east, 1)) / 2e4)


def search_empty(photos: Sequence[LabelledImage], settings: Settings) -> list[EmptyPhoto]:
    return in_parallel(_PhotoSearcher(settings), photos, "Searching empty ground")


def _people_by_source(frames: Frames) -> dict[str, Floats]:
    """Return the score of each person in the clean pictures, which is 0 if they were missed."""
    rows = grouped(np.flatnonzero(frames.clean & (frames.people > 0)), lambda i: frames.source[i])
    return {
        str(name): np.hstack([frames.best_scores[i] for i in rows[name]]) for name in sorted(rows)
    }


def _rates(photos: Sequence[EmptyPhoto], threshold: float) -> dict[str, float]:
    alerts = np.array([(photo.scores >= threshold).sum() for photo in photos])
    hectares = np.array([photo.hectares for photo in photos])
    known = np.isfinite(hectares)
    return {
        "threshold": threshold,
        "a photo": alerts.mean(),
        "a 12 MP photo": alerts.sum() * USUAL_MEGAPIXELS / sum(p.megapixels for p in photos),
        "a hectare": alerts[known].sum() / hectares[known].sum() if known.any() else math.nan,
    }


def false_alert_tables(
    photos: Sequence[EmptyPhoto], frames: Frames, settings: Settings
) -> dict[str, Table]:
    """Return a table for each site. A recall that no reported score reaches has no row."""
    limits = settings.decision
    thresholds = {
        "alert_threshold": limits.alert_threshold,
        "detect_threshold": limits.detect_threshold,
    }
    for source, scores in _people_by_source(frames).items():
        needed = float(np.quantile(scores, 1 - RECALL, method="lower"))
        if needed >= settings.detector.min_score:
            thresholds[f"finding {RECALL:.0%} in {source}"] = needed
    return {
        f"False alerts at {site}": {name: _rates(own, at) for name, at in thresholds.items()}
        for site, own in grouped(photos, lambda photo: photo.site).items()
    }


def plot_false_alerts(
    photos: Sequence[EmptyPhoto], frames: Frames, settings: Settings, path: Path
) -> None:
    ladder = np.linspace(settings.detector.min_score, 0.99, 90)
    rates = [_rates(photos, threshold)["a 12 MP photo"] for threshold in ladder]
    figure = Figure((7, 4.5), layout="constrained")
    axes = figure.subplots()
    axes.set(xlabel="false alerts a 12 MP photo of empty ground", ylabel="share of people found")
    axes.set_xscale("symlog", linthresh=0.1)
    for source, scores in _people_by_source(frames).items():
        axes.plot(rates, (scores >= ladder[:, None]).mean(1), label=source)
    at_alert = _rates(photos, settings.decision.alert_threshold)["a 12 MP photo"]
    axes.axvline(at_alert, linestyle=":", color="grey", label="alert_threshold")
    axes.legend()
    figure.savefig(path, dpi=90)
