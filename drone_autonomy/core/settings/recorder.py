"""Settings of the flight recorder."""

from pydantic import Field

from drone_autonomy.core.settings.section import Section


class RecorderSettings(Section):
    """What the drone keeps on its own disk."""

    enabled: bool = True
    """Record flights. Alerts are journalled either way."""
    folder: str = Field(default="~/.ros/drone_autonomy", min_length=1)
    """Holds each drone's `journal.sqlite` and `flights/`."""
    max_size_mb: float = Field(default=4000.0, ge=0.01)
    """The cap on one flight. Frames stop at 80% of it."""
    frame_rate_hz: float = Field(default=1.0, ge=0, le=60)
    """How often a frame is kept. 0 keeps none."""
    jpeg_quality: int = Field(default=90, ge=10, le=100)
    """The quality of those frames."""
