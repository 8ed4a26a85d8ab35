"""MAVLink telemetry to samples in ROS's frames, and to the aircraft that guidance steers."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from pymavlink.dialects.v20 import common as mavlink

from drone_autonomy.core.geo.earth import distance_m
from drone_autonomy.core.geo.rotation import compose, from_compass, matrix, turn
from drone_autonomy.core.geo.terrain import terrain_of
from drone_autonomy.core.settings import Settings
from drone_autonomy.core.types.frames import Datum, Height, HeightReport
from drone_autonomy.core.types.geometry import LatLon, Quaternion
from drone_autonomy.onboard.flight.aircraft import Aircraft, Home
from drone_autonomy.onboard.flight.battery import Battery
from drone_autonomy.onboard.flight.commands import from_e7
from drone_autonomy.onboard.flight.gimbal import GimbalFrames
from drone_autonomy.onboard.flight.limits import rise_m
from drone_autonomy.onboard.flight.link import Message

GROUND_SOURCES = ("rangefinder", "terrain", "home")
"""Whatever can tell the ground's altitude, the best first."""
GROUND_SIGMAS_M = {"rangefinder": 0.0, "terrain": 5.0}
"""An autopilot's own terrain is a grid of 30 m or coarser."""
UNKNOWN_ALTITUDE_SIGMA_M = 10.0
MAX_CLOCK_DRIFT = 1e-3
MAX_DELAY_S = 1.0
RESYNC_S = 2.0
"""Messages that stay later than `MAX_DELAY_S` for this long are a slow clock, not a queue."""


@dataclass(frozen=True)
class Fix:
    """The aircraft's position and height. Without a 3D fix, `position` is None."""

    stamp_s: float
    position: LatLon | None
    height_agl_m: float
    ellipsoid_height_m: float = math.nan
    sigma_m: float = 0.0
    """0 is unknown."""
    heights: HeightReport | None = None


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
        self.battery = Battery()
        self.home: Home | None = None
        self.gimbal_frames: GimbalFrames | None = None
        """Of a gimbal that the autopilot reports for. One that reports itself is believed."""
        self._terrain = terrain_of(settings.geo)
        self._velocity_mps = 0j
        self._timeout_s = settings.mavlink.link_timeout_s
        self._clock = _BootClock()
        self._gps: Message = None
        self._fix = Fix(-math.inf, None, math.nan)
        self._altitude_m = math.nan
        self._attitude: Message = None
        self._attitude_s = self._gimbal_s = -math.inf
        # An unknown mount gives no places, so nothing is ever steered by this guess.
        pitch_deg = settings.geo.mount_pitch_deg
        self._tilt_rad = -math.radians(-90 if pitch_deg is None else pitch_deg)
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
            "HOME_POSITION": self._read_home,
            "SYS_STATUS": self._read_battery,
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
        height_m = self._fix.height_agl_m
        if self.ground_source == "home" and self.home:
            height_m -= rise_m(self._terrain, self.home.position, self._fix.position)
        return Aircraft(
            self._fix.position,
            self._altitude_m,
            height_m,
            self._attitude.yaw,
            self._tilt_rad,
            self._pan_rad,
            has_gimbal=now_s - self._gimbal_s <= self._timeout_s,
            velocity_mps=self._velocity_mps,
        )

    def _read_home(self, _now_s: float, message: Message) -> None:
        self.home = Home(from_e7(message.latitude, message.longitude), message.altitude / 1000)

    def _read_battery(self, now_s: float, message: Message) -> None:
        self.battery.add(now_s, message.battery_remaining)

    def _read_gps(self, _now_s: float, message: Message) -> None:
        self._gps = message

    def _read_position(self, now_s: float, message: Message) -> Fix:
        position = from_e7(message.lat, message.lon)
        self._velocity_mps = complex(message.vx, message.vy) / 100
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
        stamp_s = self._clock.stamp_s(now_s, message.time_boot_ms)
        height_m = self._altitude_m - ground_m
        sigma_m = max(gps.v_acc / 1000, 1.0) if gps and gps.v_acc else UNKNOWN_ALTITUDE_SIGMA_M
        heights = [Height(Datum.TAKEOFF, message.relative_alt / 1000)]
        if has_fix:
            heights.append(Height(Datum.SEA_LEVEL, self._altitude_m, sigma_m))
        if self.ground_source in GROUND_SIGMAS_M:
            heights.append(Height(Datum.GROUND, height_m, GROUND_SIGMAS_M[self.ground_source]))
        self._fix = Fix(
            stamp_s,
            position if has_fix else None,
            height_m,
            self._altitude_m + geoid_m,
            gps.h_acc / 1000 if gps else 0.0,
            HeightReport(stamp_s, tuple(heights), self.home.position if self.home else None),
        )
        return self._fix

    def _read_attitude(self, now_s: float, message: Message) -> Attitude | None:
        angles = message.yaw, message.pitch, message.roll
        if not all(map(math.isfinite, angles)):
            return None
        self._attitude, self._attitude_s = message, now_s
        return Attitude(self._clock.stamp_s(now_s, message.time_boot_ms), from_compass(*angles))

    def _read_gimbal(self, now_s: float, message: Message) -> Attitude | None:
        if now_s - self._attitude_s > self._timeout_s:
            return None
        from_autopilot = message.get_srcComponent() == mavlink.MAV_COMP_ID_AUTOPILOT1
        frames = self.gimbal_frames if from_autopilot else GimbalFrames()
        if frames is None or (camera_enu := frames.camera_enu(message, self._attitude)) is None:
            return None
        from_nose = compose(turn(math.pi / 2 - self._attitude.yaw, 0, 0), camera_enu)
        forward, left, up = matrix(from_nose).T
        # The left axis stays level, so it gives the pan even when the camera looks straight down.
        self._pan_rad = math.atan2(left[0], left[1])
        self._tilt_rad = math.atan2(-forward[2], up[2])
        self._gimbal_s = now_s
        stamp_s = self._clock.stamp_s(now_s, message.time_boot_ms) if from_autopilot else now_s
        return Attitude(stamp_s, camera_enu, of_gimbal=True)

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
        where = from_e7(message.lat, message.lon)
        below = self._fix.position and distance_m(self._fix.position, where) < message.spacing
        if below and math.isfinite(message.current_height):
            self._grounds["terrain"] = now_s, self._altitude_m - message.current_height


class _BootClock:
    """Puts the autopilot's time on ours. The least delayed message gives the truest offset."""

    def __init__(self) -> None:
        self._offset_s = math.inf
        self._updated_s = self._on_time_s = self._boot_s = 0.0

    def stamp_s(self, now_s: float, time_boot_ms: int) -> float:
        boot_s = time_boot_ms / 1000
        offset_s = now_s - boot_s
        drifted_s = self._offset_s + MAX_CLOCK_DRIFT * (now_s - self._updated_s)
        stalled = now_s - self._updated_s > MAX_DELAY_S
        if stalled or offset_s - drifted_s < MAX_DELAY_S:
            self._on_time_s = now_s
        restarted = boot_s < self._boot_s - MAX_DELAY_S
        slow = now_s - self._on_time_s > RESYNC_S
        self._offset_s = offset_s if restarted or slow else min(offset_s, drifted_s)
        self._updated_s, self._boot_s = now_s, boot_s
        return boot_s + self._offset_s
