"""What the operator's verdicts looked like, so that the fourth buoy does not interrupt again.

Taking a person for a buoy is the dangerous mistake, so whatever is in doubt is no look-alike.
"""

import math
from collections import deque
from typing import NamedTuple

from drone_autonomy.core.decision.target import Target
from drone_autonomy.core.detection.verifier import likeness
from drone_autonomy.core.settings.decision import DecisionSettings
from drone_autonomy.core.types.decisions import Priority, Verdict

MAX_EXAMPLES = 50
"""Of each verdict. The newest are kept."""
ALIKE_FROM = 0.7
"""The cosine between two embeddings. Few real people come this near to three false alerts."""
SURER_COST = 0.1
"""The likeness taken off for each unit of log odds by which a candidate outscores the examples."""


class _Example(NamedTuple):
    clock_s: float
    embedding: bytes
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
        shown = candidate.pictures[-1].embedding if candidate.pictures else b""
        if self._needed and shown and verdict in examples:
            examples[verdict].append(_Example(clock_s, shown, candidate.best_score))

    def includes(self, candidate: Target, clock_s: float) -> bool:
        """Say whether a candidate is like what was rejected, and unlike everyone confirmed."""
        pictures = candidate.unsent or candidate.pictures
        if not pictures or candidate.priority is not Priority.LOW or candidate.verdict:
            return False
        rejected = [each for each in self._rejected if 0 <= clock_s - each.clock_s < self._memory_s]
        if not 0 < self._needed <= len(rejected) or not pictures[-1].embedding:
            return False
        own = pictures[-1].embedding
        nearest = sorted(rejected, key=lambda each: -likeness(own, each.embedding))[: self._needed]
        surer = _log_odds(candidate.score) - _log_odds(max(each.score for each in nearest))
        alike = likeness(own, nearest[-1].embedding) - SURER_COST * max(surer, 0)
        like_a_person = any(likeness(own, each.embedding) >= ALIKE_FROM for each in self._confirmed)
        return alike >= ALIKE_FROM and not like_a_person


def _log_odds(score: float) -> float:
    return math.log((score + 1e-3) / (1 - score + 1e-3))
