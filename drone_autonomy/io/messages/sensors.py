"""What arrives beside the camera's pictures, kept so that each picture can become a frame."""

from typing import Any

from drone_autonomy.core.geo.camera import camera_from_info
from drone_autonomy.core.geo.telemetry import Telemetry
from drone_autonomy.core.settings.geo import GeoSettings
from drone_autonomy.core.types.frames import Camera, Context, Frame, Image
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
    topics.CONTEXT,
)
MAX_CONTEXT_SOURCES = 32


class Sensors:
    """Takes the messages of `SENSOR_TOPICS`, from rclpy or rosbags."""

    def __init__(self, settings: GeoSettings) -> None:
        self._telemetry = Telemetry(settings)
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
            self._telemetry.add_fix(
                stamp_s,
                message.latitude,
                message.longitude,
                has_fix=message.status.status >= 0,
                variance_m2=message.position_covariance[0],
            )
        elif topic is topics.HEIGHT_AGL:
            self._telemetry.add_height(stamp_s, message.range, message.min_range, message.max_range)
        elif topic is topics.GIMBAL:
            self._telemetry.add_gimbal(stamp_s, from_message(message.quaternion, Quaternion))
        elif message.orientation_covariance[0] != -1:  # an Imu's way to say it has no orientation
            self._telemetry.add_attitude(stamp_s, from_message(message.orientation, Quaternion))
