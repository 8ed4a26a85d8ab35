"""Settings of ground positions and the search map."""

from typing import Literal

from pydantic import Field, field_validator

from drone_autonomy.core.settings.section import Section, Share
from drone_autonomy.core.types.geometry import LatLon


class GeoSettings(Section):
    """The ground, the camera's mount, how far telemetry is trusted, and the search map's grid."""

    terrain: str = ""
    """The ground's heights: a grid that `drone-autonomy terrain` made from a GeoTIFF."""
    takeoff: str = ""
    """The launch point as `LAT,LON` in degrees, where the telemetry does not give it."""
    height_agl_above: Literal["ground", "takeoff"] = "ground"
    """What the topic `height_agl` is measured from. A barometer's height is above `takeoff`."""
    geoid_m: float | None = Field(default=None, ge=-110, le=90)
    """How far sea level lies above the ellipsoid here. Without it, a fix's altitude is not used."""
    max_slope_deg: float = Field(default=30.0, ge=0, le=60)
    """The slope that a radius allows for where there is no terrain. Set 0 over the sea."""
    terrain_sigma_m: float = Field(default=1.5, ge=0, le=100)
    """The error of the terrain's heights."""
    mount_pitch_deg: float | None = Field(default=None, ge=-180, le=90)
    """Without a gimbal: the camera's pitch on the airframe. 0 looks ahead and -90 straight down.
    With neither a gimbal nor this, sightings get no position."""
    mount_yaw_deg: float = Field(default=0.0, ge=-180, le=180)
    """Without a gimbal: how far the camera is turned to the right of the nose."""
    mount_roll_deg: float = Field(default=0.0, ge=-180, le=180)
    """Without a gimbal: how far the camera is turned clockwise about its view."""
    max_age_s: float = Field(default=1.5, gt=0, le=60)
    """A position or height further than this from the frame's stamp is stale."""
    max_attitude_age_s: float = Field(default=1.0, gt=0, le=60)
    """An attitude or gimbal sample further than this from the frame's stamp is stale."""
    position_sigma_m: float = Field(default=1.5, ge=0, le=1000)
    """The error of the aircraft's position along one axis, where the fix states none."""
    tilt_sigma_deg: float = Field(default=1.0, ge=0, le=30)
    """The error of the camera's pitch and roll."""
    heading_sigma_deg: float = Field(default=3.0, ge=0, le=90)
    """The error of the camera's heading."""
    height_sigma_share: Share = 0.03
    """The error of a height above the ground or take-off, as a share of that height."""
    timing_sigma_s: float = Field(default=0.1, ge=0, le=10)
    """How far the stamps of pictures and telemetry may disagree."""
    min_depression_deg: float = Field(default=10.0, ge=1, le=80)
    """A ray that meets the ground at less than this angle gives no position."""
    map_cell_m: float = Field(default=4.0, ge=0.5, le=100)
    """The side of one cell of the search map."""
    searched_probability: Share = 0.6
    """Ground where a person would have been found less often than this is listed to fly again."""

    @field_validator("takeoff")
    @classmethod
    def _is_a_position(cls, text: str) -> str:
        position_of(text)
        return text

    @property
    def takeoff_position(self) -> LatLon | None:
        return position_of(self.takeoff)


def position_of(text: str) -> LatLon | None:
    """Read `LAT,LON`. Raises ValueError."""
    if not text:
        return None
    try:
        latitude, longitude = map(float, text.replace(",", " ").split())
        if abs(latitude) <= 90 and abs(longitude) <= 180:
            return LatLon(latitude, longitude)
    except ValueError:
        pass
    raise ValueError(f"should be latitude and longitude, such as 47.25,-11.5, not {text!r}")
