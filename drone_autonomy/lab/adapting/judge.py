"""Refits an adapted network, and sets it beside the bundle that it started from."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from drone_autonomy.core.detection.bundle import (
    PRECISIONS,
    Bundle,
    Precision,
    detection_file,
    scene_file,
)
from drone_autonomy.core.detection.calibration import Calibration
from drone_autonomy.core.detection.network_output import NetworkOutput
from drone_autonomy.core.reliability.scene import SceneModel
from drone_autonomy.lab.adapting.checks import (
    LABELLED,
    SITE,
    Comparison,
    DetectionScores,
    figures_by_source,
)
from drone_autonomy.lab.adapting.refit import rescored, shifted, widened
from drone_autonomy.lab.fitting.calibrate import Fit
from drone_autonomy.lab.fitting.survey import Networks
from drone_autonomy.lab.training.datasets import LabelledImage
from drone_autonomy.lab.training.site import SiteImage
from drone_autonomy.lab.training.trials import Trial


class AdaptationCheck:
    """Shows the same pictures to the starting bundle, and then to each candidate."""

    def __init__(
        self,
        start: Bundle,
        pictures: Sequence[LabelledImage],
        site: Sequence[SiteImage],
        threshold: float,
    ) -> None:
        self._start, self._pictures, self._threshold = start, pictures, threshold
        self._site_features = np.array([image.features for image in site])
        self._before = Networks(start.folder).look_at(pictures, "Scoring the start")

    def __call__(self, folder: Path) -> tuple[dict[Precision, Fit], Comparison]:
        """Return the fit of each precision, and the comparison of the one that suffered most."""
        after = Networks(folder).look_at(self._pictures, "Checking")
        fits, comparisons = zip(
            *(self._refit(each, after[each]) for each in PRECISIONS), strict=True
        )
        worst = max(comparisons, key=lambda comparison: len(comparison.harms))
        return dict(zip(PRECISIONS, fits, strict=True)), worst

    def _refit(
        self, precision: Precision, after: list[Trial[NetworkOutput]]
    ) -> tuple[Fit, Comparison]:
        before = self._before[precision]
        old = self._start.read(detection_file(precision), Calibration)
        scene = self._start.read(scene_file(precision), SceneModel)
        was, now = ([t for t in trials if t.source not in SITE] for trials in (before, after))
        new = rescored(old, was, now, [trial for trial in after if trial.source == LABELLED])
        recall = shifted(scene.recall, DetectionScores.of(was, old), DetectionScores.of(now, new))
        novelty = widened(scene.novelty, self._site_features)
        comparison = Comparison(
            figures_by_source(before, old, self._threshold),
            figures_by_source(after, new, self._threshold),
        )
        ap50 = {source: each.ap50 for source, each in comparison.after.items() if each.people}
        scene = scene.model_copy(update={"novelty": novelty, "recall": recall})
        return Fit(new, scene, ap50), comparison
