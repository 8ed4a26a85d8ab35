"""Settings of the radio link."""

from pydantic import Field

from drone_autonomy.core.settings.section import Section


class RadioSettings(Section):
    """The link between drones and station. Both ends read these."""

    station: str = Field(default="127.0.0.1", min_length=1)
    """The station's address. A station behind a router sets `0.0.0.0` for itself."""
    port: int = Field(default=7717, ge=1, le=65535)
    """The station's TCP port."""
    key: str = "~/.config/drone_autonomy/team.key"
    """The team's key."""
