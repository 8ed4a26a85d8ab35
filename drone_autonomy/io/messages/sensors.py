"""What arrives beside the camera's pictures, kept so that each picture can become a frame."""

import math
from contextlib import suppress
from typing import Any

from drone_autonomy.core.geo.camera import camera_from_info
from drone_autonomy.core.geo.earth import position_on_earth
from drone_autonomy.core.geo.telemetry import Telemetry
from drone_autonomy.core.settings.geo import GeoSettings
from drone_autonomy.core.types.frames import (
    Camera,
    Context,
    Datum,
    Frame,
    Height,
    HeightReport,
    Image,
)
from drone_autonomy.core.types.geometry import Quaternion
from drone_autonomy.io.messages import topics
from drone_autonomy.io.messages.convert import from_message, seconds
from drone_autonomy.io.messages.topics import Topic

CAMERA_TOPICS = (topics.IMAGE, topics.IMAGE_COMPRESSED)
SENSOR_TOPICS = (
    topics.CAMERA_INFO,
    topics.FIX,
    topics.ATTITUDE,
    topics.GIMBAL,
    topics.HEIGHT_AGL,
    topics.HEIGHTS,
    topics.CONTEXT,
)
MAX_CONTEXT_SOURCES = 32
ALTITUDE_SIGMA_M = 5.0
"""The error of a fix's altitude, where it states none."""


class Sensors:
    """Takes the messages of `SENSOR_TOPICS`, from rclpy or rosbags."""

    def __init__(self, settings: GeoSettings) -> None:
        self._telemetry = Telemetry(settings)
        self._range_datum: Datum | None = Datum(settings.height_agl_above)
        """What `height_agl` is measured from. None once `heights` has been heard in its place."""
        self._camera: Camera | None = None
        self._context: dict[str, Context] = {}

    def add(self, topic: Topic, message: Any, arrived_s: float) -> None:
        """Keep a message. `arrived_s` stands in for a stamp that its driver left at zero."""
        if topic is topics.CONTEXT:
            self._add_context(from_message(message, Context))
        elif topic is topics.CAMERA_INFO:
            self._camera = camera_from_info(
                message.width, message.height, message.k, message.d, message.distortion_model
            )
        else:
            self._add_telemetry(topic, message, seconds(message.header.stamp) or arrived_s)

    def frame(self, stamp_s: float, image: Image) -> Frame:
        pose = self._telemetry.pose_at(stamp_s)
        return Frame(stamp_s, image, self._camera, pose, tuple(self._context.values()))

    def _add_context(self, context: Context) -> None:
        self._context.pop(context.source, None)
        self._context[context.source] = context
        if len(self._context) > MAX_CONTEXT_SOURCES:
            del self._context[next(iter(self._context))]

    def _add_telemetry(self, topic: Topic, message: Any, stamp_s: float) -> None:
        if topic is topics.FIX:
            self._add_fix(message, stamp_s)
        elif topic is topics.HEIGHTS:
            with suppress(ValueError):  # a datum that is not known
                self._add_heights(from_message(message, HeightReport), stamp_s)
        elif topic is topics.HEIGHT_AGL:
            self._add_range(message, stamp_s)
        elif topic is topics.GIMBAL:
            self._telemetry.add_gimbal(stamp_s, from_message(message.quaternion, Quaternion))
        elif message.orientation_covariance[0] != -1:  # an Imu's way to say it has no orientation
            self._telemetry.add_attitude(stamp_s, from_message(message.orientation, Quaternion))

    def _add_fix(self, fix: Any, stamp_s: float) -> None:
        has_fix, (across_m2, *_, up_m2) = fix.status.status >= 0, fix.position_covariance
        self._telemetry.add_fix(
            stamp_s, fix.latitude, fix.longitude, has_fix=has_fix, variance_m2=across_m2
        )
        sigma_m = math.sqrt(up_m2) if up_m2 > 0 else ALTITUDE_SIGMA_M
        altitude_m = float(fix.altitude) if has_fix and fix.altitude else math.nan
        self._telemetry.add_height(stamp_s, Height(Datum.ELLIPSOID, altitude_m, sigma_m))

    def _add_heights(self, report: HeightReport, stamp_s: float) -> None:
        self._range_datum = None
        if report.takeoff:
            self._telemetry.takeoff = position_on_earth(*report.takeoff)
        for height in report.heights:
            self._telemetry.add_height(stamp_s, height)

    def _add_range(self, message: Any, stamp_s: float) -> None:
        if self._range_datum is None:
            return
        # Limits that were left at 0 are ignored, and a barometer has none.
        limited = message.max_range > message.min_range and self._range_datum is Datum.GROUND
        usable = not limited or message.min_range <= message.range <= message.max_range
        height = Height(self._range_datum, float(message.range) if usable else math.nan)
        self._telemetry.add_height(stamp_s, height)
