"""What one piece of evidence says of one requirement."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from drone_autonomy.lab.tuning.results import Estimate

STALE = "stale"


class Status(IntEnum):
    """The worst comes last, so a goal has the `max` of its parts."""

    SUPPORTED = 0
    UNSUPPORTED = 1
    CONTRADICTED = 2

    @property
    def word(self) -> str:
        return self.name.lower()


class NoEvidenceError(Exception):
    """A requirement cannot be examined. The message says why."""


class AcceptanceLevel(NamedTuple):
    """What a figure must reach, or stay within, to be accepted."""

    limit: float
    is_floor: bool
    form: str = "{:.0%}"

    def __str__(self) -> str:
        return self.form.format(self.limit)

    def admits(self, value: float) -> bool:
        return value >= self.limit if self.is_floor else value <= self.limit

    def judge(self, estimate: Estimate) -> Status:
        """Give a verdict only where both bounds agree on it."""
        met = self.admits(estimate.low), self.admits(estimate.high)
        if all(met):
            return Status.SUPPORTED
        return Status.UNSUPPORTED if any(met) else Status.CONTRADICTED


@dataclass(frozen=True)
class Finding:
    """A GSN solution."""

    status: Status
    details: tuple[str, ...]
    basis: str = ""
    """What kind of evidence this is, in a few words. Empty where there is none."""
    result: str = ""
    """Short enough for a circle."""
    gauge: tuple[Estimate, AcceptanceLevel] | None = None
    warning: str = ""
    """What a reader must know even if the requirement is supported."""
    exhibit: str = ""
    is_fatal: bool = False
    """Without this evidence, reckless thresholds would pass."""

    @property
    def figure(self) -> str:
        """The result with its bounds, where it has them."""
        if not self.gauge:
            return self.result
        estimate, level = self.gauge
        low, high = (level.form.format(each).split()[0] for each in (estimate.low, estimate.high))
        return f"{self.result} ({low} to {high.replace('inf', 'any number')})"
