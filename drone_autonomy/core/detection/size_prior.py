"""Where the scale is known, a box far too small or too large for a person is less likely one."""

import math
from collections.abc import Sequence

import numpy as np

from drone_autonomy.core.geo.view import View
from drone_autonomy.core.types.detections import Detection, Posture

SHORTEST_M = {Posture.UPRIGHT: 0.38, Posture.LYING: 0.38}
SHORTEST_HEAD_M = 0.2
"""A box's longer side: round a child seen from straight above, and round a swimmer's head."""
LONGEST_M = 2.4
"""Someone tall, lying with their arms stretched out."""
SLACK_PX = 4
"""A box is this much larger than what it holds, which matters only when that is tiny."""
BOX_SIGMA_SHARE = 0.12
MOST_LOSS = 3.0
"""In log odds. A height can be wrong beyond its sigma, and a clear person must still alert."""


def size_gains(detections: Sequence[Detection], view: View) -> list[float]:
    """Return the log odds to add to each score: 0 for a person's size, and less for any other."""
    ground = view.to_ground(np.array([each.box.centre for each in detections]).reshape(-1, 2))
    gains = [0.0] * len(detections)
    placed = np.flatnonzero(np.isfinite(ground[:, 0])).tolist()
    for index, pixel_m in zip(placed, view.resolution_m(ground[placed]), strict=True):
        found = detections[index]
        length_px = max(found.box.width, found.box.height)
        too_short = SHORTEST_M.get(found.posture, SHORTEST_HEAD_M) / max(length_px * pixel_m, 1e-6)
        excess = math.log(max(too_short, (length_px - SLACK_PX) * pixel_m / LONGEST_M, 1))
        if excess:
            sigma = math.hypot(BOX_SIGMA_SHARE, view.range_sigma_share(*ground[index]))
            gains[index] = -min((excess / sigma) ** 2 / 2, MOST_LOSS)
    return gains
