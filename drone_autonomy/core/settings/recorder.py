"""Settings of the flight recorder."""

from pydantic import Field

from drone_autonomy.core.settings.section import Section


class RecorderSettings(Section):
    """What the drone keeps on its own disk."""

    enabled: bool = True
    """Record each flight. The journal of alerts is kept either way."""
    folder: str = Field(default="~/.ros/drone_autonomy", min_length=1)
    """Holds `journal.sqlite` and `flights/`, under the drone's namespace if it has one."""
    max_size_mb: float = Field(default=4000.0, ge=0.01)
    """The most that one flight's recording may hold."""
    keep_days: float = Field(default=30.0, ge=0, le=36_500)
    """An older flight is deleted, the oldest first, only if a full disk would stop this one."""
    frame_rate_hz: float = Field(default=1.0, ge=0, le=60)
    """How often a camera frame is kept. 0 keeps none."""
    jpeg_quality: int = Field(default=90, ge=10, le=100)
    """The quality of the kept frames."""
