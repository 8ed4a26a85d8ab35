"""What the operator's verdicts looked like, so that the fourth buoy does not interrupt again.

Taking a person for a buoy is the dangerous mistake, so whatever is in doubt is no look-alike.
"""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from drone_autonomy.core.decision.target import Target
from drone_autonomy.core.settings.decision import DecisionSettings
from drone_autonomy.core.tracking.likeness import distance, signature
from drone_autonomy.core.types.arrays import Floats
from drone_autonomy.core.types.decisions import Priority, Verdict

MAX_EXAMPLES = 50
"""Of each verdict. The newest are kept."""
ALIKE_WITHIN = 0.22
"""About two rendered people in a thousand come this near to the copies of a thing."""
CROWDING = 0.25
"""Among more examples the nearest lie nearer by chance, so the bound shrinks by this power."""
AGREEMENT = 0.75
"""The mean of unlike things resembles anything, so this share of the way to each counts too."""
SURER_COST = 0.05
"""The distance added for each unit of log odds by which a candidate outscores the examples."""


class _Example(NamedTuple):
    clock_s: float
    signature: Floats
    score: float


class LookAlikes:
    """Holds a candidate's newest picture against the pictures that were answered."""

    def __init__(self, settings: DecisionSettings) -> None:
        self._needed = settings.look_alike_rejections
        self._memory_s = settings.rejected_memory_s
        self._rejected: deque[_Example] = deque(maxlen=MAX_EXAMPLES)
        self._confirmed: deque[_Example] = deque(maxlen=MAX_EXAMPLES)

    def learn(self, candidate: Target, verdict: Verdict, clock_s: float) -> None:
        """Make an example of a target that the operator has confirmed or rejected."""
        examples = {Verdict.REJECT: self._rejected, Verdict.CONFIRM: self._confirmed}
        if self._needed and candidate.pictures and verdict in examples:
            shown = signature(candidate.pictures[-1].crop_jpeg)
            if shown is not None:
                examples[verdict].append(_Example(clock_s, shown, candidate.best_score))

    def includes(self, candidate: Target, clock_s: float) -> bool:
        """Say whether a candidate is like what was rejected, and unlike everyone confirmed."""
        pictures = candidate.unsent or candidate.pictures
        if not pictures or candidate.priority is not Priority.LOW or candidate.verdict:
            return False
        rejected = [each for each in self._rejected if 0 <= clock_s - each.clock_s < self._memory_s]
        if not 0 < self._needed <= len(rejected):
            return False
        own = signature(pictures[-1].crop_jpeg)
        if own is None or not self._is_among(own, candidate.score, rejected):
            return False
        people = np.array([each.signature for each in self._confirmed])
        return not self._confirmed or bool(distance(own, people).min() >= ALIKE_WITHIN)

    def _is_among(self, own: Floats, score: float, examples: list[_Example]) -> bool:
        """Compare with the mean of the nearest examples, in which their noise cancels."""
        signatures = np.array([each.signature for each in examples])
        apart = distance(own, signatures)
        nearest = apart.argsort(kind="stable")[: self._needed]
        from_mean = float(distance(own, signatures[nearest].mean(axis=0)))
        surer = _log_odds(score) - _log_odds(max(examples[each].score for each in nearest))
        far = max(from_mean, AGREEMENT * apart[nearest].mean()) + SURER_COST * max(surer, 0)
        return bool(far < ALIKE_WITHIN * (self._needed / len(examples)) ** CROWDING)


def _log_odds(score: float) -> float:
    return math.log((score + 1e-3) / (1 - score + 1e-3))
