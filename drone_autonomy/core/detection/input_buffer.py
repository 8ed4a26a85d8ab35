"""A frame in the form that the network takes, and what the network gives back."""

from functools import cached_property
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from drone_autonomy.core.detection.layout import MID_GREY, REGION_PX, SMALLEST_SIDE_PX
from drone_autonomy.core.types.arrays import Floats
from drone_autonomy.core.types.frames import Image

NETWORK_OUTPUTS = ("cells", "heads", "features", "regions", "scene")
"""The first two are decoded into `OutputTensors.boxes`. A format 1 network does that itself."""


class OutputTensors(NamedTuple):
    """What the network returns for one frame."""

    boxes: Floats
    """A row for each of the best default boxes: corners (4), their spread (4), the Dirichlet (2),
    the chance of each posture (3), and the box's row in `features`."""
    features: Floats
    regions: Floats
    """A row of logits for each region, as `REGION_OUTPUTS` lays them out."""
    scene: Floats
    """The regions' mean features, as `FEATURE_GROUPS` lays them out."""


class InputBuffer:
    """The network's inputs for frames of one size, kept so that no frame allocates them."""

    def __init__(self, height: int, width: int) -> None:
        self.size = height, width
        rows, columns = (-(-max(side, SMALLEST_SIDE_PX) // REGION_PX) for side in self.size)
        self.grid = rows, columns
        # A region that is partly padding says little about the scene.
        self.whole = np.s_[: max(1, height // REGION_PX), : max(1, width // REGION_PX)]

    @cached_property
    def inputs(self) -> dict[str, NDArray[Any]]:
        rows, columns = self.grid
        weights = np.zeros(self.grid, np.float32)
        weights[self.whole] = 1
        return {
            "image": np.full((1, rows * REGION_PX, columns * REGION_PX, 4), MID_GREY, np.uint8),
            "region_weights": weights.reshape(1, -1) / weights.sum(),
        }

    def holding(self, image: Image) -> dict[str, NDArray[Any]]:
        height, width = self.size
        # The first layer runs twice as fast on four channels as on three.
        cv2.cvtColor(image, cv2.COLOR_BGR2BGRA, dst=self.inputs["image"][0, :height, :width])
        return self.inputs
