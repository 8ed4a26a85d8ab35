"""The aircraft as guidance sees it, and what guidance asks of it."""

from dataclasses import dataclass

from drone_autonomy.core.types.geometry import LatLon

ACCELERATION_MPS2 = 2.0
"""Over the ground. A multirotor leans to accelerate, and so swings a fixed camera: 12 degrees."""


@dataclass(frozen=True)
class Home:
    """Where the autopilot returns to, and its altitude above sea level."""

    position: LatLon
    altitude_m: float


@dataclass(frozen=True)
class Aircraft:
    """Where the aircraft is and where its camera looks."""

    position: LatLon
    altitude_m: float
    """Above sea level."""
    height_agl_m: float
    heading_rad: float
    """Clockwise from north."""
    camera_tilt_rad: float
    """Below the horizon, so a right angle is straight down."""
    camera_pan_rad: float = 0.0
    """Clockwise from the nose."""
    has_gimbal: bool = False
    velocity_mps: complex = 0j
    """North + 1j * east."""


@dataclass(frozen=True)
class Setpoint:
    """Where to go next, in the units of `Aircraft`. It is never more than a few seconds away."""

    position: LatLon
    altitude_m: float
    speed_mps: float
    heading_rad: float
    camera_tilt_rad: float
    camera_pan_rad: float
    limit: str = ""
    """Names the flight limit that holds the aircraft back, if one does."""
