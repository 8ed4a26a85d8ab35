"""`evidence.json`: what `evaluate` measured, as histograms that can be read at any threshold."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal

from pydantic import BaseModel, Field, NonNegativeInt, PositiveInt, model_validator

from drone_autonomy.core.detection.bundle import Precision
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.settings.loading import flatten

FILE = "evidence.json"
COARSE = 5
"""The width in percent of a bin of coverage or recall. Scores and uncertainty have bins of 1."""
NOTHING = -COARSE
"""The bin of a score that no detection had, or of the recall of a frame with a camera fault."""
_NO_EFFECT_ON_A_PHOTO = (
    *("caution_share", "band_width"),
    *("distrust_after_s", "trust_after_s", "frozen_after_s"),
)

Scores = dict[int, PositiveInt]
"""How many scores fell in each bin. A bin is named by its lower edge, in percent."""
Cells = list[tuple[tuple[int, ...], PositiveInt]]
"""How many frames fell in each joint bin: of uncertainty, coverage, then expected recall at each
of `alert_levels`."""


def bin_of(share: float, width: int = 1) -> int:
    return min(int(share * 100), 99) // width * width


def total(scores: Scores, bins: Iterable[int]) -> int:
    return sum(scores.get(each, 0) for each in bins)


def shaping(settings: Settings) -> Mapping[str, Any]:
    """Give the settings that the counts rest on, and that cannot be changed after the counting."""
    return {
        "detector.max_detections": settings.detector.max_detections,
        "detector.yolo": settings.detector.yolo,
        "detector.verify_per_photo": settings.detector.verify_per_photo,
        **{
            f"reliability.{name}": value
            for name, value in flatten(settings.reliability).items()
            if name not in _NO_EFFECT_ON_A_PHOTO
        },
    }


class SourceCounts(BaseModel):
    """Pictures of one source that share no flight with another batch."""

    source: str
    people: Scores
    """Each person's score, in the clean pictures."""
    false: Scores
    """Each false detection's score."""
    expected_found: float = Field(ge=0)
    """How many of the people were expected to be found: the sum of their expected recall."""
    clean: Cells
    sighted: Cells
    blind: Cells
    """Under the kinds of fault that the bundle was fitted to."""
    blind_unseen: dict[str, Cells]
    """Under each kind that it was not."""


class Counts(BaseModel):
    """One bundle on one set of labelled pictures. It holds no picture, name or box."""

    format_version: Literal[1] = 1
    bundle: str
    precision: Precision
    settings: dict[str, Any]
    labels: str
    spoiled: NonNegativeInt
    """How many of the pictures were also shown in synthetic weather."""
    alert_threshold: float
    """The threshold for `expected_found`, and for telling blind from sighted."""
    alert_levels: list[float]
    batches: list[SourceCounts] = Field(min_length=1)
    rendered: dict[str, Scores]
    """The scores of rendered people, by what they look like."""

    @property
    def pictures(self) -> int:
        return sum(frames for batch in self.batches for _, frames in batch.clean)

    @property
    def sources(self) -> dict[str, list[SourceCounts]]:
        names = sorted({batch.source for batch in self.batches})
        return {name: [batch for batch in self.batches if batch.source == name] for name in names}

    @model_validator(mode="after")
    def _cells_fit_the_levels(self) -> "Counts":
        levels = self.alert_levels
        if levels != sorted(levels) or levels[:1] + levels[-1:] != [0, 1]:
            raise ValueError("alert_levels must rise from 0 to 1")
        for batch in self.batches:
            for cells in (batch.clean, batch.sighted, batch.blind, *batch.blind_unseen.values()):
                if any(len(cell) != 2 + len(levels) for cell, _ in cells):
                    raise ValueError(f"a cell of {batch.source} does not fit alert_levels")
        return self
