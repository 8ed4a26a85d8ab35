"""The kinds of ground, and a picture that knows which is where."""

from dataclasses import dataclass

import numpy as np

from drone_autonomy.core.detection.layout import TERRAINS
from drone_autonomy.core.types.frames import Image
from drone_autonomy.sim.fields import Array, blend

WATER, BANK, VEGETATION, BUILT, SNOW = map(
    TERRAINS.index, ("water", "bank", "vegetation", "built", "snow")
)
UNKNOWN = 255


@dataclass(frozen=True)
class Backdrop:
    """A picture of empty ground, and each pixel's index in `TERRAINS`."""

    picture: Array
    terrain: Image

    @classmethod
    def all_of(cls, picture: Array, terrain: int) -> "Backdrop":
        return cls(picture, np.full(picture.shape[:2], terrain, np.uint8))

    def covered(self, other: "Backdrop", opacity: Array) -> "Backdrop":
        terrain = np.where(opacity > 0.5, other.terrain, self.terrain)
        return Backdrop(blend(self.picture, other.picture, opacity), terrain)
