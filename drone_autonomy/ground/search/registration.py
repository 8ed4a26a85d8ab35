"""Tells neighbours apart by the ground around them, which is far more exact than their positions.

The pictures of two views' surroundings are registered: ORB features (Rublee et al., 2011), Lowe's
ratio test, and a similarity transform by RANSAC.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from drone_autonomy.core.geo.camera import Points
from drone_autonomy.core.tracking.pictures import box_in_context
from drone_autonomy.core.types.frames import Image
from drone_autonomy.core.types.geometry import Box

FEATURES, PATCH_PX, LEAST_MATCHES = 500, 31, 6
APART_SIZES = 1.0
"""Boxes whose centres are further apart than this many of their sizes are on different spots."""


class GroundFeatures(NamedTuple):
    """The features of the ground round one box, in the pixels of its context picture."""

    box: Box
    points: Points
    descriptors: Image


@lru_cache(maxsize=256)
def ground_features(context_jpeg: bytes, box: Box, size: tuple[int, int]) -> GroundFeatures | None:
    """Read the context picture of a box in a photo of this size. Featureless ground gives None."""
    jpeg = np.frombuffer(context_jpeg, np.uint8)
    grey = cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE) if context_jpeg else None
    if grey is None or min(grey.shape) < 2 * PATCH_PX:
        return None
    # Two people may look alike, and their markers do, so only the ground is compared.
    box, ground = box_in_context(box, size), np.full_like(grey, 255)
    left, top, width, height = map(round, box)
    marked = left - PATCH_PX // 2, top - PATCH_PX // 2, width + PATCH_PX, height + PATCH_PX
    cv2.rectangle(ground, marked, (0,), cv2.FILLED)
    orb = cv2.ORB.create(FEATURES, 1.2, 3, PATCH_PX // 2, patchSize=PATCH_PX, fastThreshold=5)
    features, descriptors = orb.detectAndCompute(grey, ground)
    if len(features) < LEAST_MATCHES:
        return None
    points = np.array([each.pt for each in features])
    return GroundFeatures(box, points, np.asarray(descriptors, np.uint8))


def on_one_spot(one: GroundFeatures, other: GroundFeatures) -> bool | None:
    """Whether two boxes lie on the same ground. None if their pictures cannot be registered."""
    pairs = cv2.BFMatcher(cv2.NORM_HAMMING).knnMatch(one.descriptors, other.descriptors, 2)
    clear = {a.trainIdx: a.queryIdx for a, b in pairs if a.distance < 0.85 * b.distance}
    if len(clear) < LEAST_MATCHES:
        return None
    fit, agreeing = cv2.estimateAffinePartial2D(
        one.points[list(clear.values())], other.points[list(clear)], ransacReprojThreshold=3
    )
    if fit is None or agreeing.sum() < LEAST_MATCHES or not 0.5 < math.hypot(*fit[0, :2]) < 2:
        return None
    apart_px = math.dist(fit @ (*one.box.centre, 1), other.box.centre)
    return apart_px <= APART_SIZES * max(other.box.width, other.box.height)
