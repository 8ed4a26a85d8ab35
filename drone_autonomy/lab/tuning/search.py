"""Finds the thresholds that find the most people, soonest, within a budget."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from drone_autonomy.core.rules.loading import check_rules, load_rules
from drone_autonomy.core.settings import Settings
from drone_autonomy.lab.tuning.perception_log import PerceptionLog
from drone_autonomy.lab.tuning.results import Budget, Estimate
from drone_autonomy.lab.tuning.trial import PooledFlights

STEPS = {
    "detect_threshold": (0.4, 0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95),
    "alert_threshold": (0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.5, 0.6),
    "uncertainty_threshold": (0.02, 0.05, 0.1, 0.2, 0.3, 0.5),
}


class Thresholds(NamedTuple):
    """The settings that are swept."""

    alert_threshold: float
    detect_threshold: float
    uncertainty_threshold: float

    @classmethod
    def of(cls, settings: Settings) -> "Thresholds":
        return cls(*(getattr(settings.decision, name) for name in cls._fields))

    def laid_on(self, settings: Settings) -> Settings:
        """Keep `provisional_threshold` the stricter. Too few alerts go unanswered to sweep it."""
        provisional = settings.decision.provisional_threshold
        if provisional <= self.detect_threshold:
            provisional = round((1 + self.detect_threshold) / 2, 3)
        changes = self._asdict() | {"provisional_threshold": provisional}
        decision = settings.decision.model_copy(update=changes)
        return settings.model_copy(update={"decision": decision})


class Sweep:
    """Flies some logs under any thresholds, once each."""

    def __init__(
        self, logs: Sequence[PerceptionLog], settings: Settings, progress: Callable[[], None]
    ) -> None:
        self._logs, self._settings, self._progress = logs, settings, progress
        self._rules = load_rules(settings.decision)
        self._trials: dict[Thresholds, PooledFlights] = {}
        self._searched: dict[float, dict[PerceptionLog, float]] = {}

    def at(self, thresholds: Thresholds) -> PooledFlights:
        if thresholds not in self._trials:
            gate = thresholds.uncertainty_threshold
            trial = PooledFlights(
                self._logs, thresholds.laid_on(self._settings), self._searched.get(gate)
            )
            self._trials[thresholds], self._searched[gate] = trial, trial.searched
            self._progress()
        return self._trials[thresholds]

    def line(self, through: Thresholds, name: str) -> list[Thresholds]:
        """Vary one threshold, over the values at which the rules pass their check."""
        values = sorted({*STEPS[name], getattr(through, name)})
        return [
            each
            for each in (through._replace(**{name: value}) for value in values)
            if each.alert_threshold < each.detect_threshold
            and not check_rules(self._rules, each.laid_on(self._settings).decision).findings
        ]

    def best(self, budget: Budget) -> Thresholds:
        """Move one threshold at a time, from those in the settings, until none gains."""
        start = best = Thresholds.of(self._settings)

        def allowed(thresholds: Thresholds) -> bool:
            # Ground that is wrongly struck off is not searched again, so more trust needs proof.
            if thresholds.uncertainty_threshold == start.uncertainty_threshold:
                return True
            blind = self.at(thresholds).figures.blind_searched
            stricter = thresholds.uncertainty_threshold < start.uncertainty_threshold
            return blind is not None and (stricter or blind.high <= budget.blind_searched)

        def cost(thresholds: Thresholds) -> tuple[float, ...]:
            figures = self.at(thresholds).figures
            return (
                sum(_excess(getattr(figures, name), most) for name, most in budget),
                -figures.found.value if figures.found else 0,
                -figures.clear_searched.value if figures.clear_searched else 0,
                round(figures.time_to_track_s or 0),
                math.dist(thresholds, start),
            )

        before = None
        while best != before:
            before = best
            for name in STEPS:
                best = min(filter(allowed, self.line(best, name)), key=cost, default=best)
        return best


def _excess(figure: Estimate | None, most: float) -> float:
    """Leave a margin: a choice that only just fits these flights misses on half of all others."""
    return max((2 * figure.value - figure.low) / most - 1, 0) if figure else 0
