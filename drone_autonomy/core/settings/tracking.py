"""Settings of tracks and sightings."""

from pydantic import Field

from drone_autonomy.core.settings.section import Section


class TrackingSettings(Section):
    """How detections become sightings."""

    confirm_s: float = Field(default=0.4, gt=0, le=10)
    """How long a candidate must be seen before its score counts in full."""
    single_frame_score: float = Field(default=0.8, gt=0, le=1)
    """Above this score, one frame is enough to alert."""
    average_s: float = Field(default=0.7, gt=0, le=30)
    """The time over which scores are averaged."""
    memory_s: float = Field(default=10.0, ge=1, le=600)
    """How long a sighting may go unseen, as under water, and keep its identity."""
    revisit_s: float = Field(default=60.0, ge=0, le=3600)
    """How long one that left the view is recognised by its place."""
    max_sightings: int = Field(default=500, ge=1, le=2000)
    """The most candidates remembered."""
    picture_interval_s: float = Field(default=2.0, ge=0.1, le=600)
    """How often a sighting gets a fresh picture."""
