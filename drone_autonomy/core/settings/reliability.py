"""Settings of reliability."""

from pydantic import Field

from drone_autonomy.core.settings.section import Section


class ReliabilitySettings(Section):
    """When trust is lost and regained."""

    caution_share: float = Field(default=0.6, gt=0, le=1)
    """The level is `uncertain` above this share of `decision.uncertainty_threshold`."""
    band_width: float = Field(default=0.25, ge=0, lt=1)
    """To regain trust, a figure must clear its threshold by this share."""
    distrust_after_s: float = Field(default=0.2, ge=0, le=10)
    """How long a bad figure takes to lose trust."""
    trust_after_s: float = Field(default=1.5, ge=0, le=600)
    """How long a good one takes to regain it."""
    frozen_after_s: float = Field(default=0.6, gt=0, le=600)
    """A picture unchanged for this long is frozen."""
    false_alarms_per_mpx: float = Field(default=10.0, gt=0, le=1000)
    """The false detections a megapixel that expected recall allows."""
    flood_candidates: int = Field(default=150, ge=2, le=1001)
    """This many alerting candidates in one frame are a fault."""
