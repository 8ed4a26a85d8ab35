"""How far the drone's vision can be trusted."""

from dataclasses import dataclass
from enum import Enum


class Level(str, Enum):
    """The uncertainty after the hysteresis band."""

    CONFIDENT = "confident"
    UNCERTAIN = "uncertain"
    NO_CONFIDENCE = "no_confidence"


@dataclass(frozen=True)
class Covariate:
    """A named condition of the scene: a tag's probability, a terrain's share or a measurement."""

    name: str
    value: float


@dataclass(frozen=True)
class Reliability:
    """The judgement of one frame. The defaults trust nothing."""

    uncertainty: float = 1.0
    uncertainty_interval: tuple[float, float] = (0.0, 1.0)
    level: Level = Level.NO_CONFIDENCE
    coverage: float = 0.0
    expected_recall: float = 0.0
    loss_of_reliability: bool = True
    reasons: tuple[str, ...] = ()
    """Why trust is lost or lowered, in the operator's words, the weightiest first."""
    covariates: tuple[Covariate, ...] = ()
    causes: tuple[str, ...] = ()
    """What each reason is about, such as "snow". It does not change with the reason's figures."""
