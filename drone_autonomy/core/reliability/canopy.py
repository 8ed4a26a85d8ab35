"""Where trees could hide a person from the air."""

import cv2
import numpy as np
from numpy.typing import NDArray

from drone_autonomy.core.detection.layout import TERRAINS
from drone_autonomy.core.detection.network_output import NetworkOutput
from drone_autonomy.core.reliability.camera import is_thermal
from drone_autonomy.core.reliability.scene import terrain_shares
from drone_autonomy.core.tracking.pictures import shrunk
from drone_autonomy.core.types.frames import Image
from drone_autonomy.core.types.observations import CANOPY_GRID

ROUGHNESS = (0.06, 0.09)
"""Grass is smoother than the first, and crowns with their shadows are rougher than the second."""
VEGETATION = (0.05, 0.3)
"""The network's share of vegetation. It is set low, because a tree that is missed earns credit."""
LEAFINESS = (0.35, 0.55)
"""Green less blue, as a share of green. In snow and at dusk the network takes woods for water."""


def canopy(image: Image, output: NetworkOutput) -> bytes:
    """Return `Observation.canopy`: vegetation that is rough enough to be trees or scrub."""
    small = shrunk(image, (192, 108))
    haze = float(np.percentile(small[::3, ::3].min(axis=2), 2))
    vegetation = terrain_shares(output)[..., TERRAINS.index("vegetation")]
    if is_thermal(image):
        vegetation = np.ones_like(vegetation)
    named, rough, colour = (
        cv2.resize(layer, CANOPY_GRID[::-1], interpolation=cv2.INTER_AREA)
        for layer in (vegetation, _roughness(small, haze), small.astype(np.float32))
    )
    blue, green = colour[..., 0], colour[..., 1]
    leafy = (green - blue) / (np.maximum(green - haze, 0) + 2)
    plants = np.maximum(np.interp(named, VEGETATION, (0, 1)), np.interp(leafy, LEAFINESS, (0, 1)))
    return bytes((plants * np.interp(rough, ROUGHNESS, (0, 255))).astype(np.uint8))


def _roughness(small: Image, haze: float) -> NDArray[np.float32]:
    """Return fine contrast as a share of the brightness that is left without the haze."""
    grey = cv2.cvtColor(small, cv2.COLOR_BGR2GRAY).astype(np.float32)
    mean = cv2.blur(grey, (7, 7))
    detail = cv2.blur(cv2.absdiff(grey, mean), (4, 4))
    # Opening removes what is thin: a shoreline, a path, a person.
    detail = cv2.morphologyEx(detail, cv2.MORPH_OPEN, np.ones((11, 11), np.uint8))
    # Haze is uneven and is never all removed, so the hazier the picture, the less it takes.
    doubt = np.interp(haze, (35, 85), (1, 2))
    return np.asarray(doubt * detail / (np.maximum(mean - haze, 0.1 * mean) + 2), np.float32)
