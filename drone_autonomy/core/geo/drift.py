"""How a person moves: their drift, from the places where they were seen, and where they are now."""

import math
from collections import deque
from dataclasses import replace

import numpy as np

from drone_autonomy.core.geo.earth import drifted, offset_m
from drone_autonomy.core.geo.view import View
from drone_autonomy.core.types.geometry import LatLon, Place

SPACING_S = 0.4
WINDOW_S = 12.0
LEAST_SPAN_S = 1.5
FASTEST_MPS = 6.0  # a river in flood
WANDER_MPS = 1.5  # a brisk walk, in any direction
DRIFT_ERROR_SHARE = 0.5
MAX_DRIFT_S = 120.0
"""After this a river has bent, so the drift only widens the radius."""


def aged(place: Place, now_s: float) -> Place:
    """Carry a place along its drift to `now_s`, and widen it by how far the person may have gone.

    Ageing in several steps gives the same as in one. A place with no time of its own is unchanged.
    """
    if place.seen_s is None:
        return place
    before_s, age_s = (place.aged_s or place.seen_s) - place.seen_s, now_s - place.seen_s
    if age_s <= before_s:
        return place
    step_s = age_s - before_s
    carried_s = min(age_s, MAX_DRIFT_S) - min(before_s, MAX_DRIFT_S)
    speed_mps = math.hypot(place.drift_east_mps, place.drift_north_mps)
    growth_m = (WANDER_MPS + DRIFT_ERROR_SHARE * speed_mps) * step_s
    error_m = place.error_m + growth_m + speed_mps * (step_s - carried_s)
    return replace(place, position=drifted(place, carried_s), error_m=error_m, aged_s=now_s)


class Drift:
    """A straight line through the last seconds' places. It is zero unless it is clearly not."""

    def __init__(self) -> None:
        self._samples: deque[tuple[float, LatLon, LatLon]] = deque()
        self._mps = (0.0, 0.0)

    def follow(self, place: Place, view: View) -> Place:
        """Return the place, which was seen in this view, with its drift."""
        stamp_s = place.seen_s or 0.0
        if not self._samples or stamp_s - self._samples[-1][0] >= SPACING_S:
            self._samples.append((stamp_s, place.position, view.position))
            while stamp_s - self._samples[0][0] > WINDOW_S:
                self._samples.popleft()
            self._mps = self._fit(view, place)
        if not any(self._mps):
            return place
        return replace(place, drift_east_mps=self._mps[0], drift_north_mps=self._mps[1])

    def _fit(self, view: View, place: Place) -> tuple[float, float]:
        first_s, origin, _ = self._samples[0]
        if len(self._samples) < 4 or self._samples[-1][0] - first_s < LEAST_SPAN_S:
            return 0.0, 0.0
        table = np.array(
            [
                (stamp_s - first_s, *offset_m(origin, person), *offset_m(origin, aircraft))
                for stamp_s, person, aircraft in self._samples
            ]
        )
        table -= table.mean(axis=0)
        times, spread = table[:, 0], table[:, 0] @ table[:, 0]
        slopes = times @ table[:, 1:] / spread
        drift, flight = slopes[:2], slopes[2:]
        scatter = np.square(table[:, 1:3] - np.outer(times, drift)).sum() / (2 * len(times) - 4)
        clear_mps = math.hypot(*drift) - 3 * math.sqrt(scatter / spread) - 0.05
        if not 0 < clear_mps < math.hypot(*drift) < FASTEST_MPS:
            return 0.0, 0.0
        # A wrong height makes still ground seem to move with the aircraft, or against it.
        share = view.range_sigma_share(*offset_m(view.position, place.position))
        false_mps = min(2 * share * math.hypot(*(flight - drift)), 3 * math.hypot(*flight))
        return (float(drift[0]), float(drift[1])) if clear_mps > false_mps else (0.0, 0.0)
