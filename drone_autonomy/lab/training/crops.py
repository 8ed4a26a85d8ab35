"""Batches of random crops, cut and recoloured on the training device from a pool of tiles."""

import math
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from drone_autonomy.lab.training.tiles import SIDE as TILE_SIDE

SIDE = 320
TERRAIN_STEP_PX = 8
TWIN_SHARE = 1 / 6


class Batch(NamedTuple):
    """Crops with their truth. `images` ends with twins: the first crops without their people."""

    images: Tensor
    terrain: Tensor
    corners: Tensor
    present: Tensor
    postures: Tensor
    faults: Tensor
    taught: Tensor


class Pool:
    """The newest tiles. Drawing a tile takes far longer than training on it, so each is reused."""

    def __init__(self, size: int, device: torch.device) -> None:
        self.size, self.device = size, device
        self._fields: list[Tensor] = []
        self._added = 0

    def add(self, first_index: int, tiles: list[Tensor]) -> None:
        """Take consecutive tiles, stacked field by field, in place of the oldest."""
        if not self._fields:
            self._fields = [
                field.new_zeros((self.size, *field.shape[1:]), device=self.device)
                for field in tiles
            ]
        self._added = first_index + len(tiles[0])
        slots = torch.arange(first_index, self._added, device=self.device) % self.size
        for field, fresh in zip(self._fields, tiles, strict=True):
            field[slots] = fresh.to(self.device, non_blocking=True)

    def batch(self, count: int, twin_share: float = TWIN_SHARE) -> Batch:
        twins = math.ceil(count * twin_share)
        picked = torch.randint(min(self._added, self.size), (count,), device=self.device)
        image, empty, terrain, corners, postures, faults, taught = self._fields
        scale, shift = self._views(count)
        line = torch.arange(SIDE, device=self.device) + 0.5
        across, down = ((line * scale[..., None] + shift[..., None]) * 2 / TILE_SIDE - 1).unbind(1)
        square = count, SIDE, SIDE
        grid = torch.stack([across[:, None].expand(square), down[..., None].expand(square)], -1)

        twinned = torch.arange(count + twins, device=self.device) % count
        pixels = torch.cat([image[picked], empty[picked[:twins]]]).permute(0, 3, 1, 2).float()
        crops = functional.grid_sample(pixels, grid[twinned], align_corners=False)
        sparse = grid[:, TERRAIN_STEP_PX // 2 :: TERRAIN_STEP_PX, ::TERRAIN_STEP_PX]
        ground = functional.grid_sample(
            terrain[picked, None].float(), sparse, "nearest", align_corners=False
        )
        return Batch(
            self._recoloured(crops, count, twinned),
            ground[:, 0].long(),
            *_moved(corners[picked], scale, shift),
            postures[picked].long(),
            faults[picked],
            taught[picked],
        )

    def _uniform(self, low: float, high: float, *shape: int) -> Tensor:
        return torch.rand(shape, device=self.device) * (high - low) + low

    def _chance(self, odds: float, *shape: int) -> Tensor:
        return self._uniform(0, 1, *shape) < odds

    def _views(self, count: int) -> tuple[Tensor, Tensor]:
        """Return each crop's place in its tile: tile position = crop position * scale + shift."""
        scale = (self._uniform(-0.3, 0.22, count, 1) + self._uniform(-0.11, 0.11, count, 2)).exp()
        # Resampling smooths noise away, and the aircraft's frames are not resampled.
        scale = torch.where(self._chance(0.35, count, 1), 1, scale)
        shift = (self._uniform(0, 1, count, 2) * (TILE_SIDE - scale * SIDE)).floor()
        flipped = torch.stack([self._chance(0.5, count), self._chance(0.1, count)], 1)
        return torch.where(flipped, -scale, scale), shift + flipped * scale * SIDE

    def _recoloured(self, bgr: Tensor, count: int, twinned: Tensor) -> Tensor:
        """Vary saturation, channel order, contrast and exposure, alike for a crop and its twin."""
        each = count, 1, 1
        same = torch.eye(3, device=self.device)
        saturation = self._uniform(0.5, 1.5, *each) * self._chance(0.95, *each)
        mix = saturation * same + (1 - saturation) / 3
        mix = torch.where(self._chance(0.08, *each), mix.roll(1, 1), mix)
        mix = torch.where(self._chance(0.08, *each), mix, mix.flip(1))  # to RGB, but for a few
        gain = self._uniform(0.7, 1.3, *each) * self._uniform(0.92, 1.08, count, 3, 1)
        contrast = self._uniform(0.7, 1.3, *each)
        mean = bgr[:count].mean((1, 2, 3))[:, None, None]
        mix, offset = mix * gain * contrast, mean * gain * (1 - contrast)
        rgb = torch.baddbmm(offset[twinned], mix[twinned], bgr.flatten(2)).clamp_(0, 255).round_()
        return rgb.view_as(bgr).contiguous(memory_format=torch.channels_last)


def _moved(corners: Tensor, scale: Tensor, shift: Tensor) -> tuple[Tensor, Tensor]:
    """Return boxes in crop pixels, and which of them the crop shows enough of."""
    points = (corners.view(len(corners), -1, 2, 2) - shift[:, None, None]) / scale[:, None, None]
    whole = torch.cat([points.amin(2), points.amax(2)], -1)
    shown = whole.clamp(0, SIDE)
    whole_size, shown_size = (box[..., 2:] - box[..., :2] for box in (whole, shown))
    return shown, (shown_size.prod(-1) > 0.3 * whole_size.prod(-1)) & (shown_size.amin(-1) > 2)
