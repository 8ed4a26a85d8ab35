"""Searches a very large picture in overlapping strips, so that memory does not grow with it."""

from collections.abc import Callable

import numpy as np

from drone_autonomy.core.detection.input_buffer import InputBuffer, OutputTensors
from drone_autonomy.core.detection.layout import REGION_PX
from drone_autonomy.core.types.frames import Image

STRIP_PIXELS = 9_000_000
"""A 4K frame is one strip."""
OVERLAP_PX = 5 * REGION_PX

Run = Callable[[Image], tuple[InputBuffer, OutputTensors]]


def in_strips(run: Run, image: Image) -> tuple[InputBuffer, OutputTensors]:
    """Return what `run` would for the whole picture, still at its own resolution."""
    height, width = image.shape[:2]
    if height * width <= STRIP_PIXELS:
        return run(image)
    step = max(OVERLAP_PX, STRIP_PIXELS // width // REGION_PX * REGION_PX - 2 * OVERLAP_PX)
    whole = InputBuffer(height, width)
    parts: list[OutputTensors] = []
    for top in range(0, height, step):
        start = max(0, top - OVERLAP_PX)
        buffer, (boxes, features, regions, scene) = run(image[start : top + step + OVERLAP_PX])
        boxes[:, [1, 3]] += start
        boxes[:, -1] += len(parts) * len(features)
        middle = (boxes[:, 1] + boxes[:, 3]) / 2
        first_row = (top - start) // REGION_PX
        own_rows = regions.reshape(*buffer.grid, -1)[first_row : first_row + step // REGION_PX]
        share = min(step, height - top) / height
        own_boxes = boxes[(middle >= top) & (middle < top + step)]
        parts.append(OutputTensors(own_boxes, features, np.vstack(list(own_rows)), scene * share))
    boxes, features, regions, scenes = map(np.vstack, zip(*parts, strict=True))
    regions = regions[: whole.grid[0] * whole.grid[1]]
    return whole, OutputTensors(boxes, features, regions, scenes.sum(0, keepdims=True))
