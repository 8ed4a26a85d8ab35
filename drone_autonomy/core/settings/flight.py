"""Settings of guidance."""

from pydantic import Field, field_validator, model_validator

from drone_autonomy.core.settings.section import Section
from drone_autonomy.core.types.geometry import LatLon


class FlightSettings(Section):
    """How the aircraft flies a detour from its mission."""

    stand_off_m: float = Field(default=12.0, ge=0, le=200)
    """How far over the ground it stays from a person."""
    track_height_m: float = Field(default=0.0, ge=0, le=120)
    """The height to track from. 0 keeps the search's altitude."""
    max_speed_mps: float = Field(default=6.0, ge=1, le=20)
    """The speed limit."""
    min_height_m: float = Field(default=15.0, ge=3, le=120)
    """The lowest height of a detour."""
    max_excursion_m: float = Field(default=400.0, ge=10, le=10_000)
    """How far it may go from where it left the mission."""
    fence_deg: tuple[float, ...] = ()
    """A polygon to stay inside: latitude, longitude, latitude and so on."""
    command_timeout_s: float = Field(default=1.5, gt=0, le=10)
    """With no command for this long, it holds."""
    battery_reserve_percent: float = Field(default=20.0, ge=0, le=100)
    """The charge to land with. Set 0 if it cannot be measured."""

    @property
    def corners(self) -> list[LatLon]:
        return list(map(LatLon, self.fence_deg[::2], self.fence_deg[1::2]))

    @field_validator("fence_deg")
    @classmethod
    def _fence_is_a_polygon(cls, fence: tuple[float, ...]) -> tuple[float, ...]:
        if fence and (len(fence) < 6 or len(fence) % 2):
            raise ValueError("a fence needs a latitude and a longitude for three or more corners")
        if any(abs(degrees) > (90, 180)[index % 2] for index, degrees in enumerate(fence)):
            raise ValueError("each corner is a latitude within 90, then a longitude within 180")
        return fence

    @model_validator(mode="after")
    def _tracking_is_above_the_floor(self) -> "FlightSettings":
        if 0 < self.track_height_m < self.min_height_m:
            raise ValueError("track_height_m is below min_height_m")
        return self
