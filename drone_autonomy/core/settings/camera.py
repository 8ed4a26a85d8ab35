"""Settings of the cameras. An address is not one: settings are recorded, and it may be secret."""

from pydantic import Field

from drone_autonomy.core.settings.section import Section


class CameraSettings(Section):
    """The lens and delay of a stream. The lens also serves files that state none."""

    calibration: str = ""
    """The lens, as the YAML file of ROS's `camera_calibration`."""
    horizontal_fov_deg: float | None = Field(default=None, ge=1, le=150)
    """The lens, as the angle from left edge to right. Makers often state the diagonal instead."""
    delay_s: float | None = Field(default=None, ge=0, le=5)
    """How long a stream's picture takes to arrive. Unset, 0.2 s is assumed and radii are wider."""
    is_stream: bool = False
    """Set by an address in `--image`."""


class SecondCameraSettings(CameraSettings):
    """A second camera, such as a thermal one."""

    enabled: bool = False
    """Set by `--second-image`."""
    name: str = Field(default="second", pattern=r"^\w[\w -]{0,19}$")
    """What the operator sees it called."""
    aligned: bool = False
    """It points as the first does."""
    mount_pitch_deg: float | None = Field(default=None, ge=-180, le=90)
    """Its pitch, if it is fixed to the airframe instead."""
    mount_yaw_deg: float = Field(default=0.0, ge=-180, le=180)
    """Its turn to the right."""
    mount_roll_deg: float = Field(default=0.0, ge=-180, le=180)
    """Its clockwise roll."""
