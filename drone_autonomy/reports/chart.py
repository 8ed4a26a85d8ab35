"""The report's timeline, laid out. Places along it are shares of the whole flight."""

import math
from collections.abc import Iterable, Iterator
from enum import Enum
from typing import NamedTuple

from drone_autonomy.core.settings.decision import DecisionSettings
from drone_autonomy.reports.digest import AlertHistory, Digest
from drone_autonomy.reports.timeline import Slice

_AXIS_STEPS_S = (1, 2, 5, 10, 20, 30, 60, 120, 300, 600, 1200, 1800, 3600)
_MOST_AXIS_LABELS = 10


class Lane(NamedTuple):
    """One signal, as an SVG path 1000 wide and 100 high, and the thresholds that it is held to."""

    name: str
    colour: str
    path: str
    limits: list[tuple[str, float]]


class Chart:
    """What `report_timeline.html.j2` draws. Unrelated photos are dots, and not joined."""

    def __init__(
        self,
        digest: Digest,
        cases: Iterable[AlertHistory],
        limits: DecisionSettings,
        *,
        stills: bool,
    ) -> None:
        timeline = digest.timeline
        self._slices = timeline.slices
        self._stills = stills
        self._gap_s = 0 if stills else limits.stale_after_s + 2 * timeline.width_s
        self._span_s = span_s = digest.elapsed_s + stills or 1.0
        self.marks = [(self._centre(case.raised.elapsed_s), case) for case in cases][::-1]
        self.modes = [(m, a / span_s, b / span_s) for m, a, b in timeline.runs("mode", span_s)]
        self.blind = [(a / span_s, b / span_s) for on, a, b in timeline.runs("lost", span_s) if on]
        self.axis = list(self._axis())
        self.readouts = [(round(s.elapsed_s / span_s, 4), _readout(s)) for s in self._slices]
        scores = [("track", limits.detect_threshold), ("alert", limits.alert_threshold)]
        self.lanes = [
            self._lane("score", "#1463b0", scores),
            self._lane("uncertainty", "#c0272d", [("at most", limits.uncertainty_threshold)]),
            self._lane("coverage", "#6b46b8", [("at least", limits.covariate_coverage)]),
            self._lane("expected_recall", "#1b7a4b", [("at least", limits.min_expected_recall)]),
        ]

    def _centre(self, elapsed_s: float) -> float:
        return (elapsed_s + self._stills / 2) / self._span_s

    def _lane(self, signal: str, colour: str, limits: list[tuple[str, float]]) -> Lane:
        path, last_s = "", -math.inf
        for each in self._slices:
            if each.signals:
                x, y = 1000 * self._centre(each.elapsed_s), 100 * getattr(each.signals, signal)
                joined = each.elapsed_s - last_s < self._gap_s
                path += f"L{x:.1f} {y:.0f}" if joined else f"M{x:.1f} {y:.0f}h0"
                last_s = each.elapsed_s
        return Lane(signal.replace("_", " ").capitalize(), colour, path, limits)

    def _axis(self) -> Iterator[tuple[float, str]]:
        least_s = self._span_s / _MOST_AXIS_LABELS
        step_s = next((step for step in _AXIS_STEPS_S if step >= least_s), int(least_s))
        for at_s in range(0, int(self._span_s) + (not self._stills), step_s):
            yield self._centre(at_s), f"photo {at_s + 1}" if self._stills else clock(at_s, 0)


def clock(elapsed_s: float, digits: int = 1) -> str:
    """Write a time from the start as a video player does."""
    minutes, seconds = divmod(round(elapsed_s, digits), 60)
    hours, minutes = divmod(int(minutes), 60)
    padded = f"{seconds:0{3 + digits if digits else 2}.{digits}f}"
    return f"{hours}:{minutes:02}:{padded}" if hours else f"{minutes}:{padded}"


def words(member: Enum) -> str:
    return str(member.value).replace("_", " ")


def _readout(each: Slice) -> str:
    parts = [each.file or clock(each.elapsed_s), words(each.mode)]
    if each.signals:
        parts += [f"{k.replace('_', ' ')} {v:.2f}" for k, v in each.signals._asdict().items()]
    return " · ".join(parts + ["vision not trusted"] * each.lost)
