"""Settings of ground positions and the search map."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from drone_autonomy.core.settings.section import ANY_CASE, Section, Share
from drone_autonomy.core.types.geometry import LatLon


class GeoSettings(Section):
    """Places and the search map. A sigma is one standard deviation."""

    terrain: str = ""
    """A grid from `drone-autonomy terrain`."""
    takeoff: str = ""
    """The launch point as `LAT,LON`, if telemetry lacks it."""
    height_agl_above: Annotated[Literal["ground", "takeoff"], ANY_CASE] = "ground"
    """What `height_agl` is measured from. A barometer needs `takeoff`."""
    geoid_m: float | None = Field(default=None, ge=-110, le=90)
    """Sea level's height above the ellipsoid. Unset, a fix's altitude is not used."""
    max_slope_deg: float = Field(default=30.0, ge=0, le=60)
    """The slope allowed for with no terrain. Set 0 over water."""
    terrain_sigma_m: float = Field(default=1.5, ge=0, le=100)
    """The error of the terrain."""
    mount_pitch_deg: float | None = Field(default=None, ge=-180, le=90)
    """The pitch of a camera with no gimbal: 0 looks ahead and -90 down."""
    mount_yaw_deg: float = Field(default=0.0, ge=-180, le=180)
    """Its turn to the right."""
    mount_roll_deg: float = Field(default=0.0, ge=-180, le=180)
    """Its clockwise roll."""
    max_age_s: float = Field(default=1.5, gt=0, le=60)
    """An older position or height gives no place."""
    max_attitude_age_s: float = Field(default=1.0, gt=0, le=60)
    """An older attitude gives no place."""
    position_sigma_m: float = Field(default=1.5, ge=0, le=1000)
    """The error of a fix that states none."""
    tilt_sigma_deg: float = Field(default=1.0, ge=0, le=30)
    """The error of pitch and roll."""
    heading_sigma_deg: float = Field(default=3.0, ge=0, le=90)
    """The error of heading."""
    height_sigma_share: Share = 0.03
    """The error of a height, as a share of it."""
    timing_sigma_s: float = Field(default=0.1, ge=0, le=10)
    """The error between the stamps of pictures and telemetry."""
    min_depression_deg: float = Field(default=10.0, ge=1, le=80)
    """A flatter view of the ground gives no place."""
    map_cell_m: float = Field(default=4.0, ge=0.5, le=100)
    """The side of a map cell."""
    searched_probability: Share = 0.6
    """Ground counts as searched from this probability of detection."""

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
