"""The evidential SSD: a feature pyramid, default boxes at two sizes, and a head for regions."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from drone_autonomy.core.detection.layout import (
    BOX_OUTPUTS,
    FEATURE_WIDTH,
    MID_GREY,
    PIXEL_SPREAD,
    REGION_OUTPUTS,
)
from drone_autonomy.lab.training.backbone import STEM_WIDTH, stages
from drone_autonomy.lab.training.layers import RoundedConv, layer

BACKGROUND_PRIOR = 6.0
"""A new head starts with this much log evidence that a box is empty, as nearly all are."""


class Taps(NamedTuple):
    """The backbone's maps at strides 8, 16 and 32."""

    at8: Tensor
    at16: Tensor
    at32: Tensor


class Features(NamedTuple):
    """The maps that the heads read, at strides 8, 16 and 32."""

    fine: Tensor
    coarse: Tensor
    regions: Tensor


def _pointwise(inputs: int) -> nn.Sequential:
    return layer(inputs, FEATURE_WIDTH, names=("0", "1"))


def _separable() -> nn.Sequential:
    depthwise = layer(FEATURE_WIDTH, FEATURE_WIDTH, 3, depthwise=True, names=("0", "1"))
    return nn.Sequential(depthwise, _pointwise(FEATURE_WIDTH))


def _box_head(boxes: int) -> nn.Conv2d:
    head = nn.Conv2d(FEATURE_WIDTH, boxes * BOX_OUTPUTS, 1)
    nn.init.normal_(head.weight, std=0.01)
    bias = torch.zeros(BOX_OUTPUTS, boxes)
    bias[1] = BACKGROUND_PRIOR
    head.bias = nn.Parameter(bias.flatten())
    return head


def _doubled(features: Tensor) -> Tensor:
    doubled: Tensor = functional.interpolate(features, scale_factor=2)
    return doubled


class Network(nn.Module):
    """Takes RGB images from 0 to 255 whose sides are whole regions."""

    def __init__(self) -> None:
        super().__init__()
        self.conv_stem = RoundedConv(3, STEM_WIDTH, kernel=3, stride=2, groups=1)
        self.bn1 = nn.BatchNorm2d(STEM_WIDTH)
        self.blocks = stages()
        self.l8, self.l16, self.l32 = (_pointwise(inputs) for inputs in (64, 96, 128))
        self.f16 = _separable()
        self.f8 = nn.Sequential(_separable(), _separable())
        self.h8, self.h16 = _box_head(4), _box_head(1)
        self.region_neck = nn.Sequential(_pointwise(256), _separable(), _separable())
        self.region_head = nn.Conv2d(FEATURE_WIDTH, sum(REGION_OUTPUTS), 1)

    def taps(self, images: Tensor) -> Taps:
        stem = functional.relu6(self.bn1(self.conv_stem((images - MID_GREY) / PIXEL_SPREAD)))
        at8 = self.blocks[1](self.blocks[0](stem))
        at16 = self.blocks[2](at8)
        return Taps(at8, at16, self.blocks[3](at16))

    def features(self, images: Tensor) -> Features:
        return self.pyramid(*self.taps(images))

    def pyramid(self, at8: Tensor, at16: Tensor, at32: Tensor) -> Features:
        coarse = self.f16(self.l16(at16) + _doubled(self.l32(at32)))
        fine = self.f8(self.l8(at8) + _doubled(coarse))
        # Noise and blur show in the shallow layers; the deep ones have learnt to ignore them.
        taps = torch.cat([functional.avg_pool2d(at8, 4), functional.avg_pool2d(coarse, 2), at32], 1)
        return Features(fine, coarse, torch.cat([taps, self.region_neck(taps)], 1))

    def judge_regions(self, regions: Tensor) -> Tensor:
        logits: Tensor = self.region_head(regions[:, -FEATURE_WIDTH:])
        return logits

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor]:
        return self.heads(*self.features(images))

    def heads(self, fine: Tensor, coarse: Tensor, regions: Tensor) -> tuple[Tensor, Tensor]:
        """Return the outputs of every default box, and of every region."""
        maps = functional.pixel_shuffle(self.h8(fine), 2), self.h16(coarse)
        boxes = torch.cat([level.flatten(2) for level in maps], 2).transpose(1, 2)
        return boxes, self.judge_regions(regions)
