"""Settings of the cameras. An address is not one: settings are recorded, and it may be secret."""

from pydantic import Field

from drone_autonomy.core.settings.section import Section


class CameraSettings(Section):
    """A stream's or V4L2 device's lens and delay. The lens also serves files that give none."""

    calibration: str = ""
    """The lens, as the YAML file that ROS's `camera_calibration` writes."""
    horizontal_fov_deg: float | None = Field(default=None, ge=1, le=150)
    """The lens, as the angle from the picture's left edge to its right, where there is no
    calibration. Makers often state the diagonal. With neither, sightings get no position."""
    delay_s: float | None = Field(default=None, ge=0, le=5)
    """How long a stream's picture takes from the sensor to this computer. Each frame gets the
    telemetry of that much earlier. Until it is measured, 0.2 s is assumed and radii are wider."""
    is_stream: bool = False
    """An address given to `--image` or `--second-image` sets it."""


class SecondCameraSettings(CameraSettings):
    """A camera that flies beside the first, such as a thermal one."""

    enabled: bool = False
    """`--second-image` sets it. The camera's topics are `second/image` and so on."""
    name: str = Field(default="second", pattern=r"^\w[\w -]{0,19}$")
    """What the operator and the logs call it."""
    aligned: bool = False
    """It points as the first does, as in a gimbal with two sensors."""
    mount_pitch_deg: float | None = Field(default=None, ge=-180, le=90)
    """Where it is fixed to the airframe: 0 looks ahead and -90 straight down. With neither this nor
    `aligned`, its sightings get no position."""
    mount_yaw_deg: float = Field(default=0.0, ge=-180, le=180)
    """How far it is turned to the right of the nose."""
    mount_roll_deg: float = Field(default=0.0, ge=-180, le=180)
    """How far it is turned clockwise about its view."""
