"""Foreign patches pasted over crops, so that a person is judged by their own surroundings."""

import torch
from torch import Tensor

MOST_PATCHES = 14
PATCH_SIDE_PX = (12, 96)
NOISE_SHARE = 0.25
MARGIN_PX = 6
"""A person this near a patch may be partly hidden, so nothing is asked of the network there."""


def add_clutter(images: Tensor, chosen: Tensor) -> tuple[Tensor, Tensor]:
    """Paste pieces of other crops, and noise, over the `chosen` crops.

    Return the new images, and a mask of the pixels that are covered or nearly so.
    """
    count, _, side, _ = images.shape
    cluttered = images.clone()
    covered = torch.zeros((count, side, side), dtype=torch.bool, device=images.device)
    for crop in chosen.nonzero()[:, 0].tolist():
        patches = int(torch.randint(1, MOST_PATCHES + 1, ()))
        largest = round(PATCH_SIDE_PX[1] * min(1.5, 2 / patches**0.5))
        for height, width in torch.randint(PATCH_SIDE_PX[0], largest, (patches, 2)).tolist():
            top, left = (int(torch.randint(side - each, ())) for each in (height, width))
            rows, columns = slice(top, top + height), slice(left, left + width)
            patch = images[int(torch.randint(count, ())), torch.randperm(3), :height, :width]
            if torch.rand(()) < NOISE_SHARE:
                patch = patch.lerp(torch.rand_like(patch) * 255, float(torch.rand(())))
            cluttered[crop, :, rows, columns] = patch
            near = (slice(max(s.start - MARGIN_PX, 0), s.stop + MARGIN_PX) for s in (rows, columns))
            covered[crop][tuple(near)] = True
    return cluttered, covered
