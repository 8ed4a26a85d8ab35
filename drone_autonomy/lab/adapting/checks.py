"""The pictures that an adapted network must not do worse on, and the verdict."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from drone_autonomy.core.detection.calibration import Calibration
from drone_autonomy.core.detection.network_output import NetworkOutput
from drone_autonomy.core.types.arrays import Floats
from drone_autonomy.core.types.geometry import Box
from drone_autonomy.lab.adapting.footage import save_jpeg
from drone_autonomy.lab.evaluation.precision import Found, ap50_by_source
from drone_autonomy.lab.training.datasets import LabelledImage
from drone_autonomy.lab.training.parallel import in_parallel
from drone_autonomy.lab.training.site import SiteImage, site_tile
from drone_autonomy.lab.training.trials import FALSE, Trial, grouped
from drone_autonomy.sim.scenes import Grounds, render_scene

MOST_AP50_LOST = 0.01
MOST_RECALL_LOST = 0.05
"""AP50 does not notice when every score sinks, but the alerts do."""

OLD_SCENES = {
    "rendered land": ("town", "country", "country", "rocky", "winter"),
    "rendered water": ("sea", "sea", "shore"),
    "rendered thermal": ("thermal",),
}
"""The backdrops of each rendered source."""
LABELLED, EMPTY, DRAWN, OLD = "site, labelled", "site, empty", "site, drawn people", "old, "
SITE = LABELLED, EMPTY, DRAWN
_SEED = 2**32
"""Training's seeds are smaller."""


def rendered_checks(
    count: int, grounds: Grounds, empty: Sequence[SiteImage], folder: Path
) -> list[LabelledImage]:
    """Save `count` pictures of each old scene, and of people drawn onto the site's empty images."""
    sources = [*OLD_SCENES, *([DRAWN] if empty else [])]
    items = [*enumerate(source for source in sources for _ in range(count))]
    return in_parallel(partial(_rendered, grounds, empty, folder), items, "Rendering")


def _rendered(
    grounds: Grounds, empty: Sequence[SiteImage], folder: Path, item: tuple[int, str]
) -> LabelledImage:
    index, source = item
    rng = np.random.default_rng([_SEED, index])
    if source == DRAWN:
        tile = site_tile(rng, empty[index % len(empty)])
        image = tile.image
        people = [Box(x, y, right - x, low - y) for x, y, right, low in tile.corners if right]
    else:
        scene = render_scene(rng, grounds, among=OLD_SCENES[source])
        image, people = scene.image, [Box(*person.box) for person in scene.people]
    return LabelledImage(save_jpeg(image, folder / f"{index}.jpg"), tuple(people), source=source)


class DetectionScores(NamedTuple):
    """The score that each person got, and each false alarm."""

    people: Floats
    false: Floats

    @classmethod
    def of(
        cls, trials: Sequence[Trial[NetworkOutput]], calibration: Calibration
    ) -> "DetectionScores":
        people, false = [], []
        for trial, boxes, scores in (Found.calibrated(trial, calibration) for trial in trials):
            matches = trial.match(boxes, scores)
            people.append(matches.best_score)
            false.append(scores[matches.person == FALSE])
        return cls(np.hstack(people), np.hstack(false))


class SourceFigures(NamedTuple):
    """How a bundle does on one source. The counts are at the alert threshold."""

    ap50: float
    people: int
    found: int
    false_alarms: int


def figures_by_source(
    trials: Sequence[Trial[NetworkOutput]], calibration: Calibration, threshold: float
) -> dict[str, SourceFigures]:
    ap50 = ap50_by_source(Found.calibrated(trial, calibration) for trial in trials)
    figures = {}
    for source, own in grouped(trials, lambda trial: trial.source).items():
        tally = DetectionScores.of(own, calibration)
        found, false = (int((scores > threshold).sum()) for scores in tally)
        figures[source] = SourceFigures(ap50.get(source, 0.0), len(tally.people), found, false)
    return figures


@dataclass(frozen=True)
class Comparison:
    """The starting bundle and the adapted one, on the same pictures."""

    before: dict[str, SourceFigures]
    after: dict[str, SourceFigures]

    @property
    def harms(self) -> list[str]:
        """Say what suffered. A site's own held-out images are too few to judge by."""
        harms = []
        for source, before in self.before.items():
            after = self.after[source]
            if source in {LABELLED, EMPTY}:
                continue
            if round(before.ap50 - after.ap50, 4) > MOST_AP50_LOST:
                harms.append(f"{source}: AP50 fell from {before.ap50:.3f} to {after.ap50:.3f}")
            elif before.found - after.found > max(1, MOST_RECALL_LOST * before.people):
                harms.append(f"{source}: found {after.found} people, not {before.found}")
        return harms
