"""Confidence bounds that take flights as the samples.

What happens within a flight is not independent: one glittering reach raises ten alerts. So counts
are deflated by how much more the flights differ than chance would have them, and again where there
are few flights to show that (Korn and Graubard's effective sample size).
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from drone_autonomy.lab.tuning.results import Estimate

TAIL = 0.05
MOST_GROWTH = 1e6


@dataclass(frozen=True)
class Sample:
    """Events in so many hours or, for a share, hits in so many tries."""

    count: float
    exposure: float
    flights: float
    clumping: float
    """The variance between flights, over that of independent events. It is at least 1."""
    is_share: bool

    @classmethod
    def of(cls, flights: Sequence[tuple[float, float]], *, is_share: bool = False) -> "Sample":
        """Pool each flight's count and exposure. A flight with no exposure is no sample."""
        counts, exposures = np.array([each for each in flights if each[1]]).reshape(-1, 2).T
        count, exposure, size = float(counts.sum()), float(exposures.sum()), len(counts)
        value = count / exposure if exposure else 0.0
        by_chance = count * (1 - value * is_share)
        between = float(np.square(counts - value * exposures).sum()) * size / max(size - 1, 1)
        return cls(count, exposure, size, max(between / by_chance if by_chance else 1, 1), is_share)

    @property
    def estimate(self) -> Estimate:
        value = self.count / self.exposure if self.exposure else 0.0
        if self.flights < 2:
            return Estimate(value=value, low=0, high=1 if self.is_share else math.inf)
        few = float(special.stdtrit(self.flights - 1, TAIL) / special.ndtri(TAIL)) ** 2
        count, exposure = (each / (self.clumping * few) for each in (self.count, self.exposure))
        if self.is_share:
            low = special.betaincinv(count, exposure - count + 1, TAIL)
            high = special.betaincinv(count + 1, exposure - count, 1 - TAIL) if value < 1 else 1
        else:
            low, high = special.gammaincinv((count, count + 1), (TAIL, 1 - TAIL)) / exposure
        return Estimate(value=value, low=low if count else 0, high=high)

    def growth_to_prove(self, most: float) -> float:
        """Return how many times as many such flights would bring the upper bound down to `most`."""
        growth = 1.0
        while self._grown(growth).estimate.high > most and growth < MOST_GROWTH:
            growth *= 1.02
        return growth

    def _grown(self, times: float) -> "Sample":
        return replace(
            self,
            count=self.count * times,
            exposure=self.exposure * times,
            flights=self.flights * times,
        )
