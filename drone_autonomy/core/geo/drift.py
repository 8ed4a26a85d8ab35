"""How fast a current carries a person, from the places where they were seen."""

import math
from collections import deque
from dataclasses import replace

import numpy as np

from drone_autonomy.core.geo.earth import offset_m
from drone_autonomy.core.types.geometry import LatLon, Place

SPACING_S = 0.4
WINDOW_S = 12.0
LEAST_SPAN_S = 1.5
FASTEST_MPS = 6.0  # a river in flood


class Drift:
    """A straight line through the last seconds' places. It is zero unless it is clearly not."""

    def __init__(self, height_sigma_share: float) -> None:
        self._height_sigma_share = height_sigma_share
        self._samples: deque[tuple[float, LatLon, LatLon]] = deque()
        self._mps = (0.0, 0.0)

    def update(self, stamp_s: float, place: Place, aircraft: LatLon) -> Place:
        """Return the place with its drift."""
        if not self._samples or stamp_s - self._samples[-1][0] >= SPACING_S:
            self._samples.append((stamp_s, place.position, aircraft))
            while stamp_s - self._samples[0][0] > WINDOW_S:
                self._samples.popleft()
            self._mps = self._fit()
        if not any(self._mps):
            return place
        return replace(place, drift_east_mps=self._mps[0], drift_north_mps=self._mps[1])

    def _fit(self) -> tuple[float, float]:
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
        # A wrong height makes still ground seem to move with the aircraft, or against it.
        bias = self._height_sigma_share * math.hypot(*(flight - drift))
        doubt = 3 * math.sqrt(scatter / spread) + 1.5 * bias + 0.05
        if doubt < math.hypot(*drift) < FASTEST_MPS:
            return float(drift[0]), float(drift[1])
        return 0.0, 0.0
