"""What the ground station last heard from one drone."""

from dataclasses import dataclass

from drone_autonomy.core.types.decisions import Authority, Mode, State


@dataclass
class Drone:
    """One drone, by the name that its gateway gives. Times are on the station's clock."""

    name: str
    state: State | None = None
    heard_s: float | None = None
    linked: bool = False
    picture_jpeg: bytes = b""
    picture_s: float | None = None
    authority: Authority | None = None
    """None where the drone has no autopilot link."""
    warnings: tuple[str, ...] = ()
    """The aircraft's diagnostics that are not OK."""
    flight_reply: str = ""
    """What it last said to "Enable flight" or "Disable flight"."""
    from_another_search: bool = False

    def station_time(self, stamp_s: float) -> float | None:
        """Move a time from the drone's clock, which may be set to anything, to the station's."""
        if self.state is None or self.heard_s is None:
            return None
        return self.heard_s + stamp_s - self.state.stamp_s

    def attention(self, alert: str) -> Mode | None:
        """Return the drone's mode if it is known to be busy with this alert."""
        if self.linked and self.state and self.state.target_alert == alert:
            return self.state.mode
        return None
