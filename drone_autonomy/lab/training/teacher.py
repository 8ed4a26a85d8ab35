"""Learning without forgetting (Li and Hoiem, 2016): what is not taught stays as it was."""

import copy

import torch
from torch import Tensor
from torch.nn import functional

from drone_autonomy.lab.training.assignment import overlap
from drone_autonomy.lab.training.clutter import add_clutter
from drone_autonomy.lab.training.crops import Batch
from drone_autonomy.lab.training.evidence import BoxEvidence
from drone_autonomy.lab.training.losses import WEIGHTS, losses
from drone_autonomy.lab.training.network import Network
from drone_autonomy.lab.training.tiles import Taught

LESSONS = {Taught.SCORES: ["class"], Taught.EVERYTHING: ["class", "overlap", "spread", "posture"]}
LESSON_WEIGHT = 2
LEAST_SCORE = 0.08
"""A default box that neither network scores this high may drift."""


class Teacher:
    """A copy of the starting network, which its student is held to.

    The student alone sees `clutter_share` of the rehearsed crops with foreign patches over them.
    """

    def __init__(self, student: Network, clutter_share: float) -> None:
        self._student, self._clutter_share = student, clutter_share
        self._network = copy.deepcopy(student).eval().requires_grad_(requires_grad=False)

    def losses(self, defaults: Tensor, batch: Batch, progress: float) -> dict[str, Tensor]:
        """Return weighted terms for a batch that has no twins."""
        images, cluttered = batch.images, torch.zeros_like(batch.taught, dtype=torch.bool)
        covered = torch.zeros_like(images[:, 0], dtype=torch.bool)
        if self._clutter_share:
            chance = torch.rand(len(images), device=images.device)
            cluttered = (batch.taught == Taught.NOTHING) & (chance < self._clutter_share)
            images, covered = add_clutter(images, cluttered)
        taps = self._student.taps(images)
        alike = not (taps.at32.requires_grad or self._clutter_share)
        old_taps = taps if alike else self._network.taps(batch.images)
        new, old = self._student.pyramid(*taps), self._network.pyramid(*old_taps)
        boxes, regions = self._student.heads(*new)
        old_boxes, old_regions = self._network.heads(*old)
        terms = _held(boxes, old_boxes, defaults, batch, covered)
        # All that was fitted to whole frames reads these two.
        terms["scene drift"] = 10 * (
            functional.mse_loss(new.regions[~cluttered], old.regions[~cluttered])
            + functional.mse_loss(regions[~cluttered], old_regions[~cluttered])
        )
        for lesson, names in LESSONS.items():
            if (crops := batch.taught == lesson).any():
                part = Batch(*(field[crops] for field in batch))
                learnt = losses(boxes[crops], regions[crops], defaults, part, progress)
                for name in names:
                    terms[name] = terms.get(name, 0) + LESSON_WEIGHT * WEIGHTS[name] * learnt[name]
        return terms


def _held(
    boxes: Tensor, old_boxes: Tensor, defaults: Tensor, batch: Batch, covered: Tensor
) -> dict[str, Tensor]:
    """Compare the two networks wherever either sees something, and no clutter lies."""
    score = BoxEvidence(boxes).score
    stronger = torch.maximum(score.detach(), BoxEvidence(old_boxes).score)
    column, row = defaults[:, :2].long().unbind(1)
    where = crop, box = ((stronger > LEAST_SCORE) & ~covered[:, row, column]).nonzero(as_tuple=True)
    drift, taught = boxes[where] - old_boxes[where], batch.taught[crop]
    corners = BoxEvidence(old_boxes[where]).corners(defaults[box])
    on_person = (overlap(corners[:, None], batch.corners[crop])[0] > 0.05).any(1)

    def mean(values: Tensor, counted: Tensor) -> Tensor:
        weights = stronger[where] ** 2 * counted
        return values @ weights / weights.sum().clamp(min=1)

    rehearsed = taught == Taught.NOTHING
    drawn = on_person & ~rehearsed & (taught != Taught.EVERYTHING)
    score_drift = drift[:, :2].square().sum(1)
    box_drift = drift[:, 2:6].abs().sum(1) + 0.3 * drift[:, 6:].square().mean(1)
    return {
        "score drift": 10 * mean(score_drift, rehearsed) + 3 * mean(score_drift, drawn),
        "box drift": 10 * mean(box_drift, rehearsed | drawn),
        "false alarms": 2 * mean(-(-score[where]).log1p(), ~rehearsed & ~on_person),
    }
