"""Which default boxes answer for each person (task-aligned, after Feng et al., 2021)."""

from typing import NamedTuple

import torch
from torch import Tensor

from drone_autonomy.core.detection.layout import LEVELS, MATCH_IOU
from drone_autonomy.lab.training.crops import SIDE, Batch
from drone_autonomy.lab.training.evidence import BoxEvidence

BOXES_A_PERSON = 8
REACH_CELLS = (2, 1)
SIZES_PX = ((0, 64), (32, SIDE))
"""For each level: how far from a person's centre a default box may lie, and whom it may take."""


class Assignment(NamedTuple):
    """Pairs of a default box and a person. People are numbered as `present.nonzero()` has them."""

    image: Tensor
    box: Tensor
    person: Tensor
    target: Tensor
    """The score that each pair's box should give."""
    best_score: Tensor
    """For each person, the best score of a box that finds them."""


def overlap(first: Tensor, second: Tensor) -> tuple[Tensor, Tensor]:
    """Return the IoU and the generalised IoU of boxes given by their corners."""
    low, high = torch.min(first, second), torch.max(first, second)
    shared = (low[..., 2:] - high[..., :2]).clamp(min=0).prod(-1)
    areas = [(box[..., 2:] - box[..., :2]).prod(-1) for box in (first, second)]
    union = areas[0] + areas[1] - shared + 1e-6
    hull = (high[..., 2:] - low[..., :2]).prod(-1) + 1e-6
    return shared / union, shared / union - (hull - union) / hull


def _near(people: Tensor) -> tuple[Tensor, Tensor]:
    """Return the default boxes round each person, and which of them may take that person."""
    centre, size = (people[:, :2] + people[:, 2:]) / 2, people[:, 2:] - people[:, :2]
    extent = size.prod(-1, keepdim=True).sqrt()
    boxes, allowed, first = [], [], 0
    for (spacing, _), reach, (least, most) in zip(LEVELS, REACH_CELLS, SIZES_PX, strict=True):
        span = torch.arange(-reach, reach + 1, device=people.device)
        cell = (centre / spacing).floor().long()[:, None] + torch.cartesian_prod(span, span)
        count = SIDE // spacing
        away = ((cell + 0.5) * spacing - centre[:, None]).abs()
        inside = (away <= (size / 2).clamp(min=spacing)[:, None]) & (cell >= 0) & (cell < count)
        allowed.append(inside.all(-1) & (extent >= least) & (extent < most))
        cell = cell.clamp(0, count - 1)
        boxes.append(first + cell[..., 1] * count + cell[..., 0])
        first += count * count
    return torch.cat(boxes, 1), torch.cat(allowed, 1)


@torch.no_grad()
def assign(outputs: Tensor, defaults: Tensor, batch: Batch) -> Assignment:
    """Give each person the default boxes that already fit them best."""
    image = batch.present.nonzero()[:, 0]
    people = batch.corners[batch.present]
    box, allowed = _near(people)
    evidence = BoxEvidence(outputs[image[:, None], box].float())
    iou = overlap(evidence.corners(defaults[box]), people[:, None])[0]
    best_score = (evidence.score * (iou >= MATCH_IOU)).amax(1)

    fit = torch.where(allowed, evidence.score.sqrt() * iou**4 + 1e-12, 0)
    fit, best = fit.topk(BOXES_A_PERSON, 1)
    box, iou = box.gather(1, best), iou.gather(1, best)
    target = fit / fit[:, :1].clamp(min=1e-12) * iou.amax(1, keepdim=True)

    # A box that two people claim goes to the one whom it overlaps more.
    key = image[:, None] * len(defaults) + box
    claim = torch.where(fit > 0, iou, -1)
    strongest = claim.new_zeros(len(outputs) * len(defaults))
    strongest.scatter_reduce_(0, key.flatten(), claim.flatten(), "amax")
    person, rank = (claim >= strongest[key]).nonzero(as_tuple=True)
    return Assignment(image[person], box[person, rank], person, target[person, rank], best_score)
