"""What the detector finds in one frame."""

import math
from dataclasses import dataclass, replace
from enum import Enum

from drone_autonomy.core.types.geometry import Box


class Posture(str, Enum):
    """The finest class that the evidence supports. `person` is the fallback."""

    PERSON = "person"
    IN_WATER = "in_water"
    LYING = "lying"
    UPRIGHT = "upright"


@dataclass(frozen=True)
class Detection:
    """One possible person."""

    box: Box
    score: float
    """The calibrated probability that this is a person."""
    epistemic: float
    """Doubt from a lack of training data like this, in [0, 1]."""
    aleatoric: float
    """Doubt that more training data would not remove, in [0, 1]."""
    box_sigma: tuple[float, float, float, float]
    """Standard deviations of the box's left, top, width and height, in pixels."""
    posture: Posture = Posture.PERSON
    track: int | None = None

    def with_gain(self, log_odds: float) -> "Detection":
        """Return it with further evidence for a person added to its score, or against one."""
        if not log_odds:
            return self
        odds = self.score * math.exp(log_odds)
        score = odds / (odds + 1 - self.score)
        return replace(self, score=score, aleatoric=4 * score * (1 - score))
