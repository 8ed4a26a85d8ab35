"""Layers that lose next to nothing in 8 bits: rounded weights and bounded activations."""

from collections import OrderedDict

from torch import Tensor, nn
from torch.nn import functional

WEIGHT_STEPS = 64
"""Weights have 7 bits, because AVX2 adds pairs of 8-bit products in 16 bits and would overflow."""
LINEAR_LIMIT = 12.0
"""The bound on an activation that no ReLU6 bounds."""


class RoundedConv(nn.Conv2d):
    """A convolution that trains with its weights as the quantiser will round them."""

    def __init__(self, inputs: int, outputs: int, kernel: int, stride: int, groups: int) -> None:
        super().__init__(inputs, outputs, kernel, stride, kernel // 2, groups=groups, bias=False)

    def rounded(self) -> Tensor:
        weight = self.weight.detach()
        step = weight.abs().amax((1, 2, 3), keepdim=True).clamp(min=1e-12) / WEIGHT_STEPS
        return (weight / step).round() * step

    def forward(self, features: Tensor) -> Tensor:
        weight: Tensor = self.weight
        if self.training:  # the gradient passes straight through the rounding
            weight = weight + (self.rounded() - weight.detach())
        return functional.conv2d(features, weight, None, self.stride, self.padding, 1, self.groups)


def layer(
    inputs: int,
    outputs: int,
    kernel: int = 1,
    stride: int = 1,
    *,
    depthwise: bool = False,
    activation: nn.Module | None = None,
    names: tuple[str, str] = ("conv", "bn"),
) -> nn.Sequential:
    """Return a convolution, its normalisation and its activation, which is ReLU6 unless given."""
    convolution = RoundedConv(inputs, outputs, kernel, stride, inputs if depthwise else 1)
    parts = convolution, nn.BatchNorm2d(outputs, momentum=0.03), activation or nn.ReLU6()
    return nn.Sequential(OrderedDict(zip((*names, "activation"), parts, strict=True)))


def bounded() -> nn.Module:
    return nn.Hardtanh(-LINEAR_LIMIT, LINEAR_LIMIT)
