"""One sortie's timeline, laid out. Places along it are shares of the whole sortie."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from drone_autonomy.reports.sorties import ReplayedSortie
from drone_autonomy.reports.timeline import runs

ALERT_BINS = 12
"""Alerts are counted in this many stretches, so that no marker hides another."""
_LIMITS = {
    "score": ("detect_threshold", "alert_threshold"),
    "uncertainty": ("uncertainty_threshold",),
    "coverage": ("covariate_coverage",),
    "expected_recall": ("min_expected_recall",),
}
_TITLES = {
    "score": "Best score",
    "uncertainty": "Uncertainty",
    "coverage": "Likeness to the training data",
    "expected_recall": "Share of people that the drone would find",
}


class Lane(NamedTuple):
    """One signal, as an SVG path 1000 wide and 100 high, and the thresholds that it is held to."""

    name: str
    path: str
    limits: list[float]


class Chart:
    """What `report_timeline.html.j2` draws. Unrelated photos are dots, and not joined."""

    def __init__(self, sortie: ReplayedSortie) -> None:
        assert sortie.diagnostics
        self._diagnostics = diagnostics = sortie.diagnostics
        self._limits = sortie.facts["decision_settings"]
        self.stills = sortie.kind == "photos"
        self._span_s = span_s = sortie.totals.duration_s + self.stills or 1.0
        bins = Counter(int(ALERT_BINS * at_s / (span_s + 1e-6)) for at_s in diagnostics.alerts_at_s)
        self.alerts = [bins[index] for index in range(ALERT_BINS)]
        self.modes = list(self._runs("mode"))
        self.blind = [(start, end) for lost, start, end in self._runs("lost") if lost]
        self.lanes = [self._lane(signal) for signal in _LIMITS]

    def _runs(self, attribute: str) -> Iterator[tuple[object, float, float]]:
        for value, start_s, end_s in runs(self._diagnostics.slices, attribute, self._span_s):
            yield value, start_s / self._span_s, end_s / self._span_s

    def _lane(self, signal: str) -> Lane:
        path, last_s = "", -math.inf
        gap_s = 0 if self.stills else self._limits["stale_after_s"] + 2 * self._diagnostics.slice_s
        for each in self._diagnostics.slices:
            if each.signals:
                x = 1000 * (each.elapsed_s + self.stills / 2) / self._span_s
                y = 100 * (1 - getattr(each.signals, signal))
                path += (
                    f"L{x:.0f} {y:.0f}"
                    if each.elapsed_s - last_s < gap_s
                    else f"M{x:.0f} {y:.0f}h0"
                )
                last_s = each.elapsed_s
        limits = [self._limits[key] for key in _LIMITS[signal] if key in self._limits]
        return Lane(_TITLES[signal], path, limits)
