"""Where trees could hide a person from the air."""

import cv2
import numpy as np

from drone_autonomy.perception.detector import Sight
from drone_autonomy.perception.layout import TERRAINS
from drone_autonomy.reliability.camera import sampled
from drone_autonomy.reliability.scene import terrain_shares
from drone_autonomy.values.frames import Image
from drone_autonomy.values.observations import CANOPY_GRID

ROUGHNESS = (0.12, 0.22)
"""Brightness varies by less than the first share of its mean over grass, and by more than the
second over crowns and the shadows between them."""


def canopy(image: Image, sight: Sight) -> bytes:
    """Return `Observation.canopy`: vegetation that is rough enough to be trees or scrub."""
    grey = cv2.cvtColor(sampled(image), cv2.COLOR_BGR2GRAY).astype(np.float32)
    vegetation = terrain_shares(sight)[..., TERRAINS.index("vegetation")]
    mean, mean_square, green = (
        cv2.resize(layer, CANOPY_GRID[::-1], interpolation=cv2.INTER_AREA)
        for layer in (grey, grey**2, vegetation)
    )
    roughness = np.sqrt((mean_square - mean**2).clip(0)) / (mean + 1)
    cover = np.interp(green, (0.2, 0.6), (0, 1)) * np.interp(roughness, ROUGHNESS, (0, 255))
    return bytes(cover.astype(np.uint8))
