"""What a default box's outputs mean: a Dirichlet, a Normal-Inverse-Gamma and a posture."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from drone_autonomy.core.detection.layout import LEVELS


def default_boxes(side: int) -> Tensor:
    """Return centre x, centre y and side of each default box of a square image, in output order."""
    levels = []
    for spacing, box_side in LEVELS:
        line = (torch.arange(side // spacing) + 0.5) * spacing
        levels.append(torch.cartesian_prod(torch.tensor([box_side]), line, line).flip(1))
    return torch.cat(levels)


def encode(corners: Tensor, defaults: Tensor) -> Tensor:
    """Return boxes as offsets from default boxes: x, y, log width and log height."""
    centre = (corners[..., :2] + corners[..., 2:]) / 2
    size = (corners[..., 2:] - corners[..., :2]).clamp(min=1)
    side = defaults[..., 2:]
    return torch.cat([(centre - defaults[..., :2]) * 2 / side, (size / side).log()], -1)


@dataclass(frozen=True)
class BoxEvidence:
    """The outputs of some default boxes, along the last axis."""

    outputs: Tensor

    @property
    def dirichlet(self) -> Tensor:
        """The concentrations for person and background (Sensoy et al., 2018)."""
        return 1 + self.outputs[..., :2].clamp(max=12).exp()

    @property
    def score(self) -> Tensor:
        concentration = self.dirichlet
        return concentration[..., 0] / concentration.sum(-1)

    @property
    def normal_inverse_gamma(self) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Gamma, nu, alpha and beta over the four offsets (Amini et al., 2020)."""
        positive = functional.softplus(self.outputs[..., 6:18]) + 1e-4
        return self.outputs[..., 2:6], positive[..., :4], positive[..., 4:8] + 1, positive[..., 8:]

    @property
    def posture_logits(self) -> Tensor:
        return self.outputs[..., 18:]

    def corners(self, defaults: Tensor) -> Tensor:
        """Return left, top, right and bottom in pixels."""
        side = defaults[..., 2:]
        centre = defaults[..., :2] + self.outputs[..., 2:4] * side / 2
        half = side * self.outputs[..., 4:6].clamp(-3, 3).exp() / 2
        return torch.cat([centre - half, centre + half], -1)

    def spread_px(self, defaults: Tensor) -> Tensor:
        """Return the scale of the predictive Student-t for centre x, centre y, width and height."""
        _, nu, alpha, beta = self.normal_inverse_gamma
        scale = (beta * (1 + nu) / (nu * alpha)).sqrt()
        corners = self.corners(defaults)
        size = corners[..., 2:] - corners[..., :2]
        return torch.cat([scale[..., :2] * defaults[..., 2:] / 2, scale[..., 2:] * size], -1)
