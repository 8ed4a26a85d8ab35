"""Why trust is lost, in the operator's words."""

from drone_autonomy.core.reliability.scene import SceneEstimate, SceneModel

TAGGED = 0.5
TOO_SMALL_PX = 12.0
MOST_TAGS = 2


def condition_name(text: str) -> str:
    """Return a condition as `TAGS` spells it."""
    return "_".join(text.lower().split())


def poor_sight(
    estimate: SceneEstimate, model: SceneModel, size_px: float, recall: float
) -> list[str]:
    """Name what keeps people from being seen, the likeliest cause first."""
    tagged = sorted(estimate.tags, key=estimate.tags.__getitem__, reverse=True)[:MOST_TAGS]
    causes = [
        f"{tag.replace('_', ' ')}: {model.tag_facts[tag].training_share:.1%} of training data"
        for tag in tagged
        if estimate.tags[tag] > TAGGED
    ]
    if size_px < TOO_SMALL_PX:
        causes.insert(0, f"too high: a person is {size_px:.0f} px across")
    first, *others = causes or [f"poor picture: uncertainty {estimate.uncertainty:.2f}"]
    return [f"{first}; expected recall {recall:.1f}", *others]
