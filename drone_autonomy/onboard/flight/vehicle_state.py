"""MAVLink telemetry to samples in ROS's frames, and to the aircraft that guidance steers."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from pymavlink.dialects.v20 import common as mavlink

from drone_autonomy.core.geo.earth import distance_m
from drone_autonomy.core.geo.rotation import compose, from_compass, matrix, turn
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.types.geometry import LatLon, Quaternion
from drone_autonomy.onboard.flight.aircraft import Aircraft
from drone_autonomy.onboard.flight.commands import DEGREES_E7
from drone_autonomy.onboard.flight.link import Message

GROUND_SOURCES = ("rangefinder", "terrain", "home")
"""Whatever can tell the ground's altitude, the best first."""
MAX_CLOCK_DRIFT = 1e-3
MAX_DELAY_S = 1.0
"""A message that seems later than this comes from an autopilot that has restarted."""


@dataclass(frozen=True)
class Fix:
    """The aircraft's position and height. Without a 3D fix, `position` is None."""

    stamp_s: float
    position: LatLon | None
    height_agl_m: float
    ellipsoid_height_m: float = math.nan
    sigma_m: float = 0.0
    """0 is unknown."""


@dataclass(frozen=True)
class Attitude:
    """How the airframe, or the camera on its gimbal, is turned."""

    stamp_s: float
    body_enu: Quaternion
    of_gimbal: bool = False


Sample = Fix | Attitude


