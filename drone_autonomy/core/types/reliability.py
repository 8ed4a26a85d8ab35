"""How far the drone's vision can be trusted."""

from dataclasses import dataclass
from enum import Enum

REGION_GRID = (9, 16)
"""Rows and columns of the regions that a picture is judged in. They are spread evenly over it."""
MOST_DISTRUSTED_CREDIT = 0.4
"""However often it is flown again, ground that earns this much never counts as searched."""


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
    """Why trust is lost or lowered, in a searcher's words, the weightiest first."""
    covariates: tuple[Covariate, ...] = ()
    causes: tuple[str, ...] = ()
    """What each reason is about, such as "snow". It does not change with the reason's figures."""
    recall_by_region: bytes = b""
    """Expected recall over `REGION_GRID`, row by row, from 0 to 255. Empty if nothing was seen."""

    @property
    def credit_by_region(self) -> bytes:
        """What the search map may credit: `recall_by_region`, capped if vision is distrusted."""
        most = int(255 * (MOST_DISTRUSTED_CREDIT if self.loss_of_reliability else 1))
        return bytes(min(recall, most) for recall in self.recall_by_region)
