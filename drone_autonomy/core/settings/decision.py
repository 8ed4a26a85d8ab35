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
    """The rule file. Empty means the `requirements.ears` that ships with the package."""
    detect_threshold: Share = 0.8
    """From this score the drone tracks, or asks to. The operator can change it in flight."""
    alert_threshold: Share = 0.35
    """Above this score a sighting gets a low-priority alert."""
    provisional_threshold: Share = _PROVISIONAL_THRESHOLD
    """The score for tracking with no answer. It rises with `detect_threshold` if that is higher."""
    uncertainty_threshold: Share = 0.1
    """Uncertainty above this is a loss of reliability."""
    covariate_coverage: Share = 0.25
    """Coverage below this is a loss of reliability."""
    min_expected_recall: Share = 0.3
    """Expected recall below this is a loss of reliability."""
    answer_timeout_s: float = Field(default=30.0, gt=0, le=3600)
    """How long the drone waits for an answer before it uses its best judgement."""
    max_unconfirmed_s: float = Field(default=120.0, gt=0, le=3600)
    """How long the drone stays with a target that nobody has confirmed."""
    max_unlinked_s: float = Field(default=180.0, gt=0, le=86400)
    """How long the drone stays with a confirmed person with no word from the ground."""
    reach_m: float = Field(default=400.0, gt=0, le=10_000)
    """How far the drone turns back for a person who is out of view."""
    imagery_s: float = Field(default=10.0, gt=0, le=600)
    """How long the drone gathers imagery before it asks again."""
    lost_after_s: float = Field(default=3.0, gt=0, le=600)
    """A sighting that has not been seen for this long is out of view."""
    reacquire_s: float = Field(default=30.0, gt=0, le=3600)
    """How long the drone looks for a lost target before it resumes the search."""
    stale_after_s: float = Field(default=0.75, gt=0, le=60)
    """With no frame for this long, perception is stale. Keep it above the time between frames."""
    max_frame_age_s: float = Field(default=2.0, gt=0)
    """A frame that arrives this long after its stamp is stale: it can alert, but not guide."""
    startup_s: float = Field(default=4.0, ge=0, le=600)
    """How long the first frame, and then the first trusted one, may take before it is reported."""
    operator_timeout_s: float = Field(default=3.0, gt=0, le=600)
    """With no heartbeat from the ground station for this long, no operator is connected."""
    rejected_memory_s: float = Field(default=900.0, ge=0, le=86400)
    """How long the place and the look of a rejected sighting are remembered. 0 remembers none."""
    rejected_radius_m: float = Field(default=3.0, gt=0, le=100)
    """A new sighting this near to a rejected one is taken to be at the same place."""
    look_alike_rejections: int = Field(default=0, ge=0, le=50)
    """A sighting that looks like this many rejected ones is like what was rejected. 0 means that
    none is."""
    alerts_per_minute: int = Field(default=60, ge=1, le=6000)
    """The most new alerts in a burst, and in each minute after it. The rest wait, best first."""
    max_alerts: int = Field(default=2000, ge=10, le=100_000)
    """The most alerts that the drone holds in memory. Closed ones go first, then the weakest.
    As many again can wait to be sent."""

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