class VehicleStateReader:
    """The latest of each reading from one aircraft."""

    def __init__(self, settings: Settings) -> None:
        self._timeout_s = settings.mavlink.link_timeout_s
        self._clock = _BootClock()
        self._gps: Message = None
        self._fix = Fix(-math.inf, None, math.nan)
        self._altitude_m = math.nan
        self._attitude: Message = None
        self._attitude_s = self._gimbal_s = -math.inf
        self._tilt_rad = -math.radians(settings.geo.mount_pitch_deg)
        self._pan_rad = math.radians(settings.geo.mount_yaw_deg)
        self._grounds = dict.fromkeys(GROUND_SOURCES, (-math.inf, math.nan))
        self.ground_source = ""
        self._readers: dict[str, Callable[[float, Message], Sample | None]] = {
            "GLOBAL_POSITION_INT": self._read_position,
            "GPS_RAW_INT": self._read_gps,
            "ATTITUDE": self._read_attitude,
            "GIMBAL_DEVICE_ATTITUDE_STATUS": self._read_gimbal,
            "DISTANCE_SENSOR": self._read_rangefinder,
            "TERRAIN_REPORT": self._read_terrain,
        }

    def read(self, now_s: float, message: Message) -> Sample | None:
        reader = self._readers.get(message.get_type())
        return reader(now_s, message) if reader else None

    def streaming(self, now_s: float) -> bool:
        return now_s - min(self._fix.stamp_s, self._attitude_s) <= self._timeout_s

    def aircraft(self, now_s: float) -> Aircraft | None:
        """Return the aircraft, unless its position or attitude is unknown or stale."""
        if self._fix.position is None or not self.streaming(now_s):
            return None
        return Aircraft(
            self._fix.position,
            self._altitude_m,
            self._fix.height_agl_m,
            self._attitude.yaw,
            self._tilt_rad,
            self._pan_rad,
            has_gimbal=now_s - self._gimbal_s <= self._timeout_s,
        )

    def _read_gps(self, _now_s: float, message: Message) -> None:
        self._gps = message

    def _read_position(self, now_s: float, message: Message) -> Fix:
        position = LatLon(message.lat / DEGREES_E7, message.lon / DEGREES_E7)
        self._altitude_m = message.alt / 1000
        self._grounds["home"] = now_s, (message.alt - message.relative_alt) / 1000
        self.ground_source, ground_m = next(
            (source, ground_m)
            for source, (heard_s, ground_m) in self._grounds.items()
            if now_s - heard_s <= self._timeout_s
        )
        gps = self._gps
        has_fix = any(position) and (gps is None or gps.fix_type >= mavlink.GPS_FIX_TYPE_3D_FIX)
        geoid_m = (gps.alt_ellipsoid - gps.alt) / 1000 if gps and gps.alt_ellipsoid else math.nan
        self._fix = Fix(
            self._clock.stamp_s(now_s, message.time_boot_ms),
            position if has_fix else None,
            self._altitude_m - ground_m,
            self._altitude_m + geoid_m,
            gps.h_acc / 1000 if gps else 0.0,
        )
        return self._fix

    def _read_attitude(self, now_s: float, message: Message) -> Attitude | None:
        angles = message.yaw, message.pitch, message.roll
        if not all(map(math.isfinite, angles)):
            return None
        self._attitude, self._attitude_s = message, now_s
        return Attitude(self._clock.stamp_s(now_s, message.time_boot_ms), from_compass(*angles))

    def _read_gimbal(self, now_s: float, message: Message) -> Attitude | None:
        if now_s - self._attitude_s > self._timeout_s or not 0.9 < math.hypot(*message.q) < 1.1:
            return None
        w, x, y, z = message.q
        camera = Quaternion(x, -y, -z, w)  # forward, right, down to forward, left, up
        if _yaw_is_from_north(message.flags):
            camera = compose(turn(-self._attitude.yaw, 0, 0), camera)
        forward, left, up = matrix(camera).T
        # The left axis stays level, so it gives the pan even when the camera looks straight down.
        self._pan_rad = math.atan2(left[0], left[1])
        self._tilt_rad = math.atan2(-forward[2], up[2])
        self._gimbal_s = now_s
        return Attitude(now_s, compose(from_compass(self._attitude.yaw), camera), of_gimbal=True)

    def _read_rangefinder(self, now_s: float, message: Message) -> None:
        downward = message.orientation == mavlink.MAV_SENSOR_ROTATION_PITCH_270
        in_range = message.min_distance < message.current_distance < message.max_distance
        no_signal = message.signal_quality == 1
        if downward and in_range and not no_signal and self._attitude and self._fix.position:
            upright = math.cos(self._attitude.roll) * math.cos(self._attitude.pitch)
            height_m = message.current_distance / 100 * upright
            self._grounds["rangefinder"] = now_s, self._altitude_m - height_m

    def _read_terrain(self, now_s: float, message: Message) -> None:
        # The report can also answer a ground station's question about some other place.
        where = LatLon(message.lat / DEGREES_E7, message.lon / DEGREES_E7)
        below = self._fix.position and distance_m(self._fix.position, where) < message.spacing
        if below and math.isfinite(message.current_height):
            self._grounds["terrain"] = now_s, self._altitude_m - message.current_height


class _BootClock:
    """Puts the autopilot's time on ours. The least delayed message gives the truest offset."""

    def __init__(self) -> None:
        self._offset_s = math.inf
        self._updated_s = 0.0

    def stamp_s(self, now_s: float, time_boot_ms: int) -> float:
        offset_s = now_s - time_boot_ms / 1000
        drifted_s = self._offset_s + MAX_CLOCK_DRIFT * (now_s - self._updated_s)
        self._offset_s = drifted_s if 0 < offset_s - drifted_s < MAX_DELAY_S else offset_s
        self._updated_s = now_s
        return time_boot_ms / 1000 + self._offset_s


def _yaw_is_from_north(flags: int) -> bool:
    if flags & mavlink.GIMBAL_DEVICE_FLAGS_YAW_IN_VEHICLE_FRAME:
        return False
    north = mavlink.GIMBAL_DEVICE_FLAGS_YAW_IN_EARTH_FRAME | mavlink.GIMBAL_DEVICE_FLAGS_YAW_LOCK
    return bool(flags & north)
