"""Why trust is lost, in the operator's words."""

from typing import NamedTuple

from drone_autonomy.core.reliability.scene import SceneEstimate, SceneModel

TAGGED = 0.5
TOO_SMALL_PX = 12.0
MOST_TAGS = 2


class Reason(NamedTuple):
    """One cause of doubt, and the figures that bear it out."""

    cause: str
    figures: str = ""

    def __str__(self) -> str:
        return f"{self.cause}: {self.figures}" if self.figures else self.cause


def condition_name(text: str) -> str:
    """Return a condition as `TAGS` spells it."""
    return "_".join(text.lower().split())


def poor_sight(
    estimate: SceneEstimate, model: SceneModel, size_px: float, recall: float
) -> list[Reason]:
    """Name what keeps people from being seen, the likeliest cause first."""
    tagged = sorted(estimate.tags, key=estimate.tags.__getitem__, reverse=True)[:MOST_TAGS]
    causes = [
        Reason(tag.replace("_", " "), f"{model.tag_facts[tag].training_share:.1%} of training data")
        for tag in tagged
        if estimate.tags[tag] > TAGGED
    ]
    if size_px < TOO_SMALL_PX:
        causes.insert(0, Reason("too high", f"a person is {size_px:.0f} px across"))
    first, *others = causes or [Reason("poor picture", f"uncertainty {estimate.uncertainty:.2f}")]
    return [Reason(first.cause, f"{first.figures}; expected recall {recall:.1f}"), *others]
