"""Settings of the autopilot link."""

import re

from pydantic import Field, field_validator

from drone_autonomy.core.settings.section import Section


class MavlinkSettings(Section):
    """The link to the autopilot."""

    url: str = ""
    """`udpin:HOST:PORT`, `udpout:HOST:PORT`, `tcp:HOST:PORT` or a serial device. Empty means no
    autopilot."""
    baud: int = Field(default=921_600, ge=9600, le=12_000_000)
    """The serial device's speed."""
    system_id: int = Field(default=1, ge=1, le=254)
    """The aircraft's id. Other systems are ignored."""
    link_timeout_s: float = Field(default=3.0, ge=1.5, le=30)
    """After this much silence, the node lets go."""
    max_round_trip_s: float = Field(default=0.25, ge=0.05, le=2)
    """The mode is changed only this soon after checking it."""
    ack_timeout_s: float = Field(default=0.5, gt=0, le=5)
    """The wait before a command is resent."""
    attempts: int = Field(default=5, ge=1, le=20)
    """How many times a command is sent."""

    @field_validator("url")
    @classmethod
    def _url_is_known(cls, url: str) -> str:
        ip = re.fullmatch(r"(?:udpin|udpout|tcp):[\w.-]+:(\d+)", url)
        if url and not url.startswith("/dev/") and not (ip and 0 < int(ip[1]) < 2**16):
            raise ValueError(
                "expected udpin:HOST:PORT, udpout:HOST:PORT, tcp:HOST:PORT or a device under /dev/"
            )
        return url
