"""Settings of the radio link."""

from pydantic import Field

from drone_autonomy.core.settings.section import Section


class RadioSettings(Section):
    """The link between each drone's gateway and the ground station. Both ends read these."""

    station: str = Field(default="127.0.0.1", min_length=1)
    """The ground station's address on the radio network. Drones call it, and the station listens on
    it. A station behind a router sets `0.0.0.0` for itself."""
    port: int = Field(default=7717, ge=1, le=65535)
    """The TCP port that the station listens on."""
    key: str = "~/.config/drone_autonomy/team.key"
    """The team's key, which `drone-autonomy key` makes. Every drone and station needs a copy."""
