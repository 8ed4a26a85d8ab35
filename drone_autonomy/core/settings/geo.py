"""Settings of ground positions and the search map."""

from pydantic import Field

from drone_autonomy.core.settings.section import Section, Share


class GeoSettings(Section):
    """How the camera is mounted, how far its telemetry is trusted, and the search map's grid."""

    mount_pitch_deg: float = Field(default=-90.0, ge=-180, le=90)
    """Without a gimbal: the camera's pitch on the airframe. 0 looks ahead and -90 straight down."""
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
    height_sigma_share: Share = 0.05
    """The error of the height above the person's ground, as a share of the height."""
    min_depression_deg: float = Field(default=10.0, ge=1, le=80)
    """A ray that points less than this below the horizon gives no position."""
    map_cell_m: float = Field(default=4.0, ge=0.5, le=100)
    """The side of one cell of the search map."""
    searched_probability: Share = 0.6
    """Ground where a person would have been found less often than this is listed to fly again."""
