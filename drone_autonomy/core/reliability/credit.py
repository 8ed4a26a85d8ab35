"""What one look earns for each piece of ground: its region's recall, if the ground was in sight."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from drone_autonomy.core.geo.camera import Points
from drone_autonomy.core.geo.view import View
from drone_autonomy.core.reliability.recall import PERSON_SIZE_M, resolved
from drone_autonomy.core.types.arrays import Floats
from drone_autonomy.core.types.looks import Look
from drone_autonomy.core.types.reliability import REGION_GRID

FARTHEST_M = 400.0
WIDEST_COSINE = 0.6
"""Further than 53 degrees off its axis, a lens shows less than depth alone would say."""
GRAZING = math.sin(math.radians(10)), math.sin(math.radians(20))
"""At a flat angle each tuft hides the ground behind it. Credit grows between these sines."""
WORST_TURN_SIGMA_DEG = WORST_POSITION_SIGMA_M = 10.0
"""Beyond these, nobody can say which ground the picture showed."""


class Credit(NamedTuple):
    """The ground that a look shows. The other fields have a value for each point `shown`."""

    shown: NDArray[np.bool_]
    near: NDArray[np.bool_]
    """About as near as the picture's centre, or nearer."""
    recall: Floats
    canopy: Floats
    range_m: Floats


def is_placed(view: View) -> bool:
    return (
        view.turn_sigma_deg <= WORST_TURN_SIGMA_DEG
        and (view.position_sigma_m or 0) <= WORST_POSITION_SIGMA_M
    )


def centre_depth_m(view: View) -> float:
    """Return the depth of the ground at the picture's centre. Twice as deep earns nothing."""
    centre = view.to_ground(np.array([view.camera.centre_px]), min_depression_deg=30)
    if not np.isfinite(centre).all():
        return min(2 * view.height_agl_m, FARTHEST_M / 2)
    return min(float(np.linalg.norm(view.to_space(centre))), FARTHEST_M / 2)


def credit_of(look: Look, view: View, centre_m: float, ground: Points) -> Credit:
    """Judge ground points, in metres east and north of the aircraft."""
    spots = view.to_pixels(ground) / (look.width, look.height)
    rays = view.to_space(ground)
    range_m = np.linalg.norm(rays, axis=1)
    nearness = centre_m / np.maximum(rays @ view.body_to_enu[:, 0], WIDEST_COSINE * range_m)
    shown = ((spots >= 0) & (spots < 1)).all(axis=1) & (nearness >= 0.5)
    ground, rays, range_m, nearness = (each[shown] for each in (ground, rays, range_m, nearness))
    regions = tuple((spots[shown][:, ::-1] * REGION_GRID).astype(int).T)

    def at_points(layer: bytes) -> Floats:
        grid = np.frombuffer(layer or bytes(math.prod(REGION_GRID)), np.uint8)
        return np.asarray(grid.reshape(REGION_GRID)[regions] / 255)

    # With no regions the centre's recall holds, and a person's area falls with the square of depth.
    recall = look.expected_recall * np.minimum(nearness, 1) ** 2
    if look.recall_by_region:
        recall = at_points(look.recall_by_region)
    recall *= resolved(PERSON_SIZE_M / view.resolution_m(ground)) > 0
    recall *= np.interp(view.facing(rays / range_m[:, None], ground), GRAZING, (0, 1))
    recall *= view.in_sight(ground) & is_placed(view)
    return Credit(shown, nearness > 0.9, recall, at_points(look.canopy), range_m)
