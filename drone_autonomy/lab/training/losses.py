"""What the network is trained to get right."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from drone_autonomy.core.detection.layout import (
    PERSON_SIZES_PX,
    REGION_OUTPUTS,
    REGION_PX,
    TERRAINS,
)
from drone_autonomy.lab.training.assignment import assign, overlap
from drone_autonomy.lab.training.crops import TERRAIN_STEP_PX, Batch
from drone_autonomy.lab.training.evidence import BoxEvidence, encode
from drone_autonomy.sim.ground.terrain import UNKNOWN

WEIGHTS = {
    "class": 3.0,
    "overlap": 2.5,
    "spread": 0.1,
    "posture": 0.15,
    "visibility": 0.25,
    "terrain": 0.1,
    "faults": 1.0,
}
FOUND_SCORE = 0.4
"""The raw score about which a person counts as found, when visibility is taught."""


def dirichlet_loss(concentration: Tensor, target: Tensor, penalty: float) -> Tensor:
    """Return the Bayes risk of cross-entropy, plus a penalty on evidence for the wrong class."""
    psi = concentration.digamma()
    risk = concentration.sum(-1).digamma() - target * psi[..., 0] - (1 - target) * psi[..., 1]
    misleading = torch.where(target > 0, concentration[..., 1], concentration[..., 0])
    divergence = misleading.log() + 1 / misleading - 1  # KL(Beta(misleading, 1) || Beta(1, 1))
    return risk + penalty * divergence


def normal_inverse_gamma_loss(evidence: BoxEvidence, offsets: Tensor) -> Tensor:
    """Return the Student-t's negative log likelihood, plus a penalty on evidence behind errors."""
    gamma, nu, alpha, beta = evidence.normal_inverse_gamma
    error = offsets - gamma.detach()  # the overlap loss places the box; this one sizes its doubt
    omega = 2 * beta * (1 + nu)
    likelihood = (
        0.5 * (math.pi / nu).log()
        - alpha * omega.log()
        + (alpha + 0.5) * (nu * error**2 + omega).log()
        + alpha.lgamma()
        - (alpha + 0.5).lgamma()
    )
    return (likelihood + 0.01 * error.abs() * (2 * nu + alpha)).mean(-1)


def _visibility_loss(twins: Tensor, batch: Batch, best_score: Tensor) -> Tensor:
    """Teach the empty twin of a crop to say which of the crop's people were found.

    The twin shows nobody, so the head must judge the conditions and cannot look for the person.
    """
    present = batch.present[: len(twins)]
    image = present.nonzero()[:, 0]
    people = batch.corners[: len(twins)][present]
    found = ((best_score[: len(people)] - FOUND_SCORE) / 0.05).sigmoid()
    octave = (people[:, 2:] - people[:, :2]).prod(-1).log2() / 2
    knots = torch.tensor(PERSON_SIZES_PX, device=twins.device).log2()
    blend = (1 - (octave.clamp(knots[0], knots[-1])[:, None] - knots).abs()).clamp(min=0)
    column, row = ((people[:, :2] + people[:, 2:]) / 2 / REGION_PX).long().unbind(1)
    there, anywhere = twins[image, :, row, column], twins.mean((2, 3))[image]
    logits = (torch.stack([there, anywhere]) * blend).sum(-1)
    total = functional.binary_cross_entropy_with_logits(
        logits, found.expand(2, -1), reduction="sum"
    )
    return total / max(len(people), 1)


def _terrain_loss(logits: Tensor, terrain: Tensor) -> Tensor:
    kinds = torch.arange(len(TERRAINS), device=terrain.device)[:, None, None]
    shares = functional.avg_pool2d(
        (terrain[:, None] == kinds).float(), REGION_PX // TERRAIN_STEP_PX
    )
    return -(shares * logits.log_softmax(1)).sum(1).mean()


def losses(
    boxes: Tensor, regions: Tensor, defaults: Tensor, batch: Batch, progress: float
) -> dict[str, Tensor]:
    """Return each term of `WEIGHTS`. `progress` runs from 0 to 1 over the training."""
    count = len(batch.corners)
    pairs = assign(boxes, defaults, batch)
    every = BoxEvidence(boxes[:count, :, :2].float())
    score = every.score.detach()
    target = torch.zeros_like(score).index_put((pairs.image, pairs.box), pairs.target)
    focus = 0.75 * (target - score).abs() ** 1.5 + 0.25 * target
    classes = dirichlet_loss(every.dirichlet, target, penalty=0.02 * min(1, 2 * progress))

    total = pairs.target.sum().clamp(min=1)
    share = pairs.target / total
    paired, anchors = BoxEvidence(boxes[pairs.image, pairs.box].float()), defaults[pairs.box]
    people = batch.corners[batch.present][pairs.person]
    postures = batch.postures[batch.present][pairs.person]
    posture_loss = functional.cross_entropy(
        paired.posture_logits, postures, ignore_index=UNKNOWN, reduction="none"
    )
    visibility, terrain, faults = regions.float().split_with_sizes(REGION_OUTPUTS, 1)
    return {
        "class": (focus * classes).sum() / total,
        "overlap": share @ (1 - overlap(paired.corners(anchors), people)[1]),
        "spread": share @ normal_inverse_gamma_loss(paired, encode(people, anchors)),
        "posture": share @ posture_loss,
        "visibility": _visibility_loss(visibility[count:], batch, pairs.best_score),
        "terrain": _terrain_loss(terrain[:count], batch.terrain),
        "faults": functional.binary_cross_entropy_with_logits(
            faults[:count].mean((2, 3)), batch.faults.sqrt()
        ),
    }
