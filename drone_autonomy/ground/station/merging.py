"""Which sightings by different drones are one person."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from drone_autonomy.core.geo.earth import offset_m
from drone_autonomy.core.types.geometry import Place

STAY_TOGETHER = 1.5
"""A pair that was merged parts only at this multiple of the gap at which it would merge."""
DRIFT_DOUBT_MPS = 1.0
"""Nor does it part merely because one fix has grown old and its drift was misjudged."""
_NO_MATCH = 1e9


class TimedPlace(NamedTuple):
    """Where and when one drone saw someone."""

    drone: str
    place: Place
    seen_s: float
    former_group: int | None = None


def same_people(fixes: Sequence[TimedPlace], within_m: float) -> list[list[int]]:
    """Group the fixes' indices by person.

    What one drone sees as two people is two, however close: its picture resolves them far better
    than its position does. So each drone's fixes are matched one to one with the groups so far.
    """
    if not fixes:
        return []
    # Points on the ground are complex numbers: east and north.
    origin = fixes[0].place.position
    position = np.array([complex(*offset_m(origin, fix.place.position)) for fix in fixes])
    drift = np.array([complex(f.place.drift_east_mps, f.place.drift_north_mps) for f in fixes])
    error = np.array([fix.place.error_m for fix in fixes])
    seen = np.array([fix.seen_s for fix in fixes])
    former = np.array([fix.former_group for fix in fixes], dtype=float)  # None: NaN, equal to none

    by_drone = defaultdict(list)
    for index, fix in enumerate(fixes):
        by_drone[fix.drone].append(index)

    groups: list[list[int]] = []
    for _, own in sorted(by_drone.items()):
        new = np.array(own)[:, None]
        old = np.array([group[0] for group in groups], dtype=int)[None, :]
        # The earlier fix of each pair drifts on to the time of the later.
        lead_s = seen[new] - seen[old]
        drifted = np.where(lead_s > 0, drift[old], drift[new]) * lead_s
        gap = np.abs(position[new] - position[old] - drifted)
        gate = np.minimum(np.hypot(error[new], error[old]), within_m)
        wider = STAY_TOGETHER * gate + DRIFT_DOUBT_MPS * np.abs(lead_s)
        gate = np.where(former[new] == former[old], wider, gate)
        # Squared gaps make the pairing blind to an offset between two drones' receivers.
        cost = np.where(gap < gate, gap**2, _NO_MATCH)
        pairs = zip(*linear_sum_assignment(cost), strict=True)
        matched = {row: column for row, column in pairs if cost[row, column] < _NO_MATCH}
        for row, index in enumerate(own):
            if row in matched:
                groups[matched[row]].append(index)
            else:
                groups.append([index])
    return groups
