"""Settings of the nodes."""

from typing import Annotated, Literal

from pydantic import Field

from drone_autonomy.core.settings.section import ANY_CASE, Section


class RosSettings(Section):
    """How the nodes meet the rest of ROS."""

    discovery: Annotated[Literal["localhost", "network"], ANY_CASE] = "localhost"
    """`network` lets perception hear a camera on another computer."""
    autostart: bool = True
    """Turn it off under a lifecycle manager."""
    hang_timeout_s: float = Field(default=10.0, ge=2, le=3600)
    """A node that hangs for this long is restarted."""
    overlay_rate_hz: float = Field(default=5.0, ge=0, le=60)
    """How often the overlay is drawn. 0 means never."""
    overlay_width_px: int = Field(default=960, ge=160, le=3840)
    """Its width."""
    downlink_rate_hz: float = Field(default=1.0, ge=0, le=30)
    """How often the station is sent a picture. 0 means never."""
    downlink_width_px: int = Field(default=400, ge=160, le=1920)
    """Its width."""
