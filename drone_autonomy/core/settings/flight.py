"""Settings of guidance."""

from pydantic import Field, field_validator, model_validator

from drone_autonomy.core.settings.section import Section
from drone_autonomy.core.types.geometry import LatLon


class FlightSettings(Section):
    """How the aircraft flies once it has left its search pattern."""

    stand_off_m: float = Field(default=12.0, ge=0, le=200)
    """The distance over the ground from which to watch a person. A fixed camera comes as near to
    this as its angle allows."""
    track_height_m: float = Field(default=0.0, ge=0, le=120)
    """The height above the ground from which to track. 0 keeps the altitude of the search."""
    max_speed_mps: float = Field(default=6.0, ge=1, le=20)
    """The speed limit over the ground."""
    min_height_m: float = Field(default=15.0, ge=3, le=120)
    """The height floor. Below it the aircraft does not leave its mission, and climbs if it has."""
    max_excursion_m: float = Field(default=400.0, ge=10, le=10_000)
    """How far the aircraft may go from the point where it left the search."""
    fence_deg: tuple[float, ...] = ()
    """A polygon to stay inside: latitude, longitude, latitude, longitude and so on."""
    command_timeout_s: float = Field(default=1.5, gt=0, le=10)
    """After this long without a flight command, the aircraft holds. Ten seconds later it goes back
    to its search."""
    battery_reserve_percent: float = Field(default=20.0, ge=0, le=100)
    """The charge to land with. A detour that would leave less ends, or does not start. 0 is for an
    aircraft that cannot measure its battery."""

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
