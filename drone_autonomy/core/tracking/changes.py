"""Notices when what a track follows may have become something else.

A person can step from behind a log, or take hold of it, and inherit its track. So each change of
look, size or motion, and each leap in score, is counted, and each of them ends a rejection.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

COLOUR_TOLERANCE = 45.0  # grey levels
SIZE_RATIO = 1.5
VELOCITY_TOLERANCE = 1.5
"""In box sizes a second: a walk, seen from above, and more than parallax gives."""
SCORE_RISE = 0.2
"""Above the best that has been usual."""
FADED = 0.3
"""A thing that scores this far under its usual is going out of sight, not being replaced."""
LASTING_S = 0.3
"""A shorter difference is a splash, or a poor box."""
USUAL_S = 4.0
"""The time constant of what is usual. It takes up slow changes, as of height or light."""
YOUNG_S = 1.0
"""Until then a track is still learning its velocity."""


class Appearance(NamedTuple):
    """What is compared from frame to frame: colour, size, velocity and score."""

    colour: tuple[float, ...]
    size_px: float
    velocity_px: complex
    score: float

    def differ_from(self, other: "Appearance") -> bool:
        return self.score > other.score - FADED and (
            not same_colour(self.colour, other.colour)
            or not same_size(self.size_px, other.size_px)
            or abs(self.velocity_px - other.velocity_px) > VELOCITY_TOLERANCE * self.size_px
            or self.score >= other.score + SCORE_RISE
        )

    def towards(self, other: "Appearance", share: float) -> "Appearance":
        return Appearance(
            tuple(a + (b - a) * share for a, b in zip(self.colour, other.colour, strict=True)),
            self.size_px + (other.size_px - self.size_px) * share,
            self.velocity_px + (other.velocity_px - self.velocity_px) * share,
            self.score + max(other.score - self.score, 0.0) * share,
        )


@dataclass(slots=True)
class ChangeCounter:
    """Compares one track's appearance with its recent average."""

    count: int = 0
    usual: Appearance | None = None
    _age_s: float = 0.0
    _differing_s: float = 0.0

    def see(self, appearance: Appearance, step_s: float, *, jumped: bool) -> bool:
        """Take one frame, and say whether it completes a change."""
        usual = self.usual or appearance
        self._age_s += step_s
        if self._age_s < YOUNG_S:
            usual = usual._replace(velocity_px=appearance.velocity_px)
        self._differing_s = self._differing_s + step_s if appearance.differ_from(usual) else 0.0
        if jumped or (self._differing_s >= LASTING_S and self._differing_s > step_s):
            self.count += 1
            self.usual, self._age_s, self._differing_s = appearance, 0, 0
            return True
        share = 0.0 if self._differing_s else min(step_s / min(self._age_s + 1e-6, USUAL_S), 1)
        self.usual = usual.towards(appearance, share)
        return False


def same_colour(one: tuple[float, ...], other: tuple[float, ...]) -> bool:
    return math.dist(one, other) < COLOUR_TOLERANCE


def same_size(one: float, other: float) -> bool:
    return max(one, other) <= SIZE_RATIO * min(one, other)
