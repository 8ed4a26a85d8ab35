"""Applies the reliability thresholds to a run's figures, each with hysteresis."""

from typing import NamedTuple

from drone_autonomy.core.reliability.hysteresis import Band, Latch
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.types.reliability import Level


class LatchStates(NamedTuple):
    """Which latches are tripped."""

    faulty: bool
    cautious: bool
    blind: bool
    uncovered: bool
    missing: bool

    @property
    def loss_of_reliability(self) -> bool:
        return self.faulty or self.blind or self.uncovered or self.missing

    @property
    def level(self) -> Level:
        if self.blind or self.faulty:
            return Level.NO_CONFIDENCE
        return Level.UNCERTAIN if any(self) else Level.CONFIDENT


class Gate:
    """It needs no pixels, so stored figures can be put through it again under other thresholds."""

    def __init__(self, settings: Settings) -> None:
        limits, own = settings.decision, settings.reliability
        keep = 1 - own.band_width

        def latch(enter: float, leave: float) -> Latch:
            return Latch(Band(enter, leave), own.distrust_after_s, own.trust_after_s)

        caution = limits.uncertainty_threshold * own.caution_share
        self._caution = latch(caution, caution * keep)
        self._blind = latch(limits.uncertainty_threshold, limits.uncertainty_threshold * keep)
        self._uncovered = latch(*_floor(limits.covariate_coverage, keep))
        self._missing = latch(*_floor(limits.min_expected_recall, keep))
        self._faulty = Latch(Band(0.5, 0.5), 0, own.trust_after_s)

    def fail(self, stamp_s: float) -> None:
        self._faulty.update(stamp_s, 1)

    def judge(
        self, stamp_s: float, uncertainty: float, coverage: float, recall: float
    ) -> LatchStates:
        return LatchStates(
            faulty=self._faulty.update(stamp_s, 0),
            cautious=self._caution.update(stamp_s, uncertainty),
            blind=self._blind.update(stamp_s, uncertainty),
            uncovered=self._uncovered.update(stamp_s, coverage),
            missing=self._missing.update(stamp_s, recall),
        )


def _floor(least: float, keep: float) -> tuple[float, float]:
    """Return the edges of a band that trips below `least`."""
    return least, least + min(least, 1 - least) * (1 - keep) + 1e-9
