"""Why trust is lost, in a searcher's words."""

from typing import NamedTuple

TAGGED = 0.5
TOO_SMALL_PX = 12.0
MOST_TAGS = 2
TOO_HIGH = "too high"
POOR_PICTURE = "poor picture"
UNFAMILIAR = "unfamiliar picture"
ON_THE_LENS = "something on the lens"
UNSTEADY = "flickering picture"
FEATURELESS = "no detail in the picture"
UNCALIBRATED = "own detector not calibrated"


class Reason(NamedTuple):
    """One cause of doubt, and what it means for the search."""

    cause: str
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.cause}: {self.detail}" if self.detail else self.cause


def condition_name(text: str) -> str:
    """Return a condition as the tags spell it."""
    return "_".join(text.lower().split())


def likely_tags(tags: dict[str, float]) -> list[str]:
    """Name the likeliest conditions, the likeliest first."""
    ranked = sorted(tags, key=tags.__getitem__, reverse=True)[:MOST_TAGS]
    return [tag.replace("_", " ") for tag in ranked if tags[tag] > TAGGED]


def poor_sight(causes: list[str], recall: float) -> list[Reason]:
    """Word the causes. The first says what they cost."""
    missed = max(1, round(10 * (1 - recall)))
    who = "nearly everybody" if missed == 10 else f"about {missed} in 10 people"
    first, *others = causes or [POOR_PICTURE]
    return [Reason(first, f"the drone would miss {who} here"), *map(Reason, others)]
