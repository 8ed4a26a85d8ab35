"""Settings of the nodes."""

from typing import Literal

from pydantic import Field

from drone_autonomy.core.settings.section import Section


class RosSettings(Section):
    """How the nodes meet the rest of ROS."""

    discovery: Literal["localhost", "network"] = "localhost"
    """`network` lets the perception node hear a camera on another computer. The other nodes never
    leave this one; the ground station needs only `radio`."""
    autostart: bool = True
    """Configure and activate at start. Turn it off where a lifecycle manager does that."""
    hang_timeout_s: float = Field(default=10.0, ge=2, le=3600)
    """A node that makes no progress for this long prints its stack and exits, to be restarted."""
    overlay_rate_hz: float = Field(default=5.0, ge=0, le=60)
    """How often `overlay/compressed` is drawn while it has a subscriber. 0 means never."""
    overlay_width_px: int = Field(default=960, ge=160, le=3840)
    """The width of the overlay."""
    downlink_rate_hz: float = Field(default=1.0, ge=0, le=30)
    """How often a small overlay is offered to the ground station. 0 means never."""
    downlink_width_px: int = Field(default=400, ge=160, le=1920)
    """The width of that picture."""
