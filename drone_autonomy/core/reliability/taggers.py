"""Names for what a picture shows. They read the encoder and the pixels, so they suit any bundle.

Only what carries over to real photos has a name here. Rain and glare do not.
"""

from functools import cache
from pathlib import Path

import cv2
import numpy as np

from drone_autonomy.core.detection.encoder import WIDTH
from drone_autonomy.core.detection.fitted import Affine, Fitted, sigmoid
from drone_autonomy.core.reliability.evidence import PIXELS, Evidence, by_region
from drone_autonomy.core.reliability.pixels import REGIONS, roughness
from drone_autonomy.core.tracking.motion import Motion
from drone_autonomy.core.types.arrays import Floats
from drone_autonomy.core.types.reliability import REGION_GRID

SHOWN_TAGS = ("fog", "snow", "low_light", "blur", "noise")
WORDS_ONLY = ("snow",)
"""Seldom wrong, so it may word a reason. But it misses most real snow, so no rule may read it."""
COVERS = ("canopy", "water")
SURE = (0.3, 0.7)
"""Chances of a cover from which none of a region, and all of it, counts as covered."""
SMOOTHER = (0.3, 0.55)
"""Shares of the woods' roughness: a region under the first is open, whatever its token says."""
TAGGERS_FILE = Path(__file__).with_name("taggers.json")


class Taggers(Fitted):
    """Logistic regressions."""

    conditions: Affine
    """From a frame's features, starting at `PIXELS`, to each of `SHOWN_TAGS`."""
    covers: Affine
    """From `cover_features` to each of `COVERS`."""

    def tags(self, features: Floats) -> dict[str, float]:
        chances = sigmoid(self.conditions(features[PIXELS.start :]))
        return dict(zip(SHOWN_TAGS, chances.tolist(), strict=True))


def cover_features(tokens: Floats) -> Floats:
    """Return each token, and how its halfway layer differs from the rest of its picture."""
    halfway = tokens[..., WIDTH:].astype(np.float32)
    return np.concatenate([tokens, halfway - halfway.mean((0, 1))], axis=2)


@cache
def taggers() -> Taggers:
    return Taggers.model_validate_json(TAGGERS_FILE.read_bytes())


class GroundCover:
    """The share of each region under trees and under water, carried along between overviews."""

    def __init__(self) -> None:
        self.canopy: Floats = np.zeros(REGIONS)
        self.water: Floats = np.zeros(REGIONS)
        self._seen, self._warp = np.zeros((*REGION_GRID, len(COVERS)), np.float32), np.eye(3)

    def update(self, evidence: Evidence, motion: Motion | None, size: tuple[int, int]) -> None:
        if evidence.tokens is not None:
            shares = np.interp(
                sigmoid(taggers().covers(cover_features(evidence.tokens))), SURE, (0, 1)
            )
            canopy, water = by_region(shares).T
            canopy = _rough_part(canopy * (1 - water), roughness(evidence.statistics))
            seen = np.column_stack([canopy, water])
            self._seen, self._warp = seen.astype(np.float32).reshape(self._seen.shape), np.eye(3)
        elif motion is not None:
            across, down = size[0] / REGION_GRID[1], size[1] / REGION_GRID[0]
            to_pixels = np.array([[across, 0, across / 2], [0, down, down / 2], [0, 0, 1]])
            self._warp = np.linalg.inv(to_pixels) @ motion.warp @ to_pixels @ self._warp
        moved = cv2.warpAffine(
            self._seen, self._warp[:2], REGION_GRID[::-1], borderMode=cv2.BORDER_REPLICATE
        )
        self.canopy, self.water = np.asarray(moved, np.float32).reshape(REGIONS, -1).T


def _rough_part(canopy: Floats, rough: Floats) -> Floats:
    """Trim the woods, since a token takes on some of its neighbours' look. Haze dulls all alike."""
    if not (canopy > 0.5).any():
        return canopy
    woods = np.quantile(rough[canopy > 0.5], 0.75)
    return np.asarray(canopy * np.interp(rough / woods, SMOOTHER, (0, 1)))
