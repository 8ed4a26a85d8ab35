"""What the operator's verdicts looked like, so that the fourth buoy does not interrupt again.

Taking a person for a buoy is the dangerous mistake, so whatever is in doubt is no look-alike.
"""

from collections import deque
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from drone_autonomy.decision.case import Case
from drone_autonomy.perception.appearance import figure_in
from drone_autonomy.perception.canvas import Floats
from drone_autonomy.settings.decision import DecisionSettings
from drone_autonomy.values.decisions import Priority, Verdict

MAX_EXAMPLES = 50
"""Of each verdict. The newest are kept."""
ALIKE_WITHIN = 0.18
"""Three rendered people in a thousand come this near to three copies of a thing."""
CROWDING = 0.3
"""Among more examples the nearest lie nearer by chance, so the bound shrinks by this power."""
SURER_COST = 0.09
"""The distance added for each unit of log odds by which a candidate outscores the examples."""
LEAST_CHROMA = 4.0
"""Black, white and grey things are too like heads and wetsuits to learn from."""
LIGHTNESS_COST = 0.009
CHROMA_FLOOR = 10.0

_QUANTILES = np.array([0.05, 0.25, 0.5, 0.75, 0.95])
_AXES = np.array([(1, 0, 0), (0, 1, 0), (0, 0, 1), (0, 0.7, 0.7), (0, 0.7, -0.7)])
"""In CIELAB: lightness, then four directions of hue."""


class _Example(NamedTuple):
    clock_s: float
    palette: Floats
    score: float


class LookAlikes:
    """Holds each strong candidate's newest picture against the pictures that were answered."""

    def __init__(self, settings: DecisionSettings) -> None:
        self._needed = settings.look_alike_rejections
        self._memory_s = settings.rejected_memory_s
        self._rejected: deque[_Example] = deque(maxlen=MAX_EXAMPLES)
        self._confirmed: deque[_Example] = deque(maxlen=MAX_EXAMPLES)

    def learn(self, case: Case, verdict: Verdict, clock_s: float) -> None:
        """Make an example of a case that the operator has confirmed or rejected."""
        examples = {Verdict.REJECT: self._rejected, Verdict.CONFIRM: self._confirmed}
        if self._needed and case.pictures and verdict in examples:
            palette = _palette(case.pictures[-1].crop_jpeg)
            if palette is not None:
                examples[verdict].append(_Example(clock_s, palette, case.best_score))

    def includes(self, case: Case, clock_s: float) -> bool:
        """Say whether a candidate is like what was rejected, and unlike everyone confirmed."""
        pictures = case.unsent or case.pictures
        if not pictures or case.priority is not Priority.LOW or case.verdict:
            return False
        rejected = [each for each in self._rejected if 0 <= clock_s - each.clock_s < self._memory_s]
        if not 0 < self._needed <= len(rejected):
            return False
        palette = _palette(pictures[-1].crop_jpeg)
        if palette is None:
            return False
        distances = _distances(palette, rejected)
        nearest = distances.argsort(kind="stable")[: self._needed]
        surer = _log_odds(case.score) - _log_odds(max(rejected[each].score for each in nearest))
        distance = distances[nearest].mean() + SURER_COST * max(surer, 0)
        if distance >= ALIKE_WITHIN * (self._needed / len(rejected)) ** CROWDING:
            return False
        people = list(self._confirmed)
        return not people or bool(_distances(palette, people).min() >= ALIKE_WITHIN)


@lru_cache(maxsize=512)
def _palette(crop_jpeg: bytes) -> Floats | None:
    """Give the quantiles of a candidate's colours along each axis. Turning it changes none."""
    figure = figure_in(crop_jpeg)
    if figure is None:
        return None
    rows = []
    for values in _AXES @ figure.lab.T:
        order = values.argsort()
        rows.append(values[order[figure.weight[order].cumsum().searchsorted(_QUANTILES)]])
    palette = np.array(rows)
    return palette if _rms(palette[1:]) >= LEAST_CHROMA else None


def _distances(palette: Floats, examples: list[_Example]) -> Floats:
    """Count a difference of hue against the colours' strength, as the eye does."""
    others = np.array([each.palette for each in examples])
    apart = others - palette
    chroma = (_rms(palette[1:]) + _rms(others[:, 1:])) / 2
    return _rms(apart[:, 1:]) / (CHROMA_FLOOR + chroma) + LIGHTNESS_COST * _rms(apart[:, :1])


def _rms(palettes: Floats) -> Floats:
    return np.asarray(np.sqrt(np.mean(palettes**2, axis=(-2, -1))))


def _log_odds(score: float) -> float:
    return float(np.log((score + 1e-3) / (1 - score + 1e-3)))
