"""Settings of the rules."""

from pydantic import Field, model_validator

from drone_autonomy.core.settings.section import Section, Share

_PROVISIONAL_THRESHOLD = 0.85


def threshold_fault(detect_threshold: float, alert_threshold: float) -> str:
    """Say why a `detect_threshold` is refused, from a file, the console or the radio alike."""
    if not 0 <= detect_threshold <= 1:
        return f"detect_threshold ({detect_threshold:g}) must lie between 0 and 1"
    if alert_threshold >= detect_threshold:
        return (
            f"alert_threshold ({alert_threshold:g}) must be below "
            f"detect_threshold ({detect_threshold:g})"
        )
    return ""


class DecisionSettings(Section):
    """The thresholds and times that the rules read."""

    rules: str = ""
    """The rule file. Empty means the shipped one."""
    detect_threshold: Share = 0.8
    """From this score the drone tracks, or asks to."""
    alert_threshold: Share = 0.35
    """Above this score a sighting gets an alert."""
    provisional_threshold: Share = _PROVISIONAL_THRESHOLD
    """From this score, or `detect_threshold` if higher, it tracks with no answer."""
    uncertainty_threshold: Share = 0.1
    """Higher uncertainty loses reliability."""
    covariate_coverage: Share = 0.25
    """Lower coverage loses reliability."""
    min_expected_recall: Share = 0.3
    """Lower expected recall loses reliability."""
    answer_timeout_s: float = Field(default=30.0, gt=0, le=3600)
    """How long the drone waits for an answer."""
    max_unconfirmed_s: float = Field(default=120.0, gt=0, le=3600)
    """How long it stays with an unconfirmed target."""
    max_unlinked_s: float = Field(default=180.0, gt=0, le=86400)
    """How long it stays with a confirmed person with no link."""
    reach_m: float = Field(default=400.0, gt=0, le=10_000)
    """How far it turns back for a person."""
    imagery_s: float = Field(default=10.0, gt=0, le=600)
    """How long it gathers more pictures."""
    lost_after_s: float = Field(default=3.0, gt=0, le=600)
    """A sighting unseen for this long is lost."""
    reacquire_s: float = Field(default=30.0, gt=0, le=3600)
    """How long it looks for a lost target."""
    stale_after_s: float = Field(default=0.75, gt=0, le=60)
    """With no frame for this long, perception is stale."""
    max_frame_age_s: float = Field(default=2.0, gt=0)
    """An older frame can alert, but not guide."""
    startup_s: float = Field(default=4.0, ge=0, le=600)
    """How long the first trusted frame may take."""
    operator_timeout_s: float = Field(default=3.0, gt=0, le=600)
    """After this much silence, no operator is connected."""
    rejected_memory_s: float = Field(default=900.0, ge=0, le=86400)
    """How long a rejection is remembered."""
    rejected_radius_m: float = Field(default=3.0, gt=0, le=100)
    """How near to a rejection counts as the same place."""
    look_alike_rejections: int = Field(default=0, ge=0, le=50)
    """What looks like this many rejections gets only a low alert. 0 is off."""
    alerts_per_minute: int = Field(default=60, ge=1, le=6000)
    """The most new alerts a minute. The rest wait, best first."""
    max_alerts: int = Field(default=2000, ge=10, le=100_000)
    """The most alerts held, and the most waiting. Closed ones go first, then the weakest."""

    @model_validator(mode="after")
    def _thresholds_rise(self) -> "DecisionSettings":
        if fault := threshold_fault(self.detect_threshold, self.alert_threshold):
            raise ValueError(fault)
        # ROS sets every parameter, so only its value tells that this one was left alone.
        chosen = self.provisional_threshold != _PROVISIONAL_THRESHOLD
        if chosen and self.provisional_threshold < self.detect_threshold:
            raise ValueError(
                f"provisional_threshold ({self.provisional_threshold:g}) must not be below "
                f"detect_threshold ({self.detect_threshold:g})"
            )
        return self
