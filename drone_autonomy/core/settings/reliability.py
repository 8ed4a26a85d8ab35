"""Settings of reliability."""

from pydantic import Field

from drone_autonomy.core.settings.section import Section


class ReliabilitySettings(Section):
    """How the figures become a steady verdict. Their thresholds are under `decision`."""

    caution_share: float = Field(default=0.6, gt=0, le=1)
    """The level is `uncertain` above this share of `decision.uncertainty_threshold`."""
    band_width: float = Field(default=0.25, ge=0, lt=1)
    """To regain trust, a figure must come back past its threshold by this share of it."""
    distrust_after_s: float = Field(default=0.2, ge=0, le=10)
    """How long a figure must be past its threshold before trust is lost."""
    trust_after_s: float = Field(default=1.5, ge=0, le=600)
    """How long a figure must be back before trust is regained."""
    frozen_after_s: float = Field(default=0.6, gt=0, le=600)
    """A picture that has not changed for this long is frozen."""
    false_alarms_per_mpx: float = Field(default=10.0, gt=0, le=1000)
    """The working false-positive rate, in detections a megapixel, for expected recall."""
    flood_candidates: int = Field(default=150, ge=2, le=1001)
    """This many detections over `decision.alert_threshold` in one frame are a fault."""
