"""Settings of tracks and sightings."""

from pydantic import Field

from drone_autonomy.core.settings.section import Section


class TrackingSettings(Section):
    """How evidence is gathered, and how long a candidate is remembered."""

    confirm_s: float = Field(default=0.4, gt=0, le=10)
    """How long a candidate must be seen, frame after frame, before its score counts in full."""
    single_frame_score: float = Field(default=0.8, gt=0, le=1)
    """A candidate that is seen in only one frame alerts if it scores above this there."""
    average_s: float = Field(default=0.7, gt=0, le=30)
    """The time constant of a sighting's score. A frame that misses it counts as zero."""
    memory_s: float = Field(default=10.0, ge=1, le=600)
    """How long a sighting may go unseen, as a swimmer under water, and still keep its identity."""
    revisit_s: float = Field(default=60.0, ge=0, le=3600)
    """How long a sighting that left the view can be recognised by its place on the ground."""
    max_sightings: int = Field(default=500, ge=1, le=2000)
    """The most candidates that are remembered. The weakest of those not in sight go first."""
    picture_interval_s: float = Field(default=2.0, ge=0.1, le=600)
    """How often a sighting in view gets a fresh picture."""
